"""The part of `screen` that describes the columns and their pairs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, Labels, Message, name_columns
from loadstone._data.far_codes import FarCodes
from loadstone._data.rounding import constant_columns

_MOST_PAIRED_COLUMNS = 2000
_LEAST_COVERAGE = 0.1


def describe_columns(
    x: Floats, labels: Labels, codes: FarCodes
) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
    """Return the table of columns, and mark the items: whole numbers within a range of 10."""
    observed = ~np.isnan(x)
    n, low, high = observed.sum(axis=0), np.fmin.reduce(x), np.fmax.reduce(x)
    with np.errstate(all="ignore"):
        unit = np.ldexp(1.0, np.frexp(np.fmax(-low, high))[1] - 1)
        d = np.where(observed, x / unit, 0)
        mean = d.sum(axis=0) / n
        d -= mean
        d *= observed & ~constant_columns(x)
        squares = d * d
        m2, m3, m4 = (
            np.einsum("ij,ij->j", *ab) / n for ab in ((d, d), (squares, d), (squares, squares))
        )
        table = {
            "n": n,
            "missing": 1 - n / len(x),
            "codes": np.bincount(codes.columns, codes.counts, len(n)).astype(np.int64),
            "min": low,
            "max": high,
            "mean": mean * unit,
            "sd": np.sqrt(m2 * n / (n - 1)) * unit,
            "skewness": m3 / m2**1.5,
            "kurtosis": m4 / m2**2 - 3,
        }
        is_item = (high - low <= 10) & ~(x != np.rint(x)).any(axis=0, where=observed)
    return pd.DataFrame(table, labels), is_item


def response_frequencies(items: Floats, labels: Labels) -> pd.DataFrame:
    """Return each answer's share of an item's observed values, for the 30 commonest answers."""
    answers = pd.Series(items.ravel("K")).value_counts().index[:30].sort_values()
    counts = np.array([np.sum(items == answer, axis=0) for answer in answers])
    shares = counts.reshape(len(answers), len(labels)) / np.sum(~np.isnan(items), axis=0)
    return pd.DataFrame(shares.T, labels, [int(answer) for answer in answers])


def pair_coverage(x: Floats, labels: Labels) -> pd.DataFrame | None:
    """Return the share of the rows that have both of two columns, unless there are too many."""
    if x.shape[1] > _MOST_PAIRED_COLUMNS:
        return None
    observed = ~np.isnan(x)
    if observed.all():
        return pd.DataFrame(1.0, labels, labels)
    ones = observed.astype(np.float64)
    return pd.DataFrame(ones.T @ ones / len(x), labels, labels)


def column_problems(columns: pd.DataFrame, coverage: pd.DataFrame | None) -> Iterator[Message]:
    """Name the empty, constant and mostly missing columns, and pairs that are seldom together."""
    missing, labels = columns["missing"].to_numpy(), columns.index
    for mask, code, text in (
        (missing == 1, "empty", "There are no values in {}."),
        ((missing < 1) & ~(columns["sd"] > 0), "constant", "There is no variation in {}."),
        ((missing > 0.5) & (missing < 1), "incomplete", "Most values are missing in {}."),
    ):
        if mask.any():
            yield Message(text.format(name_columns(np.flatnonzero(mask), labels)), code=code)
    if coverage is not None:
        shares = np.where(np.triu(np.outer(missing < 1, missing < 1), 1), coverage, 1)
        if count := int(np.sum(shares < _LEAST_COVERAGE)):
            least = name_columns(np.unravel_index(shares.argmin(), shares.shape), labels)
            yield Message(
                f"Fewer than {_LEAST_COVERAGE:.0%} of the rows cover {count:,} "
                f"pair{'s' * (count > 1)} of columns; {least} share {shares.min():.1%}.",
                code="coverage",
            )
