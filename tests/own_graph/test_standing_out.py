"""``denoise`` keeps what is real: outbreaks, skewed values, and exact ones."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from support import denoise
from support.experiments import maps
from support.experiments.denoising_constants import PROBLEMS

ROW, COLUMN = np.divmod(np.arange(1600), 40)
GRID = nx.to_scipy_sparse_array(nx.grid_2d_graph(40, 40), dtype=float)
FIELD = np.sin(ROW / 6) + np.cos(COLUMN / 7)
NOISE, OTHER = np.random.default_rng(0).standard_normal((2, 1600))
SKEWED = np.exp(10 + FIELD + 0.8 * OTHER)
PATH = nx.path_graph(400)
WAVE = np.sin(np.arange(400) / 20)


def error(result, truth):
    return np.mean((result["estimate"].to_numpy() - truth) ** 2)


def covered(result, truth):
    return (abs(result["estimate"] - truth) <= 1.96 * result["std"]).to_numpy()


def test_an_outbreak_is_believed_and_does_not_drag_its_neighbours():
    edges, nodes = maps.georgia()
    people = nodes["population"]
    county = (people - 67_000).abs().idxmin()
    risk = pd.Series(1e-3, nodes.index).mask(nodes.index == county, 3e-3)
    cases = np.random.default_rng(0).poisson(risk * people)
    rate, noise = cases / people, np.sqrt(cases.sum() / people.sum() / people)
    estimate = denoise(edges, rate, noise=noise)["estimate"]
    assert estimate[county] == pytest.approx(rate[county], rel=0.03)
    assert estimate.drop(county).between(0.85e-3, 1.2e-3).all()


def test_a_rounded_measurement_that_stands_out_is_believed():
    y = np.round(20 + FIELD + 0.3 * NOISE)
    y[820] += 5
    assert denoise(GRID, y, noise=0.4)["estimate"][820] == pytest.approx(
        y[820], abs=0.3
    )


def test_skewed_values_keep_their_total_and_their_largest():
    ratios, covers = [], []
    for seed in range(5):
        y = np.random.default_rng(seed).normal(SKEWED, 0.2 * SKEWED)
        result = denoise(GRID, y, noise=0.2 * SKEWED)
        assert result.attrs["logarithmic"] and (result["estimate"] > 0).all()
        assert result["estimate"].sum() == pytest.approx(SKEWED.sum(), rel=0.04)
        ratios.append([error(result, SKEWED), np.mean((y - SKEWED) ** 2)])
        covers.append(covered(result, SKEWED))
    ours, raw = np.mean(ratios, axis=0)
    assert ours < 1.25 * raw and np.mean(covers) > 0.9
    assert np.array(covers)[:, SKEWED.argsort()[-32:]].mean() > 0.85


def test_without_noise_the_typical_skewed_value_is_not_biased():
    result = denoise(GRID, SKEWED * (1 + 0.01 * NOISE))
    assert np.median(result["estimate"] / SKEWED) == pytest.approx(1, abs=0.05)


def test_predictions_of_skewed_values_stay_in_their_range():
    known = pd.Series(SKEWED).sample(160, random_state=0)
    result = denoise(GRID, known, OTHER[:, None], noise=0)
    assert result["estimate"].between(known.min(), known.max()).all()
    assert np.median(abs(np.log(result["estimate"] / SKEWED))) < 0.2


@pytest.mark.parametrize("code", [-666666666, -32767, 3.4e38, -1.7e308, 999_999_999])
@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize("truth", [FIELD, np.exp(5 + FIELD)], ids=["plain", "skewed"])
def test_broken_values_leave_the_others_unharmed(truth, told, code):
    noise = 0.3 + 0 * FIELD if truth is FIELD else 0.3 * truth
    broken = (ROW == 7) | (OTHER > 2.3)
    y, options = truth + noise * NOISE, {"noise": noise} if told else {}
    y[::97] = np.nan
    result = denoise(GRID, np.where(broken, code, y), **options)
    clean = denoise(GRID, np.where(broken, np.nan, y), **options)
    wild = np.isin(range(1600), result.attrs["wild"])
    assert wild[broken].all() and wild[~broken].mean() < 0.01
    assert (result["estimate"][broken] == code).all()
    assert error(result[~broken], truth[~broken]) < 1.25 * error(
        clean[~broken], truth[~broken]
    )
    assert (result["std"] / clean["std"])[~broken].quantile(0.98) < 2
    assert result["std"][np.isnan(y) & ~broken].median() < truth.std()


@pytest.mark.parametrize("values", [FIELD + OTHER, SKEWED, -999 + 0 * FIELD])
def test_exact_values_come_back_with_no_doubt(values):
    result = denoise(GRID, np.where(ROW % 5, values, np.nan), noise=0)
    assert (result["estimate"] == values)[ROW % 5 > 0].all()
    assert (result["std"][ROW % 5 > 0] == 0).all() and (
        result["std"][ROW % 5 == 0] > 0
    ).all()


@pytest.mark.parametrize("unit", [1, 100])
def test_zeros_from_the_formula_for_a_share_are_refused_with_the_cure(unit):
    rng = np.random.default_rng(0)
    asked = rng.integers(5, 80, 400)
    p = rng.binomial(asked, 0.05) / asked
    with pytest.raises(ValueError, match="Use the pooled rate"):
        denoise(PATH, unit * p, noise=unit * np.sqrt(p * (1 - p) / asked))
    cured = denoise(PATH, p, noise=np.sqrt(p.mean() * (1 - p.mean()) / asked))
    assert cured["estimate"].mean() == pytest.approx(0.05, abs=0.005)


def test_tiny_components_do_not_crowd_out_the_eigenvectors():
    adjacency, truth, y, *_ = PROBLEMS["tiny components"](0)
    assert error(denoise(adjacency, y), truth) < truth.var() / 2


def test_zeros_with_a_few_losses_stay_on_the_plain_scale():
    y = np.zeros(400)
    y[[3, 50]] = -1, -2
    result = denoise(PATH, y, noise=0.01)
    assert not result.attrs["logarithmic"]
    np.testing.assert_allclose(result["estimate"], y, atol=0.05)


def test_a_boundary_held_at_zero_is_exact():
    noise = np.where(np.arange(400) % 399, 0.1, 0)
    y = np.where(noise, 3 + WAVE + noise * NOISE[:400], 0)
    assert denoise(PATH, y, noise=noise)["estimate"][[0, 399]].tolist() == [0, 0]


def test_repeated_ids_are_readings_with_a_pooled_variance():
    nodes = np.random.default_rng(0).permutation(np.arange(400).repeat(2))
    readings = pd.Series(WAVE[nodes] + 0.5 * NOISE[:800], nodes)
    result, groups = denoise(PATH, readings), readings.groupby(level=0)
    expected = denoise(PATH, groups.mean(), noise=(groups.var().mean() / 2) ** 0.5)
    np.testing.assert_allclose(result, expected, atol=1e-6)
    assert covered(result, WAVE).mean() > 0.9
    readings.iloc[0] = -99999
    assert denoise(PATH, readings).attrs["noise"] == pytest.approx(0.35, rel=0.1)


def test_readings_are_weighed_by_their_own_errors():
    readings = pd.Series([1.0, 3, 5, 9, np.nan, 4], list("aabbcd"))
    graph, errors = nx.path_graph("abcd"), [1, 1, 0, 2, 1, 2]
    expected = denoise(
        graph, {"a": 2, "b": 5, "d": 4}, noise={"a": 1 / 2**0.5, "b": 0, "d": 2}
    )
    for noise in errors, pd.Series(errors, readings.index):
        np.testing.assert_allclose(denoise(graph, readings, noise=noise), expected)
    with pytest.raises(ValueError, match="the same rows"):
        denoise(graph, readings, noise=pd.Series(errors, readings.index)[::-1])


def test_one_column_by_id_and_one_by_position_must_agree():
    table = pd.DataFrame({"y": WAVE + NOISE[:400], "error": np.linspace(0.5, 2, 400)})
    expected = denoise(PATH, table["y"], noise=table["error"])
    assert denoise(PATH, table["y"], noise=table["error"].to_numpy()).equals(expected)
    ordered = table.sort_values("y")
    with pytest.raises(ValueError, match="the two orders differ"):
        denoise(PATH, ordered["y"], noise=ordered["error"].to_numpy())
    with pytest.raises(ValueError, match="the two orders differ"):
        denoise(PATH, ordered["y"].to_numpy(), noise=ordered["error"])
