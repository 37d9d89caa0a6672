"""Codes covariates as the design of a regression, whose terms are orthogonal.

The covariate with the most categories divides the rows into groups, whose indicators are never
formed. The others, as numbers and indicators, are centred within those groups and orthonormalised.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Labels, Series, listing, require_memory
from loadstone._data.covariate_table import is_categorical, numbers_of
from loadstone._data.row_table import comparable

# A combination of covariates counts as constant if it varies by less than this share of their
# standard deviations, or by no more than their rounding.
_COLLINEAR = 1e-10
# A new row breaks such a relation if it is off by this many times that tolerance.
_BROKEN = 1e3


class Design(NamedTuple):
    """Each row's group, and its values of the other terms."""

    groups: NDArray[np.intp]
    basis: Floats


class Coding(NamedTuple):
    """A row's basis is ((values − origin) − group_means[group])·to_basis.

    Its values are the numeric covariates, and an indicator for each category but the first of the
    categorical ones, in the order of `names` and without the covariate that gives the groups.
    """

    names: Labels
    levels: tuple[Labels | None, ...]
    """The categories of each covariate, or None for one of numbers."""
    origin: Floats
    group_means: Floats
    to_basis: Floats
    to_constants: Floats
    """In place of `to_basis`, this gives the combinations that were 0 in every fitted row."""

    @property
    def n_terms(self) -> int:
        """The rank of the design, with its intercept."""
        return len(self.group_means) + int(self.to_basis.shape[1])

    def design(self, frame: pd.DataFrame) -> Design:
        """Code the covariates of any rows, which have the fit's columns and no missing values."""
        groups, values = _code(frame, self.levels)
        centered = (values - self.origin) - self.group_means[groups]
        if len(off := np.flatnonzero((np.abs(centered @ self.to_constants) > _BROKEN).any(axis=1))):
            raise InputError(
                "the covariates were collinear or constant in the fit, so it has no estimate for "
                f"their combination in {listing(frame.index[off].tolist(), 'row')}"
            )
        return Design(groups, centered @ self.to_basis)

    def as_matrices(self) -> tuple[Floats, Floats, Floats]:
        """Return o, T and B, such that (e − o)·T are a row's terms, and |(e − o)·B| ≤ 1.

        e holds a 1, and then for each covariate its number or an indicator for every category.
        """
        widths = [1 if own is None else len(own) for own in self.levels]
        ends, grouping = 1 + np.cumsum(widths), _grouping(self.levels)
        places = [
            np.arange(end - n, end) for end, n in zip(ends, _widths(self.levels), strict=True)
        ]
        coded, count = np.concatenate(places), len(self.group_means)
        groups = np.eye(ends[-1], count, 0 if grouping is None else count - ends[grouping])
        origin, centered = np.zeros(ends[-1]), -groups @ self.group_means
        origin[coded], centered[coded] = self.origin, np.eye(len(coded))
        terms = np.hstack([groups, centered @ self.to_basis])
        return origin, terms, centered @ self.to_constants / _BROKEN


def fit_coding(frame: pd.DataFrame, weights: Floats) -> tuple[Coding, Design]:
    """Code the fitted rows. Under `weights`, whose mean is 1, each term has a mean square of 1."""
    columns = [column for _, column in frame.items()]
    levels = tuple(_levels_of(column) if is_categorical(column) else None for column in columns)
    groups, values = _code(frame, levels)
    rounding = [
        np.full(width, np.finfo("f" if _is_single(column) else "d").eps)
        for column, width in zip(columns, _widths(levels), strict=True)
    ]
    origin, size = values[0].copy(), np.abs(values).max(axis=0)
    values -= origin
    # Dividing by the size first keeps squares from overflowing.
    size[size == 0] = 1
    tolerance = size * np.maximum(
        _COLLINEAR * (values / size).std(axis=0), 4 * np.concatenate(rounding)
    )
    means = _remove_group_means(values, groups, weights)
    root_weights = np.sqrt(weights / len(weights))[:, np.newaxis]
    triangle = np.linalg.qr(values / tolerance * root_weights, "r")
    _, singular_values, axes = np.linalg.svd(triangle)
    rank = int((singular_values > 1).sum())
    axes = axes.T / tolerance[:, np.newaxis]
    to_basis = axes[:, :rank] / singular_values[:rank]

    # Nearly collinear covariates leave the basis less than orthogonal, which a second round mends.
    basis = values @ to_basis
    _remove_group_means(basis, groups, weights)
    weighted = basis * root_weights
    correction = np.linalg.inv(np.linalg.cholesky(weighted.T @ weighted)).T
    coding = Coding(frame.columns, levels, origin, means, to_basis @ correction, axes[:, rank:])
    return coding, Design(groups, basis @ correction)


def sizes_of(levels: tuple[Labels | None, ...]) -> tuple[int, int]:
    """Count the groups, and the values that a row has besides."""
    grouping = _grouping(levels)
    of_groups = None if grouping is None else levels[grouping]
    return 1 if of_groups is None else len(of_groups), sum(_widths(levels))


def _levels_of(column: Series) -> Labels:
    return pd.Index(np.asarray(column.unique(), object), tupleize_cols=False).infer_objects()


def _is_single(column: Series) -> bool:
    return getattr(column.dtype, "numpy_dtype", column.dtype) == np.float32


def _grouping(levels: tuple[Labels | None, ...]) -> int | None:
    """Find the first of the covariates that have the most categories."""
    counts = [0 if own is None else len(own) for own in levels]
    return int(np.argmax(counts)) if any(counts) else None


def _widths(levels: tuple[Labels | None, ...]) -> list[int]:
    grouping = _grouping(levels)
    return [1 if own is None else (j != grouping) * (len(own) - 1) for j, own in enumerate(levels)]


def _code(frame: pd.DataFrame, levels: tuple[Labels | None, ...]) -> Design:
    """Return the rows' groups and values."""
    n, grouping, starts = len(frame), _grouping(levels), np.cumsum([0, *_widths(levels)])
    request = f"the {starts[-1]:,} columns that code the covariates"
    require_memory(40.0 * n * starts[-1], request, "use covariates with fewer categories")
    groups, values = np.zeros(n, np.intp), np.zeros((n, starts[-1]), order="F")
    for j, ((_, column), own) in enumerate(zip(frame.items(), levels, strict=True)):
        if own is None:
            values[:, starts[j]] = numbers_of(column)
        elif j == grouping:
            groups = _codes(column, own)
        else:
            rows = np.flatnonzero(codes := _codes(column, own))
            values[rows, starts[j] + codes[rows] - 1] = 1
    return Design(groups, values)


def _codes(column: Series, levels: Labels) -> NDArray[np.intp]:
    codes, distinct = pd.factorize(column)
    present = pd.Index(np.asarray(distinct, object), tupleize_cols=False).infer_objects()
    known, given = comparable(levels, present)
    positions = known.get_indexer(given) if known.is_unique else levels.get_indexer(present)
    if unseen := present[positions < 0].tolist():
        raise InputError(
            f"covariate {column.name!r} has {listing(unseen, 'value')}, which no fitted row has; "
            "the fit has no estimate for a new category"
        )
    return np.asarray(positions[codes], np.intp)


def _remove_group_means(values: Floats, groups: NDArray[np.intp], weights: Floats) -> Floats:
    """Centre the values within each group, and return the means."""
    totals = np.bincount(groups, weights)
    means = np.zeros((len(totals), values.shape[1]))
    for mean, column in zip(means.T, values.T, strict=True):
        for _ in range(2):  # The second round removes the rounding of a long sum.
            step = np.bincount(groups, weights * column) / totals
            column -= step[groups]
            mean += step
    return means
