"""`retention`: the recommended numbers, and every rule side by side."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

import pandas as pd

from loadstone._base import InputError, Message, Option, PerColumn, Series, needing, warn_caller
from loadstone._base.draws import Simulation
from loadstone._base.options import CorrelationMethod, MissingRule, probability
from loadstone._matrices.compute import RowsOrMatrix
from loadstone._report import Figure, Report, Result, Table
from loadstone._retention import rules
from loadstone._retention.input import DataDescription, RetentionInput
from loadstone._retention.parallel import Null, ParallelAnalysis, RetentionModel, compare_with_null
from loadstone._retention.vss import VSS, fit_each_number
from loadstone._simulation.factors import WIDEST, run_nest

if TYPE_CHECKING:
    from loadstone._retention.plots import RetentionPlots

_QUANTILE = 0.95


@dataclass(frozen=True, repr=False, eq=False)
class Retention(Result):
    """`n_factors` and `n_components` are recommended. `suggestions` has each rule's number."""

    n_factors: int
    """NEST's number, or where that does not apply, that of parallel analysis of factors."""
    n_components: int
    """The number of parallel analysis of components."""
    suggestions: Series
    """`notes` says why any is missing."""
    null: Null
    """The null that parallel analysis of components used."""
    notes: tuple[Message, ...]
    variance: float
    iterations: int
    seed: int
    _data: DataDescription

    @property
    def settings(self) -> str:
        """What was analysed, and how."""
        report = self._report()
        return "\n".join([report.title, report.subtitle[-1]])

    @property
    def plot(self) -> "RetentionPlots":
        """The plot: `suggestions`."""
        with needing("plot"):
            from loadstone._retention.plots import RetentionPlots
        return RetentionPlots(self.suggestions)

    def _report(self) -> Report:
        caption = "How many each rule would keep."
        draws = f"{self.iterations:,} {self.null} draws, quantile {_QUANTILE}, seed {self.seed}"
        rule = "NEST" if "nest" in self.suggestions.dropna().index else "parallel analysis"
        return Report(
            f"How many to keep: {self._data}",
            [Table.of(self, "Suggestions", "suggestions", caption)],
            {
                "Factors to retain": self.n_factors,
                "Components to retain": self.n_components,
                **self._data.settings(),
                "Share of variance": self.variance,
                "Null": self.null,
                "Draws": self.iterations,
                "Quantile": _QUANTILE,
                "Seed": self.seed,
            },
            self.notes,
            figures=lambda _: [Figure(caption, self.plot.suggestions)],
            subtitle=[
                f"Factors to retain: {self.n_factors}, by {rule}",
                f"Components to retain: {self.n_components}, by parallel analysis",
                f"Share {self.variance:g}; {draws}",
            ],
        )


def retention(
    data: RowsOrMatrix,
    *,
    variance: float = 0.8,
    iterations: int = 1000,
    scale: bool | PerColumn | None = None,
    correlation: CorrelationMethod = "pearson",
    missing: MissingRule = "pairwise",
    progress: bool = True,
    threads: int | None = None,
    seed: int = 0,
) -> Retention:
    """Recommend a number of factors and one of components, and apply every other rule too.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p), Observations, Correlation or Covariance
        A matrix needs its `n_obs`.
    variance : float, default 0.8
        The share that the rule "variance" asks for.
    iterations, scale, correlation, missing, progress, threads, seed
        As for `parallel_analysis`.

    Returns
    -------
    Retention

    Warns
    -----
    FitWarning
        For far-out codes, such as 99, that may stand for missing values.

    Examples
    --------
    >>> import loadstone as ls
    >>> result = ls.retention(ls.datasets.mtcars())
    >>> result.n_components, int(result.suggestions["kaiser"])
    (2, 2)
    """
    simulation = Simulation.checked(iterations, seed, threads, progress)
    share = probability("variance", variance)
    checked = RetentionInput(data, scale, correlation, missing, threads)
    n, p = checked.components.n_obs, checked.source.n_columns
    values, total = checked.components.fit.eigenvalues, checked.components.fit.total_variance
    notes: list[Message] = []

    def require(condition: bool, *reason: object) -> None:
        if not condition:
            raise InputError(*reason)

    def note_if_close(name: str, close: bool) -> None:
        if close:
            text = f"{name} is within simulation error of changing."
            notes.append(Message(text, code="close_verdict"))

    @cache
    def parallel(model: RetentionModel) -> ParallelAnalysis:
        result = compare_with_null(checked, model, "auto", _QUANTILE, simulation)
        notes.extend(note for note in result.notes if note not in notes)
        note_if_close(f"parallel_{model}", result.plausible[0] < result.plausible[1])
        return result

    def nest() -> int:
        result = run_nest(checked.source, checked.method, checked.missing, simulation)
        notes.extend(result.notes)
        note_if_close("nest", result.close)
        return result.number

    @cache
    def fits() -> VSS:
        call_vss = Option("ls.vss", python="call vss")
        require(p <= WIDEST, f"with over {WIDEST} variables it is slow; ", call_vss)
        most = 8
        with suppress(InputError):
            most = max(most, parallel("components").n_retained + 3)
        return fit_each_number(checked, most, None, simulation.seed)

    def best_fit(name: str) -> int:
        result = fits()
        if (k := result.best[name]) is None:
            why = result.notes[0].rstrip(".") if result.notes else "there are too few variables"
            is_bic = name in ("bic", "sabic")
            raise InputError(why if is_bic else "it exists for no number of factors")
        if k == len(result.table):
            call_vss = Option("ls.vss", python=f"call vss(max_factors=) with more than {k}")
            advice = Message("; ", call_vss) if k < min(p - 1, n - 2) else ""
            text = f"{name} is at the most factors that were tried"
            notes.append(Message(text, advice, ".", code="at_most_factors"))
        return k

    def cng() -> int:
        require(len(values) >= 6, "it needs at least six variables, and seven rows")
        return rules.cng(values)

    def empirical_kaiser() -> int:
        require(checked.standardized, "it is for correlations")
        require(p < n, "it needs more rows than variables")
        return rules.empirical_kaiser(values, n, p)

    every_rule: dict[str, Callable[[], int]] = {
        "nest": nest,
        "kaiser": partial(rules.kaiser, values, total / p),
        "variance": partial(rules.variance, values, share * total),
        "cng": cng,
        **{name: partial(best_fit, name) for name in ("map", "vss1", "vss2", "bic", "sabic")},
        "parallel_components": lambda: parallel("components").n_retained,
        "parallel_factors": lambda: parallel("factors").n_retained,
        "empirical_kaiser": empirical_kaiser,
        "gavish_donoho": partial(rules.gavish_donoho, values, n, p),
    }
    suggestions: dict[str, int | None] = dict.fromkeys(every_rule)
    for name, rule in every_rule.items():
        try:
            suggestions[name] = rule()
        except InputError as reason:
            notes.append(Message(f"{name} is missing: ", *reason.args, ".", code="rule_missing"))
    table = pd.Series(suggestions, dtype="Int64", name="suggestion")
    analysed = checked.describe(n, checked.standardized, checked.has_missing)
    factors = (suggestions[name] for name in ("nest", "parallel_factors"))
    components = parallel("components")
    warn_caller(checked.warnings)
    return Retention(
        next((k for k in factors if k is not None), 0),
        components.n_retained,
        table,
        components.null,
        (*checked.warnings, *notes),
        share,
        components.iterations,
        simulation.seed,
        analysed,
    )
