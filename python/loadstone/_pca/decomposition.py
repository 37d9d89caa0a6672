"""Runs the core's PCA on checked rows or a ready matrix, and labels its result."""

from loadstone import _core
from loadstone._base import InputError, Message, Option, call_core
from loadstone._data import Rows, load_rows
from loadstone._matrices.compute import data_warnings, load_for_correlations, method_for
from loadstone._matrices.data import MatrixData, describe_matrix
from loadstone._pca.genotypes import GenotypeFit
from loadstone._pca.model import Model
from loadstone._pca.report import pca_warnings


def fit_pca(
    source: Rows | MatrixData,
    options: _core.PcaOptions,
    progress: bool = False,
    screen: bool = False,
) -> tuple[Model, list[Message]]:
    """Fit a PCA, and return it with its warnings. `progress` is for data on disk.

    `screen` also looks for far-out codes, which a caller that drops the warnings need not pay for.
    """
    if isinstance(source, Rows):
        model = _fit_rows(source, options, progress)
    else:
        model = _fit_matrix(source, options)
    return with_warnings(model, source, screen)


def with_warnings(
    model: Model, source: Rows | MatrixData, screen: bool
) -> tuple[Model, list[Message]]:
    """Return a fit of this data with its warnings. `screen` is as for `fit_pca`."""
    if screen and (warnings := data_warnings(source, model.options.threads)):
        model = model._replace(data_warnings=warnings)
    return model, pca_warnings(model)


def _fit_rows(rows: Rows, options: _core.PcaOptions, progress: bool) -> Model:
    missing, lazy = options.preparation.missing, rows.lazy if options.scores else None
    if slabs := rows.slabs:
        slabs.progress, slabs.preparation = progress, options.preparation
        # A wide array's few scores come with the fit. A data frame's would lack their labels.
        if lazy and (rows.n_rows > rows.n_columns or rows.columns is not None):
            options = options._replace(scores=False)
        if missing is _core.Missing.iterative:
            rows = load_rows(rows, "iterative imputation")
        rows = load_for_correlations(rows, options.correlation, missing, options.threads)
    fit = call_core(_core.pca, rows, options, labels=rows.columns)
    analysed = ""
    if fit.from_correlations:
        analysed = describe_matrix(options.correlation, missing if fit.has_missing else None)
    return Model.of_rows(fit, options, rows)._replace(lazy=lazy, analysed=analysed)


def _fit_matrix(matrix: MatrixData, options: _core.PcaOptions) -> Model:
    """Fit a ready matrix. If it knows the rows behind it, the fit can score new ones."""
    preparation, known = options.preparation, matrix.preprocessor
    method = method_for(matrix, options.correlation)
    if preparation.missing is _core.Missing.iterative:
        raise InputError("iterative imputation needs rows of data, not a matrix")
    if preparation.center is not True:
        raise InputError(
            Option("center"),
            " cannot be changed: correlations and covariances are centred already; "
            "a matrix takes means as ls.Covariance(matrix, means=...)",
        )
    values, labels = matrix.values, matrix.columns
    fit = call_core(_core.pca_of_matrix, values, matrix.n_obs or 0, options, labels=labels)
    multiplier = fit.standardization.multiplier
    if (multiplier != 1).any():
        values = values * multiplier * multiplier[:, None]
    inherits_rule = known and preparation.missing is _core.Missing.error
    preparation = preparation._replace(
        ddof=matrix.ddof, missing=known.missing if known and inherits_rule else preparation.missing
    )
    model = Model(
        fit._replace(
            matrix=values, pair_counts=matrix.pair_counts, sparse_pairs=matrix.sparse_pairs
        ),
        options._replace(preparation=preparation, correlation=method),
        labels,
        analysed=describe_matrix(matrix.method, matrix.missing),
        knows_means=known is not None,
        descriptions=matrix.descriptions,
    )
    if known is None:
        return model
    # New rows are first standardised as the matrix's were, and then scaled as the matrix was.
    z, weights = known.scaled(fit.scale).standardization, model.sqrt_column_weights
    scale = 1 / z.multiplier
    z = z._replace(multiplier=weights / scale, offset=z.offset * weights, fill=z.fill * weights)
    model = model._replace(missing_codes=known.missing_codes, categories=known.categories)
    if known.alleles:
        model = model._replace(genotypes=GenotypeFit(known.alleles))
    return model.with_fit(standardization=z, scale=scale)
