"""``classify`` and its rivals on graphs that come as tables, under ``GRAPH_FILES``.

``python -m tests.benchmark.other_graphs`` completes ``classify_files.jsonl``.
"""

import json
import os
from pathlib import Path

import networkx as nx
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer

from support.experiments import Case, Experiment, run
from support.experiments.beyond import TRAVELLERS
from support.graph import Graph
from support.own_graph.inputs import Inputs
from support.runner import records
from support.splits import accuracy, sample_labels


def twitch(folder):
    users = pd.read_csv(folder / "PTBR_target.csv", index_col="new_id").sort_index()
    liked = json.loads((folder / "PTBR.json").read_text())
    x = MultiLabelBinarizer().fit_transform(liked[str(user)] for user in users.index)
    return pd.read_csv(folder / "PTBR_edges.csv"), users["mature"], x


def cornell(folder):
    pages = pd.read_csv(folder / "cornell.content", sep="\t", header=None, index_col=0)
    links = pd.read_csv(folder / "cornell.cites", sep=" ", header=None)
    return links, pages.iloc[:, -1], pages.iloc[:, :-1]


def polbooks(folder):
    books = nx.read_gml(folder / "polbooks.gml")
    return books, dict(books.nodes(data="value")), None


def abstracts(folder):
    papers = pd.read_csv(folder / "nodes.csv", index_col="paper")
    return pd.read_csv(folder / "edges.csv"), papers["topic"], papers[["abstract"]]


GRAPHS = {
    "Twitch": (twitch, "twitch_ptbr"),
    "Cornell": (cornell, "webkb"),
    "Polbooks": (polbooks, "polbooks"),
    "Abstracts": (abstracts, "abstracts"),
}


def measure(case, splits, device):
    read, folder = GRAPHS[case.cell["dataset"]]
    inputs = Inputs(*read(Path(os.environ["GRAPH_FILES"], folder)), "labels")
    graph, truth = inputs.graph, pd.factorize(inputs.known.reindex(inputs.ids))[0]
    if case.method != "GraphGP" and not graph.features.size:  # A feature a node.
        graph = Graph(graph.adjacency, sparse.eye_array(len(truth), dtype="f").tocsr())
    given = [sample_labels(truth, s, per_class=case.cell["per_class"]) for s in splits]
    fits = TRAVELLERS[case.method].fit_many(graph, given, splits)
    pairs = zip(fits, given, strict=True)
    return [{"accuracy": accuracy(fit.predict(), truth, y)} for fit, y in pairs]


if __name__ == "__main__":
    cases = [
        Case(method, {"dataset": dataset, "per_class": per_class})
        for dataset in GRAPHS
        for per_class in (2, 5, 20)
        for method in TRAVELLERS
    ]
    run(
        Experiment("classify_files", cases, measure, 20, batch=20),
        records.SHIPPED,
        device="cpu",
        jobs=1,
    )
