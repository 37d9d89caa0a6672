"""`Retention.plot`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from loadstone._base.types import Series
from loadstone._drawing import charts


class RetentionPlots:
    """The plot of every retention rule. A call of this is `suggestions`."""

    def __init__(self, suggestions: Series) -> None:
        self._suggestions = suggestions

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
