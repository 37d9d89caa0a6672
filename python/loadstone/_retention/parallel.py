"""Parallel analysis: it retains the eigenvalues that exceed those of uncorrelated data."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import InputError, Message, PerColumn, call_core, needing
from loadstone._base.draws import Simulation
from loadstone._base.options import CorrelationMethod, MissingRule, choice, probability
from loadstone._data import Rows, load_rows
from loadstone._matrices.compute import PEARSON, RowsOrMatrix
from loadstone._report import Figure, Report, Result, Table
from loadstone._retention.input import DataDescription, RetentionInput

if TYPE_CHECKING:
    from loadstone._retention.plots import ParallelPlots

RetentionModel: TypeAlias = Literal["components", "factors"]
Null: TypeAlias = Literal["normal", "permutation"]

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
    iterations: int
    quantile: float
    seed: int
    _data: DataDescription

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
            },
            [Message(text, code="close_verdict")] if low < high else [],
            figures=lambda _: [Figure(caption, self.plot.scree)],
            subtitle=[self._draws_in_words, f"Retain {self.n_retained}"],
        )


def parallel_analysis(
    data: RowsOrMatrix,
    model: RetentionModel = "components",
    *,
    null: Null = "normal",
    iterations: int = 1000,
    quantile: float = 0.95,
    scale: bool | PerColumn | None = None,
    correlation: CorrelationMethod = "pearson",
    missing: MissingRule = "pairwise",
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
        For factors, the correlations get one minres factor's communalities on their diagonal.
    null : {"normal", "permutation"}, default "normal"
        Draw normal numbers, or shuffle each column of the data.
    iterations : int, default 1000
    quantile : float, default 0.95
        Of the draws at each rank, which an eigenvalue must exceed.
    scale, correlation, missing
        As for `pca`. Factors are always of standardised variables.
    progress : bool, default True
        Show a bar during a long run, in a terminal or a notebook.
    threads : int, optional
        By default, the CPUs that this process may use. The draws are the same for any number.
    seed : int, default 0

    Returns
    -------
    ParallelAnalysis

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.parallel_analysis(ls.datasets.mtcars()).n_retained
    2
    """
    simulation = Simulation.checked(iterations, seed, threads, progress)
    checked = RetentionInput(data, scale, correlation, missing, threads)
    return compare_with_null(checked, model, null, probability("quantile", quantile), simulation)


def compare_with_null(
    data: RetentionInput, model: RetentionModel, null: Null, quantile: float, simulation: Simulation
) -> ParallelAnalysis:
    """Run parallel analysis on checked input."""
    source, labels = data.source, data.source.columns
    options = _core.ParallelOptions(
        model=choice("model", model, _core.RetentionModel.__members__),
        permute=choice("null", null, {"normal": False, "permutation": True}),
        quantile=quantile,
        scale=data.scale is not False,
        scale_values=None if isinstance(data.scale, bool) else data.scale,
        missing=data.missing,
    )
    with simulation.running("Parallel analysis") as draws:
        if isinstance(source, Rows):
            # These nulls copy the data's values, so out-of-core data must be in memory.
            if source.slabs and (options.permute or data.method is not PEARSON or data.has_missing):
                source = load_rows(source, "this parallel analysis")
            options = options._replace(draws=draws, correlation=data.method)
            result = call_core(_core.parallel_analysis, source, options, labels=labels)
        elif options.permute:
            raise InputError("a permutation null needs rows of data, and this is a matrix")
        else:
            arguments = source.values, source.design(), options._replace(draws=draws)
            result = call_core(_core.parallel_analysis_of_matrix, *arguments, labels=labels)
    values = np.column_stack([result.observed, result.means, result.thresholds])
    return ParallelAnalysis(
        result.retained,
        pd.DataFrame(values, pd.RangeIndex(1, len(values) + 1), _COLUMNS.view(), copy=False),
        (result.least_plausible, result.most_plausible),
        model,
        null,
        simulation.iterations,
        quantile,
        simulation.seed,
        data.describe(result.rows_used, result.standardized, result.has_missing),
    )
