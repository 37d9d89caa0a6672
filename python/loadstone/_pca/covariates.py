"""Fits a PCA to the residuals of a regression on covariates."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, Message, Option, call_core
from loadstone._base.core import SUGGEST_DELETION
from loadstone._core import Missing
from loadstone._data import Rows
from loadstone._data.covariate_table import read_covariates, refuse_missing, with_row_labels
from loadstone._data.design import Design, fit_coding
from loadstone._data.regression import Regression
from loadstone._matrices.data import MatrixData
from loadstone._pca.model import Model

_SUGGEST_RULE = Message(
    SUGGEST_DELETION, ", or ", Option("missing", "mean"), " to fill in the column means"
)


def fit_residuals(
    source: Rows | MatrixData, covariates: Any, options: _core.PcaOptions, progress: bool
) -> tuple[Model, Rows]:
    """Return the fit, and the residuals of all the rows, also of those that have no weight."""
    if not isinstance(source, Rows):
        raise InputError(Option("covariates"), " needs rows of data, not a matrix")
    _check_options(options)
    rows, preparation = with_row_labels(source), options.preparation
    if slabs := rows.slabs:
        slabs.progress = progress
    frame, n = read_covariates(covariates, rows), rows.n_rows
    weights = np.ones(n) if preparation.row_weights is None else preparation.row_weights
    has_weight, is_used = weights > 0, _used_rows(rows, frame, options)
    used = frame if is_used.all() else frame[is_used]
    refuse_missing(used, "fill them in, or ", SUGGEST_DELETION)
    if len(used) < 2:
        raise InputError("fewer than two rows are complete, and at least two are needed")
    weights = np.where(is_used, weights / weights[is_used].max(), 0)
    weights *= len(used) / weights.sum()
    coding, of_used = fit_coding(used, weights[is_used])
    design = _on_all_rows(of_used, is_used)

    chosen = options
    if not is_used.all():
        chosen = options._replace(preparation=preparation._replace(row_weights=weights))
    fit, means, remainders, effects, share = call_core(
        _core.pca_of_residuals,
        *(rows, chosen, design.groups, len(coding.group_means), design.basis),
        labels=rows.columns,
        if_missing=_SUGGEST_RULE,
    )
    regression = Regression(coding, means, remainders, effects, share)
    model = Model.of_rows(fit, options, rows)._replace(
        regression=regression, leverages=_leverages(design, weights, is_used)
    )
    if not has_weight.all():
        others = regression.design_of_frame(frame[~has_weight])
        design.groups[~has_weight], design.basis[~has_weight] = others
    return model, regression.residuals(rows, design, preparation.missing is Missing.mean)


def fitted_residuals(
    model: Model, rows: Rows, frame: pd.DataFrame
) -> tuple[Rows, _core.Preparation]:
    """Return the residuals of the rows that were fitted, and what standardises them as then."""
    regression, is_used = model.regression, _used_rows(rows, frame, model.options)
    assert regression is not None
    design = _on_all_rows(regression.design_of_frame(frame[is_used]), is_used)
    # New scales would blow up the rounding in a column that the covariates determine.
    preparation = model.options.preparation._replace(scale=model.fit.scale)
    if not is_used.all():
        weights = 1.0 if preparation.row_weights is None else preparation.row_weights
        preparation = preparation._replace(row_weights=np.where(is_used, weights, 0.0))
    return regression.residuals(rows, design, model.missing is Missing.mean), preparation


def _used_rows(rows: Rows, frame: pd.DataFrame, options: _core.PcaOptions) -> NDArray[np.bool_]:
    weights = options.preparation.row_weights
    is_used = np.ones(rows.n_rows, bool) if weights is None else weights > 0
    if options.preparation.missing is Missing.listwise:
        is_used &= frame.notna().all(axis=1).to_numpy() & rows.complete_rows(options.threads)
    return is_used


def _on_all_rows(of_used: Design, is_used: NDArray[np.bool_]) -> Design:
    n = len(is_used)
    design = Design(np.zeros(n, np.intp), np.zeros((n, of_used.basis.shape[1])))
    design.groups[is_used], design.basis[is_used] = of_used
    return design


def _check_options(options: _core.PcaOptions) -> None:
    preparation, covariates = options.preparation, Option("covariates")
    if preparation.center is not True:
        reason = ", whose regression has an intercept"
        raise InputError(Option("center"), " cannot be changed with ", covariates, reason)
    if options.correlation is not _core.CorrelationMethod.pearson:
        method = Option("correlation", options.correlation.name)
        reason = ": least-squares residuals have only Pearson correlations"
        raise InputError(method, " cannot be used with ", covariates, reason)
    if preparation.missing in (Missing.pairwise, Missing.iterative):
        rule = Option("missing", preparation.missing.name)
        reason = ", whose regression needs the same rows in every column; "
        raise InputError(rule, " cannot be used with ", covariates, reason, _SUGGEST_RULE)


def _leverages(design: Design, weights: Floats, is_used: NDArray[np.bool_]) -> Floats:
    """Return the diagonal of the hat matrix, which is a sum over the orthogonal terms."""
    squares = np.einsum("ij,ij->i", design.basis, design.basis) / is_used.sum()
    return np.asarray(weights * (1 / np.bincount(design.groups, weights)[design.groups] + squares))
