"""Σλ and Σλ² over the eigenvalues that a PCA did not keep."""

from typing import Any

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import InputError, Option, call_core
from loadstone._data import Preprocessor, Rows, read_rows
from loadstone._data.covariate_table import in_fitted_order, read_covariates, with_row_labels
from loadstone._data.read import lazy_rows
from loadstone._data.regression import require_regression
from loadstone._pca.covariates import fitted_residuals
from loadstone._pca.model import Model

# A difference of sums is used only if it is at least this share of them, which leaves six digits.
_LEAST_SHARE = 1e-8
_NOT_THE_DATA = "data is not what the PCA was fitted to"


def count_eigenvalues(model: Model) -> tuple[int, int]:
    """Return the smaller and the larger of the data's two dimensions, in degrees of freedom."""
    rows, columns = model.row_dof, int(np.count_nonzero(model.fit.column_sd))
    return min(rows, columns), max(rows, columns)


def remaining_sums(model: Model, data: Any, covariates: Any, threads: int) -> tuple[float, float]:
    """Return both sums, with the total variance as the unit. The data is read only if need be."""
    fit = model.fit
    shares = fit.eigenvalues / fit.total_variance
    if len(shares) >= count_eigenvalues(model)[0] or shares[-1] == 0:
        return 0.0, 0.0
    squares = fit.sum_of_squares / fit.total_variance / fit.total_variance
    if fit.matrix is not None:
        squares = float(np.square(fit.matrix / fit.total_variance).sum())
    if np.isfinite(squares) and (left := squares - (shares**2).sum()) > _LEAST_SHARE * squares > 0:
        return 1 - shares.sum(), left
    if fit.matrix is not None:
        residual = fit.matrix / fit.total_variance - fit.eigenvectors * shares @ fit.eigenvectors.T
        return np.trace(residual), np.square(residual).sum()
    return _from_rows(model, _fitted_rows(model, data), covariates, threads)


def _fitted_rows(model: Model, data: Any) -> Rows:
    if data is None and model.genotypes and model.genotypes.source:
        return model.genotypes.source.read()._replace(row_labels=model.genotypes.samples)
    if data is None:
        raise InputError(
            "the test needs the sum of all the squared eigenvalues, which this fit does not "
            "hold; pass the data that was fitted, as in ",
            Option("data", python="ls.tracy_widom(fit, data)"),
        )
    # Lazy rows are read a slab at a time, unless their columns have to be matched by name.
    if lazy_rows(data):
        rows, labels = read_rows(data), model.column_labels
        if labels is None or rows.columns is None or labels.equals(rows.columns):
            return rows
    return Preprocessor.required(model._replace(regression=None).preprocessor).read(data).rows


def _covariates_of(model: Model, rows: Rows, given: Any) -> pd.DataFrame:
    if given is None and model.genotypes:
        given = model.genotypes.covariates
    if given is None:
        raise InputError(
            "the test needs the residuals that were fitted; pass their covariates too, as in ",
            Option("covariates", python="ls.tracy_widom(fit, data, covariates=...)"),
        )
    names = require_regression(model.regression).coding.names
    return in_fitted_order(read_covariates(given, rows), names)


def _from_rows(model: Model, rows: Rows, covariates: Any, threads: int) -> tuple[float, float]:
    fit, preparation = model.fit, model.options.preparation
    weights = preparation.row_weights
    shape = model.n_rows if weights is None else len(weights), len(fit.eigenvectors)
    if (rows.n_rows, rows.n_columns) != shape:
        sizes = f"{rows.n_rows:,} × {rows.n_columns:,}, and that was {shape[0]:,} × {shape[1]:,}"
        raise InputError(f"{_NOT_THE_DATA}: it is {sizes}")
    if slabs := rows.slabs:
        slabs.preparation = None if model.regression else preparation
    if model.regression:
        rows = with_row_labels(rows)
        rows, preparation = fitted_residuals(model, rows, _covariates_of(model, rows, covariates))
    arguments = rows, preparation, fit.eigenvectors, threads
    rest = call_core(_core.residual_spectrum, *arguments, labels=model.column_labels)
    variances = np.append(rest.variances, rest.variances.sum() + rest.sum)
    expected = np.append(fit.eigenvalues, fit.total_variance)
    # The tolerance is that of a fit of float32 data.
    if not np.allclose(variances, expected, rtol=1e-4, atol=1e-6 * expected[0]):
        problem = _NOT_THE_DATA + ", or the covariates are not" * bool(model.regression)
        raise InputError(f"{problem}: the components have other variances in it")
    return rest.sum / fit.total_variance, (rest.norm / fit.total_variance) ** 2
