"""`Correlation.plot` and `Covariance.plot`."""

import pandas as pd
from matplotlib.axes import Axes

from loadstone._input.matrices import SymmetricMatrix
from loadstone._plots import canvas, charts


class MatrixPlots:
    """The plot of a correlation or covariance matrix. A call of this is `heatmap`."""

    def __init__(self, matrix: SymmetricMatrix) -> None:
        self._matrix = matrix

    def heatmap(self, *, ax: Axes | None = None) -> Axes:
        """Draw the matrix. Beyond 800 variables, each pixel is the mean of a block of cells."""
        values, labels = self._matrix._values, self._matrix._labels
        labels = pd.RangeIndex(len(values)) if labels is None else labels
        side = min(3 + 0.3 * len(values), 7.5)
        ax = canvas.axes(ax, (side + 0.9, side))
        return charts.heat_map(ax, values, labels, labels, type(self._matrix).__name__)

    __call__ = heatmap
