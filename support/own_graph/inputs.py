"""Line up a graph, a column of labels or values, and features, node by node."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from support.graph import Graph, from_tensor, relative_weights, undirected
from support.own_graph import ids as spelling
from support.own_graph.features import as_numbers, encode
from support.own_graph.graphs import read_graph, read_weights
from support.own_graph.ids import as_ids, check_match, is_blank, refuse, sort_order
from support.own_graph.leaks import refuse_leaks

# What people write for "no label". Each is a class, unless most of the nodes have it.
PLACEHOLDER = re.compile(r"-1|\?+|-+|n/?a|nan|none|null|unknown|unlabell?ed")


class Inputs:
    """Everything in the order of the sorted ``ids``, whatever order it came in.

    ``known`` holds the labels or values that were given, by id. ``informed`` marks
    the nodes that have features. ``shown`` is the order in which to answer.
    """

    def __init__(self, graph: Any, column: Any, features: Any, name: str) -> None:
        if graph is None:
            if features is None:
                raise TypeError("give a graph, or features, or both")
            graph = pd.DataFrame({"source": [], "target": []}, dtype=int)
        self._kind, self._nodes, ends, data = read_graph(graph)
        weights, edge_fates = read_weights(self._nodes, ends, data)
        given = self._column(column, name)
        tables = {"the graph": self._nodes, name: given.index}
        if features is None and self._kind == "matrix":
            features = getattr(graph, "x", None)
        if features is not None:
            features, tables["features"] = self._table(features, given)
        check_match(tables)
        if name == "labels" and features is not None:
            refuse_leaks(
                features, tables["features"].isin(given.index[~is_blank(given)])
            )

        shown = self._nodes
        for table, listed in tables.items():
            if len(extra := listed[~listed.isin(shown)]):
                if self._kind == "matrix":
                    refuse(extra, f"ids in {table} must be 0 to {len(shown) - 1}, not")
                shown = shown.append(extra) if len(shown) else extra
        self.ids = ids = shown[sort_order(shown)]
        shown = ids if self._kind == "table" else shown
        self.shown = shown.rename(given.index.name or "node")
        self.known = given[~is_blank(given)]
        self.known_rows = ids.get_indexer(self.known.index)

        n, (sources, targets) = len(ids), ids.get_indexer(self._nodes).astype("i")[ends]
        adjacency = relative_weights(undirected(sources, targets, n, weights, float))
        attributes = graph.nodes.values() if self._kind == "networkx" else ()
        unused = {
            key: "not used: not in features" for node in attributes for key in node
        }
        rows = ids.get_indexer(tables.get("features", ids))
        encoded, self.informed, fates = encode(features, ids, rows)
        self.graph = Graph(adjacency, encoded)
        self.notes = {
            "columns": unused | fates,
            "edge_columns": edge_fates,
            "edges": {"listed": len(sources), "kept": adjacency.nnz // 2},
            "without_row": ids.delete(rows).tolist(),
            "without_edges": ids[np.diff(adjacency.indptr) == 0].tolist(),
        }

    def stranded(self) -> np.ndarray:
        """Which nodes have no features and no path to a known node."""
        _, component = connected_components(self.graph.adjacency, directed=False)
        return ~np.isin(component, component[self.known_rows]) & ~self.informed

    def numbers(self, column: Any, name: str) -> np.ndarray:
        """A finite number or NaN for each node, from a column or from one for all."""
        column = pd.Series(column, self.ids) if np.isscalar(column) else column
        given, numbers = self._column(column, name), np.full(len(self.ids), np.nan)
        rows = self.ids.get_indexer(given.index)
        refuse(given.index[rows < 0], f"ids in {name} match no node")
        numbers[rows] = as_numbers(given, name)
        refuse(self.ids[np.isinf(numbers)], f"{name}: infinite at nodes")
        return numbers

    def refuse_two_orders(self, values: Any, noise: Any) -> None:
        """One column by id and one by position agree only if the ids are in order."""
        given = {"values": values, "noise": noise}
        by_id = [k for k, v in given.items() if isinstance(v, pd.Series | pd.DataFrame)]
        by_place = [k for k, v in given.items() if k not in by_id and np.ndim(v)]
        if by_id and by_place:
            ids, places = given[by_id[0]].index, len(given[by_place[0]])
            if not ids.equals(self._positions(places, by_place[0])):
                raise ValueError(
                    f"{by_id[0]} would be matched by id and {by_place[0]} by position, "
                    "and the two orders differ. Pass both with the ids as their index"
                )

    def answer(self, columns: Any = None, /, **named: Any) -> pd.DataFrame:
        """The columns by id, in the order shown, with ``attrs`` on what was read."""
        frame = pd.DataFrame(named if columns is None else columns)
        frame = frame.iloc[self.ids.get_indexer(self.shown)].set_axis(self.shown)
        frame.attrs = self.notes
        return frame

    def _column(self, column: Any, name: str) -> pd.Series:
        """Labels or values as a Series by id."""
        if isinstance(column, Mapping):
            entries = [
                x.tolist() if hasattr(x, "tolist") else x for x in column.values()
            ]
            return (
                pd.Series(entries, as_ids(column, name), object)
                .dropna()
                .infer_objects()
            )
        column = from_tensor(column)
        shape = (len(column),) if isinstance(column, list) else np.shape(column)
        if not shape or shape[1:] not in [(), (1,)]:
            raise ValueError(f"{name} must be a dict or one column, got shape {shape}")
        series = pd.DataFrame(column).iloc[:, 0] if shape[1:] else pd.Series(column)
        if isinstance(column, pd.Series | pd.DataFrame):
            return series.set_axis(as_ids(series.index, name))
        series = series.set_axis(self._positions(len(series), name))
        # Where nothing else marks a label as unknown, -1 does.
        marks = name == "labels" and not is_blank(series).any()
        return series[~series.isin([-1, "-1"])].infer_objects() if marks else series

    def _table(self, features: Any, given: pd.Series) -> tuple[Any, pd.Index]:
        """Features as a DataFrame, a numeric array or a CSR array, and their ids."""
        if isinstance(features, pd.Series | pd.DataFrame):
            table, nodes = pd.DataFrame(features), self._nodes
            ids, same = as_ids(table.index, "features"), table.get(given.name)
            if np.ndim(same) == 1 and given.equals(same.reindex(given.index)):
                refuse([given.name], "features hold the column to predict", "Drop it")
            # Row numbers would pass for ids unnoticed, if those are small integers too.
            if isinstance(table.index, pd.RangeIndex) and table.index.name is None:
                whole = table.select_dtypes("integer").items() if len(nodes) > 5 else ()
                moved = ((k, v) for k, v in whole if v.is_unique and any(v != v.index))
                fault = "features are indexed by row number, but the ids are in column"
                advice = "Use set_index, or rename_axis if the row numbers are the ids"
                refuse((k for k, v in moved if nodes.isin(v).all()), fault, advice)
            return table, ids
        table = from_tensor(features)
        table = (
            sparse.csr_array(table, copy=True)
            if sparse.issparse(table)
            else np.asarray(table)
        )
        if table.ndim not in (1, 2):
            raise ValueError(
                "features must be a DataFrame, or an array of shape (n, F)"
            )
        ids = self._positions(table.shape[0], "features")
        table = table.reshape(-1, 1) if table.ndim == 1 else table
        numeric = table.dtype.kind in "biuf"
        return table if numeric else pd.DataFrame(table, ids).infer_objects(), ids

    def _positions(self, length: int, name: str) -> pd.Index:
        """The ids that the rows of an array stand for."""
        ids, numbered = self._nodes, pd.RangeIndex(length)
        advice = f"Pass the {name} by id, with the ids as a pandas index"
        if self._kind == "table":
            fault = f"{name} are an array of {length} rows, but the edges name"
            refuse(ids[~ids.isin(numbered)], fault, advice)
            return numbered
        if length != len(ids):
            raise ValueError(f"{name} have {length} rows, but the graph has {len(ids)}")
        if ids.isin(numbered).all() and not ids.equals(numbered):
            refuse(ids, f"a position in {name} could mean an id or a place in", advice)
        return ids


def read_labels(
    graph: Any, labels: Any, features: Any, *, to_predict: bool = True
) -> tuple[Inputs, np.ndarray, pd.Index]:
    """The inputs, each node's class number or -1, and the classes in that order."""
    inputs = Inputs(graph, {} if labels is None else labels, features, "labels")
    known, n = inputs.known, len(inputs.ids)
    lists = (item for item in known.items() if not pd.api.types.is_hashable(item[1]))
    refuse(lists, "a label must be one class, but these nodes have lists")
    codes, classes = pd.factorize(known)
    if known.dtype.kind == "f":
        refuse(known.index[np.isinf(known)], "labels: infinite at nodes")
        if (known % 1 != 0).any() and len(classes) > max(10, len(known) / 2):
            refuse(classes, "labels look like measurements", "For those use denoise")
    fault = "class names differ only in type, case, spaces or padding"
    refuse(spelling.lookalikes(classes, spelling.loose), fault, "Spell each one way")
    counts, names = np.bincount(codes), pd.Index(map(spelling.loose, classes))
    filler = any(map(PLACEHOLDER.fullmatch, names[2 * counts > n]))
    if len(known) == n > 0 or (filler and set(names) != {"-1", "1"}):
        fault = f"{'little' if len(known) < n else 'nothing'} is left to predict: "
        fault += f"{len(known):,} of {n:,} nodes have a label, and the commonest is"
        refuse(classes[[counts.argmax()]], fault, "Write None for an unknown label")
    if to_predict and len(classes) < 2:
        found = spelling.first_few(classes) or "no labels"
        found += " (in an array without NaN, -1 means unknown)" * (found == "1")
        raise ValueError(f"labels need at least two classes, got {found}")
    order, numbered = sort_order(classes), np.full(n, -1)
    numbered[inputs.known_rows] = np.argsort(order)[codes]
    return inputs, numbered, classes[order]
