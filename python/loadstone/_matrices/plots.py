"""`Correlation.plot` and `Covariance.plot`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from loadstone._drawing import canvas, charts
from loadstone._matrices.data import MatrixData


class MatrixPlots:
    """The plot of a correlation or covariance matrix. A call of this is `heatmap`."""

    def __init__(self, matrix: MatrixData, name: str) -> None:
        self._matrix, self._name = matrix, name

    def heatmap(self, *, descriptions: bool = True, ax: Axes | None = None) -> Axes:
        """Draw the matrix. Beyond 800 variables, each pixel is the mean of a block of cells."""
        values, labels = self._matrix.observed_values(), self._matrix.columns
        if self._matrix.unblended is not None:  # A pair without a correlation is left blank.
            values = np.ma.masked_invalid(values)
        labels = pd.RangeIndex(len(values)) if labels is None else labels
        side = min(3 + 0.3 * len(values), 7.5)
        rows = canvas.describe(labels, self._matrix.descriptions, descriptions)
        ax = canvas.axes(ax, (side + 0.9 + canvas.extra_width(rows), side))
        return charts.heat_map(ax, values, rows, labels, self._name)

    __call__ = heatmap
