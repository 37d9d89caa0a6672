"""Robust Mahalanobis distances of rows that may be skewed, ordinal or incomplete.

Each column is first brought near to normal. Concentration steps (Rousseeuw and Van Driessen, 1999)
then find the closest three quarters of the rows, with a regularised scatter (Boudt et al., 2020),
and reweighting takes the other regular rows back. Each step is one of EM, and a row's distance is
that of its observed values (Little and Smith, 1987).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy  # Its slow submodules are imported on use.
from numpy.typing import NDArray

from loadstone._base import Floats

ALPHA = 0.001
_QUARTILE = 0.6745  # of the standard normal distribution
_MOST_FITTED_ROWS = 4000


class Distances(NamedTuple):
    """Each row's distance, as if it were complete, and the limit for outliers."""

    distance: Floats
    limit: float
    table_limit: float
    """Regular data has a row beyond this with probability 0.01."""


def robust_distances(x: Floats, rng: np.random.Generator) -> Distances:
    """Measure rows, of which each has a value, in columns that are not constant."""
    n, p = x.shape
    z, is_tied = np.empty((n, p)), np.empty(p, bool)
    for j in range(p):
        z[:, j], is_tied[j] = _near_normal(x[:, j])
    fitted = rng.permutation(n)[:_MOST_FITTED_ROWS]
    center, precision, roots = _fit(z[fitted], is_tied)
    all_roots = _cube_roots(_squares(z - center, precision)[0], z)
    all_roots[fitted] = roots
    limits = [_limit(all_roots, p, alpha) for alpha in (ALPHA, min(ALPHA, 0.01 / n))]
    return Distances(np.sqrt(p * all_roots**3), *(float(np.sqrt(p * t**3)) for t in limits))


def _near_normal(column: Floats) -> tuple[Floats, bool]:
    """Transform a column so that its regular values are about standard normal."""
    observed = column[~np.isnan(column)]
    levels, counts = np.unique(observed, return_counts=True)
    low, median, high = np.quantile(observed, [0.25, 0.5, 0.75])
    if len(levels) > 12 and counts.max() <= 2 + len(observed) / 10 and low < median < high:
        # Tukey's g-distribution is fitted to the quartiles (Hoaglin, 1985), and inverted on the
        # long side. A little is taken off g, to spare symmetric data.
        g = np.log((high - median) / (median - low)) / _QUARTILE
        g = np.sign(g) * np.clip(abs(g) - 1 / np.sqrt(len(observed)), 1e-6, 2) or 1e-6
        t = (column - median) * 2 * np.sinh(g * _QUARTILE) / (high - low)
        knee = np.expm1(-abs(g))  # From one SD down on the short side, the logarithm goes straight.
        z = (np.log1p(np.maximum(t, knee)) + np.minimum(t - knee, 0) / (1 + knee)) / g
        # The standard error of g is about 2.7/√n, so the tails are drawn in as for a larger g.
        doubt, tail = 4 / np.sqrt(len(observed)), np.maximum(np.abs(z) - 1, 0)
        return np.clip(z, -1, 1) + np.sign(z) * np.log1p(doubt * tail) / doubt, False
    # Tied values get the normal scores of their mid-ranks, so a rare answer is only as far out as
    # it is rare. A value that lies far beyond the scale keeps some of that distance.
    scores = scipy.special.ndtri((counts.cumsum() - counts / 2) / len(observed))
    trimmed = min(1 + len(observed) // 50, (len(observed) - 1) // 2)
    low, high = np.sort(observed)[[trimmed, -1 - trimmed]]
    if high > low:
        beyond = (levels - np.clip(levels, low, high)) / (2 * (high - low))
        scores += np.sign(beyond) * 3 * np.log(np.clip(np.abs(beyond), 1, 1e6))
    return np.append(scores, np.nan)[np.searchsorted(levels, column)], True


def _fit(z: Floats, is_tied: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
    """Return the centre, the inverse scatter and the rows' `_cube_roots`."""
    n, p = z.shape
    center, precision = np.zeros(p), np.eye(p)
    roots, kept = _cube_roots(np.nansum(z**2, axis=1), z), np.zeros(n, bool)
    for is_reweighting in False, True:
        for step in range(12):
            limit = _limit(roots, p, 0.005) if is_reweighting else np.quantile(roots, 0.75)
            if step > 2 and np.array_equal(kept, roots <= limit):
                break
            kept = roots <= limit
            h = int(kept.sum())
            _, filled, unseen = _squares(z[kept] - center, precision)
            shift = filled.mean(axis=0)
            center, filled = center + shift, filled - shift
            scatter = (filled.T @ filled + unseen) / h
            # The kept rows may all give one answer, and a total may be the sum of other columns.
            variances = scatter.diagonal()
            ridge = (0.02 + 0.5 * p / h) * np.maximum(variances, 0.25)
            precision = np.linalg.inv(
                scatter + np.diag(ridge + is_tied * np.maximum(0.8 - variances, 0))
            )
            squares = _squares(z - center, precision)[0]
            # A kept row is measured as if it had been left out, as the others are.
            squares[kept] /= np.maximum(1 - (squares[kept] + 1) / h, 0.05)
            roots = _cube_roots(squares, z)
    return center, precision, roots


def _squares(z: Floats, precision: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the squared distances, the imputed rows, and their summed conditional covariances."""
    p, missing = z.shape[1], np.isnan(z)
    filled, unseen = np.where(missing, 0, z), np.zeros(p * p)
    for rows, gaps in _by_count(missing):
        i, j = gaps[:, :, np.newaxis], gaps[:, np.newaxis, :]
        covariance = np.linalg.inv(precision[i, j])
        pull = np.take_along_axis(filled[rows] @ precision, gaps, axis=1)
        filled[rows[:, np.newaxis], gaps] = -np.einsum("nij,nj->ni", covariance, pull)
        unseen += np.bincount((i * p + j).ravel(), covariance.ravel(), p * p)
    return np.einsum("ij,ij->i", filled @ precision, filled), filled, unseen.reshape(p, p)


def _by_count(missing: NDArray[np.bool_]) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Yield batches of rows that lack equally many values, with the columns that each lacks."""
    counts = missing.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * count**2 // 2**20)):
            yield batch, np.nonzero(missing[batch])[1].reshape(len(batch), count)


def _cube_roots(squares: Floats, z: Floats) -> Floats:
    """Return ∛(χ²/p), which is nearly normal (Wilson and Hilferty), as for complete rows."""
    p, dof = z.shape[1], np.sum(~np.isnan(z), axis=1)
    scale = np.median(squares / dof / (1 - 2 / (9 * dof)) ** 3) or 1
    score = (np.cbrt(squares / dof / scale) - 1 + 2 / (9 * dof)) * np.sqrt(dof / p)
    return np.asarray(np.maximum(1 - 2 / (9 * p) + score, 0) * np.cbrt(scale))


def _limit(roots: Floats, p: int, alpha: float) -> float:
    """Return a normal limit from the distances' own median and spread, and at least χ²'s."""
    median = np.median(roots)
    spread = np.median(np.abs(roots - median)) / _QUARTILE
    # This is a prediction limit: the MAD has the precision of an SD from 0.37 n values.
    quantile = -scipy.special.stdtrit(0.37 * len(roots), alpha)
    return float(max(median + quantile * spread, np.cbrt(scipy.special.chdtri(p, alpha) / p)))
