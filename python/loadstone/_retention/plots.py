"""The plots of parallel analysis, VSS and the retention rules."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from loadstone._base import Series
from loadstone._base.options import whole_number
from loadstone._drawing import canvas, charts
from loadstone._drawing.selection import note_subset
from loadstone._retention.tracy_widom_law import critical_value


@dataclass(repr=False, eq=False)
class ParallelPlots:
    """The plot of a parallel analysis. A call of this is `scree`."""

    _table: pd.DataFrame
    _n_retained: int
    _model: str

    def scree(self, *, top: int | None = None, ax: Axes | None = None) -> Axes:
        """Draw the first `top` eigenvalues against the threshold that each must exceed.

        By default that is 20, or five more than are retained.
        """
        kept = self._n_retained
        count = _count_to_draw(top, kept)
        table = self._table.iloc[:count]
        ax = charts.numbered_axes(ax, len(table), "Rank", "Eigenvalue")
        observed = table["observed"]
        ax.plot(observed, "o-", color=canvas.BLUE, mfc="white", ms=5, label="Observed", zorder=3)
        ax.plot(observed.iloc[:kept], "o", color=canvas.BLUE, label=f"Retained: {kept}", zorder=4)
        ax.plot(table["threshold"], "_--", color=canvas.RED, label="Threshold, which decides")
        ax.plot(table["mean"], ":", color=canvas.GREY, label="Mean of the draws")
        ax.legend(loc="upper right", frameon=False, fontsize=9)
        subset = note_subset(len(table), len(self._table), "ranks")
        canvas.caption(ax, f"Parallel analysis of {self._model}", subset)
        return ax

    __call__ = scree


@dataclass(repr=False, eq=False)
class VSSPlots:
    """The plot of VSS and MAP. A call of this is `criteria`."""

    _table: pd.DataFrame
    _best: dict[str, int | None]

    def criteria(self, *, ax: Axes | None = None) -> Axes:
        """Draw VSS, and MAP on the right axis, for each number of factors. The best are ringed."""
        table, best = self._table, self._best
        ax = charts.numbered_axes(ax, len(table), "Number of factors", "VSS (higher is better)")
        # MAP is stretched to fit the same Axes, so that the caller has only one to restyle.
        largest = table["map"].max()
        stretch = 0.95 / largest if largest > 0 else 1
        curves = {
            "vss1": ("VSS, complexity 1", table["vss1"], "o-", canvas.BLUE),
            "vss2": ("VSS, complexity 2", table["vss2"].iloc[1:], "s-", canvas.GREEN),
            "map": ("MAP", table["map"] * stretch, "^--", canvas.RED),
        }
        for name, (label, values, style, color) in curves.items():
            if (k := best[name]) and k in values.index:
                ax.plot(values, style, color=color, ms=4.5, label=f"{label}: best at {k}")
                ax.plot(k, values[k], "o", color=color, mfc="none", ms=12)
        ax.set_ylim(min(0, table[["vss1", "vss2"]].min().min()), 1.04)
        right = canvas.second_scale(ax, "right", 1 / stretch, canvas.RED)
        right.set_ylabel("MAP (lower is better)", color=canvas.RED)
        ax.legend(loc="best", frameon=False, fontsize=9)
        return ax

    __call__ = criteria


@dataclass(repr=False, eq=False)
class RetentionPlots:
    """The plot of every retention rule. A call of this is `suggestions`."""

    _suggestions: Series

    def suggestions(self, *, ax: Axes | None = None) -> Axes:
        """Draw the number that each rule suggests, smallest first."""
        ordered = self._suggestions.sort_values(kind="stable")
        values = ordered.to_numpy(float, na_value=np.nan)
        ax = charts.bars(ax, np.nan_to_num(values), ordered.index, "Number to keep")
        for y, value in enumerate(values):
            text, x = ("not available", 0) if np.isnan(value) else (f"{value:,.0f}", value)
            ax.annotate(text, (x, y), (4, 0), textcoords="offset points", va="center", size=8.5)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.set_xlim(0, 1.08 * max(1, np.nanmax(values)))
        ax.grid(False)
        return ax

    __call__ = suggestions


@dataclass(repr=False, eq=False)
class TracyWidomPlots:
    """The plot of Tracy–Widom tests. A call of this is `statistics`."""

    _statistics: Series
    _n_significant: int
    _alpha: float

    def statistics(self, *, top: int | None = None, ax: Axes | None = None) -> Axes:
        """Draw the first `top` statistics against the critical value, on a symmetric log scale.

        By default that is 20, or five more than are significant.
        """
        kept = self._n_significant
        count = _count_to_draw(top, kept)
        values = self._statistics.to_numpy()[:count]
        ranks = np.arange(1, len(values) + 1)
        ax = charts.numbered_axes(ax, len(values), "Component", "Tracy–Widom statistic")
        ax.set_yscale("symlog", linthresh=1, linscale=0.5)
        ax.yaxis.set_major_formatter(ScalarFormatter())
        ax.plot(ranks, values, "o-", color=canvas.BLUE, mfc="white", ms=5, zorder=3)
        label = f"Significant: {'at least ' * (kept == int(self._statistics.count()))}{kept}"
        ax.plot(ranks[:kept], values[:kept], "o", color=canvas.BLUE, ms=5, label=label, zorder=4)
        label = f"Critical value at level {self._alpha:g}"
        ax.axhline(critical_value(self._alpha), color=canvas.RED, linestyle="--", label=label)
        ax.legend(loc="best", frameon=False, fontsize=9)
        canvas.caption(ax, note_subset(len(values), len(self._statistics), "components"))
        return ax

    __call__ = statistics


def _count_to_draw(top: int | None, kept: int) -> int:
    """Check `top`. By default it is 20, or five more than are kept."""
    return max(20, kept + 5) if top is None else whole_number("top", top, 1)
