"""`Rotation.plot`."""

import pandas as pd
from matplotlib.axes import Axes

from loadstone._drawing import charts
from loadstone._drawing.selection import Components


class LoadingPlots:
    """The plot of rotated loadings. A call of this is `loadings`."""

    def __init__(self, loadings: pd.DataFrame, noun: str) -> None:
        self._loadings, self._noun = loadings, noun

    def loadings(
        self,
        components: Components | None = None,
        *,
        top: int = 40,
        sort: bool = False,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw a heat map of the loadings, by default on the first 12 columns; bars for one.

        It has the `top` variables with the largest loadings. `sort` groups them by column.
        """
        return charts.loadings_chart(ax, self._loadings, components, top, sort, self._noun)

    __call__ = loadings
