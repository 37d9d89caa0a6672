"""Projects the centres of supplementary categories onto the components."""

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import Floats, InputError, Series, call_core, require_memory
from loadstone._base.types import Categorical
from loadstone._data import Preprocessor
from loadstone._pca.model import Model
from loadstone._pca.roles import Roles
from loadstone._pca.supplement import Categories, Projection

_MISSING_CATEGORY = "(missing)"


def project_categories(
    model: Model, roles: Roles, groupings: list[Categorical], scores: Floats, weights: Floats
) -> Categories:
    """Project each category's centre: the weighted mean of its standardised rows."""
    rows, groups = roles.active, roles.groups
    assert groups is not None
    count = sum(len(levels.categories) for levels in groupings)
    request = f"the centres of {count:,} categories in {rows.n_columns:,} columns"
    remedy = "leave out the supplementary columns that name single rows"
    require_memory(24.0 * count * rows.n_columns, request, remedy)
    scorer = Preprocessor.required(model.preprocessor).scorer(model.fit.eigenvectors)
    labels, centers, shares, columns = [], [], [], []
    for name, levels in zip(groups.columns, groupings, strict=True):
        columns.append(levels[~roles.is_supplementary])
        mass = np.bincount(levels.codes, weights, len(levels.categories))
        codes, threads = levels.codes.astype(np.intp), model.options.threads
        sums = call_core(scorer.group_sums, rows, model.missing, codes, weights, len(mass), threads)
        labels += [(name, level) for level in levels.categories[mass > 0]]
        centers.append(sums.T[mass > 0] / mass[mass > 0, np.newaxis])
        shares.append(mass[mass > 0] / mass.sum())
    center = np.vstack(centers)
    projection = Projection(
        pd.MultiIndex.from_tuples(labels, names=["variable", "category"]),
        _core.product(center, model.fit.eigenvectors) * (model.fit.eigenvalues > 0),
        model.distances_from(np.einsum("ij,ij->i", center, center)),
    )
    membership = pd.DataFrame(dict(enumerate(columns)), groups.index[~roles.is_supplementary])
    deviations = scores - np.average(scores, 0, weights)
    return Categories(
        projection,
        np.concatenate(shares),
        np.repeat(np.arange(len(shares)), list(map(len, shares))),
        np.average(deviations**2, 0, weights),
        int(np.count_nonzero(weights)),
        membership.set_axis(groups.columns, axis=1),
    )


def as_categories(column: Series) -> Categorical:
    """Make a column categorical. Its missing values form a category of their own."""
    try:
        levels = pd.Categorical(column).copy()
    except TypeError as error:
        raise InputError(f"column {column.name!r} cannot serve as categories: {error}") from None
    if not levels.isna().any():
        return levels
    if _MISSING_CATEGORY not in levels.categories:
        levels = levels.add_categories([_MISSING_CATEGORY])
    return pd.Categorical(pd.Series(levels).fillna(_MISSING_CATEGORY))
