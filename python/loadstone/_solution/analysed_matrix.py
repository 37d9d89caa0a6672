"""Forms the matrix that a solution analysed from its rows, when the solution does not hold it."""

import numpy as np

from loadstone import _core
from loadstone._base import Floats, InputError, NotAvailableError
from loadstone._data import RowData
from loadstone._matrices.compute import correlate
from loadstone._solution.unrotated import Unrotated


def can_be_formed_again(unrotated: Unrotated) -> bool:
    """Say if the rows would give the matrix back. A bare or a smoothed matrix has no such rows."""
    return unrotated.preprocessor is not None and not unrotated.smoothed


def analysed_matrix(unrotated: Unrotated, data: RowData | None) -> Floats:
    """Return the p × p matrix. `data` is read only if the solution does not hold it."""
    if unrotated.matrix is not None:
        return unrotated.matrix
    preprocessor, (options, method) = unrotated.preprocessor, unrotated.recipe
    if preprocessor is None:
        raise InputError(
            "this needs the matrix that the PCA was given, which saving with rows=False left out; "
            "subtract reproduced() from it"
        )
    if preprocessor.regression:
        raise NotAvailableError(
            "this needs the p × p matrix, which the fit never formed or was saved without "
            "(rows=False); with covariates it cannot be formed again from the data"
        )
    if data is None:
        raise InputError(
            "this fit never formed a p × p matrix, or was saved with rows=False, "
            "so call residuals(data)"
        )
    missing, variances = preprocessor.missing, unrotated.variances
    if method is _core.CorrelationMethod.pearson and not (
        missing is _core.Missing.pairwise and preprocessor.read(data).rows.has_missing()
    ):
        matrix = preprocessor.cross_products(data, unrotated.n_obs, unrotated.recipe.row_weights)
        matrix *= variances.sum() / matrix.trace()  # This divides as the fit did.
        return matrix

    rows = preprocessor.read(data).rows
    if (weights := unrotated.recipe.row_weights) is not None:
        if len(weights) != rows.n_rows:
            raise InputError(
                f"the fit was given {len(weights)} rows, and this data has {rows.n_rows}"
            )
        rows = rows.take(weights > 0)
    is_factors = isinstance(options, _core.FactorOptions)
    as_psych = isinstance(options, _core.FactorOptions) and options.convention is _core.Convention.r
    empty_cells = _core.EmptyCells.half_row if as_psych else _core.EmptyCells.shrunk
    correlations = correlate(rows, method, missing, options.threads, empty_cells)
    if (correlations.n_obs, correlations.n_columns) != (unrotated.n_obs, len(variances)):
        raise InputError(
            f"the fit used {unrotated.n_obs} rows of {len(variances)} columns, "
            f"and this data has {correlations.n_obs} of {correlations.n_columns}"
        )
    values = correlations.own_values if is_factors else correlations.values
    return np.asarray(values * np.outer(np.sqrt(variances), np.sqrt(variances)))
