"""Scores rows that lack some of a fit's columns from the others alone, so sparse data stays sparse.

The same columns are absent from every row, so imputing them is one linear map, which goes into the
weights. With the columns P present and A absent, a row model z = B·u + noise of variance Ψ gives

    ẑ_A = B_A·M⁻¹·B_Pᵀ·Ψ⁻¹·z_P,  where M = B_Pᵀ·Ψ⁻¹·B_P + I.

Imputing a row's own missing values in z_P first leaves its u as it was, so the two steps agree.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from loadstone._base import Floats, Labels
from loadstone._core import Missing, RowModel, Standardization
from loadstone._data.preprocessor import Preprocessor
from loadstone._data.regression import WithCovariates
from loadstone._data.rows import Rows


class Restricted(NamedTuple):
    """A row's scores are its standardised present values times `weights`, plus `intercept`."""

    preprocessor: Preprocessor
    weights: Floats
    intercept: Callable[[Rows], Floats]
    new: Any
    """The new data, with any regression on covariates restricted too."""


def restrict_to(
    available: Labels, new: Any, preprocessor: Preprocessor, weights: Floats
) -> Restricted:
    """Keep the fit's columns that are available, in the order in which they are."""
    columns, z, model = preprocessor.columns, preprocessor.standardization, preprocessor.row_model
    assert columns is not None
    positions = columns.to_flat_index().get_indexer(available.to_flat_index())
    present = positions[positions >= 0]
    absent = np.delete(np.arange(len(columns)), present)
    folded, intercept = weights[present], np.zeros(weights.shape[1])
    if preprocessor.missing is Missing.mean:
        intercept, model = z.fill[absent] @ weights[absent], None
    else:
        assert model is not None
        loadings, noise = model.loadings[present], model.noise[present]
        projector = loadings / noise[:, np.newaxis]
        precision = projector.T @ loadings + np.eye(loadings.shape[1])
        folded += projector @ np.linalg.solve(precision, model.loadings[absent].T @ weights[absent])
        model = RowModel(loadings, noise)
    columns = columns[present]
    restricted = preprocessor._replace(
        standardization=Standardization._make(values[present] for values in z),
        columns=columns,
        categories={
            name: kind for name, kind in preprocessor.categories.items() if name in columns
        },
        row_model=model,
    )
    effects = None
    if isinstance(new, WithCovariates):
        whole = new.regression
        parts = {name: getattr(whole, name)[present] for name in ("means", "remainders", "effects")}
        new = replace(new, regression=whole._replace(**parts))
        if preprocessor.missing is Missing.mean:  # A value at the mean has the residual −effect.
            scaled = z.multiplier[absent, np.newaxis] * weights[absent]
            intercept = (z.offset - z.center * z.multiplier)[absent] @ weights[absent]
            effects = whole.effects[absent].T @ scaled
    return Restricted(restricted, folded, partial(_intercept, intercept, effects), new)


def _intercept(constant: Floats, effects: Floats | None, rows: Rows) -> Floats:
    if effects is None:
        return constant
    residuals = rows.panels[0]
    slopes = effects[len(effects) - residuals.basis.shape[1] :]
    return np.asarray(constant - effects[residuals.groups] - residuals.basis @ slopes)
