"""Places what had no part in a fit on its components: rows, numeric variables and categories."""

import numpy as np
import pandas as pd

from loadstone._base import InputError
from loadstone._core import Missing
from loadstone._data import Preprocessor
from loadstone._pca.effective_dof import effective_dof_of_rows
from loadstone._pca.model import Model
from loadstone._pca.placing_categories import as_categories, place_categories
from loadstone._pca.placing_variables import place_variables
from loadstone._pca.roles import Roles
from loadstone._pca.supplement import Placed, Supplement


def with_supplement(model: Model, roles: Roles, center: object, scale: object) -> Model:
    """Finish a fit of the rows that have a weight. `center` and `scale` are the caller's."""
    assert model.fit.scores is not None and model.fit.distances is not None  # noqa: PT018
    n, is_active = roles.active.n_rows, ~roles.is_supplementary
    weights = np.ones(n) if roles.row_weights is None else roles.row_weights
    weightless = weights == 0
    scores, distances = model.on_all_rows(model.fit.scores), model.on_all_rows(model.fit.distances)
    if weightless.any():
        scores[weightless], distances[weightless] = model.project(roles.active.take(weightless))
    is_scored = ~np.isnan(distances[:, 0])
    weights = np.where(is_scored, weights / weights.max(), 0)
    if not weights.any():
        raise InputError("no row is complete, so there is nothing to place supplementary data by")
    weights *= np.count_nonzero(weights) / weights.sum()

    index = pd.RangeIndex(n) if model.row_labels is None else model.row_labels
    rows = variables = counts = categories = effective_dof = tested = None
    if not is_active.all():
        rows = Placed(index[~is_active], scores[~is_active], distances[~is_active, 0])
    is_uneven = np.ptp(weights[weights > 0]) > 0
    if is_uneven or roles.variables is not None or roles.groups is not None:
        weighed = scores if is_scored.all() else np.nan_to_num(scores)
    of_variables = np.empty(0)
    if roles.variables is not None:
        basis = weighed, weights
        if model.missing is Missing.pairwise and not is_scored.all():  # every row has a part
            filling = Preprocessor.required(model.preprocessor)._replace(missing=Missing.mean)
            basis = model.project(roles.active, filling)[0], 1.0 - weightless
        variables, counts, of_variables, tested = place_variables(
            model, roles, *basis, center, scale
        )
    groupings = []
    if roles.groups is not None:
        groupings = [as_categories(column) for _, column in roles.groups.items()]
        categories = place_categories(model, roles, groupings, weighed, weights)
    if is_uneven:
        effective_dof = effective_dof_of_rows(weighed, weights, of_variables, groupings)

    kept = is_active & is_scored
    everywhere, wants_scores = kept.all(), model.options.scores
    model = model._replace(
        supplement=Supplement(rows, variables, counts, categories, effective_dof, tested),
        n_rows=int(is_active.sum()),
        row_labels=model.row_labels if is_active.all() else index[is_active],
        row_weights=None if np.ptp(weights[kept]) == 0 else weights[kept],
    )
    return model.with_fit(
        kept_rows=None if kept[is_active].all() else np.flatnonzero(kept[is_active]),
        scores=(scores if everywhere else scores[kept]) if wants_scores else None,
        distances=distances[kept] if wants_scores else None,
    )
