"""Projects supplementary rows, numeric variables and categories onto a fit's components."""

import numpy as np
import pandas as pd

from loadstone._base import InputError
from loadstone._core import Missing
from loadstone._data import Preprocessor
from loadstone._pca.effective_dof import estimate_effective_dof
from loadstone._pca.model import Model
from loadstone._pca.roles import Roles
from loadstone._pca.supplement import Projection, Supplement
from loadstone._pca.supplement_categories import as_categories, project_categories
from loadstone._pca.supplement_variables import project_variables


def add_supplementary(model: Model, roles: Roles, center: object, scale: object) -> Model:
    """Add the supplementary results and row weights. `center` and `scale` are the caller's."""
    # With covariates, the active rows are residuals already.
    regression, model = model.regression, model._replace(regression=None)
    assert model.fit.scores is not None and model.fit.distances is not None  # noqa: PT018
    n, is_active = roles.active.n_rows, ~roles.is_supplementary
    weights = np.ones(n) if roles.row_weights is None else roles.row_weights
    zero_weight = weights == 0
    scores, distances = model.on_all_rows(model.fit.scores), model.on_all_rows(model.fit.distances)
    if zero_weight.any():
        scores[zero_weight], distances[zero_weight] = model.project(roles.active.take(zero_weight))
    is_scored = ~np.isnan(distances[:, 0])
    weights = np.where(is_scored, weights / weights.max(), 0)
    if not weights.any():
        raise InputError("no row is complete, so supplementary data cannot be projected")
    weights *= np.count_nonzero(weights) / weights.sum()

    index = pd.RangeIndex(n) if model.row_labels is None else model.row_labels
    rows = variables = counts = categories = effective_dof = observed_r2 = None
    if not is_active.all():
        rows = Projection(index[~is_active], scores[~is_active], distances[~is_active, 0])
    weights_differ = np.ptp(weights[weights > 0]) > 0
    if weights_differ or roles.variables is not None or roles.groups is not None:
        finite_scores = scores if is_scored.all() else np.nan_to_num(scores)
    variable_dof, groupings = np.empty(0), []
    if roles.variables is not None:
        scores_and_weights = finite_scores, weights
        if model.missing is Missing.pairwise and not is_scored.all():
            # Incomplete rows took part in the fit, so they are scored here by mean imputation.
            imputing = Preprocessor.required(model.preprocessor)._replace(missing=Missing.mean)
            scores_and_weights = model.project(roles.active, imputing)[0], 1.0 - zero_weight
        projected = project_variables(model, roles, *scores_and_weights, center, scale)
        variables, counts, variable_dof, observed_r2 = projected
        model = model._replace(descriptions={**model.descriptions, **roles.variables.descriptions})
    if roles.groups is not None:
        groupings = [as_categories(column) for _, column in roles.groups.items()]
        categories = project_categories(model, roles, groupings, finite_scores, weights)
    if weights_differ:
        effective_dof = estimate_effective_dof(
            finite_scores, weights, variable_dof, groupings, model.options.threads
        )

    kept, wants_scores = is_active & is_scored, model.options.scores
    model = model._replace(
        supplement=Supplement(rows, variables, counts, categories, effective_dof, observed_r2),
        n_rows=int(is_active.sum()),
        row_labels=model.row_labels if is_active.all() else index[is_active],
        row_weights=None if np.ptp(weights[kept]) == 0 else weights[kept],
        regression=regression,
        leverages=None if model.leverages is None else model.leverages[is_active],
    )
    return model.with_fit(
        kept_rows=None if kept[is_active].all() else np.flatnonzero(kept[is_active]),
        scores=(scores if kept.all() else scores[kept]) if wants_scores else None,
        distances=distances[kept] if wants_scores else None,
    )
