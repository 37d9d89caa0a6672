"""Bartlett's test that the variables are uncorrelated."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import InputError, Message, Option
from loadstone._base.options import CorrelationMethod, MissingRule
from loadstone._checks.suitability import read_correlations
from loadstone._matrices.compute import (
    RowsOrMatrix,
)
from loadstone._report import Report, Result, Table
from loadstone._report.numbers import format_number
from loadstone._solution.statistics import (
    bartlett_multiplier,
    likelihood_p_value,
    satterthwaite_p_value,
)


@dataclass(frozen=True, repr=False)
class Sphericity(Result):
    """Bartlett's test that the variables are uncorrelated."""

    chi_square: float
    dof: int
    p_value: float
    note: str = ""

    def _report(self) -> Report:
        test = {"chi_square": self.chi_square, "dof": self.dof, "p_value": self.p_value}
        statistic = format_number(self.chi_square)
        title = f"Bartlett's test of sphericity: χ² = {statistic} on {self.dof} df"
        if self.p_value < 1e-300:  # This is near where it underflows to 0.
            title += ", p < 1e-300"
        elif not np.isnan(self.p_value):
            title += f", p = {format_number(self.p_value, 'p_value')}"
        table = Table("Test", lambda: pd.DataFrame(test, ["value"]))
        notes = [Message(self.note, code="other_test")] if self.note else []
        return Report(title, [table], notes=notes, summary_tables=[])


def sphericity(
    data: RowsOrMatrix,
    *,
    correlation: CorrelationMethod = "pearson",
    missing: MissingRule = "pairwise",
    threads: int | None = None,
) -> Sphericity:
    """Test that all the correlations are zero, by Bartlett's χ².

    The parameters are as for `fa`. A matrix needs its `n_obs`.
    """
    matrix, root = read_correlations(data, correlation, missing, threads)
    n, p = matrix.n_obs, len(root)
    if n is None:
        raise InputError("Bartlett's test needs the number of observations: give ", Option("n_obs"))
    discrepancy, dof = abs(2 * float(np.log(np.diag(root)).sum())), p * (p - 1) // 2
    chi_square = bartlett_multiplier(n, p) * discrepancy
    if matrix.method in (_core.CorrelationMethod.polychoric, _core.CorrelationMethod.mixed):
        note = "There is no p-value: χ² is too large for these correlations. Test Pearson's."
        return Sphericity(chi_square, dof, np.nan, note)
    if matrix.missing is _core.Missing.mean:
        note = "There is no p-value: filling in means distorts the correlations. Delete pairwise."
        return Sphericity(chi_square, dof, np.nan, note)
    if matrix.pair_counts is None:
        return Sphericity(chi_square, dof, likelihood_p_value(discrepancy, n, p))
    # Missing values inflate Bartlett's statistic, but each pair's (count − 1)·r² has known moments.
    pairs = np.tri(p, k=-1, dtype=bool)
    counts = matrix.pair_counts[pairs]
    total = ((counts - 1) * matrix.values[pairs] ** 2).sum()
    p_value = satterthwaite_p_value(total, dof, max((2 * (counts - 2) / (counts + 1)).sum(), 1e-9))
    note = "Missing cells inflate χ², so the p-value tests the sum of squared correlations."
    return Sphericity(chi_square, dof, p_value, note)
