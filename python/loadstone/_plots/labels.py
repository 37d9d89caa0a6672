"""Labels that keep clear of each other, and where they can of points and arrows."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation
from matplotlib.transforms import IdentityTransform
from mpl_toolkits.mplot3d import proj3d
from textalloc.non_overlapping_boxes import get_non_overlapping_boxes

from loadstone._plots.canvas import GREY, LITERAL, shown
from loadstone._types import Floats

_MOST_OBSTACLES = 300


class Labeller(Artist):
    """Places the labels of one Axes each time that they are drawn.

    Only then is their size known: a layout engine, a resized window or a turned 3-D view all come
    after the call that plots. Earlier labels choose first, and one with no room is hidden.
    """

    zorder = 2.5  # drawn before the texts that it moves

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._texts: list[Annotation] = []
        self._anchors: list[Floats] = []
        self._points: list[Floats] = []
        self._tips: list[Floats] = []
        self.set_in_layout(False)
        ax.add_artist(self)

    def add(self, anchor: Floats, label: object, color: Any, **font: Any) -> None:
        """Label a point, in data coordinates."""
        text = self._ax.annotate(
            shown(label),
            (anchor[0], anchor[1]),
            (0, 0),
            textcoords="offset points",
            color=color,
            ha="left",
            va="bottom",
            zorder=10,
            in_layout=False,
            annotation_clip=False,
            **{"fontsize": 8} | font | LITERAL,
        )
        self._texts.append(text)
        self._anchors.append(anchor)

    def avoid_points(self, points: Floats) -> None:
        """Keep labels off these points; of many, off an even sample."""
        self._points.extend(points[:: 1 + len(points) // _MOST_OBSTACLES])

    def avoid_arrows(self, tips: Floats) -> None:
        """Keep labels off the lines from the origin to these tips."""
        self._tips.extend(tips[:_MOST_OBSTACLES])

    def draw(self, renderer: RendererBase) -> None:
        """Move the texts, and draw a line to each that lies far from its point."""
        if not self._texts:
            return
        to_pixels, point = self._ax.transData.transform, renderer.points_to_pixels(1.0)
        flat = self._flat(self._anchors)
        anchors, sizes = to_pixels(flat), []
        for text, xy in zip(self._texts, flat, strict=True):
            text.xy = tuple(xy)
            text.set_visible(True)
            sizes.append(text.get_window_extent(renderer).size)
            text.set_visible(False)
        leaders = []
        for x, y, width, height, _, i in self._allocate(anchors, np.array(sizes), point):
            corner = np.array([x, y])
            self._texts[i].set(position=tuple((corner - anchors[i]) / point), visible=True)
            nearest = np.clip(anchors[i], corner, corner + np.array([width, height]))
            if np.hypot(*(nearest - anchors[i])) > 6 * point:
                leaders.append([anchors[i], nearest])
        lines = LineCollection(leaders, colors=GREY, linewidths=0.5, transform=IdentityTransform())
        lines.set_figure(self._ax.figure)
        lines.draw(renderer)

    def _flat(self, points: list[Floats]) -> Floats:
        """Project 3-D points as the Axes now do."""
        values = np.array(points)
        if values.shape[1] == 2:
            return values
        return np.column_stack(proj3d.proj_transform(*values.T, self._ax.get_proj())[:2])  # type: ignore[attr-defined]

    def _allocate(self, anchors: Floats, sizes: Floats, point: Any) -> list[Any]:
        """Return each placed label's x, y, width and height in pixels, a spare, and its number."""
        box, to_pixels = self._ax.bbox, self._ax.transData.transform
        points = to_pixels(self._flat(self._points + self._anchors))
        arrows = to_pixels(np.insert(np.reshape(self._tips, (-1, 1, 2)), 0, 0, 1).reshape(-1, 2))
        inside = [i for i, anchor in enumerate(anchors) if box.contains(*anchor)]
        unit = point / box.width  # textalloc's distances are shares of the width
        options: dict[str, Any] = {
            "original_boxes": [(*anchors[i], *sizes[i], 0) for i in inside],
            "xlims": box.intervalx,
            "ylims": box.intervaly,
            "aspect_ratio": box.width / box.height,
            "margin": 1.5 * unit,
            "min_distance": 3.5 * unit,
            "max_distance": 60 * unit,
            "nbr_candidates": 400,
            "draw_all": True,  # failing all else, cover a point or an arrow, but never a label
            "scatter_xy": points,
            "lines_xyxy": arrows.reshape(-1, 4) if self._tips else None,
        }
        options |= dict.fromkeys(
            ["scatter_sizes", "scatter_plot_bbs", "text_scatter_sizes", "direction"]
        )
        options |= dict.fromkeys(
            ["verbose", "draw_lines", "avoid_label_lines_overlap", "avoid_crossing_label_lines"],
            False,
        )
        placed, _ = get_non_overlapping_boxes(priority_strategy=None, **options)  # type: ignore[arg-type]
        return [(*found[:5], inside[found[5]]) for found in placed]
