"""Scores rows that lack some of a fit's columns from the others alone, so sparse data stays sparse.

The same columns are absent from every row, so imputing them is one linear map, which goes into the
weights. With the columns P present and A absent, a row model z = B·u + noise of variance Ψ gives

    ẑ_A = B_A·M⁻¹·B_Pᵀ·Ψ⁻¹·z_P,  where M = B_Pᵀ·Ψ⁻¹·B_P + I.

Imputing a row's own missing values in z_P first leaves its u as it was, so the two steps agree.
"""

from typing import NamedTuple

import numpy as np

from loadstone._base import Floats, Labels
from loadstone._core import Missing, RowModel, Standardization
from loadstone._data.preprocessor import Preprocessor


class Restricted(NamedTuple):
    """A row's scores are its standardised present values times `weights`, plus `intercept`."""

    preprocessor: Preprocessor
    weights: Floats
    intercept: Floats


def restrict_to(available: Labels, preprocessor: Preprocessor, weights: Floats) -> Restricted:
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
    return Restricted(restricted, folded, intercept)
