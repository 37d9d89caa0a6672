"""Fit statistics, by psych's formulas. None depends on the rotation."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats, Message, Option
from loadstone._base.memory import require_matrices

NAMES = (
    "dof", "rmsr", "off_diagonal_fit", "empirical_chi_square", "empirical_p_value", "chi_square",
    "p_value", "tli", "cfi", "rmsea", "rmsea_low", "rmsea_high", "bic", "sabic", "ebic",
)  # fmt: skip
_NO_LIKELIHOOD = "χ², TLI, CFI, RMSEA and BIC do not exist: {}."


class FitInputs(NamedTuple):
    """What the statistics are made from, on the scale of correlations."""

    loadings: Floats
    n_obs: int | None
    matrix: Floats | None = None
    pair_counts: Floats | None = None
    sums_of_squares: tuple[float, float] | None = None
    """The sums of the squared entries of R − AAᵀ and of R, for a fit that never formed R."""
    why_no_likelihood: str = ""
    """The reason that χ² does not exist, if it does not."""
    why_no_test: str = ""
    """The reason that χ² has no p-value, if it has none."""
    null_moments: Callable[[], tuple[float, float] | None] | None = None
    """This simulates the null mean and variance of the discrepancy F, where m·F is not χ²."""
    ml_discrepancy: Callable[[], float] | None = None
    """This finds the minimum of F, which the test needs if the extraction was not ML."""


class FitStatistics(NamedTuple):
    """The values, and why any are missing or corrected."""

    values: dict[str, float]
    notes: list[Message]

    def note(self, code: str, *text: object) -> None:
        """Add a note."""
        self.notes.append(Message(*text, code=code))


class LazyStatistics:
    """The statistics of a fit, which are computed when they are first asked for."""

    def __init__(self, inputs: FitInputs) -> None:
        self._inputs = inputs

    @cached_property
    def corrected(self) -> FitStatistics:
        """The statistics with only those tests whose type I error rate is right."""
        return fit_statistics(self._inputs, uncorrected=False)

    @cached_property
    def uncorrected(self) -> FitStatistics:
        """The statistics as psych and SPSS print them."""
        return fit_statistics(self._inputs, uncorrected=True)


class StoredStatistics(NamedTuple):
    """The same two sets of statistics, from a saved model."""

    corrected: FitStatistics
    uncorrected: FitStatistics


def degrees_of_freedom(p: int, k: int) -> int:
    """Count the correlations, less the free parameters."""
    return ((p - k) ** 2 - p - k) // 2


def bartlett_multiplier(n: float, p: int, k: int = 0) -> float:
    """Return Bartlett's correction: the m for which m times the discrepancy F is nearest to χ²."""
    return n - 1 - (2 * p + 5) / 6 - 2 * k / 3


def bartlett_bias(n: int, p: int, k: int = 0) -> float:
    """Approximate the upward bias that remains in m·F, in standard deviations."""
    return p**3 / (48 * bartlett_multiplier(n, p, k) ** 2)


def chi_square_tail(statistic: float, dof: float) -> float:
    """Return the upper tail probability of χ²."""
    from scipy.special import chdtrc  # This import is slow.

    return float(chdtrc(dof, max(statistic, 0)))


def likelihood_p_value(discrepancy: float, n: int, p: int, k: int = 0) -> float:
    """Return the p-value of the likelihood-ratio test of k factors, for complete normal data."""
    from scipy.special import polygamma

    dof, m = degrees_of_freedom(p, k), bartlett_multiplier(n, p, k)
    if bartlett_bias(n, p, k) < 0.05:
        return chi_square_tail(m * discrepancy, dof)
    # With few rows for so many variables, take the exact moments of −ln|R|, a sum of logarithms of
    # beta variables, for the p − k dimensions that the factors leave.
    a, b = (n - k - 1) / 2, (n - k - 1 - np.arange(1, p - k)) / 2
    dof_ratio = dof / degrees_of_freedom(p - k, 0)
    mean = dof_ratio * (polygamma(0, a) - polygamma(0, b)).sum()
    variance = dof_ratio * (polygamma(1, b) - polygamma(1, a)).sum()
    return satterthwaite_p_value(discrepancy, mean, variance)


def satterthwaite_p_value(statistic: float, mean: float, variance: float) -> float:
    """Return the p-value by the multiple of a χ² with this mean and variance (Satterthwaite)."""
    return chi_square_tail(2 * statistic * mean / variance, 2 * mean**2 / variance)


def fit_statistics(inputs: FitInputs, uncorrected: bool) -> FitStatistics:
    """Compute every statistic. `uncorrected` leaves each test uncorrected, and withholds none."""
    result = FitStatistics(dict.fromkeys(NAMES, np.nan), [])
    dof = result.values["dof"] = degrees_of_freedom(*inputs.loadings.shape)
    if inputs.matrix is not None:
        require_matrices(len(inputs.matrix), 4, "read the loadings, without the fit statistics")
    if inputs.matrix is None and inputs.sums_of_squares is None:
        text = "There are no fit statistics: the fit never formed a correlation matrix."
        result.note("no_matrix", text)
        return result
    _add_residual_statistics(inputs, result, uncorrected)
    if inputs.n_obs is None:
        text = "χ² and all that follows from it need the number of observations: give "
        result.note("no_n_obs", text, Option("n_obs"), ".")
    elif inputs.why_no_likelihood or inputs.matrix is None:
        result.note("no_likelihood", _NO_LIKELIHOOD.format(inputs.why_no_likelihood))
    else:
        _add_likelihood_statistics(inputs, inputs.matrix, inputs.n_obs, result, uncorrected)
    if dof <= 0:
        result.note("no_dof", "With no degrees of freedom there are no tests, RMSEA or BIC.")
    return result


def _add_residual_statistics(inputs: FitInputs, result: FitStatistics, uncorrected: bool) -> None:
    a, counts, values = inputs.loadings, inputs.pair_counts, result.values
    p, dof = len(a), values["dof"]
    n = inputs.n_obs if counts is None else counts.size / (1 / counts).sum()  # a harmonic mean
    if inputs.matrix is not None:
        weights = np.tri(p, k=-1) * (1 if counts is None else counts * (1 / counts).mean())
        residual = (weights * (inputs.matrix - a @ a.T) ** 2).sum()
        observed = (weights * inputs.matrix**2).sum()
    elif inputs.sums_of_squares is not None:
        diagonal = ((1 - (a**2).sum(axis=1)) ** 2).sum()
        residual = max(inputs.sums_of_squares[0] - diagonal, 0) / 2
        observed = (inputs.sums_of_squares[1] - p) / 2
    if np.isnan(observed):
        text = "There are no residual statistics past 10,000 rows and as many columns."
        result.note("no_residuals", text)
        return
    if observed > 0:
        values["off_diagonal_fit"] = 1 - residual / observed
    if p > 1:
        values["rmsr"] = np.sqrt(residual / (p * (p - 1) / 2))
    if n is None:
        return
    values["empirical_chi_square"] = n * residual
    if dof > 0:
        values["ebic"] = n * residual - dof * np.log(n)
        if uncorrected:
            values["empirical_p_value"] = chi_square_tail(n * residual, dof)
        else:
            text = "The empirical χ² has no p-value: it does not follow a χ² distribution."
            result.note("no_empirical_test", text)


def _add_likelihood_statistics(
    inputs: FitInputs, matrix: Floats, n: int, result: FitStatistics, uncorrected: bool
) -> None:
    (p, k), values = inputs.loadings.shape, result.values
    dof, baseline_dof, m = values["dof"], p * (p - 1) / 2, bartlett_multiplier(n, p, k)
    discrepancy = _core.likelihood_discrepancy(matrix, inputs.loadings)
    if np.isnan(discrepancy) or m <= 0:
        why = "there are too few rows" if m <= 0 else "a matrix is not positive definite"
        result.note("no_likelihood", _NO_LIKELIHOOD.format(why))
        return
    values["chi_square"] = m * discrepancy
    if dof <= 0:
        return

    scaling, moments, why_no_test = 1.0, None, "" if uncorrected else inputs.why_no_test
    if inputs.null_moments and not uncorrected:
        if moments := inputs.null_moments():
            scaling = m * moments[0] / dof
            text = f"χ² is scaled (factor {scaling:.3g}) by a parametric bootstrap of the model."
            result.note("scaled", text)
        else:
            why_no_test = "too many simulated samples of the fitted model could not be analysed"
    chi_square = values["chi_square"] = m * discrepancy / scaling
    # TLI and CFI compare the fit with the baseline model, in which the variables are uncorrelated.
    baseline_discrepancy = -np.linalg.slogdet(matrix)[1] / scaling
    baseline_noncentrality = bartlett_multiplier(n, p) * baseline_discrepancy - baseline_dof
    baseline_ratio = baseline_discrepancy / baseline_dof
    values["tli"] = (baseline_ratio - chi_square / m / dof) / (baseline_ratio - 1 / m)
    if baseline_noncentrality > 0:
        values["cfi"] = 1 - max(chi_square - dof, 0) / baseline_noncentrality
    values["rmsea"] = np.sqrt(max(chi_square / (dof * n) - 1 / (n - 1), 0))
    values["bic"] = chi_square - dof * np.log(n)
    values["sabic"] = chi_square - dof * np.log((n + 2) / 24)
    if why_no_test:
        text = f"χ² is uncorrected, and has no p-value or RMSEA interval: {why_no_test}."
        result.note("no_test", text)
        return
    if uncorrected:
        values["p_value"] = chi_square_tail(chi_square, dof)
    elif moments:
        values["p_value"] = satterthwaite_p_value(discrepancy, *moments)
    else:
        if inputs.ml_discrepancy:
            discrepancy = min(inputs.ml_discrepancy(), discrepancy)
            text = f"The p-value tests maximum likelihood's χ², {m * discrepancy:.2f}."
            result.note("tests_ml", text)
        values["p_value"] = likelihood_p_value(discrepancy, n, p, k)
        if bartlett_bias(n, p, k) > 0.2:
            text = "With so few rows χ² runs high. The p-value allows for that; "
            result.note("few_rows", text + "RMSEA cannot, and has no interval.")
            return
    # The interval inverts the test, and so takes the same (Satterthwaite) degrees of freedom.
    test_dof = 2 * moments[0] ** 2 / moments[1] if moments else dof
    for name, probability in (("rmsea_low", 0.95), ("rmsea_high", 0.05)):
        noncentrality = _noncentrality(chi_square * (test_dof / dof), test_dof, probability)
        values[name] = np.sqrt(noncentrality / ((n - 1) * test_dof))
    if values["p_value"] >= 0.05:  # The p-value may test ML's lower χ², and the limit must agree.
        values["rmsea_low"] = 0.0


def _noncentrality(statistic: float, dof: float, probability: float) -> float:
    """Find the δ for which a noncentral χ² is below the statistic with this probability, or 0."""
    from scipy.special import chndtrinc, ndtri

    if 1 - chi_square_tail(statistic, dof) <= probability:
        return 0.0
    if statistic > 1e7:  # The series is slow here, and χ² is normal with variance 2·dof + 4·δ.
        sd = np.sqrt(4.0 * statistic - 2 * dof)
        return max(statistic - dof - float(ndtri(probability) * sd), 0)
    return float(chndtrinc(statistic, dof, probability))
