"""The path diagram: variables in boxes on the left, and factors in circles on the right."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from loadstone._base import Floats
from loadstone._drawing import canvas

# Variables end at x = 0 and lie at y = 0, 1, …. Factors lie at x = 1, and their arcs beyond.
_WIDEST_ARC = 0.45
_LONGEST_IN_CIRCLE = 4


def path_diagram(ax: Axes | None, loadings: pd.DataFrame, phi: Floats, are_causes: bool) -> Axes:
    """Draw each loading and correlation that is not 0.

    Arrows run from factors, which cause the variables, but to components, which sum them.
    """
    p, k = loadings.shape
    ax = canvas.axes(
        ax, (7 + canvas.extra_width(loadings.index), min(1.5 + max(0.26 * p, 0.5 * k), 14))
    )
    ax.set_axis_off()
    width, height = canvas.cell_size(ax, 1, p)
    size = min(9, 0.6 * height)
    names = [canvas.format_label(label) for label in loadings.index]
    pairs = np.argwhere(np.triu(phi, 1))
    factors = [canvas.format_label(label) for label in loadings.columns]
    letters = max(map(len, factors))
    # A long name gets a rounded box, because a circle around it would cover its neighbours.
    is_long = letters > _LONGEST_IN_CIRCLE
    factor_size = min(10, height * p / k / 3.6, 0.45 * width / letters)
    radius = factor_size * (0.33 * letters + 0.65)
    edges = [factor_size * (0.5 * len(name) + 1) if is_long else radius for name in factors]
    right = 1.12 + _WIDEST_ARC * bool(len(pairs)) + is_long * 4 * radius / width
    box_share = min(0.5, size * (0.65 * max(map(len, names)) + 2) / width)
    span = right / (1 - box_share)
    ax.set(xlim=(right - span, right), ylim=(p - 0.4, -0.6))

    box = {"boxstyle": "square,pad=0.25", "fc": "white", "ec": canvas.GREY, "lw": 0.7}
    for y, name in enumerate(names):
        ax.text(-0.015, y, name, ha="right", va="center", size=size, bbox=box, **canvas.LITERAL)
    centers = np.column_stack([np.ones(k), (np.arange(k) + 0.5) * p / k - 0.5])
    outline = "round,pad=0.5" if is_long else "circle,pad=0.5"
    shape = {"boxstyle": outline, "fc": "#E3F0F8", "ec": canvas.BLUE}
    for (x, y), name in zip(centers, factors, strict=True):
        # A box begins where its arrows end, whatever its length.
        place = {"ha": "left", "x": x + 0.5 * factor_size * span / width} if is_long else {}
        style = {"x": x, "ha": "center", "va": "center", "bbox": shape, **place, **canvas.LITERAL}
        ax.text(y=y, s=name, size=factor_size, **style)

    occupied = np.empty((0, 2))
    label_extent = 3.6 * size * span / width, 1.15 * size / height

    def label_path(value: float, places: Floats) -> None:
        """Write a value at the first free place on its path. Beside it, it would be ambiguous."""
        nonlocal occupied
        overlaps = np.all(np.abs(places[:, np.newaxis] - occupied) < label_extent, axis=2)
        for x, y in places[~np.any(overlaps, axis=1)][:1]:
            occupied = np.vstack([occupied, (x, y)])
            text = ax.text(x, y, canvas.format_value(value), ha="center", va="center")
            text.set(size=0.9 * size, bbox={"facecolor": "white", "linewidth": 0, "pad": 0.6})

    values = loadings.to_numpy()
    for y, j in sorted(np.argwhere(values), key=lambda at: -abs(values[*at])):
        start, value = np.array([0, y]), values[y, j]
        head = "<|-" if are_causes else "-|>"
        line = _style(value, value / max(1, np.abs(values).max()))
        end, shrink = centers[j], 1 if is_long else radius
        arrow = FancyArrowPatch(
            (0, y), tuple(end), arrowstyle=head, shrinkA=1, shrinkB=shrink, **line
        )
        ax.add_artist(arrow)
        label_path(value, start + np.outer(np.linspace(0.16, 0.8, 17), end - start))
    for i, j in pairs:
        bulge = 0.1 + (_WIDEST_ARC - 0.1) * (j - i) / (k - 1)
        start, end = (centers[at] + [edges[at] * span / width, 0] for at in (i, j))
        control = (start + end) / 2 + [2 * bulge, 0]
        path = Path([start, control, end], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        r = phi[i, j]
        ax.add_artist(FancyArrowPatch(path=path, arrowstyle="<|-|>", **_style(r, r)))
        t = np.array([[0.5], [0.4], [0.6], [0.3], [0.7]])
        label_path(r, (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end)
    return ax


def _style(value: float, strength: float) -> dict[str, Any]:
    return {
        "color": canvas.RED if value < 0 else canvas.BLUE,
        "linestyle": "--" if value < 0 else "-",
        "linewidth": 0.3 + 1.4 * abs(strength),
        "mutation_scale": 9,
        "in_layout": False,
    }
