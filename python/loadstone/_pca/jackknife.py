"""Leave-one-out (jackknife) statistics for the limits of outliers, and the shrinkage of scores.

A fitted row pulls the components towards itself, so its scores and T² are too large and its Q too
small, the more so the more columns there are. A new row is like one that was left out. The fit
without a row needs no data: in the components' own axes, to leave out a row with scores t turns
the diagonal matrix of sums of squares D into D − ρ·t·tᵀ, where ρ = 1/(1 − h). The row's leverage h
is 1/n unless covariates were regressed out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats, InputError
from loadstone._base.tables import ratio
from loadstone._pca.geometry import row_results
from loadstone._pca.model import Model
from loadstone._pca.outliers import compute_t2_and_q

# With more rows than this, the effect of leaving one out is estimated from a random sample.
_MOST_REFITS = 3000


class Calibration(NamedTuple):
    """The T² and the Q of the fitted rows when each is left out, as order statistics."""

    ranks: Floats
    """The ranks rise from 1 to n. For a large n only some are kept, mostly in the upper tail."""
    t2: Floats
    q: Floats
    shrinkage: Floats
    """Each component's standard deviation of new rows' scores, over that of the fitted scores."""

    def limits(self, alpha: float) -> tuple[float, float]:
        """Return the T² and the Q that a share alpha of new rows exceed."""
        return _upper_quantile(self.ranks, self.t2, alpha), _upper_quantile(
            self.ranks, self.q, alpha
        )


def calibrate(model: Model) -> Calibration:
    """Leave out each row in turn."""
    scores, distances = row_results(model)
    weights = np.ones(len(scores)) if model.row_weights is None else model.row_weights
    leverages = _leverages(model, weights)
    # A row of leverage 1, such as one that is alone in its batch, cannot be left out.
    is_free = True if model.leverages is None else leverages < 1 - 1e-9
    rows = np.flatnonzero((weights > 0) & ~np.isnan(distances) & is_free)
    if len(rows) < 4:
        raise InputError("this needs a fit of at least four complete rows")
    fitted_t2, fitted_q = compute_t2_and_q(model, scores[rows], distances[rows])
    sample = np.random.default_rng(0).permutation(len(rows))[:_MOST_REFITS]
    sampled = rows[sample]
    retained = model.fit.eigenvalues[model.fit.eigenvalues > 0]
    discarded = _estimate_discarded_eigenvalues(model, retained, fitted_q[sample])
    sampled_rows = scores[sampled], fitted_q[sample], weights[sampled], leverages[sampled]
    t2, q, shrinkage = _leave_one_out(model, discarded, *sampled_rows)
    if not model.jackknifes_shrinkage:
        terms = max(_count_terms(model), 1)
        shrinkage = _estimate_shrinkage(retained, discarded, model.n_obs, terms)

    # The columns' standard deviations were estimated from the fitted rows, which inflates a new
    # row's Q. The dispersion of Q grows further, and so does T² where the components are noise. The
    # factor 4 comes from simulation.
    widening = 4 * max(model.fit.residual_inflation, 0)
    noise_share = max(1 - t2.mean() / fitted_t2[sample].mean(), 0)
    q += widening * np.maximum(q - q.mean(), 0)
    t2 = _map_quantiles(t2 * (1 + noise_share * widening), fitted_t2, sample)
    q = _map_quantiles(q * (1 + model.fit.residual_inflation), fitted_q, sample)
    from_top = np.union1d(np.arange(1, 1001), np.geomspace(1, len(rows), 3000).round().astype(int))
    ranks = len(rows) - from_top[from_top <= len(rows)][::-1]
    shrinkage = np.pad(shrinkage, (0, scores.shape[1] - len(shrinkage)), constant_values=1)
    return Calibration(ranks + 1.0, t2[ranks], q[ranks], shrinkage)


def _estimate_shrinkage(retained: Floats, discarded: Floats, n: int, r: int) -> Floats:
    """Return 1/|1 + Σ λ_i/(λ − λ_i)/(n − r)| for each retained λ, summed over the other λ_i.

    New rows have λ times its square as their variance along the component (Ledoit and Péché,
    2011). Scores on refitted components would not do: those of similar eigenvalues change places.
    A regression of rank r also narrows the fitted residuals, and its error widens the new ones.
    """
    if len(discarded) > 1 and (sd := discarded.std()) > 0:
        # Noise with a mean m and a standard deviation m·s reaches m·(1 + s)², and no further than
        # the last retained eigenvalue. Rows of unequal variance make the estimate of s too large.
        mean = discarded.mean()
        discarded = mean + (discarded - mean) * min((np.sqrt(retained[-1] * mean) - mean) / sd, 1)
    spectrum = np.append(retained, discarded)
    # The sum is taken just off the real axis, which smooths it over neighbouring eigenvalues.
    points = retained * (1 + 1j / np.sqrt(n))
    sums = np.array([(spectrum / (z - spectrum)).sum() for z in points])
    sums -= retained / (points - retained)
    widening = np.sqrt((n - 1) / (n - r) * (1 + (r - 1) / n))
    return np.asarray(widening * np.minimum(1 / abs(1 + sums / (n - r)), 1))


def _count_terms(model: Model) -> int:
    """Return the rank of the centring, or of the regression on covariates."""
    if model.leverages is None:
        return int(model.centering == "own")
    return round(float(model.leverages.sum()))


def _leverages(model: Model, weights: Floats) -> Floats:
    """Return the scored rows' leverages in the centring, or in the regression on covariates."""
    if model.leverages is None:
        return weights / model.n_obs * (model.centering == "own")
    return model.leverages if model.fit.kept_rows is None else model.leverages[model.fit.kept_rows]


def _map_quantiles(left_out: Floats, fitted: Floats, sample: NDArray[np.intp]) -> Floats:
    """Sort all the fitted values, and correct each as the sample was at the same quantile."""
    if len(sample) == len(fitted):
        return np.sort(left_out)
    sampled, ordered = np.sort(fitted[sample]), np.sort(fitted)
    return np.sort(ordered * np.interp(ordered, sampled, ratio(np.sort(left_out), sampled, 1)))


def _leave_one_out(
    model: Model, discarded: Floats, scores: Floats, q: Floats, weights: Floats, leverages: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return each row's T² and Q in the fit without it, and the jackknife's shrinkage."""
    retained = model.fit.eigenvalues[model.fit.eigenvalues > 0]
    k = len(retained)
    # To keep the eigenproblems small, components far from both the first and the k-th are pooled.
    starts = np.union1d(np.arange(min(k, 12)), k - _pool_starts(k)[1:])
    head_squares, head_eigenvalues = _pool(scores[:, :k] ** 2, retained, starts)
    # Each row's Q is divided among the discarded components, in proportion to their variances.
    tail_sums, tail_eigenvalues = _pool(discarded[None], discarded, _pool_starts(len(discarded)))
    t = np.sqrt(np.hstack([head_squares, np.outer(q, tail_sums / tail_sums.sum())]))
    eigenvalues = np.hstack([head_eigenvalues, tail_eigenvalues.repeat(len(t), axis=0)])

    n, w = model.n_obs, weights[:, np.newaxis]
    rho = 1 / np.maximum(1 - leverages, 1e-9 / n)[:, np.newaxis]
    scatter = -(rho * w * t)[:, :, np.newaxis] * t[:, np.newaxis]
    np.einsum("ijj->ij", scatter)[...] += eigenvalues * (n - model.ddof)
    sums, axes = np.linalg.eigh(scatter)
    squares = (rho * np.einsum("ij,ijk->ik", t, axes)) ** 2
    # A direction in which only this row varied is not a component of the fit without it.
    is_component = sums > 1e-9 * retained[-1] * (n - model.ddof)
    is_component[:, : tail_sums.shape[1]] = False
    variances = np.where(is_component, sums, np.inf) / np.maximum(n - w - model.ddof, 1e-9)
    residual = np.where(is_component, 0, squares).sum(axis=1) * (k < len(model.fit.column_sd))
    left_out_sums = np.where(is_component, squares, 0)[:, ::-1][:, : len(starts)].sum(axis=0)
    shrinkage = np.sqrt(np.where(left_out_sums > 0, left_out_sums / head_squares.sum(axis=0), 1))
    return (squares / variances).sum(axis=1), residual, shrinkage.repeat(np.diff(starts, append=k))


def _pool_starts(count: int) -> NDArray[np.intp]:
    """Cut components into pools that grow in size, from four single ones."""
    starts = np.unique(np.append(np.arange(4), 4 * 1.7 ** np.arange(40)).astype(np.intp))
    return starts[starts < count]


def _pool(squares: Floats, eigenvalues: Floats, starts: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Return each row's sum of squared scores in each pool, and an eigenvalue that preserves T²."""
    if len(starts) == 0:
        return squares, squares
    squares = squares + 1e-30 * eigenvalues  # This avoids 0/0 for a row at the centre.
    sums = np.add.reduceat(squares, starts, axis=1)
    return sums, sums / np.add.reduceat(squares / eigenvalues, starts, axis=1)


def _estimate_discarded_eigenvalues(model: Model, retained: Floats, q: Floats) -> Floats:
    """Model the eigenvalues that were not computed, from their sum and their sum of squares.

    They get a beta distribution below the last retained one. That is exact for noise with n = p.
    """
    from scipy.special import betaincinv  # This import is slow.

    n, last = model.n_obs, retained[-1]
    rank = min(n - _count_terms(model), int(np.count_nonzero(model.fit.column_sd)))
    count, total = rank - len(retained), (model.fit.total_variance - retained.sum()) / last
    if count <= 0 or total <= 1e-13 * model.fit.total_variance / last:
        return np.empty(0)
    if 1e-300 < model.fit.sum_of_squares < np.inf:
        squares = model.fit.sum_of_squares / last / last - ((retained / last) ** 2).sum()
    else:  # A normal row's Q has variance 2·Σλ², and sampling disperses the eigenvalues further.
        squares = (q / last).var() / 2 + total**2 / n
    mean = min(total / count, 1 - 1e-9)
    dispersion = np.clip((squares / count - mean**2) / (mean * (1 - mean)), 1e-3 * mean, 0.9)
    a, b = np.array([mean, 1 - mean]) * (1 / dispersion - 1)
    values = betaincinv(a, b, (np.arange(count)[::-1] + 0.5) / count) + 1e-6 * mean
    return np.asarray(last * np.minimum(values * total / values.sum(), 1))


def _upper_quantile(ranks: Floats, ordered: Floats, alpha: float) -> float:
    n = ranks[-1]
    if alpha * (n + 1) >= 1:  # A new value exceeds the i-th of n with probability 1 − i/(n + 1).
        return float(np.interp((1 - alpha) * (n + 1), ranks, ordered))
    # Beyond the largest value, the tail is taken to be exponential, with a scale from the top m.
    m = int(np.clip(round(n**0.5), 3, 999))
    scale = ordered[-m:].mean() - ordered[-m - 1]
    return float(ordered[-1] + scale * m * np.expm1(-np.log(alpha * (n + 1)) / m))
