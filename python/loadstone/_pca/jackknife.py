"""What each fitted row would get from a fit without it: for outliers' limits, and for shrinkage.

A fitted row pulls the components towards itself, so its scores and T² are too large and its Q too
small, the more so the more columns there are. A new row is like one that was left out. The fit
without a row needs no data: in the components' own axes, to leave out a row with scores t turns
the diagonal matrix of sums of squares D into D − ρ·t·tᵀ, where ρ = n/(n − 1).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats, InputError
from loadstone._base.tables import ratio
from loadstone._pca.geometry import row_results
from loadstone._pca.model import Model
from loadstone._pca.outliers import statistics

# Of more rows than this, a sample shows how leaving one out changes the statistics.
_MOST_REFITS = 3000


class Calibration(NamedTuple):
    """The T² and the Q of the fitted rows when each is left out, as order statistics."""

    ranks: Floats
    """From 1 to n, rising. Of many rows only some are kept, and most of those near the top."""
    t2: Floats
    q: Floats
    shrinkage: Floats
    """For each component, the spread of those rows' scores as a share of the fitted ones'."""

    def limits(self, alpha: float) -> tuple[float, float]:
        """Return the T² and the Q that a share alpha of new rows pass."""
        return _limit(self.ranks, self.t2, alpha), _limit(self.ranks, self.q, alpha)


def calibrate(model: Model) -> Calibration:
    """Leave out each row in turn."""
    scores, distances = row_results(model)
    weights = np.ones(len(scores)) if model.row_weights is None else model.row_weights
    rows = np.flatnonzero((weights > 0) & ~np.isnan(distances))
    if len(rows) < 4:
        raise InputError("this needs a fit of at least four complete rows")
    fitted = statistics(model, scores[rows], distances[rows])
    sample = np.random.default_rng(0).permutation(len(rows))[:_MOST_REFITS]
    chosen = rows[sample]
    t2, q, shrinkage = _left_out(model, scores[chosen], fitted[1][sample], weights[chosen])

    # Only the fitted rows had a part in the standard deviations, which inflates a new row's Q. Its
    # spread grows further, and so does T² where the components are noise. The 4 is from simulation.
    widening = 4 * max(model.fit.residual_inflation, 0)
    noise = max(1 - t2.mean() / fitted[0][sample].mean(), 0)
    q += widening * np.maximum(q - q.mean(), 0)
    left_out = t2 * (1 + noise * widening), q * (1 + model.fit.residual_inflation)
    from_top = np.union1d(np.arange(1, 1001), np.geomspace(1, len(rows), 3000).round().astype(int))
    ranks = len(rows) - from_top[from_top <= len(rows)][::-1]
    t2, q = (_extended(a, b, sample)[ranks] for a, b in zip(left_out, fitted, strict=True))
    return Calibration(
        ranks + 1.0,
        t2,
        q,
        np.pad(shrinkage, (0, scores.shape[1] - len(shrinkage)), constant_values=1),
    )


def _extended(left_out: Floats, fitted: Floats, sample: NDArray[np.intp]) -> Floats:
    """Give each of all the rows the correction that the sample has at the same quantile."""
    if len(sample) == len(fitted):
        return np.sort(left_out)
    before, ordered = np.sort(fitted[sample]), np.sort(fitted)
    return np.sort(ordered * np.interp(ordered, before, ratio(np.sort(left_out), before, 1)))


def _left_out(
    model: Model, scores: Floats, q: Floats, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    kept = model.fit.eigenvalues[model.fit.eigenvalues > 0]
    rest = _eigenvalues_beyond(model, kept, q)
    # Components that lie far from the first, and from the cut between kept and not, are pooled.
    k = len(kept)
    starts = np.union1d(np.arange(min(k, 12)), k - _pool_starts(k)[1:])
    inner, inner_values = _pooled(scores[:, :k] ** 2, kept, starts)
    # Each row's residual is spread over the components beyond, as their variance is.
    outer, outer_values = _pooled(rest[np.newaxis], rest, _pool_starts(len(rest)))
    t = np.sqrt(np.hstack([inner, np.outer(q, outer / outer.sum())]))
    values = np.hstack([inner_values, outer_values.repeat(len(t), axis=0)])

    n, w = model.n_obs, weights[:, np.newaxis]
    rho = n / np.maximum(n - w, 1e-9) if model.centering == "own" else np.ones_like(w)
    scatter = -(rho * w * t)[:, :, np.newaxis] * t[:, np.newaxis]
    np.einsum("ijj->ij", scatter)[...] += values * (n - model.ddof)
    sums, axes = np.linalg.eigh(scatter)
    squares = (rho * np.einsum("ij,ijk->ik", t, axes)) ** 2
    # A direction that only this row had is no component without it.
    is_component = sums > 1e-9 * kept[-1] * (n - model.ddof)
    is_component[:, : outer.shape[1]] = False
    variances = np.where(is_component, sums, np.inf) / np.maximum(n - w - model.ddof, 1e-9)
    residual = np.where(is_component, 0, squares).sum(axis=1)
    after = np.where(is_component, squares, 0)[:, ::-1][:, : len(starts)].sum(axis=0)
    shrinkage = np.sqrt(np.where(after > 0, after / inner.sum(axis=0), 1))
    return (
        (squares / variances).sum(axis=1),
        residual * (k < len(model.fit.column_sd)),
        shrinkage.repeat(np.diff(starts, append=k)),
    )


def _pool_starts(count: int) -> NDArray[np.intp]:
    """Cut components into pools that grow in size, from four single ones."""
    starts = np.unique(np.append(np.arange(4), 4 * 1.7 ** np.arange(40)).astype(np.intp))
    return starts[starts < count]


def _pooled(
    squares: Floats, eigenvalues: Floats, starts: NDArray[np.intp]
) -> tuple[Floats, Floats]:
    """Return each row's squared score and eigenvalue in each pool, which keep its T²."""
    if len(starts) == 0:
        return squares, squares
    squares = squares + 1e-30 * eigenvalues  # a row at the centre leaves the eigenvalues alone
    sums = np.add.reduceat(squares, starts, axis=1)
    return sums, sums / np.add.reduceat(squares / eigenvalues, starts, axis=1)


def _eigenvalues_beyond(model: Model, kept: Floats, q: Floats) -> Floats:
    """Model the eigenvalues that were not computed, from their sum and their sum of squares.

    They follow a beta distribution below the last one kept, as those of square noise do exactly.
    """
    from scipy.special import betaincinv  # a slow import

    n, last = model.n_obs, kept[-1]
    count = min(n - (model.centering == "own"), int(np.count_nonzero(model.fit.column_sd))) - len(
        kept
    )
    total = (model.fit.total_variance - kept.sum()) / last
    if count <= 0 or total <= 1e-13 * model.fit.total_variance / last:
        return np.empty(0)
    if 1e-300 < model.fit.sum_of_squares < np.inf:
        squares = model.fit.sum_of_squares / last / last - ((kept / last) ** 2).sum()
    else:  # a normal row's Q has variance 2·Σλ², and sampling spreads the eigenvalues further
        squares = (q / last).var() / 2 + total**2 / n
    mean = min(total / count, 1 - 1e-9)
    dispersion = np.clip((squares / count - mean**2) / (mean * (1 - mean)), 1e-3 * mean, 0.9)
    a, b = np.array([mean, 1 - mean]) * (1 / dispersion - 1)
    values = betaincinv(a, b, (np.arange(count)[::-1] + 0.5) / count) + 1e-6 * mean
    return np.asarray(last * np.minimum(values * total / values.sum(), 1))


def _limit(ranks: Floats, ordered: Floats, alpha: float) -> float:
    n = ranks[-1]
    if alpha * (n + 1) >= 1:  # a new value passes the i-th of n with chance 1 − i/(n + 1)
        return float(np.interp((1 - alpha) * (n + 1), ranks, ordered))
    # Beyond the largest value, the tail is taken to be exponential, with a scale from the top m.
    m = int(np.clip(round(n**0.5), 3, 999))
    scale = ordered[-m:].mean() - ordered[-m - 1]
    return float(ordered[-1] + scale * m * np.expm1(-np.log(alpha * (n + 1)) / m))
