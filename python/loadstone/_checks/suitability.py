"""Is the data worth factoring? Kaiser, Meyer and Olkin's measure of sampling adequacy."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.linalg import cho_solve

from loadstone import _core
from loadstone._base import Floats, InputError, Series, call_core, name_columns
from loadstone._base.memory import require_matrices
from loadstone._base.options import CorrelationMethod, MissingRule
from loadstone._base.tables import ratio
from loadstone._data import Rows
from loadstone._data.labels import label_view
from loadstone._matrices.compute import (
    RowsOrMatrix,
    check_correlation_options,
    correlate,
    read_input,
)
from loadstone._matrices.data import MatrixData
from loadstone._report import Report, Result, Table
from loadstone._report.numbers import format_number


@dataclass(frozen=True, repr=False, eq=False)
class KMO(Result):
    """The measure of sampling adequacy, `overall` and `per_variable`."""

    overall: float
    per_variable: Series
    descriptions: dict[Hashable, str] = field(default_factory=dict)
    """The variables' longer labels, by name."""

    def _report(self) -> Report:
        items = Table.of(self, "Variables", "per_variable").by_variable()
        overall = Table("Overall", lambda: pd.DataFrame({"overall": self.overall}, ["value"]))
        title = f"Kaiser-Meyer-Olkin measure of sampling adequacy: {format_number(self.overall)}"
        return Report(
            title,
            [items, overall],
            summary_tables=[items],
            summary_size=(100, 1),
            descriptions=self.descriptions,
        )


def kmo(
    data: RowsOrMatrix,
    *,
    correlation: CorrelationMethod = "pearson",
    missing: MissingRule = "pairwise",
    threads: int | None = None,
) -> KMO:
    """Compare the squared correlations with the squared partial ones. Near 1 is good.

    The parameters are as for `fa`. Where pairwise deletion costs a pair half of the rows, or makes
    the matrix indefinite, the result estimates the KMO of the complete rows.

    Examples
    --------
    >>> import loadstone as ls
    >>> round(ls.kmo(ls.datasets.mtcars()).overall, 2)
    0.83
    """
    matrix, n_threads = read_correlations(data, correlation, missing, threads)
    matrix = _as_if_complete(matrix, n_threads)
    root = _cholesky(matrix, n_threads)
    inverse = cho_solve((root, False), np.eye(len(root)), overwrite_b=True)
    sd = np.sqrt(inverse.diagonal())
    inverse /= np.outer(sd, sd)  # These are the partial correlations, up to sign.
    plain, partial = (_off_diagonal_squares(r) for r in (matrix.values, inverse))
    overall = ratio(plain.sum(keepdims=True), (plain + partial).sum(keepdims=True))
    per_variable = pd.Series(ratio(plain, plain + partial), label_view(matrix.columns), name="kmo")
    return KMO(float(overall[0]), per_variable, dict(matrix.descriptions))


def _is_distorted_by_deletion(matrix: MatrixData, threads: int) -> bool:
    if matrix.pair_counts is None or matrix.n_obs is None:
        return False
    if matrix.pair_counts.min() < matrix.n_obs / 2:
        return True
    root, dependent = _core.check_definiteness(matrix.values, threads)
    return root is None and not len(dependent)


def _without_deletion_noise(matrix: MatrixData, threads: int) -> Floats:
    """Shrink the residuals from a low-rank fit to the size that they have in complete rows.

    There a residual has the variance ψᵢψⱼ/n. Deletion adds about 1/count − 1/n, which would pass
    for partial correlation.
    """
    r, counts, n = matrix.own_values, matrix.pair_counts, matrix.n_obs
    assert counts is not None
    assert n is not None
    fitted = call_core(_core.low_rank_completion, r, counts, threads)
    psi = np.maximum(1 - fitted.diagonal(), _core.LEAST_UNIQUENESS)
    complete = np.outer(psi, psi) * counts
    shrunk: Floats = fitted + np.sqrt(complete / (complete + n - counts)) * (r - fitted)
    np.fill_diagonal(shrunk, 1)
    return shrunk


def _off_diagonal_squares(r: Floats) -> Floats:
    squares = r**2
    np.fill_diagonal(squares, 0)
    return np.asarray(squares.sum(axis=0))


def log_determinant(matrix: MatrixData, threads: int, as_it_is: bool) -> float:
    """Return ln|R|. Unless R is to be taken as it is, the noise of deletion is left out."""
    root = _cholesky(matrix if as_it_is else _as_if_complete(matrix, threads), threads)
    return 2 * float(np.log(root.diagonal()).sum())


def _as_if_complete(matrix: MatrixData, threads: int) -> MatrixData:
    if _is_distorted_by_deletion(matrix, threads):
        return matrix._replace(values=_without_deletion_noise(matrix, threads))
    return matrix


def read_correlations(
    data: RowsOrMatrix, correlation: CorrelationMethod, missing: MissingRule, threads: int | None
) -> tuple[MatrixData, int]:
    """Return the correlations, and the checked number of threads."""
    method, rule, n_threads = check_correlation_options(correlation, missing, threads)
    source = read_input(data)
    if isinstance(source, Rows):
        _require_tall(source.n_rows, source.n_columns)
    matrix = correlate(source, method, rule, n_threads)
    _require_tall(matrix.n_obs or 0, matrix.n_columns)
    if matrix.n_columns < 2:
        raise InputError("this needs at least two variables")
    require_matrices(matrix.n_columns, copies=4)
    return matrix, n_threads


def _cholesky(matrix: MatrixData, threads: int) -> Floats:
    root, dependent = _core.check_definiteness(matrix.values, threads)
    if len(dependent):
        columns = name_columns(dependent, matrix.columns)
        raise InputError(f"the correlation matrix is singular: {columns} depend on one another")
    if root is None:
        raise InputError("the correlation matrix is not positive definite; try Pearson's, listwise")
    return root


def _require_tall(n: int, p: int) -> None:
    if p >= n > 1:
        raise InputError("this needs more rows than variables, or the correlations are singular")
