"""Projects supplementary numeric variables onto the components."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, call_core, name_columns
from loadstone._base.core import SUGGEST_ANY_RULE
from loadstone._base.tables import ratio
from loadstone._core import ColumnSummaries, Missing, Standardization
from loadstone._data import Rows
from loadstone._data.rounding import is_constant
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
    if not (used := weights > 0).all():
        variables, scores = variables.take(used), scores[used]
    columns = _summarize(model, variables, weights[used])
    scales = roles.for_supplementary("scale", scale, 1)
    counts = columns.observed.astype(float)
    # Tests use only the observed values. Imputed ones would inflate a correlation wherever active
    # variables are missing in the same rows.
    arguments = model, variables, columns, scores, weights[used], centers, scales
    projection = observed = _project_by_scores(*arguments, imputes=False)
    if model.missing is Missing.mean and (counts < variables.n_rows).any():
        projection = _project_by_scores(*arguments, imputes=True)
    dof = np.empty(0)
    if np.ptp(weights[used]) > 0:
        dof = column_dof(variables, weights[used], centers, model.options.threads)
    if model.analysed:
        cosines = _correlate_with_components(model, roles.active.take(used), variables)
        projection = projection._replace(coordinates=cosines * projection.lengths[:, np.newaxis])
    return projection, counts, dof, None if observed is projection else observed.cosines**2


def _summarize(model: Model, variables: Rows, weights: Floats) -> ColumnSummaries:
    """Summarise the variables, and refuse values that the fit's rule does not allow."""
    columns = call_core(_core.summarize, variables, weights, model.options.threads)

    def names(mask: NDArray[np.bool_]) -> str:
        return name_columns(np.flatnonzero(mask), variables.columns)

    if (is_incomplete := columns.observed < len(weights)).any() and model.missing is Missing.error:
        raise InputError(
            f"the data has missing cells in {names(is_incomplete)}; ", SUGGEST_ANY_RULE
        )
    if (is_empty := columns.observed == 0).any():
        raise InputError(f"every cell is missing in {names(is_empty)}")
    if (is_infinite := ~np.isfinite(columns.mean + columns.norm)).any():
        raise InputError(f"the data has infinite cells in {names(is_infinite)}")
    return columns


def _project_by_scores(
    model: Model,
    variables: Rows,
    columns: ColumnSummaries,
    scores: Floats,
    weights: Floats,
    center: Floats | None,
    scale: Floats,
    imputes: bool,
) -> Projection:
    """Correlate each variable with the scores: over its observed rows, or with its mean put in."""
    assert variables.columns is not None
    (n, k), zeros, threads = scores.shape, np.zeros(variables.n_columns), model.options.threads
    counts = zeros + n if imputes else columns.observed
    total = zeros + weights.sum() if imputes else columns.weight
    shift = zeros if center is None else (columns.mean - center) + columns.mean_remainder
    norm = np.hypot(columns.norm, shift * np.sqrt(total))  # √Σw(x − centre)²
    norm[(columns.norm == 0) & is_constant(columns.mean, norm, total, False)] = 0
    unit = ratio(np.ones_like(norm), norm, 0)
    offset, fill = (shift - columns.mean_remainder) * unit, shift * unit * imputes
    to_unit_norm = Standardization(columns.mean, unit, offset, fill)

    weighted = weights[:, np.newaxis] * scores
    powers = np.hstack([weighted, weighted * scores])
    sums = powers.sum(axis=0, keepdims=True)
    if (counts < n).any():  # This standardisation makes an observed value 1, and a missing one 0.
        indicator = Standardization(zeros, zeros, zeros + 1, zeros)
        sums = _cross_products(variables, indicator, powers, threads)
    squares = sums[:, k:] - (sums[:, :k] ** 2 / total[:, np.newaxis] if center is None else 0)
    products = _cross_products(variables, to_unit_norm, weighted, threads)
    r = ratio(products, np.sqrt(np.maximum(squares, 0)), 0)
    sd = norm * np.sqrt(ratio(counts / total, np.maximum(counts - model.ddof, 0), 0))
    scaled_sd = (sd > 0).astype(float) if model.scaling == "own" else sd / scale
    return Projection(variables.columns, r.clip(-1, 1) * scaled_sd[:, np.newaxis], scaled_sd)


def _cross_products(rows: Rows, z: Standardization, vectors: Floats, threads: int) -> Floats:
    """Return Zᵀ·vectors, in one pass over the rows as they are stored."""
    cloud = _core.CloudSettings(z, np.empty(0), fills_missing=True, factor=1.0, of_rows=False)
    return call_core(_core.slab_project, rows, cloud, vectors, False, threads)[0]


def _correlate_with_components(model: Model, active: Rows, variables: Rows) -> Floats:
    """Return R·V/√λ, where R correlates the variables with the active ones by the fit's method."""
    assert active.columns is not None
    assert variables.columns is not None
    x, y = active.to_array(), variables.to_array()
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
