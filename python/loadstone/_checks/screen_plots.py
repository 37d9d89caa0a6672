"""`Screening.plot`."""

import numpy as np
from matplotlib.axes import Axes

from loadstone._base import InputError
from loadstone._base.leading import rank_largest
from loadstone._base.options import whole_number
from loadstone._checks.screen_result import Screening
from loadstone._drawing import canvas, charts
from loadstone._drawing.selection import note_subset


class ScreeningPlots:
    """The plots of a screening. A call of this is `distances`."""

    def __init__(self, result: Screening) -> None:
        self._result = result

    def distances(self, *, labels: int = 5, ax: Axes | None = None) -> Axes:
        """Draw each row's robust distance and the limit, and label the farthest outliers."""
        rows, limit = self._result.rows, self._result.distance_limit
        if np.isnan(limit):
            raise InputError(next(n for n in self._result.notes if n.code == "no_outliers"))
        distance, is_outlier = rows["distance"].to_numpy(), rows["outlier"].to_numpy()
        count = min(whole_number("labels", labels, 0), is_outlier.sum())
        ax = canvas.axes(ax)
        for mask, color in (~is_outlier, canvas.BLUE), (is_outlier, canvas.RED):
            ax.plot(
                np.flatnonzero(mask),
                distance[mask],
                ".",
                color=color,
                markersize=4,
                rasterized=len(rows) > 5000,
            )
        ax.axhline(limit, **canvas.GUIDE)
        for i in np.argsort(-distance)[:count]:
            text = canvas.format_label(rows.index[i])
            ax.annotate(
                text, (i, distance[i]), (3, 2), textcoords="offset points", size=8, **canvas.LITERAL
            )
        ax.set(xlabel="Position of the row", ylabel="Robust distance", ylim=(0, None))
        return ax

    __call__ = distances

    def missing(self, *, top: int = 40, ax: Axes | None = None) -> Axes:
        """Draw the share of missing values, for the `top` columns that have most."""
        shares = self._result.columns["missing"]
        shown = shares.iloc[np.sort(rank_largest(shares.to_numpy(), whole_number("top", top, 1)))]
        ax = charts.bars(ax, shown.to_numpy(), shown.index, "Share of missing values")
        canvas.caption(ax, note_subset(len(shown), len(shares), "columns"))
        return ax

    def frequencies(self, *, top: int = 40, ax: Axes | None = None) -> Axes:
        """Draw the share of each answer to the first `top` items, as a heat map."""
        table = self._result.frequencies
        if table.empty:
            raise InputError("no column holds whole numbers within a range of 10")
        shown = table.iloc[: whole_number("top", top, 1)]
        ax = canvas.axes(ax, (6.4, min(1.8 + 0.22 * len(shown), 12)))
        charts.heat_map(ax, shown.to_numpy(), shown.index, shown.columns, "Share of answers")
        canvas.caption(
            ax, f"The first {len(shown)} of {len(table):,} items" * (len(shown) < len(table))
        )
        return ax
