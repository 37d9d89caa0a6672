"""`Rotation.plot`."""

import pandas as pd
from matplotlib.axes import Axes

from loadstone._data.rows import Descriptions
from loadstone._drawing import canvas, charts
from loadstone._drawing.selection import Components


class LoadingPlots:
    """The plot of rotated loadings. A call of this is `loadings`."""

    def __init__(self, loadings: pd.DataFrame, noun: str, descriptions: Descriptions) -> None:
        self._loadings, self._noun, self._descriptions = loadings, noun, descriptions

    def loadings(
        self,
        components: Components | None = None,
        *,
        top: int = 40,
        sort: bool | None = None,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw a heat map of the loadings, by default on the first 12 columns; bars for one.

        It has `top` variables, for which each column picks its largest loadings. `sort` groups
        them by column, which is the default if some are left out.
        `descriptions=False` shows their names alone.
        """
        labels = canvas.describe(self._loadings.index, self._descriptions, descriptions)
        table = self._loadings.set_axis(labels)
        return charts.loadings_chart(ax, table, components, top, sort, self._noun)

    __call__ = loadings
