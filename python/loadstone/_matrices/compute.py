"""`correlation` and `covariance`, and the step from any input to a correlation matrix."""

from typing import Any, TypeAlias

import numpy as np

from loadstone import _core
from loadstone._base import InputError, Message, call_core
from loadstone._base.errors import warn_caller
from loadstone._base.options import (
    CORRELATION_METHODS,
    MISSING_RULES,
    CorrelationMethod,
    MissingRule,
    check_threads,
    choice,
    real_number,
)
from loadstone._core import Missing
from loadstone._data import RowData, Rows, load_rows, read_rows
from loadstone._data.far_codes import describe_far_codes, find_far_codes
from loadstone._data.preprocessor import Preprocessor, centering
from loadstone._matrices.correlation import Correlation, SymmetricMatrix
from loadstone._matrices.covariance import Covariance
from loadstone._matrices.data import MatrixData
from loadstone._matrices.source_rows import SourceRows

RowsOrMatrix: TypeAlias = RowData | Correlation | Covariance

PEARSON = _core.CorrelationMethod.pearson


def covariance(
    data: RowData, *, ddof: float = 1, missing: MissingRule = "error", threads: int | None = None
) -> Covariance:
    """Compute the covariance matrix of rows of data.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p) or Observations
    ddof : number, default 1
        Sums of products are divided by n − ddof.
    missing : {"error", "listwise", "mean"}, default "error"
        Refuse missing cells, leave out their rows, or fill them with the column's mean.
    threads : int, optional
        By default, the CPUs that this process may use.

    Returns
    -------
    Covariance
        With its `n_obs` and `means`, so that a PCA of it can score new rows.

    Warns
    -----
    FitWarning
        For far-out codes, such as 99, that may stand for missing values.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.covariance([[2, 2], [1, -1], [-1, 1], [-2, -2]], ddof=0).matrix
         0    1
    0  2.5  1.5
    1  1.5  2.5
    """
    ddof, rule = real_number("ddof", ddof), choice("missing", missing, MISSING_RULES)
    rows, threads = read_rows(data), check_threads(threads)
    result = call_core(_core.covariance, rows, ddof, rule, threads, labels=rows.columns)
    preprocessor = Preprocessor.of(rows, centering(result.means, result.mean_remainders), rule)
    matrix = MatrixData(result.matrix, rows.columns, result.rows_used, None, preprocessor, ddof)
    warn_caller(warnings := data_warnings(rows, threads))
    return Covariance._of(matrix._replace(descriptions=rows.descriptions, data_warnings=warnings))


def correlation(
    data: RowData,
    method: CorrelationMethod = "pearson",
    *,
    missing: MissingRule = "pairwise",
    threads: int | None = None,
) -> Correlation:
    """Compute the correlation matrix of rows of data.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p) or Observations
        Ordered categorical columns are accepted.
    method : {"pearson", "spearman", "polychoric", "mixed"}, default "pearson"
        Polychoric correlations are for ordinal items, and are tetrachoric for binary ones. "mixed"
        takes columns of at most 12 levels as ordinal, and the rest as continuous.
    missing : {"pairwise", "listwise", "mean", "error"}, default "pairwise"
    threads : int, optional
        By default, the CPUs that this process may use.

    Returns
    -------
    Correlation
        With its `method`, `thresholds` and `pair_counts`, so that later steps treat it rightly.

    Warns
    -----
    FitWarning
        For pairs that are seldom or never observed together, or whose tables have empty cells;
        and for far-out codes, such as 99, that may stand for missing values.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.correlation([[1, 1], [2, 8], [3, 27]], "spearman").matrix
         0    1
    0  1.0  1.0
    1  1.0  1.0
    """
    kind, rule, threads = check_correlation_options(method, missing, threads)
    matrix = correlate(rows := read_rows(data), kind, rule, threads, for_scores=True)
    matrix = matrix._replace(data_warnings=data_warnings(rows, threads))
    warn_caller(matrix.warnings())
    return Correlation._of(matrix._replace(source=matrix.source and matrix.source.kept()))


def check_correlation_options(
    method: object, missing: object, threads: object
) -> tuple[_core.CorrelationMethod, Missing, int]:
    """Check the options `correlation`, `missing` and `threads`, as `correlate` takes them."""
    return (
        choice("correlation", method, CORRELATION_METHODS),
        choice("missing", missing, MISSING_RULES),
        check_threads(threads),
    )


def read_input(data: Any) -> Rows | MatrixData:
    """Check the input of an analysis that takes rows of data or a ready matrix."""
    return data._data if isinstance(data, SymmetricMatrix) else read_rows(data)


def data_warnings(source: Rows | MatrixData, threads: int) -> tuple[Message, ...]:
    """Point out far-out codes among rows, or repeat what was found in those behind a matrix."""
    if isinstance(source, MatrixData):
        return source.data_warnings
    return tuple(describe_far_codes(find_far_codes(source, threads), source.columns))


def method_for(
    source: Rows | MatrixData, asked: _core.CorrelationMethod
) -> _core.CorrelationMethod:
    """Return the method that applies. A ready matrix has its own, and cannot honour another."""
    if isinstance(source, Rows):
        return asked
    if asked not in (PEARSON, source.method):
        raise InputError(f"{asked.name} correlations need rows of data, and this is a ready matrix")
    return source.method or PEARSON


def load_for_correlations(
    rows: Rows, method: _core.CorrelationMethod, missing: Missing, threads: int
) -> Rows:
    """Read out-of-core data into memory, if these correlations cannot be computed slab by slab."""
    if method is not PEARSON:
        return load_rows(rows, f"computing {method.name} correlations")
    if rows.slabs and missing is Missing.pairwise and rows.has_missing(threads):
        return load_rows(rows, "pairwise deletion")
    return rows


def correlate(
    source: Rows | MatrixData,
    method: _core.CorrelationMethod,
    missing: Missing,
    threads: int,
    empty_cells: _core.EmptyCells = _core.EmptyCells.shrunk,
    for_scores: bool = False,
) -> MatrixData:
    """Compute the correlations of rows, or convert a ready matrix to correlations."""
    if isinstance(source, Rows):
        rows = load_for_correlations(source, method, missing, threads)
        arguments = rows, method, missing, threads, empty_cells, for_scores
        result = call_core(_core.correlation, *arguments, labels=rows.columns)
        return matrix_data(result, rows, method, missing)
    method = method_for(source, method)
    if source.method:
        return source
    sd = np.sqrt(source.values.diagonal())
    source.refuse(sd == 0, "there are no correlations, because the values are constant")
    values = source.values / sd / sd[:, np.newaxis]
    np.fill_diagonal(values, 1)
    preprocessor = source.preprocessor and source.preprocessor.scaled(sd)
    return source._replace(values=values, method=method, preprocessor=preprocessor, ddof=1)


def matrix_data(
    result: _core.Correlation, rows: Rows, method: _core.CorrelationMethod, missing: Missing
) -> MatrixData:
    """Add to the core's correlations what is known of their rows."""
    assert result.matrix is not None
    return MatrixData(
        result.matrix,
        rows.columns,
        result.rows_used,
        method,
        Preprocessor.of(rows, result.standardization, missing),
        missing=missing if result.has_missing else None,
        missing_bits=np.packbits(rows.missing_mask().T, axis=1) if result.has_missing else None,
        pair_counts=result.pair_counts,
        thresholds=result.thresholds,
        unblended=result.unblended,
        sparse_pairs=result.sparse_pairs,
        pearson=result.pearson,
        attenuation=result.attenuation,
        source=SourceRows(rows),
        descriptions=rows.descriptions,
    )
