"""The Axes of a map: its one scale, its dots and arrows, and their keys."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from loadstone._base import Floats, Series
from loadstone._drawing import canvas
from loadstone._drawing.coloring import Coloring
from loadstone._drawing.labels import Labeller
from loadstone._drawing.selection import Positions, one_per_cell

CROWD = 500
"""More points than this are paler."""
MOST_VECTOR_POINTS = 2000
_MOST_POINTS = 50_000


class Plane:
    """Axes of the components whose shares of variance are given. `finish` draws the keys."""

    def __init__(self, ax: Axes | None, shares: Series) -> None:
        self._is_flat = len(shares) == 2
        self.ax = ax = canvas.axes(ax, (7, 6.2), None if self._is_flat else "3d")
        self.notes: list[str] = []
        self._labeller = Labeller(ax)
        self._entries: list[tuple[Artist, str]] = []
        self._colorings: list[Coloring] = []
        self._bars_left = 1.03 if self._is_flat else 1.08
        for side, (name, share) in zip("xyz", shares.items(), strict=False):
            ax.set(**{f"{side}label": f"{name} ({share:.1%})"})
        if self._is_flat:
            ax.axhline(0, color=canvas.FAINT, linewidth=0.8, zorder=0)
            ax.axvline(0, color=canvas.FAINT, linewidth=0.8, zorder=0)
        else:
            ax.locator_params(nbins=4)

    def finish(self) -> Axes:
        """Give all axes one scale, and add the caption, legend and colour bars."""
        ax = self.ax
        if self._is_flat:
            ax.update_datalim([(0, 0)])
            ax.update_datalim(ax.dataLim.expanded(1.08, 1.08).get_points())  # room for labels
            ax.margins(0.02)
            ax.autoscale_view()
        else:
            ax.set_box_aspect((1, 1, 0.85), zoom=0.9)  # type: ignore[arg-type, call-arg]
        # Axes that share both limits can only change their shape.
        shared = ax.get_shared_x_axes().get_siblings(ax), ax.get_shared_y_axes().get_siblings(ax)
        ax.set_aspect("equal", adjustable="datalim" if min(map(len, shared)) == 1 else "box")
        if any(colors.scale for colors in self._colorings):
            ax.set_anchor("E")  # else constrained layout leaves a square box's bars too little room
        canvas.caption(ax, *self.notes)
        if self._entries:
            titles = [colors.title for colors in self._colorings if len(colors.groups) > 1]
            canvas.legend(ax, self._entries, ", ".join(filter(None, titles)))
        left = self._bars_left
        for colors in self._colorings:
            if colors.scale is not None:
                canvas.color_bar(ax, colors.scale, colors.title, left)
                left += 0.2
        return ax

    def _dots(self, values: Floats, items: Positions, colors: Coloring, fade: float = 1) -> None:
        count = len(items)
        scatter: Any = self.ax.scatter  # it takes two coordinates, or three
        if count > _MOST_POINTS:
            items = items[one_per_cell(values[items])]
        for group, members in colors.members(items):
            scatter(
                *values[members].T,
                color=group.color if colors.scale is None else colors.colors(members),
                marker=group.marker,
                s=np.clip(400 / np.sqrt(count), 2, 30),
                alpha=fade * (0.9 if count <= CROWD else 0.6),
                linewidths=0,
                rasterized=count > MOST_VECTOR_POINTS,
                **{} if self._is_flat else {"depthshade": False},
            )
        self._labeller.avoid_points(values[items])

    def _arrow(self, tip: Floats, color: Any, style: Any) -> None:
        arrow = FancyArrowPatch(
            (0, 0),
            tuple(tip),
            arrowstyle="-|>",
            mutation_scale=9,
            shrinkA=0,
            shrinkB=0,
            color=color,
            linestyle=style,
            linewidth=1,
            zorder=2.4,
            in_layout=False,
        )
        self.ax.add_artist(arrow)
        self.ax.update_datalim([tuple(tip)])
        self._labeller.avoid_arrow(tip)

    def _key(self, colors: Coloring, items: Positions, with_markers: bool) -> None:
        self._colorings.append(colors)
        if len(colors.groups) > 1:
            groups = [group for group, _ in colors.members(items)]
            for group in sorted(groups, key=lambda group: group.is_remainder):
                look = {"marker": group.marker, "ls": "", "mew": 0} if with_markers else {}
                self._entry(group.name, color=group.color, **look)

    def _entry(self, name: str, **look: Any) -> None:
        self._entries.append((Line2D([], [], **look), name))
