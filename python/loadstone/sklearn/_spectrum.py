"""The core's PCA, extended to the components without variance that scikit-learn also returns."""

from typing import Any, NamedTuple

import numpy as np

from loadstone import _core
from loadstone._errors import explain
from loadstone._input.rows import Observations, Rows, read_rows
from loadstone._options import PCA_MISSING_RULES
from loadstone._pca.model import SOLVERS, Model, Options
from loadstone._pca.of_rows import Settings, of_rows
from loadstone._types import Floats
from loadstone.sklearn._validation import column_ranges, require_finite


class Spectrum(NamedTuple):
    """The leading eigenpairs of a covariance matrix."""

    mean: Floats
    eigenvalues: Floats
    axes: Floats
    """k × p."""
    total_variance: float
    scores: Floats | None


def quiet_pca(
    rows: Rows, count: int, share: float, seed: int, *, scale: bool = False, scores: bool = False
) -> Model:
    """Fit as `loadstone.pca` does, without its warnings: no filter of them is safe in threads."""
    rule, solver = PCA_MISSING_RULES["error"], SOLVERS["auto"]
    options = Options(True, scale, 1, rule, count, share, scores, solver, 0, seed)
    settings = Settings("own", "own" if scale else "none", "pearson", "error", progress=False)
    return of_rows(rows, options, settings, needs_scores=False)


def spectrum_of(
    estimator: Any, cells: Any, wanted: int | float, scores: bool, seed: int
) -> Spectrum:
    """Find from 1 to min(n, p) components, or a share of the variance."""
    n, p = cells.shape
    count, share = (0, wanted) if isinstance(wanted, float) else (wanted, 0.0)
    try:
        model = quiet_pca(
            read_rows(Observations(cells)), min(count, n - 1), share, seed, scores=scores
        )
    except _core.CoreInputError as refusal:
        require_finite(estimator, cells)
        least, most = column_ranges(cells)
        if (least != most).any():
            raise explain(refusal, None) from None
        return Spectrum(least, np.zeros(count or 1), np.eye(count or 1, p), 0, None)
    found = Spectrum(
        model.center - model.offset,
        model.eigenvalues,
        model.eigenvectors.T,
        model.total_variance,
        model.scores,
    )
    return _with_null_component(found) if count == n else found


def _with_null_component(found: Spectrum) -> Spectrum:
    """Add the nth component of n centred rows: any direction at right angles to the rest."""
    axes = found.axes
    farthest = np.einsum("ij,ij->j", axes, axes).argmin()  # the variable most outside their span
    null = -_core.product(axes[:, farthest][np.newaxis], axes)
    null[0, farthest] += 1
    return found._replace(
        eigenvalues=np.append(found.eigenvalues, 0),
        axes=np.vstack([axes, null / np.sqrt((null**2).sum())]),
        scores=None if found.scores is None else np.pad(found.scores, [(0, 0), (0, 1)]),
    )
