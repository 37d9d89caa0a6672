"""The result of `bootstrap`."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pandas as pd

from loadstone._base import Message, Series, needing
from loadstone._report import Figure, Report, Result, Table, list_figure_size

if TYPE_CHECKING:
    from loadstone._bootstrap.plots import BootstrapPlots

T = TypeVar("T", pd.DataFrame, Series)

_MOST_PLOTTED_FACTORS = 5


@dataclass(frozen=True, eq=False)
class Interval(Generic[T]):
    """The result's own `estimate`, its limits `low` and `high`, and its `se`."""

    estimate: T
    low: T
    high: T
    se: T


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Result):
    """Intervals for a result. A solution's `eigenvalues` are its `ss_loadings`."""

    loadings: Interval[pd.DataFrame]
    eigenvalues: Interval[Series]
    factor_correlations: Interval[pd.DataFrame]
    level: float
    iterations: int
    n_failed: int
    """The replicates that could not be fitted or did not converge, and were left out."""
    seed: int
    descriptions: dict[Hashable, str] = field(default_factory=dict)
    """The variables' longer labels, by name."""

    @property
    def plot(self) -> "BootstrapPlots":
        """The plots: `loadings` and `eigenvalues`."""
        with needing("plot"):
            from loadstone._bootstrap.plots import BootstrapPlots
        return BootstrapPlots(self)

    @property
    def _failures(self) -> Message:
        count = f"{self.n_failed:,} of {self.iterations:,}"
        return Message(f"Replicates left out, as failed or not converged: {count}.", code="failed")

    def _report(self) -> Report:
        eigenvalues = Table("Eigenvalues", lambda: pd.DataFrame(vars(self.eigenvalues)))
        tables = [
            Table("Loadings", partial(_to_long_format, self.loadings)).by_variable(),
            eigenvalues,
        ]
        printed = {
            "Loadings": "loadings.estimate",
            "Lower limits": "loadings.low",
            "Upper limits": "loadings.high",
            "Standard errors": "loadings.se",
        }
        if self.factor_correlations.se.to_numpy().any():
            correlations = partial(_to_long_format, self.factor_correlations)
            tables.append(Table("Factor correlations", correlations))
            printed["Correlations, lower limits"] = "factor_correlations.low"
            printed["Correlations, upper limits"] = "factor_correlations.high"
        summaries = (
            Table.of(self, name, path).by_variable(lambda: self.loadings.estimate)
            if path.startswith("loadings")
            else Table.of(self, name, path)
            for name, path in printed.items()
        )
        return Report(
            f"Bootstrap of {self.iterations:,} replicates: {100 * self.level:g}% intervals",
            tables,
            {"Replicates": self.iterations, "Level": self.level, "Seed": self.seed},
            [self._failures],
            figures=lambda _: self._figures(),
            subtitle=[f"Seed: {self.seed}"],
            summary_tables=[eigenvalues, *summaries],
            descriptions=self.descriptions,
        )

    def _figures(self) -> list[Figure]:
        figures = [Figure("The variances, with their intervals.", self.plot.eigenvalues)]
        size = list_figure_size(self.loadings.estimate)
        for name in self.loadings.estimate.columns[:_MOST_PLOTTED_FACTORS]:
            caption = f"The loadings on {name}, with their intervals."
            figures.append(Figure(caption, partial(self.plot.loadings, name), size))
        return figures


def _to_long_format(interval: Any) -> pd.DataFrame:
    """Give each cell of a table a row, with its estimate, limits and standard error."""
    columns = {name: part.to_numpy().ravel(order="F") for name, part in vars(interval).items()}
    estimate = interval.estimate
    cells = pd.MultiIndex.from_product([estimate.columns, estimate.index.to_flat_index()])
    return pd.DataFrame(columns, cells)
