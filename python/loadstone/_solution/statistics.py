"""Fit statistics, corrected and as psych has them. None depends on the rotation."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats, Message, Option
from loadstone._base.memory import require_matrices
from loadstone._solution import chi_square
from loadstone._solution.chi_square import ChiSquareTest, bartlett_multiplier, degrees_of_freedom
from loadstone._solution.deferred_test import DeferredTest

NAMES = (
    "dof", "rmsr", "off_diagonal_fit", "empirical_chi_square", "empirical_p_value", "chi_square",
    "p_value", "tli", "cfi", "rmsea", "rmsea_low", "rmsea_high", "bic", "sabic", "ebic", "srmr",
    "aic", "scaling_factor",
)  # fmt: skip
_NO_LIKELIHOOD = "χ², TLI, CFI, RMSEA, AIC and BIC do not exist: {}."


class FitInputs(NamedTuple):
    """What the statistics are made from, on the scale of correlations."""

    loadings: Floats
    n_obs: int | None
    matrix: Floats | None = None
    pair_counts: Floats | None = None
    sums_of_squares: tuple[float, float] | None = None
    """The sums of the squared entries of R − AAᵀ and of R, for a fit that never formed R."""
    why_no_likelihood: str = ""
    """The reason that the likelihood ratio does not exist, if it does not."""
    why_no_test: str = ""
    """The reason that there is no `test`."""
    test: DeferredTest | None = None
    is_too_thin: bool = False
    """Whether uncorrected indices would mislead too."""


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


def srmr_from_rmsr(rmsr: float, p: int) -> float:
    """Count the p zero residuals on the diagonal too, as lavaan does."""
    return float(rmsr * np.sqrt((p - 1) / (p + 1)))


def fit_statistics(inputs: FitInputs, uncorrected: bool) -> FitStatistics:
    """Compute every statistic. `uncorrected` leaves each test uncorrected, and withholds none."""
    result = FitStatistics(dict.fromkeys(NAMES, np.nan), [])
    values, n, counts = result.values, inputs.n_obs, inputs.pair_counts
    if inputs.test and not uncorrected:
        counts = inputs.test.pair_counts
    unseen_pairs = 0 if counts is None else int(counts.size - np.count_nonzero(counts)) // 2
    dof = values["dof"] = degrees_of_freedom(*inputs.loadings.shape) - unseen_pairs
    if inputs.matrix is not None:
        require_matrices(len(inputs.matrix), 4, "read the loadings, without the fit statistics")
    if inputs.matrix is None and inputs.sums_of_squares is None:
        text = "There are no fit statistics: the fit never formed a correlation matrix."
        result.note("no_matrix", text)
        return result
    _add_residual_statistics(inputs, result, uncorrected)
    if n is None:
        text = "χ² and all that follows from it need the number of observations: give "
        result.note("no_n_obs", text, Option("n_obs"), ".")
        return result
    if inputs.is_too_thin and not uncorrected:
        result.note("no_likelihood", _NO_LIKELIHOOD.format(inputs.why_no_test))
    elif uncorrected or not inputs.test or dof <= 0:
        _add_plain_test(inputs, n, result, "" if uncorrected else inputs.why_no_test)
    elif isinstance(parts := inputs.test.result(), str):
        _add_plain_test(inputs, n, result, parts)
    elif np.isnan(parts.null_mean):
        _add_normal_theory_test(parts, inputs, n, result)
    else:
        _add_robust_test(parts, inputs, n, result)
    if dof <= 0:
        result.note("no_dof", "With no degrees of freedom there are no tests, RMSEA or BIC.")
        return result
    for name, penalty in (("aic", 2), ("bic", np.log(n)), ("sabic", np.log((n + 2) / 24))):
        values[name] = values["chi_square"] - dof * penalty
    return result


def _add_residual_statistics(inputs: FitInputs, result: FitStatistics, uncorrected: bool) -> None:
    a, counts, values = inputs.loadings, inputs.pair_counts, result.values
    p, dof = len(a), values["dof"]
    n: float | None = inputs.n_obs
    pairs = p * (p - 1) / 2
    if inputs.matrix is not None:
        weights = np.tri(p, k=-1)
        if counts is not None:
            n = _typical_count(counts, uncorrected)
            weights *= counts / n
            pairs = pairs if uncorrected else weights.sum()
        residual = float(np.vdot(weights, (inputs.matrix - a @ a.T) ** 2))
        observed = float(np.vdot(weights, inputs.matrix**2))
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
        values["rmsr"] = np.sqrt(residual / pairs)
        values["srmr"] = srmr_from_rmsr(values["rmsr"], p)
    if n is None:
        return
    values["empirical_chi_square"] = n * residual
    if dof > 0:
        values["ebic"] = n * residual - dof * np.log(n)
        if uncorrected:
            values["empirical_p_value"] = chi_square.chi_square_tail(n * residual, dof)
        else:
            text = "The empirical χ² has no p-value: it does not follow a χ² distribution."
            result.note("no_empirical_test", text)


def _typical_count(counts: Floats, as_psych: bool) -> float:
    """Average the pairs' counts. psych's harmonic mean would let one thin pair decide."""
    seen = counts[counts > 0]
    return float(1 / (1 / seen).mean() if as_psych else seen.mean())


def _add_plain_test(inputs: FitInputs, n: int, result: FitStatistics, why_no_test: str) -> None:
    """Add psych's likelihood ratio of the given loadings, and what follows from it."""
    (p, k), values, matrix = inputs.loadings.shape, result.values, inputs.matrix
    dof, baseline_dof, m = values["dof"], p * (p - 1) / 2, bartlett_multiplier(n, p, k)
    if inputs.why_no_likelihood or matrix is None:
        result.note("no_likelihood", _NO_LIKELIHOOD.format(inputs.why_no_likelihood))
        return
    discrepancy = _core.likelihood_discrepancy(matrix, inputs.loadings)
    if np.isnan(discrepancy) or m <= 0:
        why = "there are too few rows" if m <= 0 else "a matrix is not positive definite"
        result.note("no_likelihood", _NO_LIKELIHOOD.format(why))
        return
    statistic = values["chi_square"] = m * discrepancy
    if dof <= 0:
        return
    # TLI and CFI compare the fit with the baseline model, in which the variables are uncorrelated.
    baseline_discrepancy = -np.linalg.slogdet(matrix)[1]
    baseline_noncentrality = bartlett_multiplier(n, p) * baseline_discrepancy - baseline_dof
    baseline_ratio = baseline_discrepancy / baseline_dof
    values["tli"] = (baseline_ratio - discrepancy / dof) / (baseline_ratio - 1 / m)
    if baseline_noncentrality > 0:
        values["cfi"] = 1 - max(statistic - dof, 0) / baseline_noncentrality
    values["rmsea"] = np.sqrt(max(statistic / (dof * n) - 1 / (n - 1), 0))
    values["scaling_factor"] = 1.0
    if why_no_test:
        text = f"χ² is uncorrected, and has no p-value or RMSEA interval: {why_no_test}."
        result.note("no_test", text)
    else:
        _add_inference(ChiSquareTest(statistic, int(dof), 1.0, 1 / (n - 1)), dof, values)


def _add_normal_theory_test(
    parts: _core.FitTest, inputs: FitInputs, n: int, result: FitStatistics
) -> None:
    p, k = inputs.loadings.shape
    if not chi_square.has_few_rows(n, p, k) or np.isnan(parts.ml_discrepancy):
        _add_plain_test(inputs._replace(loadings=parts.ml_loadings), n, result, "")
    else:
        test = chi_square.normal_theory_test(parts.ml_discrepancy, n, p, k)
        _add_indices(test, parts, inputs, n, result.values)
        result.note("few_rows", "χ² is scaled and shifted, because it runs high with so few rows.")
    if not np.isnan(result.values["chi_square"]):
        text = "χ² is maximum likelihood's, and assumes normal data. Its correction needs the rows."
        result.note("normal_theory", text)


def _add_robust_test(
    parts: _core.FitTest, inputs: FitInputs, n: int, result: FitStatistics
) -> None:
    values = result.values
    test = chi_square.robust_test(parts, n, inputs.loadings.shape[1], int(values["dof"]))
    if np.isnan(test.chi_square):
        result.note("no_likelihood", _NO_LIKELIHOOD.format("too few of the rows differ"))
        return
    _add_indices(test, parts, inputs, n, values)
    statistic = "likelihood ratio" if test.by_likelihood else "reweighted least-squares statistic"
    text = f"χ² is the {statistic} of maximum likelihood's fit, Satorra-Bentler scaled and shifted"
    result.note("scaled", f"{text} (scaling factor {test.scaling_factor:.3g}).")
    if chi_square.is_too_heavy(parts, n):
        values.update(dict.fromkeys(["p_value", "rmsea_low", "rmsea_high"], np.nan))
        result.note(
            "no_test",
            "There is no p-value or RMSEA interval: a few extreme rows carry most of the variance. "
            "Use rank correlations, with ",
            Option("correlation", "spearman"),
            "; or if the values are rare answers, collect more rows.",
        )


def _add_indices(
    test: ChiSquareTest, parts: _core.FitTest, inputs: FitInputs, n: int, values: dict[str, float]
) -> None:
    """Add estimates of the population's indices (Brosseau-Liard and Savalei, 2014)."""
    p, k = inputs.loadings.shape
    dof, baseline_dof = degrees_of_freedom(p, k), p * (p - 1) / 2
    misfit = test.discrepancy(test.chi_square - test.dof)
    # The baseline's discrepancy is −ln|Σ| + F, less the noise that the parameters have fitted.
    fitted_noise = test.scaling_factor * (baseline_dof - dof) / (n - 1)
    baseline_misfit = -parts.model_log_determinant - fitted_noise + misfit
    if baseline_misfit > 0:
        values["cfi"] = 1 - max(misfit, 0) / max(baseline_misfit, misfit)
        values["tli"] = 1 - (misfit / dof) / (baseline_misfit / baseline_dof)
    values["rmsea"] = np.sqrt(max(misfit, 0) / dof)
    values["chi_square"], values["scaling_factor"] = test.chi_square, test.scaling_factor
    _add_inference(test, dof, values)


def _add_inference(test: ChiSquareTest, dof: float, values: dict[str, float]) -> None:
    """Add the p-value, and RMSEA's 90% interval, which inverts the same test."""
    values["p_value"] = test.p_value
    for name, probability in (("rmsea_low", 0.95), ("rmsea_high", 0.05)):
        noncentrality = chi_square.noncentrality_limit(test.chi_square, test.dof, probability)
        values[name] = np.sqrt(test.discrepancy(noncentrality) / dof)
