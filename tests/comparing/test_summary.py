"""Means, paired differences and the paper's layout."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.experiments import compare, paper_table, recorded, summarize


def test_summary_against_scipy_when_splits_are_missing_and_shuffled():
    a, b = np.random.default_rng(0).normal(70, 5, (2, 12))
    rows = pd.concat(
        pd.DataFrame({"method": m, "rate": 0.1, "split": range(len(v)), "accuracy": v})
        for m, v in [("a", a[:7]), ("b", b)]
    ).sample(frac=1, random_state=0)
    summary = summarize(rows, against="a")
    found = summary.loc[0.1, "b"]
    for mean, margin, test in [
        ("mean", "margin", stats.ttest_1samp(b, 0)),
        ("difference", "difference_margin", stats.ttest_rel(b[:7], a[:7])),
    ]:
        ends = found[mean] + np.array([-1, 1]) * found[margin]
        assert ends == pytest.approx(test.confidence_interval())
    assert (found["splits"], found["pairs"]) == (12, 7)
    assert r"difference\_margin" in summary.to_latex(escape=True)
    with pytest.raises(ValueError, match="a split twice"):
        summarize(pd.concat([rows, rows]))


@pytest.mark.parametrize("by", [None, ["dataset", "rate"]])
@pytest.mark.parametrize("record_first", [True, False])
def test_only_the_same_graph_and_labels_pair(toy, record_first, by):
    record = recorded("table1").query("dataset == 'Cora' and rate == 0.02")
    same = recorded("classify_cells").query("dataset == 'Cora' and rate == 0.02")
    impostor = compare({"impostor": "SGC"}, {"Cora": toy}, rate=0.02, splits=2)
    same = same.assign(method=np.where(same["proportional"], "by size", "equal"))
    parts = [record, same, impostor]
    rows = pd.concat(parts if record_first else parts[::-1])
    pairs = summarize(rows, by=by, against="GCN").groupby("method")["pairs"].sum()
    assert pairs[["equal", "by size", "impostor"]].tolist() == [100, 0, 0]


def test_the_papers_layout_of_the_record():
    record = recorded("table1")
    table = paper_table(record)
    assert table.shape == (4, 9) and table.columns[6] == ("PubMed", "0.03%")
    cell = record.query("dataset == 'Cora' and rate == 0.005").groupby("method")
    best = cell["accuracy"].mean().idxmax()
    low, high = stats.ttest_1samp(
        cell.get_group(best)["accuracy"], 0
    ).confidence_interval()
    entry = f"{(low + high) / 2:.1f} ± {(high - low) / 2:.1f} *"
    assert table["Cora", "0.5%"][best] == entry
    assert table["Cora", "0.5%"].str.endswith("*").sum() == 1


def test_a_table_uses_shared_splits_and_its_latex_is_escaped():
    rows = pd.DataFrame(
        {
            "method": ["a_b & c"] * 3 + ["100%"] * 2,
            "dataset": "Cora_ML",
            "rate": 0.005,
            "split": [0, 1, 2, 0, 1],
            "seconds": [1, 1, 99, 2, 2],
        }
    )
    table = paper_table(rows, "seconds")
    assert table.iloc[:, 0].tolist() == ["1.0 ± 0.0 *", "2.0 ± 0.0", "2"]
    for latex in table.to_latex(), table.T.to_latex(escape=True):
        for part in r"\textbf{1.0 $\pm$ 0.0}", r"a\_b \& c", r"Cora\_ML", r"0.5\%":
            assert part in latex
    assert paper_table(rows[:1], "seconds").values.tolist() == [["1.0"]]
