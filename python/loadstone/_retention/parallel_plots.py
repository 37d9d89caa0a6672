"""`ParallelAnalysis.plot`."""

from matplotlib.axes import Axes

from loadstone._base.options import whole_number
from loadstone._drawing import canvas, charts
from loadstone._drawing.selection import part
from loadstone._retention.parallel import ParallelAnalysis


class ParallelPlots:
    """The plot of a parallel analysis. A call of this is `scree`."""

    def __init__(self, result: ParallelAnalysis) -> None:
        self._result = result

    def scree(self, *, top: int | None = None, ax: Axes | None = None) -> Axes:
        """Draw the first `top` eigenvalues against the threshold that each must exceed.

        By default that is 20, or five more than are retained.
        """
        result, kept = self._result, self._result.n_retained
        table = result.table.iloc[
            : max(20, kept + 5) if top is None else whole_number("top", top, 1)
        ]
        ax = charts.numbered_axes(ax, len(table), "Rank", "Eigenvalue")
        observed = table["observed"]
        ax.plot(observed, "o-", color=canvas.BLUE, mfc="white", ms=5, label="Observed", zorder=3)
        ax.plot(observed.iloc[:kept], "o", color=canvas.BLUE, label=f"Retained: {kept}", zorder=4)
        ax.plot(table["threshold"], "_--", color=canvas.RED, label="Threshold, which decides")
        ax.plot(table["mean"], ":", color=canvas.GREY, label="Mean of the draws")
        ax.legend(loc="upper right", frameon=False, fontsize=9)
        notes = f"Parallel analysis of {result.model}", part(len(table), len(result.table), "ranks")
        canvas.caption(ax, *notes)
        return ax

    __call__ = scree
