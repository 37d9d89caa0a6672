"""The core's PCA, extended to the components without variance that scikit-learn also returns."""

from typing import Any, NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats, InputError
from loadstone._base.options import check_threads
from loadstone._data import Observations, read_rows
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


def fit_spectrum(
    estimator: Any, cells: Any, wanted: int | float, scores: bool, seed: int
) -> Spectrum:
    """Find from 1 to min(n, p) components, or a share of the variance."""
    n, p = cells.shape
    count, share = (0, wanted) if isinstance(wanted, float) else (wanted, 0.0)
    options = _core.PcaOptions(
        _UNSCALED,
        components=min(count, n - 1),
        variance_share=share,
        scores=scores,
        seed=seed,
        threads=check_threads(estimator.threads),
    )
    try:
        fit = fit_pca(read_rows(Observations(cells)), options)[0].fit
    except InputError:
        require_finite(estimator, cells)
        minima, constant = find_constants(cells)
        if not constant.all():
            raise
        return Spectrum(minima, np.zeros(count or 1), np.eye(count or 1, p), 0, None)
    mean = fit.standardization.center - fit.standardization.offset
    spectrum = Spectrum(mean, fit.eigenvalues, fit.eigenvectors.T, fit.total_variance, fit.scores)
    return _add_null_component(spectrum) if count == n else spectrum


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
