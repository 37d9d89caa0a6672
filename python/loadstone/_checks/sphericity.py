"""Bartlett's test that the variables are uncorrelated."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loadstone._base import InputError, Message, Option
from loadstone._base.options import Convention, CorrelationMethod, MissingRule, check_convention
from loadstone._checks.suitability import log_determinant, read_correlations
from loadstone._matrices.compute import RowsOrMatrix
from loadstone._report import Report, Result, Table
from loadstone._report.numbers import format_chi_square
from loadstone._solution import chi_square
from loadstone._solution.deferred_test import run_test


@dataclass(frozen=True, repr=False)
class Sphericity(Result):
    """Bartlett's `chi_square` on `dof`. The `p_value` is that of `corrected_chi_square`."""

    chi_square: float
    dof: int
    p_value: float
    corrected_chi_square: float
    note: str = ""

    def _report(self) -> Report:
        names = "corrected_chi_square", "chi_square", "dof", "p_value"
        table = Table("Test", lambda: pd.DataFrame({n: getattr(self, n) for n in names}, ["value"]))
        line = format_chi_square(self.corrected_chi_square, self.dof, self.p_value)
        if self.corrected_chi_square != self.chi_square:
            plain = format_chi_square(self.chi_square, self.dof)
            line = plain if np.isnan(self.p_value) else f"{plain}; corrected {line}"
        notes = [Message(self.note, code="other_test")] if self.note else []
        return Report(
            f"Bartlett's test of sphericity: {line}", [table], {}, notes, summary_tables=[]
        )


def sphericity(
    data: RowsOrMatrix,
    *,
    correlation: CorrelationMethod = "pearson",
    missing: MissingRule = "pairwise",
    convention: Convention = None,
    threads: int | None = None,
) -> Sphericity:
    """Test that all the correlations are zero, by Bartlett's χ².

    The parameters are as for `fa`, and so is the correction of the test. A matrix needs its
    `n_obs`. Under a convention the test is uncorrected, and for "spss" its n is the smallest pair
    count.
    """
    check_convention(convention)
    matrix, n_threads = read_correlations(data, correlation, missing, threads)
    n, p, counts = matrix.n_obs, matrix.n_columns, matrix.pair_counts
    if n is None:
        raise InputError("Bartlett's test needs the number of observations: give ", Option("n_obs"))
    if convention == "spss" and counts is not None:
        n = int(counts.min())
    multiplier, dof = chi_square.bartlett_multiplier(n, p), p * (p - 1) // 2
    if multiplier <= 0:
        raise InputError(f"Bartlett's test of {p} variables needs more than {n} rows for each pair")
    discrepancy = abs(log_determinant(matrix, n_threads, as_it_is=bool(convention)))
    statistic = multiplier * discrepancy
    if convention:
        return Sphericity(statistic, dof, chi_square.chi_square_tail(statistic, dof), statistic)
    if why := matrix.why_untestable():
        return Sphericity(statistic, dof, np.nan, np.nan, f"There is no p-value: {why}.")
    if matrix.source is None:
        test = chi_square.normal_theory_test(discrepancy, n, p)
        note = "The test assumes normal data. Its correction needs the rows."
    else:
        counts = matrix.tested_counts()
        dof = dof if counts is None else int(np.count_nonzero(counts) - p) // 2
        test = chi_square.robust_test(run_test(matrix, np.zeros((p, 0)), n_threads), n, 0, dof)
        note = "The correction is Satorra and Bentler's, so the data need not be normal."
    return Sphericity(statistic, dof, test.p_value, test.chi_square, note)
