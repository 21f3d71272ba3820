"""Labelled graphs that come as tables under ``GRAPH_FILES``, read as a reader's are."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.preprocessing import MultiLabelBinarizer

from support.experiments.maps import eight_nearest, graph_files
from support.graph import Graph
from support.own_graph.inputs import Inputs

type Given = tuple[Any, Any, Any]  # The graph, every label, and the features.


def twitch(folder: Path) -> Given:
    users = pd.read_csv(folder / "PTBR_target.csv", index_col="new_id").sort_index()
    liked = json.loads((folder / "PTBR.json").read_text())
    x = MultiLabelBinarizer().fit_transform(liked[str(user)] for user in users.index)
    return pd.read_csv(folder / "PTBR_edges.csv"), users["mature"], x


def cornell(folder: Path) -> Given:
    pages = pd.read_csv(folder / "cornell.content", sep="\t", header=None, index_col=0)
    links = pd.read_csv(folder / "cornell.cites", sep=" ", header=None)
    return links, pages.iloc[:, -1], pages.iloc[:, :-1]


def polbooks(folder: Path) -> Given:
    books = nx.read_gml(folder / "polbooks.gml")
    return books, dict(books.nodes(data="value")), None


def abstracts(folder: Path) -> Given:
    papers = pd.read_csv(folder / "nodes.csv", index_col="paper")
    return pd.read_csv(folder / "edges.csv"), papers["topic"], papers[["abstract"]]


def housing(folder: Path) -> Given:
    """Quartiles of the price, with each district joined to the eight nearest."""
    districts = pd.read_csv(folder / "housing.csv")
    edges = eight_nearest(districts)
    price = districts.pop("median_house_value")
    return edges, pd.qcut(price, 4, labels=False), districts


TABLES: dict[str, tuple[Callable[[Path], Given], str]] = {
    "Twitch": (twitch, "twitch_ptbr"),
    "Cornell": (cornell, "webkb"),
    "Polbooks": (polbooks, "polbooks"),
    "Abstracts": (abstracts, "abstracts"),
    "Housing": (housing, "housing"),
}


def load(name: str) -> tuple[Graph, np.ndarray]:
    """The graph as ``classify`` encodes it, and each node's class or -1."""
    read, folder = TABLES[name]
    inputs = Inputs(*read(graph_files(folder)), "labels")
    return inputs.graph, pd.factorize(inputs.known.reindex(inputs.ids))[0]
