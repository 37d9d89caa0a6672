"""`Bootstrap.plot`."""

import numpy as np
from matplotlib.axes import Axes

from loadstone._base.leading import rank_largest
from loadstone._base.options import whole_number
from loadstone._bootstrap.result import Bootstrap
from loadstone._drawing import canvas, charts
from loadstone._drawing.selection import Component, check_components, note_subset


class BootstrapPlots:
    """The plots of a bootstrap's intervals. A call of this is `loadings`.

    A percentile interval need not contain its estimate, so the two are drawn separately.
    """

    def __init__(self, result: Bootstrap) -> None:
        self._result = result

    def loadings(
        self,
        component: Component = 1,
        *,
        top: int = 40,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the `top` largest loadings on one component or factor, with their intervals."""
        interval = self._result.loadings
        (name,) = check_components(component, interval.estimate.columns, 1)
        estimate = interval.estimate[name].to_numpy()
        kept = np.sort(rank_largest(np.abs(estimate), whole_number("top", top, 1)))
        labels = interval.estimate.index[kept]
        labels = canvas.describe(labels, self._result.descriptions, descriptions)
        ax = charts.list_axes(ax, labels, f"Loading on {name}")
        y = np.arange(len(kept))
        ax.axvline(0, **canvas.GUIDE)
        low, high = interval.low[name].iloc[kept], interval.high[name].iloc[kept]
        ax.hlines(y, low, high, color=canvas.BLUE)
        ax.plot(estimate[kept], y, "o", color=canvas.BLUE, markersize=4)
        return self._add_caption(ax, note_subset(len(kept), len(estimate), "variables"))

    __call__ = loadings

    def eigenvalues(self, *, top: int = 20, ax: Axes | None = None) -> Axes:
        """Draw the first `top` eigenvalues, or sums of squared loadings, with their intervals."""
        interval, first = self._result.eigenvalues, slice(whole_number("top", top, 1))
        estimate = interval.estimate.iloc[first]
        x = np.arange(len(estimate))
        ax = canvas.axes(ax)
        ax.vlines(x, interval.low.iloc[first], interval.high.iloc[first], color=canvas.BLUE)
        ax.plot(x, estimate, "o", color=canvas.BLUE, markersize=5)
        canvas.label_ticks(ax, "x", estimate.index)
        ylabel = "Eigenvalue" if estimate.name == "eigenvalue" else "Sum of squared loadings"
        ax.set(ylabel=ylabel, xlim=(-0.6, len(x) - 0.4), ylim=(0, None), axisbelow=True)
        ax.grid(axis="y", color=canvas.FAINT, linewidth=0.5)
        return self._add_caption(ax, note_subset(len(x), len(interval.estimate), "values"))

    def _add_caption(self, ax: Axes, note: str) -> Axes:
        canvas.caption(ax, f"{100 * self._result.level:g}% bootstrap intervals", note)
        return ax
