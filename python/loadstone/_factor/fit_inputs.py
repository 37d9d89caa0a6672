"""Gathers what a factor model's fit statistics need."""

from loadstone import _core
from loadstone._matrices.data import MatrixData
from loadstone._solution.chi_square import degrees_of_freedom
from loadstone._solution.deferred_test import DeferredTest
from loadstone._solution.statistics import FitInputs

_TOO_WIDE = "with no more rows than variables, the correlation matrix is singular"


def inputs_of_wide_rows(factors: _core.Factors, n: int) -> FitInputs:
    """Find the residuals' sum of squares without forming a p × p matrix."""
    assert factors.multiplied is not None
    # ‖R − AAᵀ‖² = ‖R‖² − 2·tr(AᵀRA) + ‖AᵀA‖².
    a, total = factors.loadings, factors.sum_of_squares
    residual = total - 2 * (a * factors.multiplied).sum() + (_core.product(a.T, a) ** 2).sum()
    return FitInputs(a, n, sums_of_squares=(residual, total), why_no_likelihood=_TOO_WIDE)


def inputs_of_matrix(factors: _core.Factors, matrix: MatrixData, threads: int) -> FitInputs:
    """Prepare the test of fit, or say why there is none."""
    n, (p, k) = matrix.n_obs, factors.loadings.shape
    inputs = FitInputs(factors.loadings, n, matrix.own_values, matrix.pair_counts)
    if factors.smoothed is not None:  # The rows can still give a test, of the matrix as it was.
        why = "the matrix had to be smoothed"
        inputs = inputs._replace(matrix=factors.smoothed, why_no_likelihood=why)
    elif n and (n <= p or len(factors.dependent)):
        return inputs._replace(why_no_likelihood=_TOO_WIDE if n <= p else "the matrix is singular")
    if n is None or n <= p or degrees_of_freedom(p, k) <= 0:
        return inputs
    if why := matrix.why_untestable():
        return inputs._replace(why_no_test=why, is_too_thin=why == matrix.why_too_thin())
    return inputs._replace(test=DeferredTest(matrix, factors.loadings, threads))
