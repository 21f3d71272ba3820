"""Turn a table of features into numbers that have no unit, and say how."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from support.graph import Matrix, compact
from support.own_graph.ids import refuse

# Fewer mostly-zero columns than this are separate measurements, not words.
VOCABULARY = 20
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
# Nor have Thai, Lao, Burmese and Khmer, which are cut after each vowel sign.
CHARACTERS, UNSPACED = "\u3040-\u9fff", "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Text such as "1,234", "5 %" or "$3.50", but not a code padded with zeros.
NUMBER = r"[-+(]?[$€£]?\s*(?!0\d)\.?\d[\d.,'\s]*(?:e[-+]?\d+)?[%$€£)]?-?"
MONTH = r"(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(\w*ry|\w*ber|ch|il|ust|\w)?"
NAMED_MONTH = rf"(\d\d?\W)?{MONTH}\W[\d, ]*\d\d"
YEAR_FIRST = r"\d{4}([-/]\d\d?|([-/.]\d\d?){2})"
YEAR_LAST = r"(\d\d?[-/.]){2}(\d\d){1,2}\b"  # Day first or month first: unclear.
DATE = rf"({YEAR_FIRST}|{NAMED_MONTH}|{YEAR_LAST})([t ]\d\d?:\S+( \S+)?)?"
FATES = ("cannot matter: constant", "standardised", "standardised, with its logarithm")
CODES = "a feature that holds codes needs .astype('category')"


def encode(
    table: Any, ids: pd.Index, rows: np.ndarray
) -> tuple[Matrix, np.ndarray, dict[Any, str]]:
    """Float32 features, which nodes they describe, and what became of each column.

    ``table`` is a DataFrame, an array or None. It has a row for each of ``ids[rows]``.
    """
    informed = np.zeros(len(ids), dtype=bool)
    if table is None or not min(table.shape):
        return np.zeros((len(ids), 0), dtype=np.float32), informed, {}
    names, fates = pd.RangeIndex(table.shape[1]), dict[Any, str]()
    blocks: list[sparse.csr_array] = []
    if named := isinstance(table, pd.DataFrame):
        table, names, blocks, fates = _split(table)
    if table.dtype == np.float32:  # Mostly zeros, as PyG holds words: scan them once.
        table = compact(table)
    infinite = (abs(table) == np.inf).sum(axis=1) > 0
    refuse(ids[rows[infinite]], "features: infinite at nodes")

    wordlike = _wordlike(table)
    counts, fate = _counts(rare := table if wordlike.all() else table[:, wordlike])
    if wordlike.any():  # An array can have millions of columns, and names none.
        keys = names[wordlike] if named else [f"{wordlike.sum():,} columns"]
        fates |= dict.fromkeys(keys, fate)
    # A zero is a fact in a few columns, but an empty document among many words.
    if counts.nnz and counts.shape[1] < VOCABULARY:
        informed[rows] = (rare != rare).sum(axis=1) < counts.shape[1]
    blocks = [block for block in (counts, *blocks) if block.nnz]
    informed[rows] |= sum(np.diff(block.indptr) for block in blocks) > 0

    measures, others = [], table[:, ~wordlike]
    others = others.toarray() if sparse.issparse(others) else others
    for name, column in zip(names[~wordlike], others.T, strict=True):
        versions = _standardised(column.astype(float))
        fates.setdefault(name, FATES[len(versions)])
        measures += versions
        informed[rows] |= ~np.isnan(column) & bool(versions)
    joined = np.array(measures, dtype=np.float32).reshape(-1, len(rows)).T
    if blocks:
        if measures or len(blocks) > 1:  # Each word then weighs as much as a measure.
            blocks = [block / np.sqrt(np.mean(block.data**2)) for block in blocks]
        joined = sparse.hstack([*blocks, sparse.csr_array(joined)], format="csr")
    if not np.array_equal(rows, np.arange(len(ids))):  # No row gives zeros.
        joined = sparse.eye_array(len(ids), dtype="f", format="csr")[:, rows] @ joined
    return compact(joined), informed, fates


def as_numbers(column: pd.Series, what: str) -> np.ndarray:
    """Floats, with NaN where an entry is missing or blank."""
    if column.dtype.kind not in "biuf":
        text = _plain(column).replace({"true": "1", "false": "0"})
        column = pd.to_numeric(text, errors="coerce")
        advice = f"Tell read_csv of thousands=, decimal= or na_values=; {CODES}"
        refuse(text[column.isna()].dropna().items(), f"{what}: not numbers", advice)
    return column.to_numpy(dtype=float, na_value=np.nan)


def _plain(column: pd.Series) -> pd.Series:
    """Text without its case, outer spaces or choice of Unicode form; blank is NA."""
    text = column.astype("string").str.normalize("NFKC").str.casefold()
    return text.str.strip().str.replace("−", "-").replace("", None)


def _split(frame: pd.DataFrame) -> tuple[Matrix, pd.Index, list[Any], dict[Any, str]]:
    """The numeric columns and their names, a block for each other one, and notes."""
    stored = np.array(
        [isinstance(t, pd.SparseDtype) and t.fill_value == 0 for t in frame.dtypes]
    )
    numbers, names, blocks, fates = [], [], [], {}
    for name, column in frame.loc[:, ~stored].infer_objects().items():
        what = f"feature {name!r}"
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.to_timestamp()
        if column.dtype.kind not in "biufmM":
            if any(map(pd.api.types.is_list_like, column)):
                raise ValueError(f"{what} holds lists; use .str.join(' ') or columns")
            text = _plain(column)
            distinct = pd.Series(text.dropna().unique(), dtype="string")
            coded = isinstance(column.dtype, pd.CategoricalDtype) or distinct.empty
            if not coded and distinct.str.fullmatch(DATE).mean() > 0.5:
                column = _dates(text, what)
            elif coded or distinct.str.fullmatch(NUMBER).mean() <= 0.5:
                varied = not coded and len(distinct) ** 2 > text.count()
                free = varied and any(
                    len(_word().findall(entry)) > 1 for entry in distinct
                )
                block, fates[name] = _words(text) if free else _categories(text)
                blocks.append(block)
                continue
        if column.dtype.kind in "mM":  # From 1, so that dates are never mostly zeros.
            column = (column - column.min()).dt.total_seconds() + 1
            fates[name] = "dates" if column.nunique() > 1 else FATES[0]
        numbers.append(as_numbers(column, what))
        names.append(name)
    matrix = np.array(numbers).reshape(len(numbers), len(frame)).T
    if stored.any():
        parts = [sparse.coo_array(matrix), frame.loc[:, stored].sparse.to_coo()]
        matrix = sparse.csr_array(sparse.hstack(parts, dtype=float))
    names += list(frame.columns[stored])
    return matrix, pd.Index(names, tupleize_cols=False), blocks, fates


def _dates(text: pd.Series, what: str) -> pd.Series:
    clear = text.mask(text.str.match(YEAR_LAST, na=False)).str.upper()
    dates = pd.to_datetime(clear, format="mixed", utc=True, errors="coerce")
    advice = f"Convert it with pd.to_datetime and its format=; {CODES}"
    refuse(text[dates.isna()].dropna().items(), f"{what}: unclear dates", advice)
    return dates


def _categories(text: pd.Series) -> tuple[sparse.csr_array, str]:
    """An indicator for each value that some nodes share, but not all."""
    codes, values = pd.factorize(text, sort=True)
    rows = np.flatnonzero(codes >= 0)
    entries = (np.ones(len(rows)), (rows, codes[rows]))
    return _shared(sparse.csr_array(entries, (len(text), len(values))), "categories")


@cache
def _word() -> re.Pattern[str]:
    """Python's letters leave out the vowel signs and other marks of many scripts."""
    every = map(chr, range(0x300, 0x1F000))
    marks = "".join(sign for sign in every if unicodedata.category(sign)[0] == "M")
    letter = f"[^\\W{CHARACTERS}{UNSPACED}]"
    syllables = f"(?:(?=\\w)[{UNSPACED}])+[{marks}]*"
    return re.compile(f"[{CHARACTERS}]|{syllables}|{letter}+(?:[{marks}]+{letter}*)*")


def _words(text: pd.Series) -> tuple[sparse.csr_array, str]:
    """TF-IDF, in which a word that nearly every node uses weighs nearly nothing."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    reader = TfidfVectorizer(token_pattern=_word().pattern, sublinear_tf=True)
    words = sparse.csr_array(reader.fit_transform(text.fillna("")))
    # scikit-learn adds 1 to each inverse document frequency. Take it off again.
    return _shared(words @ sparse.diags_array(1 - 1 / reader.idf_), "words")


def _shared(block: sparse.csr_array, what: str) -> tuple[sparse.csr_array, str]:
    """The columns that can group nodes: those of two or more, and not of all."""
    nodes = np.bincount(block.indices)
    block = block[:, np.flatnonzero((nodes > 1) & (nodes < block.shape[0]))]
    if not block.nnz:
        return block, "cannot matter: no text in it sets a group of nodes apart"
    return block, f"{block.shape[1]:,} {what}"


def _wordlike(table: Matrix) -> np.ndarray:
    """Which columns are mostly zeros, or belong to a vocabulary that is."""
    present = table.shape[0] - (table != table).sum(axis=0)  # NaN differs from itself.
    positive, negative = (table > 0).sum(axis=0), (table < 0).sum(axis=0)
    rare = 2 * (positive + negative) <= present
    if rare.all() or rare.sum() < VOCABULARY:
        return rare
    # A common word is not rare, but its values are no larger than the rare ones'.
    values = sparse.csr_array(table[:, rare]).data
    largest = np.quantile(values[values > 0], 0.99) if (values > 0).any() else 0
    small = 2 * (table > largest).sum(axis=0) < positive
    return rare | (small & (negative == 0))


def _counts(columns: Matrix) -> tuple[sparse.csr_array, str]:
    """Word counts as they are; other mostly-zero columns without unit or long tail."""
    counts = sparse.csr_array(columns, dtype=float, copy=True)
    counts.data[np.isnan(counts.data)] = 0
    counts.eliminate_zeros()
    if not counts.nnz:
        return counts, "cannot matter: all zero or missing"
    column, logs = counts.indices, np.log(abs(counts.data))
    entries = np.bincount(column).clip(1)
    size = (np.bincount(column, logs) / entries)[column]
    one_unit = logs.std() < 1 and np.ptp(size) < np.log(100) and counts.data.min() > 0
    if one_unit and counts.shape[1] >= VOCABULARY:
        return counts, "mostly zeros, kept as they are"
    # Divide by the geometric mean, then take the root that leaves the logarithms a
    # standard deviation of at most 1/3.
    spread = np.sqrt(np.bincount(column, (logs - size) ** 2) / entries)[column]
    counts.data = np.sign(counts.data) * np.exp((logs - size) / (3 * spread).clip(1))
    return counts, "mostly zeros, rescaled"


def _standardised(column: np.ndarray) -> list[np.ndarray]:
    """Mean 0 and variance 1, with gaps at the mean; far outliers add a logarithm."""
    known = ~np.isnan(column)
    low, median, high = np.quantile(column[known], [0.25, 0.5, 0.75])
    centred = column - median
    reach = abs(centred[known]).max()
    versions = [centred / reach] if reach else []
    if reach > 10 * (high - low) > 0:
        versions.append(np.arcsinh(centred / (high - low)))
    scores = [(x - x[known].mean()) / x[known].std() for x in versions]
    return [np.where(known, score, 0).astype(np.float32) for score in scores]
