"""Descriptive statistics of each column."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, name_columns, require_memory
from loadstone._base.tables import ratio
from loadstone._data import RowData, load_rows, read_rows
from loadstone._data.cells import Panel, is_missing

_Counts: TypeAlias = NDArray[np.intp]

_NAMES = [
    "n", "mean", "sd", "median", "trimmed", "mad", "min", "max", "range", "skew", "kurtosis", "se",
]  # fmt: skip
_CELLS = 2**17  # that are worked on together, within the cache


def describe(data: RowData) -> pd.DataFrame:
    """Describe each column by its observed cells, as psych's `describe` does.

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
    parts = [
        (_of_dense if isinstance(panel, np.ndarray) else _of_sparse)(panel, rows.missing_value)
        for panel in load_rows(rows, "describe").panels
    ]
    found = dict(zip(_NAMES, np.vstack(parts).T, strict=True))
    if bad := np.flatnonzero(np.isinf(found["min"]) | np.isinf(found["max"])).tolist():
        raise InputError(f"the data has infinite values in {name_columns(bad, rows.columns)}")
    return pd.DataFrame(found | {"n": found["n"].astype(np.int64)}, rows.columns)


def _of_dense(panel: Panel, missing_value: float | None) -> Floats:
    width = max(1, _CELLS // len(panel))
    _require_column(len(panel))
    bands = (panel[:, start : start + width].T for start in range(0, panel.shape[1], width))
    return np.vstack([_described(_marked(band, missing_value)) for band in bands])


def _of_sparse(panel: Panel, missing_value: float | None) -> Floats:
    """Take a column as its stored cells, and one more that stands for all its zeros."""
    columns = panel.tocsc()
    stored = np.diff(columns.indptr)
    _require_column(int(stored.max()))
    found, widths = np.empty((len(stored), len(_NAMES))), 2 ** np.frexp(stored)[1].astype(np.intp)
    for width in np.unique(widths).tolist():  # columns of like length go together
        alike, height = np.flatnonzero(widths == width), max(1, _CELLS // width)
        for start in range(0, len(alike), height):
            some = alike[start : start + height]
            is_stored = np.arange(width) < stored[some, np.newaxis]
            band, copies = np.zeros(is_stored.shape, columns.dtype), is_stored.astype(np.intp)
            positions = columns.indptr[some, np.newaxis] + np.arange(width)
            band[is_stored] = columns.data[positions[is_stored]]
            copies[:, -1] = panel.shape[0] - stored[some].astype(np.intp)
            found[some] = _described(_marked(band, missing_value), copies)
    return found


def _require_column(n: int) -> None:
    require_memory(64.0 * n, f"sorting a column of {n:,} cells", "describe a sample of the rows")


def _marked(band: Panel, missing_value: float | None) -> Floats:
    cells = np.array(band, np.float64, order="C")
    cells[is_missing(band, missing_value)] = np.nan
    return cells


def _sorted(x: Floats, copies: _Counts | None) -> tuple[Floats, _Counts | None]:
    """Sort each row. Missing cells go last."""
    if copies is None:
        x.sort(axis=1)
        return x, None
    order = x.argsort(axis=1)
    return np.take_along_axis(x, order, axis=1), np.take_along_axis(copies, order, axis=1)


def _at_rank(rank: _Counts, ordered: Floats, copies: _Counts | None) -> Floats:
    if copies is not None:
        rank = (copies.cumsum(axis=1)[:, :-1] <= rank).sum(axis=1, keepdims=True)
    return np.take_along_axis(ordered, rank, axis=1)


def _described(x: Floats, copies: _Counts | None = None) -> Floats:
    """Describe each row of x, whose cells count `copies` times. It may be overwritten."""
    if copies is not None:
        x[copies == 0] = np.nan
    x, copies = _sorted(x, copies)
    observed = ~np.isnan(x)
    n = (observed if copies is None else observed * copies).sum(axis=1, keepdims=True)
    ends = np.arange(1, x.shape[1] + 1) if copies is None else copies.cumsum(axis=1)

    def median_of(ordered: Floats, counts: _Counts | None) -> Floats:
        return _at_rank((n - 1) // 2, ordered, counts) / 2 + _at_rank(n // 2, ordered, counts) / 2

    def mean_of(values: Floats, cut: _Counts | int = 0) -> Floats:
        if copies is None:
            kept = (ends > cut) & (ends <= n - cut)
        else:
            times = ends.clip(cut, n - cut) - (ends - copies).clip(cut, n - cut)
            values, kept = times * values, times > 0
        return ratio(np.where(kept, values, 0).sum(axis=1, keepdims=True), n - 2 * cut)

    with np.errstate(all="ignore"):  # too few cells, or no spread, make a statistic missing
        low, high, median = x[:, :1], _at_rank(n - 1, x, copies), median_of(x, copies)
        x = x - median
        mad = 1.4826 * median_of(*_sorted(np.abs(x), copies))
        mean, trimmed = mean_of(x), mean_of(x, n // 10)
        unit = np.where(high > low, high - low, 1)  # so that powers do not overflow
        z = (x - mean) / unit
        squares = z * z
        variance = mean_of(squares) * n / (n - 1)
        skew, kurtosis = mean_of(squares * z) / variance**1.5, mean_of(squares**2) / variance**2 - 3
        sd = np.sqrt(variance) * unit
        location = [n, median + mean, sd, median, median + trimmed, mad]
        return np.hstack([*location, low, high, high - low, skew, kurtosis, sd / np.sqrt(n)])
