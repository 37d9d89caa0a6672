"""`screen`: what to check before an analysis."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # Its slow submodules are imported on use.
from numpy.typing import NDArray

from loadstone._base import (
    Floats,
    InputError,
    Labels,
    Message,
    listing,
    name_columns,
    require_memory,
)
from loadstone._base.options import check_seed, check_threads
from loadstone._checks.distances import ALPHA, robust_distances
from loadstone._checks.mardia import Mardia, mardia, whiten
from loadstone._checks.response_patterns import find_duplicates, find_straight_lines
from loadstone._checks.screen_columns import (
    column_problems,
    describe_columns,
    pair_coverage,
    response_frequencies,
)
from loadstone._checks.screen_result import Screening
from loadstone._data import RowData, Rows
from loadstone._data.far_codes import describe_far_codes, find_far_codes
from loadstone._data.read import load_rows
from loadstone._matrices.compute import read_input

_MOST_COLUMNS = 300  # for the multivariate checks, whose time grows as p³


class _Findings(NamedTuple):
    """The sentences so far, and the table of rows, to which each check adds."""

    rows: pd.DataFrame
    problems: list[Message]
    notes: list[Message]

    def name(self, mask: NDArray[np.bool_]) -> str:
        return listing(self.rows.index[mask].tolist(), "row")


def screen(data: RowData, *, seed: int = 0, threads: int | None = None) -> Screening:
    """Look for what would distort an analysis: gaps, codes, careless rows and outliers.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p) or Observations
        Rows of data. The checks work on a dense copy, in which suspicious codes and infinite
        values count as missing.
    seed : int
        For the simulations, and the choice of rows that fit the distances of large data.
    threads : int, optional
        As for `fa`.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.screen(ls.datasets.mtcars().assign(year=1974)).problems
    ["There is no variation in column 'year'."]
    """
    n_threads, rng = check_threads(threads), np.random.default_rng(check_seed(seed))
    source = read_input(data)
    if not isinstance(source, Rows):
        raise InputError("screening needs rows of data, and this is a ready matrix")
    n, p = source.n_rows, source.n_columns
    if not n or not p:
        raise InputError(f"there is nothing to screen: the data has {n:,} rows and {p:,} columns")
    require_memory(48.0 * n * p, "screening a dense copy of the data", "take fewer rows or columns")
    source = load_rows(source, "screening")
    x = np.asfortranarray(source.to_array())
    labels = pd.RangeIndex(p) if source.columns is None else source.columns.copy()
    index = pd.RangeIndex(n) if source.row_labels is None else source.row_labels.copy()

    codes = find_far_codes(source._replace(panels=(x,)), n_threads, read_all=True)
    found = _Findings(pd.DataFrame(index=index), [], [])
    for warning in describe_far_codes(codes, labels):
        found.problems.append(Message(warning, ".", code=warning.code))
    for j, code in zip(codes.columns, codes.codes, strict=True):
        x[np.isclose(x[:, j], code, rtol=1e-7, atol=0), j] = np.nan
    if (infinite := np.isinf(x)).any():
        where = name_columns(np.flatnonzero(infinite.any(axis=0)), labels)
        found.problems.append(Message(f"There are infinite values in {where}.", code="infinite"))
        x[infinite] = np.nan

    columns, is_item = describe_columns(x, labels, codes)
    coverage = pair_coverage(x, labels)
    if coverage is None:
        found.notes.append(
            Message("There are too many columns for pair coverage.", code="no_pairs")
        )
    found.problems.extend(column_problems(columns, coverage))
    _check_patterns(x, is_item, found, rng, threads)

    varies = (columns["sd"] > 0).to_numpy()
    # Powers of two change no digits, and keep squares within range.
    scaled = np.ldexp(x[:, varies], -np.frexp(np.fmax.reduce(np.abs(x[:, varies])))[1])
    limit = _check_outliers(scaled, found, rng)
    test = _check_normality(scaled, labels[varies], found, rng)
    frequencies = response_frequencies(x[:, is_item], labels[is_item])
    return Screening(
        columns, found.rows, found.problems, found.notes, frequencies, coverage, limit, test
    )


def _check_patterns(
    x: Floats,
    is_item: NDArray[np.bool_],
    found: _Findings,
    rng: np.random.Generator,
    threads: int | None,
) -> None:
    rows, missing = found.rows, np.isnan(x).mean(axis=1)
    lines = find_straight_lines(x, is_item, rng, threads)
    duplicates = find_duplicates(x, lines.is_straight | (missing == 1))
    is_repeat = (duplicates.first != np.arange(len(x))) & (missing < 1)
    rows["missing"], rows["duplicate"] = missing, duplicates.is_unexplained
    rows["same_as"] = pd.arrays.IntegerArray(duplicates.first.astype(np.int64), ~is_repeat)
    rows["straight_line"] = lines.is_unexplained

    # A design in which every row has many gaps is not a fault of some rows.
    is_thin = (missing > 0.5) & (1 - missing <= (1 - np.median(missing)) / 2)
    same = f"one answer to all {len(lines.items):,} items of the same scale"
    for mask, code, text in (
        (is_thin, "incomplete_rows", "Most values are missing in {}."),
        (
            duplicates.is_unexplained,
            "duplicate_rows",
            "An earlier row is repeated in {}, beyond chance.",
        ),
        (lines.is_unexplained, "straight_rows", f"There is {same} in {{}}, beyond chance."),
    ):
        if mask.any():
            found.problems.append(Message(text.format(found.name(mask)), code=code))
    if explained := list(
        _by_chance(
            is_repeat & ~duplicates.is_unexplained & ~lines.is_straight,
            lines.is_straight & ~lines.is_unexplained,
        )
    ):
        found.notes.append(Message(f"Chance explains {' and '.join(explained)}.", code="chance"))


def _by_chance(repeats: NDArray[np.bool_], lines: NDArray[np.bool_]) -> Iterator[str]:
    for mask, noun in (repeats, "repeated row"), (lines, "straight-line row"):
        if count := int(mask.sum()):
            yield f"{count:,} {noun}{'s' * (count > 1)}"


def _why_not_multivariate(n: int, p: int, least: int, noun: str) -> str:
    if not 0 < p <= _MOST_COLUMNS:
        return f"from 1 to {_MOST_COLUMNS} columns that vary, and there are {p:,}"
    return f"{least:,} {noun}, and there are {n:,}" if n < least else ""


def _check_outliers(x: Floats, found: _Findings, rng: np.random.Generator) -> float:
    used = ~np.isnan(x).all(axis=1)
    n, p, distance, limit = int(used.sum()), x.shape[1], np.full(len(x), np.nan), np.nan
    if reason := _why_not_multivariate(n, p, max(20, 2 * p), "rows with values"):
        advice = "; see ls.pca(data, k).outliers()" if p > 10 else ""
        found.notes.append(
            Message(f"The search for outliers needs {reason}{advice}.", code="no_outliers")
        )
    else:
        distance[used], limit, table_limit = robust_distances(x[used], rng)
        count = int(np.sum(distance > limit))
        if count and (
            np.any(distance > table_limit) or scipy.special.bdtrc(count - 1, n, ALPHA) < 0.01
        ):
            order = np.argsort(-distance, kind="stable")[:count]
            named = listing(found.rows.index[order].tolist(), "row")
            text = f"The robust distance is over its limit of {limit:.2f} in {named}."
            if count > max(5, 0.05 * n):
                text += " So many suggest groups or curved relations, rather than errors."
            found.problems.append(Message(text, code="outlying_rows"))
        elif count:
            text = f"Chance explains the outliers, which are {count:,} of {n:,} rows."
            found.notes.append(Message(text, code="chance"))
    found.rows["distance"], found.rows["outlier"] = distance, distance > limit
    return limit


def _check_normality(
    x: Floats, labels: Labels, found: _Findings, rng: np.random.Generator
) -> Mardia | None:
    complete = x[~np.isnan(x).any(axis=1)]
    n, p = complete.shape
    if reason := _why_not_multivariate(n, p, p + 10, "complete rows"):
        found.notes.append(Message(f"Mardia's test needs {reason}.", code="no_mardia"))
        return None
    z, dependence = whiten(complete)
    if len(dependent := np.flatnonzero((dependence > 1e-8) & (np.ptp(complete, axis=0) > 0))):
        text = f"In the complete rows, {name_columns(dependent, labels)} determine one another."
        found.problems.append(Message(text, code="dependent"))
    return mardia(z, rng) if z.shape[1] else None
