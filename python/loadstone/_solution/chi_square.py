"""The χ² test of k factors. With k = 0 it is the test that the variables are uncorrelated.

A statistic T whose null mean and variance are not a χ²'s is scaled and shifted until they are
(Satorra and Bentler, 1994; Asparouhov and Muthén, 2010). Its degrees of freedom stay the model's.
"""

from typing import NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats


class ChiSquareTest(NamedTuple):
    """A statistic that follows χ² on `dof` if the model is true."""

    chi_square: float
    dof: int
    scaling_factor: float
    """The null mean of T over `dof`."""
    discrepancy_per_unit: float
    """The population's discrepancy that each unit of χ²'s noncentrality stands for."""
    by_likelihood: bool = True
    """T is the likelihood ratio, or else Browne's reweighted least-squares statistic."""
    higher_terms: float = 0.0
    """What the population's F has beyond the discrepancy that T measures."""

    @property
    def p_value(self) -> float:
        """The upper tail probability."""
        return chi_square_tail(self.chi_square, self.dof)

    def discrepancy(self, noncentrality: float) -> float:
        """Return the population's F, by which the fit indices are defined."""
        measured = noncentrality * self.discrepancy_per_unit
        return max(measured + self.higher_terms, 0) if measured > 0 else measured


def degrees_of_freedom(p: int, k: int) -> int:
    """Count the correlations, less the free parameters."""
    return ((p - k) ** 2 - p - k) // 2


def bartlett_multiplier(n: float, p: int, k: int = 0) -> float:
    """Return Bartlett's correction: the m for which m times the discrepancy F is nearest to χ²."""
    return n - 1 - (2 * p + 5) / 6 - 2 * k / 3


def has_few_rows(n: int, p: int, k: int = 0) -> bool:
    """Say whether the bias that remains in m·F, p³/(48·m²) standard deviations, is noticeable."""
    return p**3 / 48 >= 0.05 * bartlett_multiplier(n, p, k) ** 2


def chi_square_tail(statistic: float, dof: float) -> float:
    """Return the upper tail probability of χ²."""
    from scipy.special import chdtrc  # This import is slow.

    return float(chdtrc(dof, max(statistic, 0)))


def normal_theory_test(discrepancy: float, n: int, p: int, k: int = 0) -> ChiSquareTest:
    """Make the likelihood-ratio test for complete normal data."""
    from scipy.special import polygamma

    dof, m = degrees_of_freedom(p, k), bartlett_multiplier(n, p, k)
    if not has_few_rows(n, p, k):
        return ChiSquareTest(m * discrepancy, dof, 1.0, 1 / m)
    # −ln|R| is a sum of logarithms of beta variables. These are its exact moments for the p − k
    # dimensions that the factors leave.
    a, b = (n - k - 1) / 2, (n - k - 1 - np.arange(1, p - k)) / 2
    dof_ratio = dof / degrees_of_freedom(p - k, 0)
    mean = dof_ratio * (polygamma(0, a) - polygamma(0, b)).sum()
    variance = dof_ratio * (polygamma(1, b) - polygamma(1, a)).sum()
    return _scale_and_shift(discrepancy, m, m * mean, m**2 * variance, dof)


def robust_test(parts: _core.FitTest, n: int, k: int, dof: int) -> ChiSquareTest:
    """Make the Satorra-Bentler test from the rows' influence on the correlations."""
    residuals, mean, variance = parts.residual_eigenvalues, parts.null_mean, parts.null_variance
    p = len(residuals)
    # The moments are those of F's quadratic term. Bartlett's correction allows for the higher terms
    # of normal data, and misses those of other data by about this many standard deviations.
    likelihood_bias = abs(mean / dof - 1) * p**2 / (3 * n)
    suits_likelihood = likelihood_bias < 0.15 and not (
        has_few_rows(n, p, k) or is_too_heavy(parts, n)
    )
    # A uniqueness on its floor adds to F even if the model is true. The quadratic term omits that.
    is_heywood = (parts.ml_loadings**2).sum(axis=1).max() > 1 - 1.01 * _core.LEAST_UNIQUENESS
    suits_likelihood &= parts.mean_weight == 1 and not is_heywood
    if suits_likelihood and np.isfinite(parts.ml_discrepancy):
        m = bartlett_multiplier(n, p, k)
        return _scale_and_shift(parts.ml_discrepancy, m, mean, variance, dof)

    quadratic = float(residuals @ residuals) / 2
    test = _scale_and_shift(quadratic, n - 1, mean, variance, dof)
    return test._replace(
        discrepancy_per_unit=test.discrepancy_per_unit / parts.mean_weight,
        by_likelihood=False,
        higher_terms=_higher_terms(residuals, mean / (n - 1), p - k, parts.mean_weight),
    )


def _higher_terms(residuals: Floats, noise: float, rank: int, weight: float) -> float:
    """Estimate the population's F − Q, where F = Σ(δ − ln(1 + δ)) and Q = ½·Σδ².

    Only large δ matter. Noise of variance σ² moves such an eigenvalue to δ + σ²/δ, and leaves the
    others within ±2σ (Féral and Péché, 2007). `noise` is Q's null mean.
    """
    misfit, squared_edge = (float(residuals @ residuals) / 2 - noise) / weight, 8 * noise / rank
    outside = residuals[residuals**2 > squared_edge]
    if misfit <= 0 or not outside.any():
        return 0.0
    large = outside * (1 + np.sqrt(1 - squared_edge / outside**2)) / (2 * np.sqrt(weight))
    large = np.maximum(large * min(np.sqrt(2 * misfit / (large @ large)), 1), -0.95)
    return float((large - np.log1p(large) - large**2 / 2).sum())


def is_too_heavy(parts: _core.FitTest, n: int) -> bool:
    """Say whether the median variable owes its variance to so few rows that no test can hold."""
    effective_rows = n / max(parts.kurtosis, 1)  # (Σz²)²/Σz⁴
    return parts.kurtosis > 9 and effective_rows < 7


def _scale_and_shift(
    discrepancy: float, multiplier: float, mean: float, variance: float, dof: int
) -> ChiSquareTest:
    slope = np.sqrt(2 * dof / variance) if variance > 0 else np.nan
    chi_square = float(np.maximum(dof + slope * (multiplier * discrepancy - mean), 0))
    return ChiSquareTest(chi_square, dof, mean / dof, 1 / (slope * multiplier))


def noncentrality_limit(statistic: float, dof: float, probability: float) -> float:
    """Find the δ for which a noncentral χ² is below the statistic with this probability, or 0."""
    from scipy.special import chndtrinc, ndtri

    if 1 - chi_square_tail(statistic, dof) <= probability:
        return 0.0
    if statistic > 1e7:  # The series is slow here, and χ² is normal with variance 2·dof + 4·δ.
        sd = np.sqrt(4.0 * statistic - 2 * dof)
        return max(statistic - dof - float(ndtri(probability) * sd), 0)
    return float(chndtrinc(statistic, dof, probability))
