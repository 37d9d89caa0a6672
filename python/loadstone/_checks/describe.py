"""Descriptive statistics of each column."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, MissingCodes, name_columns, require_memory
from loadstone._base.tables import ratio
from loadstone._data import RowData, load_rows, read_rows
from loadstone._data.cells import Panel, is_missing
from loadstone._data.packed_calls import PackedCalls
from loadstone._data.repacking import bands_of
from loadstone._data.rounding import holds_float32, is_constant

_Counts: TypeAlias = NDArray[np.intp]

_NAMES = [
    "n", "mean", "sd", "median", "trimmed", "mad", "min", "max", "range", "skew", "kurtosis", "se",
]  # fmt: skip
_BLOCK_SIZE = 2**17  # A block of this many values fits in the cache.


def describe(data: RowData) -> pd.DataFrame:
    """Describe each column by its observed values, as psych's `describe` does.

    Returns
    -------
    DataFrame
        A row per variable: `n`, `mean`, `sd`, `median`, `trimmed` (the mean without a tenth from
        each end), `mad` (scaled by 1.4826), `min`, `max`, `range`, `skew`, excess `kurtosis`, `se`.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.describe([[1.0], [2.0], [6.0]])[["n", "mean", "median", "mad"]]
       n  mean  median     mad
    0  3   3.0     2.0  1.4826
    """
    rows = read_rows(data)
    if rows.n_rows == 0 or rows.n_columns == 0:
        raise InputError(f"the data has no {'rows' if rows.n_rows == 0 else 'columns'}")
    p = rows.n_columns
    require_memory(24.0 * len(_NAMES) * p, f"describing {p:,} columns", "select fewer")
    parts = []
    for panel in load_rows(rows, "describe").panels:
        if isinstance(panel, PackedCalls):
            parts += [_describe_dense(band.toarray(), ()) for band in bands_of(panel, _BLOCK_SIZE)]
            continue
        describe_panel = _describe_dense if isinstance(panel, np.ndarray) else _describe_sparse
        parts.append(describe_panel(panel, rows.missing_codes))
    table = dict(zip(_NAMES, np.vstack(parts).T, strict=True))
    if infinite := np.flatnonzero(np.isinf(table["min"]) | np.isinf(table["max"])).tolist():
        raise InputError(f"the data has infinite values in {name_columns(infinite, rows.columns)}")
    statistics = pd.DataFrame(table | {"n": table["n"].astype(np.int64)}, rows.columns)
    if rows.descriptions:
        statistics.attrs["descriptions"] = dict(rows.descriptions)
    return statistics


def _describe_dense(panel: Panel, missing_codes: MissingCodes) -> Floats:
    width = max(1, _BLOCK_SIZE // len(panel))
    _require_sort_memory(len(panel))
    bands = (panel[:, start : start + width].T for start in range(0, panel.shape[1], width))
    return np.vstack([_describe_rows(_mark_missing(band, missing_codes)) for band in bands])


def _describe_sparse(panel: Panel, missing_codes: MissingCodes) -> Floats:
    """Describe each column from its stored values, and one zero that counts for all the others."""
    columns = panel.tocsc()
    stored = np.diff(columns.indptr)
    _require_sort_memory(int(stored.max()))
    statistics = np.empty((len(stored), len(_NAMES)))
    widths = 2 ** np.frexp(stored)[1].astype(np.intp)
    for width in np.unique(widths).tolist():  # Columns of similar length share a block.
        similar, height = np.flatnonzero(widths == width), max(1, _BLOCK_SIZE // width)
        for start in range(0, len(similar), height):
            batch = similar[start : start + height]
            is_stored = np.arange(width) < stored[batch, np.newaxis]
            band, counts = np.zeros(is_stored.shape, columns.dtype), is_stored.astype(np.intp)
            positions = columns.indptr[batch, np.newaxis] + np.arange(width)
            band[is_stored] = columns.data[positions[is_stored]]
            counts[:, -1] = panel.shape[0] - stored[batch].astype(np.intp)
            statistics[batch] = _describe_rows(_mark_missing(band, missing_codes), counts)
    return statistics


def _require_sort_memory(n: int) -> None:
    require_memory(64.0 * n, f"sorting a column of {n:,} cells", "describe a sample of the rows")


def _mark_missing(band: Panel, missing_codes: MissingCodes) -> Floats:
    cells = np.array(band, np.float64, order="C")
    cells[is_missing(band, missing_codes)] = np.nan
    return cells


def _sort(x: Floats, counts: _Counts | None) -> tuple[Floats, _Counts | None]:
    """Sort each row. Missing values go last."""
    if counts is None:
        x.sort(axis=1)
        return x, None
    order = x.argsort(axis=1)
    return np.take_along_axis(x, order, axis=1), np.take_along_axis(counts, order, axis=1)


def _at_rank(rank: _Counts, ordered: Floats, counts: _Counts | None) -> Floats:
    if counts is not None:
        rank = (counts.cumsum(axis=1)[:, :-1] <= rank).sum(axis=1, keepdims=True)
    return np.take_along_axis(ordered, rank, axis=1)


def _describe_rows(x: Floats, counts: _Counts | None = None) -> Floats:
    """Describe each row of x, whose values have these `counts`. x may be overwritten."""
    if counts is not None:
        x[counts == 0] = np.nan
    x, counts = _sort(x, counts)
    observed = ~np.isnan(x)
    n = (observed if counts is None else observed * counts).sum(axis=1, keepdims=True)
    ends = np.arange(1, x.shape[1] + 1) if counts is None else counts.cumsum(axis=1)

    def median_of(ordered: Floats, counts: _Counts | None) -> Floats:
        return _at_rank((n - 1) // 2, ordered, counts) / 2 + _at_rank(n // 2, ordered, counts) / 2

    def mean_of(values: Floats, cut: _Counts | int = 0) -> Floats:
        if counts is None:
            kept = (ends > cut) & (ends <= n - cut)
        else:
            times = ends.clip(cut, n - cut) - (ends - counts).clip(cut, n - cut)
            values, kept = times * values, times > 0
        return ratio(np.where(kept, values, 0).sum(axis=1, keepdims=True), n - 2 * cut)

    with np.errstate(all="ignore"):  # Too few values, or zero variance, make a statistic missing.
        low, high, median = x[:, :1], _at_rank(n - 1, x, counts), median_of(x, counts)
        single = holds_float32(x.T)[:, np.newaxis]
        x = x - median
        mad = 1.4826 * median_of(*_sort(np.abs(x), counts))
        mean, trimmed = mean_of(x), mean_of(x, n // 10)
        unit = np.where(high > low, high - low, 1)  # This scaling keeps powers from overflowing.
        z = (x - mean) / unit
        squares = z * z
        variance = mean_of(squares) * n / (n - 1)
        skew, kurtosis = mean_of(squares * z) / variance**1.5, mean_of(squares**2) / variance**2 - 3
        sd = np.sqrt(variance) * unit
        constant = is_constant(median, sd * np.sqrt(n - 1), n, single)
        sd[constant], mad[constant], skew[constant], kurtosis[constant] = 0, 0, np.nan, np.nan
        location = [n, median + mean, sd, median, median + trimmed, mad]
        return np.hstack([*location, low, high, high - low, skew, kurtosis, sd / np.sqrt(n)])
