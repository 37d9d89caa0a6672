"""Very Simple Structure, Velicer's MAP, and the fit of each number of factors."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import Floats, InputError, Message, PerColumn, needing, warn_caller
from loadstone._base.options import (
    Convention,
    CorrelationMethod,
    MissingRule,
    check_convention,
    check_seed,
    whole_number,
)
from loadstone._factor.extraction import fit_factors
from loadstone._matrices.compute import RowsOrMatrix
from loadstone._matrices.data import MatrixData
from loadstone._report import Figure, Report, Result, Table
from loadstone._retention.input import DataDescription, RetentionInput
from loadstone._rotation.options import plan_rotation
from loadstone._solution.solution import Solution

if TYPE_CHECKING:
    from loadstone._retention.plots import VSSPlots

_MAIN_CRITERIA = [
    "vss1", "vss2", "map", "dof", "chi_square", "p_value", "rmsr", "rmsea", "bic", "sabic",
]  # fmt: skip


@dataclass(frozen=True, repr=False, eq=False)
class VSS(Result):
    """A row of `table` for each number of factors: `vss1`, `vss2`, `map` and the fit statistics."""

    table: pd.DataFrame
    notes: tuple[Message, ...]
    seed: int
    _data: DataDescription

    @property
    def settings(self) -> str:
        """What was analysed, and how."""
        return f"VSS and MAP: {self._data}; minres with varimax"

    @property
    def best(self) -> dict[str, int | None]:
        """The number of factors that each criterion favours, if it exists."""
        signs = {"vss1": 1, "vss2": 1, "map": -1, "bic": -1, "sabic": -1}
        # MAP is always 1 at k = p − 1, which says nothing.
        table = self.table.assign(map=self.table["map"].where(self.table["map"] < 1 - 1e-9))
        merits = {name: (sign * table[name]).dropna() for name, sign in signs.items()}
        return {
            name: int(merit.index[int(merit.argmax())]) if len(merit) else None
            for name, merit in merits.items()
        }

    @property
    def plot(self) -> "VSSPlots":
        """The plot: `criteria`."""
        with needing("plot"):
            from loadstone._retention.plots import VSSPlots
        return VSSPlots(self.table, self.best)

    def _report(self) -> Report:
        best = {name: k for name, k in self.best.items() if k}
        caption = "A row for each number of factors."
        main = Table("Main criteria", lambda: self.table[_MAIN_CRITERIA], caption)
        settings = {f"Best by {name}": k for name, k in best.items()} | self._data.settings()
        figure_caption = "VSS and MAP for each number of factors."
        return Report(
            self.settings,
            [Table.of(self, "All criteria", "table")._replace(in_html=False), main],
            settings | {"Seed": self.seed},
            self.notes,
            figures=lambda _: [Figure(figure_caption, self.plot.criteria)],
            subtitle=["Best by: " + ", ".join(f"{name} {k}" for name, k in best.items())],
            summary_tables=[main],
            summary_size=(50, 20),
        )


def vss(
    data: RowsOrMatrix,
    max_factors: int = 8,
    *,
    scale: bool | PerColumn | None = None,
    correlation: CorrelationMethod = "pearson",
    missing: MissingRule = "pairwise",
    convention: Convention = None,
    threads: int | None = None,
    seed: int = 0,
) -> VSS:
    """Fit 1, 2, … factors by minres and varimax, and judge each.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p), Observations, Correlation or Covariance
        A matrix needs its `n_obs`.
    max_factors : int, default 8
        It is lowered to what can be extracted.
    scale
        As for `pca`. It affects only `map`.
    correlation, missing, convention, threads, seed
        As for `fa`.

    Returns
    -------
    VSS

    Warns
    -----
    FitWarning
        For far-out codes, such as 99, that may stand for missing values.

    Examples
    --------
    >>> import loadstone as ls
    >>> int(ls.vss(ls.datasets.wine().drop(columns="Class"), 5).table["map"].idxmin())
    3
    """
    empty_cells = _core.EmptyCells.half_row if convention == "r" else _core.EmptyCells.shrunk
    checked = RetentionInput(data, scale, correlation, missing, threads, empty_cells)
    most = whole_number("max_factors", max_factors, 1)
    result = fit_each_number(checked, most, convention, check_seed(seed))
    warn_caller(checked.warnings)
    return replace(result, notes=(*checked.warnings, *result.notes))


def fit_each_number(data: RetentionInput, most: int, convention: Convention, seed: int) -> VSS:
    """Run VSS on checked input, for up to `most` factors."""
    components, matrix = data.components, data.correlations
    n, r = components.n_obs, matrix.values
    if (most := min(most, matrix.n_columns - 1, n - 2)) < 1:
        raise InputError("factors need at least two variables and three rows")
    sd = components.fit.column_sd[:, np.newaxis]
    standardized = components.fit.eigenvectors[:, :most] * components.sd[:most] / sd
    rows, notes, total = [], list[Message](), (r**2).sum()
    for k in range(1, most + 1):
        solution = _fit(matrix, k, convention, seed, data.threads)
        loadings, statistics = solution._rotated.loadings, solution._statistics
        row = {f"vss{c}": 1 - _misfit(r, loadings, c) / total if c <= k else 0 for c in (1, 2)}
        row |= {"map": _mean_squared_partial(r, standardized[:, :k]), **statistics.values}
        row["complexity"] = solution.complexity.mean()
        rows.append(row | {"heywood": bool(solution.heywood), "converged": solution.converged})
        notes += [note for note in statistics.notes if note.code in ("no_likelihood", "no_test")]
    table = pd.DataFrame(rows, pd.RangeIndex(1, most + 1))
    return VSS(table, tuple(dict.fromkeys(notes)), seed, data.describe(n, True, data.has_missing))


def _fit(matrix: MatrixData, k: int, convention: Convention, seed: int, threads: int) -> Solution:
    """Fit as `fa` does, but without its warnings, because the table shows their causes."""
    variant = check_convention(convention)
    factors = _core.FactorOptions(k, convention=variant, seed=seed, threads=threads)
    options, shape = {"seed": seed, "threads": threads or None}, (matrix.n_columns, k)
    plan = plan_rotation("varimax", options, shape, None, convention, "factors")
    return fit_factors(matrix, _core.SolutionOptions(factors, scores=None), plan, convention)[0]


def _misfit(r: Floats, loadings: Floats, complexity: int) -> float:
    """Return ‖R − L·Lᵀ‖², where L keeps each variable's largest loadings alone."""
    ranks = np.argsort(np.argsort(-np.abs(loadings), axis=1), axis=1)
    simple = np.where(ranks < complexity, loadings, 0)
    return float(((r - _core.product(simple, simple.T)) ** 2).sum())


def _mean_squared_partial(r: Floats, loadings: Floats) -> float:
    """Return Velicer's mean squared partial correlation, with these components partialled out."""
    residual = r - _core.product(loadings, loadings.T)
    variances, p = residual.diagonal(), len(r)
    if variances.min() <= 1e-12:
        return np.nan
    return float(((residual**2 / np.outer(variances, variances)).sum() - p) / (p * (p - 1)))
