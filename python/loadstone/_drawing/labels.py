"""Labels that avoid each other and, where possible, the points and arrows."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation
from matplotlib.transforms import IdentityTransform
from mpl_toolkits.mplot3d import proj3d  # type: ignore[import-untyped]
from textalloc.non_overlapping_boxes import get_non_overlapping_boxes

from loadstone._base import Floats
from loadstone._drawing.canvas import INK, LITERAL, format_label

# These limits bound the time, as each candidate position is tested against each obstacle.
_MOST_POINTS, _MOST_ARROWS = 300, 60


class Labeller(Artist):
    """Places the labels of one Axes each time that they are drawn.

    Only then is their size known: a layout engine, a resized window or a turned 3-D view all come
    after the call that plots. Earlier labels are placed first, and one with no room is hidden.
    """

    zorder = 2.5  # The labeller must be drawn before the texts that it moves.

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._texts: list[Annotation] = []
        self._anchors: list[Floats] = []
        self._points: list[Floats] = []
        self._tips: list[Floats] = []
        self.set_in_layout(False)
        ax.add_artist(self)

    def add(
        self, anchor: Floats, label: object, color: Any, size: float, emphasize: bool = False
    ) -> None:
        """Label a point, in data coordinates. An emphasised label is italic and placed first."""
        text = self._ax.annotate(
            format_label(label),
            (anchor[0], anchor[1]),
            (0, 0),
            textcoords="offset points",
            color=color,
            ha="left",
            va="bottom",
            bbox={"facecolor": self._ax.get_facecolor(), "alpha": 0.65, "linewidth": 0, "pad": 0},
            zorder=10,
            in_layout=False,
            annotation_clip=False,
            fontsize=size,
            fontstyle="italic" if emphasize else "normal",
            **LITERAL,
        )
        place = 0 if emphasize else len(self._texts)
        self._texts.insert(place, text)
        self._anchors.insert(place, anchor)

    def avoid_points(self, points: Floats) -> None:
        """Keep labels off these points, or off an evenly spaced sample if there are many."""
        self._points.extend(points[:: 1 + len(points) // _MOST_POINTS])

    def avoid_arrow(self, tip: Floats) -> None:
        """Keep labels off the line from the origin to this tip."""
        self._tips.append(tip)

    def draw(self, renderer: RendererBase) -> None:
        """Move the texts, and draw a line to each that lies far from its point."""
        if not self._texts:
            return
        point: Any = renderer.points_to_pixels(1.0)
        projected = self._project(self._anchors)
        anchors, sizes = self._ax.transData.transform(projected), []
        for text, xy in zip(self._texts, projected, strict=True):
            text.xy = tuple(xy)
            text.set_visible(True)
            sizes.append(text.get_window_extent(renderer).size)
            text.set_visible(False)
        leaders = []
        for i, (x, y, width, height) in self._allocate(anchors, np.array(sizes), point):
            corner = np.array([x, y])
            self._texts[i].set(position=tuple((corner - anchors[i]) / point), visible=True)
            nearest = np.clip(anchors[i], corner, corner + np.array([width, height]))
            if np.hypot(*(nearest - anchors[i])) > 6 * point:
                leaders.append([anchors[i], nearest])
        lines = LineCollection(leaders, colors=INK, linewidths=0.35, transform=IdentityTransform())
        lines.set_figure(self._ax.figure)
        lines.draw(renderer)

    def _project(self, points: list[Floats]) -> Floats:
        """Project 3-D points onto the plane of the Axes' current view."""
        values = np.array(points)
        if values.shape[1] == 2:
            return values
        return np.column_stack(proj3d.proj_transform(*values.T, self._ax.get_proj())[:2])  # type: ignore[attr-defined]

    def _allocate(self, anchors: Floats, sizes: Floats, point: float) -> list[tuple[int, Any]]:
        """Return the index of each label that has room, and its x, y, width and height."""
        box, to_pixels = self._ax.bbox, self._ax.transData.transform
        points = to_pixels(self._project(self._points + self._anchors))
        origin = to_pixels((0, 0))
        arrows = np.array([[*origin, *to_pixels(tip)] for tip in self._tips[:_MOST_ARROWS]])
        inside = [i for i, anchor in enumerate(anchors) if box.contains(*anchor)]
        unit = point / box.width  # textalloc's distances are shares of the width.
        options: dict[str, Any] = {
            "original_boxes": [(*anchors[i], *sizes[i], 0) for i in inside],
            "xlims": box.intervalx,
            "ylims": box.intervaly,
            "aspect_ratio": box.width / box.height,
            "margin": 1.5 * unit,
            "min_distance": 3.5 * unit,
            "max_distance": 60 * unit,
            "nbr_candidates": 400,
            "draw_all": True,  # A label may cover a point or an arrow, but never another label.
            "scatter_xy": points,
            "lines_xyxy": arrows if self._tips else None,
        }
        # textalloc has no defaults for the arguments that are not used here.
        unset = ["scatter_sizes", "scatter_plot_bbs", "text_scatter_sizes", "direction"]
        off = ["verbose", "draw_lines", "avoid_label_lines_overlap", "avoid_crossing_label_lines"]
        options |= dict.fromkeys(unset) | dict.fromkeys(off, False)
        placed, _ = get_non_overlapping_boxes(priority_strategy=None, **options)  # type: ignore[arg-type]
        return [(inside[placement[5]], placement[:4]) for placement in placed]
