"""Projects supplementary numeric variables onto the components."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, name_columns, require_memory
from loadstone._base.core import SUGGEST_ANY_RULE
from loadstone._base.tables import ratio
from loadstone._core import Missing
from loadstone._data import Rows
from loadstone._data.rounding import constant_columns
from loadstone._matrices.compute import correlate
from loadstone._pca.effective_dof import column_dof
from loadstone._pca.model import Model
from loadstone._pca.roles import Roles
from loadstone._pca.supplement import Projection


def project_variables(
    model: Model, roles: Roles, scores: Floats, weights: Floats, center: object, scale: object
) -> tuple[Projection, Floats, Floats, Floats | None]:
    """Return the projection, sample sizes, effective degrees of freedom and `observed_r2`."""
    variables = roles.variables
    assert variables is not None
    centers = None if model.centering == "own" else roles.for_supplementary("center", center, 0)
    scales = roles.for_supplementary("scale", scale, 1)
    arguments = model, variables, scores, weights, centers, scales
    projection, counts, dof = _project_by_scores(*arguments, model.missing)
    observed = projection
    if model.missing is Missing.mean and variables.missing_mask()[weights > 0].any():
        # Tests use only the observed values. Imputed ones would inflate a correlation wherever
        # active variables are missing in the same rows.
        observed, counts, dof = _project_by_scores(*arguments, Missing.pairwise)
    if model.analysed:
        cosines = _correlate_with_components(model, roles.active, variables, weights > 0)
        projection = projection._replace(coordinates=cosines * projection.lengths[:, np.newaxis])
    return projection, counts, dof, None if observed is projection else observed.cosines**2


def _project_by_scores(
    model: Model,
    variables: Rows,
    scores: Floats,
    weights: Floats,
    center: Floats | None,
    scale: Floats,
    missing: Missing,
) -> tuple[Projection, Floats, Floats]:
    """Correlate each variable with the scores, over the rows in which it has a value."""
    labels = variables.columns
    assert labels is not None
    request = f"{variables.n_columns:,} supplementary variables of {variables.n_rows:,} rows"
    require_memory(56.0 * variables.n_rows * variables.n_columns, request, "name fewer")
    x = np.where(weights[:, np.newaxis] > 0, variables.to_array(), 0)
    is_missing = np.isnan(x)
    if len(infinite := np.flatnonzero(np.isinf(x).any(axis=0))):
        raise InputError(f"the data has infinite cells in {name_columns(infinite, labels)}")
    if missing is Missing.error and is_missing.any():
        columns = name_columns(np.flatnonzero(is_missing.any(axis=0)), labels)
        raise InputError(f"the data has missing cells in {columns}; ", SUGGEST_ANY_RULE)
    w = ~is_missing * weights[:, np.newaxis]  # A missing value has weight 0.
    if empty := np.flatnonzero(~w.any(axis=0)).tolist():
        raise InputError(f"every cell is missing in {name_columns(empty, labels)}")
    constant = constant_columns(x, weights)
    x[is_missing] = 0

    def mean(values: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->j", w, values) / w.sum(axis=0))

    if missing is Missing.mean:
        x, w = np.where(is_missing, mean(x), x), np.broadcast_to(weights[:, np.newaxis], x.shape)
    if center is None:  # Subtracting one of its values first keeps a large mean's digits.
        x -= x[w.argmax(axis=0), np.arange(x.shape[1])]
        x -= mean(x)
    else:
        constant &= np.abs(mean(x) - center) <= np.ptp(np.where(w > 0, x, mean(x)), axis=0)
        x -= center
    x[:, constant] = 0
    largest = np.abs(x, where=w > 0, out=np.zeros_like(x)).max(axis=0)
    x /= np.where(largest > 0, largest, 1)  # This keeps the squares from overflowing.

    total, counts = w.sum(axis=0)[:, np.newaxis], np.count_nonzero(w, axis=0).astype(float)
    covariances = _core.product((w * x).T, scores) / total
    w_transposed = np.ascontiguousarray(w).T
    score_variances = _core.product(w_transposed, scores**2) / total
    if center is None:
        score_variances -= (_core.product(w_transposed, scores) / total) ** 2
    rms = np.sqrt(mean(x**2))
    r = ratio(covariances, rms[:, np.newaxis] * np.sqrt(np.maximum(score_variances, 0)), 0)
    sd = rms * largest * np.sqrt(ratio(counts, np.maximum(counts - model.ddof, 0), 0))
    scaled_sd = (sd > 0).astype(float) if model.scaling == "own" else sd / scale
    projection = Projection(labels, r.clip(-1, 1) * scaled_sd[:, np.newaxis], scaled_sd)
    return projection, counts, column_dof(x, w)


def _correlate_with_components(
    model: Model, active: Rows, variables: Rows, used: NDArray[np.bool_]
) -> Floats:
    """Return R·V/√λ, where R correlates the variables with the active ones by the fit's method."""
    assert active.columns is not None
    assert variables.columns is not None
    x, y = active.to_array()[used], variables.to_array()[used]
    rule = Missing.mean if model.missing is Missing.mean else Missing.pairwise
    r = np.empty((variables.n_columns, active.n_columns))
    # Each entry depends on its two columns alone, so R is computed in tiles, not as a full matrix.
    width = min(max(min(r.shape), 16), 256)
    for i, j in product(range(0, r.shape[0], width), range(0, r.shape[1], width)):
        y_span, x_span, n_y = slice(i, i + width), slice(j, j + width), min(width, len(r) - i)
        columns = variables.columns[y_span].append(active.columns[x_span])
        tile = Rows((y[:, y_span], x[:, x_span]), len(x), columns=columns)
        matrix = correlate(tile, model.options.correlation, rule, model.options.threads).values
        r[y_span, x_span] = matrix[:n_y, n_y:]
    return ratio(r * model.fit.column_sd @ model.fit.eigenvectors, model.sd, 0)
