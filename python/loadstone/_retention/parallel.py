"""Parallel analysis: it retains the eigenvalues that exceed those of uncorrelated data."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import Message, PerColumn, needing, warn_caller
from loadstone._base.draws import Simulation
from loadstone._base.options import (
    CorrelationMethod,
    MissingRule,
    check_convention,
    choice,
    probability,
)
from loadstone._matrices.compute import RowsOrMatrix
from loadstone._report import Figure, Report, Result, Table
from loadstone._retention.input import DataDescription, RetentionInput
from loadstone._simulation.parallel import null_notes, run_parallel_analysis

if TYPE_CHECKING:
    from loadstone._retention.plots import ParallelPlots

RetentionModel: TypeAlias = Literal["components", "factors"]
Null: TypeAlias = Literal["normal", "permutation", "sign-flip"]
NullOption: TypeAlias = Literal["auto", "normal", "permutation"]

_COLUMNS = pd.Index(["observed", "mean", "threshold"])


@dataclass(frozen=True, repr=False, eq=False)
class ParallelAnalysis(Result):
    """`n_retained` is the leading run of `observed` eigenvalues that exceed their `threshold`."""

    n_retained: int
    table: pd.DataFrame
    """For each rank from 1: `observed`, and the draws' `mean` and `threshold`, their quantile."""
    plausible: tuple[int, int]
    """The least and the most that another seed could well give."""
    model: RetentionModel
    null: Null
    """The null that was used."""
    iterations: int
    quantile: float
    seed: int
    _data: DataDescription
    notes: tuple[Message, ...] = ()
    convention: Literal["r"] | None = None

    @property
    def settings(self) -> str:
        """What was analysed, and how the draws were made."""
        return f"Parallel analysis of {self.model}: {self._data}\n{self._draws_in_words}"

    @property
    def plot(self) -> "ParallelPlots":
        """The plot: `scree`."""
        with needing("plot"):
            from loadstone._retention.plots import ParallelPlots
        return ParallelPlots(self.table, self.n_retained, self.model)

    @property
    def _draws_in_words(self) -> str:
        text = f"{self.iterations:,} draws of a {self.null} null, quantile {self.quantile:g}"
        too_few = self.iterations * min(self.quantile, 1 - self.quantile) < 1 - 1e-9
        return f"{text}, seed {self.seed}{' (too few draws to reach that quantile)' * too_few}"

    def _report(self) -> Report:
        low, high = self.plausible
        text = f"The verdict is within simulation error of changing: {low} to {high} are plausible."
        caption = "The eigenvalues, against those of data that has no structure."
        return Report(
            f"Parallel analysis of {self.model}: {self._data}",
            [Table.of(self, "Eigenvalues", "table", "Observed, and the draws' mean and quantile.")],
            {
                f"{self.model.capitalize()} to retain": self.n_retained,
                **self._data.settings(),
                "Null": self.null,
                "Draws": self.iterations,
                "Quantile": self.quantile,
                "Seed": self.seed,
                **({"Convention": self.convention} if self.convention else {}),
            },
            [*self.notes, *([Message(text, code="close_verdict")] if low < high else [])],
            figures=lambda _: [Figure(caption, self.plot.scree)],
            subtitle=[self._draws_in_words, f"Retain {self.n_retained}"],
        )


def parallel_analysis(
    data: RowsOrMatrix,
    model: RetentionModel = "components",
    *,
    null: NullOption = "auto",
    iterations: int = 1000,
    quantile: float = 0.95,
    scale: bool | PerColumn | None = None,
    correlation: CorrelationMethod = "pearson",
    missing: MissingRule = "pairwise",
    convention: Literal["r"] | None = None,
    progress: bool = True,
    threads: int | None = None,
    seed: int = 0,
) -> ParallelAnalysis:
    """Compare the data's eigenvalues with those of data that has no structure.

    The draws share the data's size, variances, missing cells, correlation method and thresholds.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p), Observations, Correlation or Covariance
        A matrix needs its `n_obs`.
    model : {"components", "factors"}, default "components"
        For factors, the diagonal of the correlations gets each variable's squared multiple
        correlation, or if less its communality under one factor with equal uniquenesses.
    null : {"auto", "normal", "permutation"}, default "auto"
        Draw normal numbers, or shuffle each column of the data. "auto" shuffles if the columns'
        tails are too heavy for normal draws at this sample size. If some rows are extreme
        throughout, it gives the centred cells random signs. A matrix has only the normal null.
    iterations : int, default 1000
    quantile : float, default 0.95
        Of the draws at each rank, which an eigenvalue must exceed.
    scale, correlation, missing
        As for `pca`. Factors are always of standardised variables.
    convention : {"r"}, optional
        Take one minres factor's communalities, as psych does, and take "auto" as "normal".
    progress : bool, default True
        Show a bar during a long run, in a terminal or a notebook.
    threads : int, optional
        By default, the CPUs that this process may use. The draws are the same for any number.
    seed : int, default 0

    Returns
    -------
    ParallelAnalysis

    Warns
    -----
    FitWarning
        For far-out codes, such as 99, that may stand for missing values.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.parallel_analysis(ls.datasets.mtcars()).n_retained
    2
    """
    simulation = Simulation.checked(iterations, seed, threads, progress)
    checked = RetentionInput(data, scale, correlation, missing, threads)
    result = compare_with_null(
        checked, model, null, probability("quantile", quantile), simulation, convention
    )
    warn_caller(checked.warnings)
    return replace(result, notes=(*checked.warnings, *result.notes))


def compare_with_null(
    data: RetentionInput,
    model: RetentionModel,
    null: NullOption,
    quantile: float,
    simulation: Simulation,
    convention: Literal["r"] | None = None,
) -> ParallelAnalysis:
    """Run parallel analysis on checked input."""
    options = _core.ParallelOptions(
        model=choice("model", model, _core.RetentionModel.__members__),
        permute=choice("null", null, {"auto": False, "normal": False, "permutation": True}),
        assume_normal=null == "normal",
        convention=check_convention(convention),
        quantile=quantile,
        scale=data.scale is not False,
        scale_values=None if isinstance(data.scale, bool) else data.scale,
        correlation=data.method,
        missing=data.missing,
    )
    result = run_parallel_analysis(data.source, options, simulation)
    values = np.column_stack([result.observed, result.means, result.thresholds])
    analysed = data.describe(result.rows_used, result.standardized, result.has_missing)
    return ParallelAnalysis(
        result.retained,
        pd.DataFrame(values, pd.RangeIndex(1, len(values) + 1), _COLUMNS.view(), copy=False),
        (result.least_plausible, result.most_plausible),
        model,
        "sign-flip" if result.flipped else "permutation" if result.permuted else "normal",
        result.draws,
        quantile,
        simulation.seed,
        analysed._replace(missing=_core.Missing.mean) if result.filled_means else analysed,
        tuple(null_notes(result, simulation)),
        convention,
    )
