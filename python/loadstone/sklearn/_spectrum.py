"""The core's PCA, extended to the components without variance that scikit-learn also returns."""

from typing import Any, NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats, InputError, call_core
from loadstone._base.options import check_threads
from loadstone._data import Observations, read_rows
from loadstone._data.moments import Moments
from loadstone._pca.decomposition import fit_pca
from loadstone.sklearn._validation import find_constants, require_finite

_UNSCALED = _core.Preparation(scale=False)


class Spectrum(NamedTuple):
    """The leading eigenpairs of a covariance matrix."""

    mean: Floats
    eigenvalues: Floats
    axes: Floats
    """The eigenvectors are the rows of this k × p matrix."""
    total_variance: float
    scores: Floats | None
    mean_remainder: Floats
    """What rounding the mean left over."""
    matrix: Floats | None = None
    """The covariance matrix, if the core formed it."""


def fit_spectrum(
    estimator: Any, cells: Any, wanted: int | float, scores: bool, seed: int
) -> Spectrum:
    """Find from 1 to min(n, p) components, or a share of the variance."""
    options = _options(estimator, cells.shape[0], wanted, scores, seed)
    try:
        fit = fit_pca(read_rows(Observations(cells)), options)[0].fit
    except InputError:
        require_finite(estimator, cells)
        minima, constant = find_constants(cells)
        if not constant.all():
            raise
        return _without_variance(minima, wanted)
    center, _, offset, _ = fit.standardization
    mean = center - offset
    return _spectrum_of(fit, mean, (center - mean) - offset, wanted)


def spectrum_of_moments(estimator: Any, moments: Moments, wanted: int | float) -> Spectrum:
    """Do the same from the rows' means and sums of products."""
    n, mean, remainder, scatter = moments
    if not scatter.diagonal().any():
        return _without_variance(mean, wanted)
    options = _options(estimator, n, wanted, scores=False, seed=0)
    fit = call_core(_core.pca_of_matrix, scatter / (n - 1), n, options)
    # Rounding may leave an eigenvalue of a singular matrix just below zero.
    fit = fit._replace(eigenvalues=np.maximum(fit.eigenvalues, 0))
    return _spectrum_of(fit, mean, remainder, wanted)


def _options(
    estimator: Any, n: int, wanted: int | float, scores: bool, seed: int
) -> _core.PcaOptions:
    count, share = (0, wanted) if isinstance(wanted, float) else (wanted, 0.0)
    return _core.PcaOptions(
        _UNSCALED,
        components=min(count, n - 1),
        variance_share=share,
        scores=scores,
        seed=seed,
        threads=check_threads(estimator.threads),
    )


def _without_variance(mean: Floats, wanted: int | float) -> Spectrum:
    k, p = 1 if isinstance(wanted, float) else wanted, len(mean)
    return Spectrum(mean, np.zeros(k), np.eye(k, p), 0, None, np.zeros(p))


def _spectrum_of(fit: _core.Pca, mean: Floats, remainder: Floats, wanted: int | float) -> Spectrum:
    eigenpairs = fit.eigenvalues, fit.eigenvectors.T
    spectrum = Spectrum(mean, *eigenpairs, fit.total_variance, fit.scores, remainder, fit.matrix)
    return _add_null_component(spectrum) if wanted == fit.rows_used else spectrum


def _add_null_component(spectrum: Spectrum) -> Spectrum:
    """Add the nth component of n centred rows: any direction orthogonal to the rest."""
    axes = spectrum.axes
    # The unit vector of the variable farthest from the axes' span is made orthogonal to them.
    farthest = np.einsum("ij,ij->j", axes, axes).argmin()
    null = -_core.product(axes[:, farthest][np.newaxis], axes)
    null[0, farthest] += 1
    return spectrum._replace(
        eigenvalues=np.append(spectrum.eigenvalues, 0),
        axes=np.vstack([axes, null / np.sqrt((null**2).sum())]),
        scores=None if spectrum.scores is None else np.pad(spectrum.scores, [(0, 0), (0, 1)]),
    )
