"""Descriptive statistics of each column."""

import numpy as np
import pandas as pd

from loadstone._errors import InputError, name_columns
from loadstone._input.cells import dense, is_missing
from loadstone._input.rows import RowData, read_rows
from loadstone._tables import ratio
from loadstone._types import Floats

_NAMES = [
    "n",
    "mean",
    "sd",
    "median",
    "trimmed",
    "mad",
    "min",
    "max",
    "range",
    "skew",
    "kurtosis",
    "se",
]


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
    width = max(1, 2**17 // rows.n_rows)  # columns that are worked on together, within the cache
    parts = []
    for panel in rows.loaded("describe").panels:
        for start in range(0, panel.shape[1], width):
            band = dense(panel[:, start : start + width]).T
            cells = np.array(band, np.float64, order="C")
            cells[is_missing(band, rows.missing_value)] = np.nan
            parts.append(_described(cells))
    table = pd.DataFrame(np.vstack(parts), rows.columns, _NAMES).astype({"n": "int64"})
    if bad := np.flatnonzero(np.isinf(table[["min", "max"]]).any(axis=1)).tolist():
        raise InputError(f"the data has infinite values in {name_columns(bad, rows.columns)}")
    return table


def _described(x: Floats) -> Floats:
    """Describe each row of x, and sort it."""
    x.sort(axis=1)  # missing cells go last
    n = (~np.isnan(x)).sum(axis=1, keepdims=True)
    position = np.arange(x.shape[1])

    def median_of(ordered: Floats) -> Floats:
        middle: Floats = np.take_along_axis(ordered, np.hstack([(n - 1) // 2, n // 2]), axis=1)
        return middle[:, :1] / 2 + middle[:, 1:] / 2

    def mean_of(values: Floats, cut: Floats | int = 0) -> Floats:
        kept = (position >= cut) & (position < n - cut)
        return ratio(np.where(kept, values, 0).sum(axis=1, keepdims=True), n - 2 * cut)

    with np.errstate(all="ignore"):  # too few cells, or no spread, make a statistic missing
        low, high, median = x[:, :1], np.take_along_axis(x, n - 1, axis=1), median_of(x)
        x = x - median
        mad = 1.4826 * median_of(np.sort(np.abs(x), axis=1))
        mean, trimmed = mean_of(x), mean_of(x, n // 10)
        unit = np.where(high > low, high - low, 1)  # so that powers do not overflow
        z = (x - mean) / unit
        squares = z * z
        variance = mean_of(squares) * n / (n - 1)
        skew, kurtosis = mean_of(squares * z) / variance**1.5, mean_of(squares**2) / variance**2 - 3
        sd = np.sqrt(variance) * unit
        location = [n, median + mean, sd, median, median + trimmed, mad]
        return np.hstack([*location, low, high, high - low, skew, kurtosis, sd / np.sqrt(n)])
