"""`Bootstrap.plot`."""

import numpy as np
from matplotlib.axes import Axes

from loadstone._base.options import whole_number
from loadstone._bootstrap.result import Bootstrap
from loadstone._drawing import canvas, charts
from loadstone._drawing.selection import Component, leading, named, part


class BootstrapPlots:
    """The plots of a bootstrap's intervals. A call of this is `loadings`.

    A percentile interval need not hold its estimate, so each is drawn apart from its point.
    """

    def __init__(self, result: Bootstrap) -> None:
        self._result = result

    def loadings(self, component: Component = 1, *, top: int = 40, ax: Axes | None = None) -> Axes:
        """Draw the `top` largest loadings on one component or factor, with their intervals."""
        found = self._result.loadings
        (name,) = named(component, found.estimate.columns, 1)
        estimate = found.estimate[name].to_numpy()
        kept = np.sort(leading(np.abs(estimate), whole_number("top", top, 1)))
        ax = charts.listed(ax, found.estimate.index[kept], f"Loading on {name}")
        y = np.arange(len(kept))
        ax.axvline(0, **canvas.GUIDE)
        ax.hlines(y, found.low[name].iloc[kept], found.high[name].iloc[kept], color=canvas.BLUE)
        ax.plot(estimate[kept], y, "o", color=canvas.BLUE, markersize=4)
        return self._captioned(ax, part(len(kept), len(estimate), "variables"))

    __call__ = loadings

    def eigenvalues(self, *, top: int = 20, ax: Axes | None = None) -> Axes:
        """Draw the first `top` eigenvalues, or sums of squared loadings, with their intervals."""
        found, first = self._result.eigenvalues, slice(whole_number("top", top, 1))
        estimate = found.estimate.iloc[first]
        x = np.arange(len(estimate))
        ax = canvas.axes(ax)
        ax.vlines(x, found.low.iloc[first], found.high.iloc[first], color=canvas.BLUE)
        ax.plot(x, estimate, "o", color=canvas.BLUE, markersize=5)
        canvas.name_ticks(ax, "x", estimate.index)
        ylabel = "Eigenvalue" if estimate.name == "eigenvalue" else "Sum of squared loadings"
        ax.set(ylabel=ylabel, xlim=(-0.6, len(x) - 0.4), ylim=(0, None), axisbelow=True)
        ax.grid(axis="y", color=canvas.FAINT, linewidth=0.5)
        return self._captioned(ax, part(len(x), len(found.estimate), "values"))

    def _captioned(self, ax: Axes, note: str) -> Axes:
        intervals = f"{100 * self._result.level:g}% bootstrap intervals"
        canvas.caption(ax, intervals, note)
        return ax
