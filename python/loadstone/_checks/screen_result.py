"""The result of `screen`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone._base import Message, needing
from loadstone._checks.mardia import Mardia
from loadstone._report import Figure, Report, Result, Table, list_figure_size
from loadstone._report.numbers import format_chi_square

if TYPE_CHECKING:
    from loadstone._checks.screen_plots import ScreeningPlots


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Result):
    """What `screen` found."""

    columns: pd.DataFrame
    """Each column's observed `n`, `missing` share, number of suspicious `codes`, and moments."""
    rows: pd.DataFrame
    """Each row's `missing` share, robust `distance`, and whether it is a `duplicate`, a
    `straight_line` or an `outlier`. `same_as` is the position of an earlier row that it equals,
    by chance or not."""
    problems: list[Message]
    """A sentence for each thing to look at."""
    notes: list[Message]
    """What chance explains, and what could not be checked."""
    frequencies: pd.DataFrame
    """The share of each answer, for the columns of whole numbers within a range of 10."""
    pair_coverage: pd.DataFrame | None
    """The share of the rows that have both columns. It is None beyond 2,000 columns."""
    distance_limit: float
    """A row is an outlier beyond this distance."""
    mardia: Mardia | None
    """The tests of multivariate normality. If this is None, a note says why."""

    @property
    def plot(self) -> "ScreeningPlots":
        """The plots: `distances`, `missing` and `frequencies`."""
        with needing("plot"):
            from loadstone._checks.screen_plots import ScreeningPlots
        return ScreeningPlots(self)

    def _figures(self, color: object) -> list[Figure]:
        figures = []
        if self.columns["missing"].any():
            size = list_figure_size(self.columns)
            figures.append(Figure("The share of missing values.", self.plot.missing, size))
        if not self.frequencies.empty:
            size = list_figure_size(self.frequencies)
            figures.append(Figure("The share of each answer.", self.plot.frequencies, size))
        if not np.isnan(self.distance_limit):
            figures.append(
                Figure("The rows' robust distances.", self.plot.distances, of_individuals=True)
            )
        return figures

    def _report(self) -> Report:
        main, notes = Table.of(self, "Columns", "columns"), [*self.problems, *self.notes]
        tables = [main, Table("Rows", lambda: self.rows, in_html=False, of_individuals=True)]
        if not self.frequencies.empty:
            tables.append(Table.of(self, "Frequencies", "frequencies"))
        if self.pair_coverage is not None and self.columns["missing"].any():
            tables.append(Table.of(self, "Pair coverage", "pair_coverage"))
        if test := self.mardia:
            tables.append(
                Table("Mardia", lambda: pd.Series(test._asdict(), dtype=object, name="value"))
            )
            notes.append(_describe_mardia(test, len(self.rows)))
        count = len(self.problems)
        title = (
            f"Screening of {len(self.rows):,} rows and {len(self.columns):,} columns: "
            f"{count or 'no'} problem{'s' * (count != 1)}"
        )
        return Report(
            title, tables, {}, notes, self._figures, summary_tables=[main], summary_size=(30, 9)
        )


def _describe_mardia(test: Mardia, n_rows: int) -> Message:
    skewness = format_chi_square(test.skewness_chi_square, test.skewness_dof, test.skewness_p_value)
    p_value = "p < 0.001" if test.kurtosis_p_value < 0.001 else f"p = {test.kurtosis_p_value:.3f}"
    rows = f" of the {test.n_obs:,} complete rows" if test.n_obs < n_rows else ""
    text = (
        f"Mardia's test{rows}: skewness {skewness}; kurtosis z = {test.kurtosis_z:.2f}, {p_value}."
    )
    if min(test.skewness_p_value, test.kurtosis_p_value) < 0.025:
        text += " These rows are not normal, which the tests of fit allow for."
    return Message(text, code="mardia")
