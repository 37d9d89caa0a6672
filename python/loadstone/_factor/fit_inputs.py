"""Gathers what a factor model's fit statistics need, and chooses how its χ² is to be tested."""

from functools import partial

import numpy as np

from loadstone import _core
from loadstone._base import Floats, call_core
from loadstone._base.draws import Simulation
from loadstone._matrices.compute import PEARSON
from loadstone._matrices.data import MatrixData
from loadstone._solution.statistics import FitInputs

_DRAWS = 200
_TOO_WIDE = "with no more rows than variables, the correlation matrix is singular"


def inputs_of_wide_rows(factors: _core.Factors, n: int) -> FitInputs:
    """Find the residuals' sum of squares without forming a p × p matrix."""
    assert factors.multiplied is not None
    # ‖R − AAᵀ‖² = ‖R‖² − 2·tr(AᵀRA) + ‖AᵀA‖².
    a, total = factors.loadings, factors.sum_of_squares
    residual = total - 2 * (a * factors.multiplied).sum() + (_core.product(a.T, a) ** 2).sum()
    return FitInputs(a, n, sums_of_squares=(residual, total), why_no_likelihood=_TOO_WIDE)


def inputs_of_matrix(
    factors: _core.Factors, matrix: MatrixData, options: _core.FactorOptions
) -> FitInputs:
    """Choose the test. χ² has its usual distribution only for ML on complete Pearson data."""
    n, p = matrix.n_obs, matrix.n_columns
    inputs = FitInputs(factors.loadings, n, matrix.values, matrix.pair_counts)
    if factors.smoothed is not None:
        why = "the matrix had to be smoothed"
        return inputs._replace(matrix=factors.smoothed, why_no_likelihood=why)
    if n is None:
        return inputs
    if n <= p or len(factors.dependent):
        return inputs._replace(why_no_likelihood=_TOO_WIDE if n <= p else "the matrix is singular")
    if matrix.missing is _core.Missing.mean:
        return inputs._replace(why_no_test="filling in means distorts the correlations")
    if matrix.method is PEARSON and matrix.missing is None:
        if options.extraction is _core.Extraction.ml:
            return inputs
        return inputs._replace(ml_discrepancy=partial(_ml_discrepancy, matrix.values, options))
    if p > 100 or n * p > 500_000:  # The simulation would take many seconds.
        return inputs._replace(why_no_test="the data is too large to simulate its distribution")
    return inputs._replace(
        null_moments=partial(_simulate_null_moments, factors.loadings, matrix, options)
    )


def _ml_discrepancy(matrix: Floats, options: _core.FactorOptions) -> float:
    """Refit by maximum likelihood, and return its discrepancy F."""
    by_ml = options._replace(extraction=_core.Extraction.ml)
    unrotated = _core.SolutionOptions(extraction=by_ml, rotation=None, scores=None)
    loadings = call_core(_core.fa_of_matrix, matrix, 0, unrotated).unrotated.loadings
    return _core.likelihood_discrepancy(matrix, loadings)


def _simulate_null_moments(
    loadings: Floats, matrix: MatrixData, options: _core.FactorOptions
) -> tuple[float, float] | None:
    """Return the mean and variance of F under the fitted model, or None if too many draws fail.

    Each sample gets the data's own missing values and thresholds, and is analysed as the data was.
    """
    sigma = _core.product(loadings, loadings.T)
    if matrix.method is _core.CorrelationMethod.spearman:
        sigma = 2 * np.sin(np.pi * sigma / 6)  # The ranks of these normal variables correlate as Σ.
    np.fill_diagonal(sigma, 1)
    simulation = Simulation(_DRAWS, options.seed, options.threads, progress=False)
    with simulation.running("Calibrating χ²") as draws:
        values = call_core(_core.null_discrepancies, matrix.design(), sigma, options, draws)
    values = values[~np.isnan(values)]
    return (values.mean(), values.var(ddof=1)) if len(values) >= 0.8 * _DRAWS else None
