"""`VSS.plot`."""

from matplotlib.axes import Axes

from loadstone._drawing import canvas, charts
from loadstone._retention.vss import VSS


class VSSPlots:
    """The plot of VSS and MAP. A call of this is `criteria`."""

    def __init__(self, result: VSS) -> None:
        self._result = result

    def criteria(self, *, ax: Axes | None = None) -> Axes:
        """Draw VSS, and MAP on the right axis, for each number of factors. The best are ringed."""
        table, best = self._result.table, self._result.best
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
