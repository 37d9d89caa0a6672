"""What every plot shares: its Axes, colours, plain text, legend and colour bar."""

from collections.abc import Container, Hashable, Sequence
from functools import partial
from textwrap import fill
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.transforms import offset_copy

from loadstone._base import InputError, Labels
from loadstone._base.options import check_bool
from loadstone._data.descriptions import shorten
from loadstone._data.rows import Descriptions

# Okabe and Ito's colours stay distinct under every common kind of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, RED, GREEN = PALETTE[:3]
INK, GREY, FAINT = "#262626", "#8C8C8C", "#D9D9D9"

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Properties of a Text that shows a user's label as it is."""
GUIDE: dict[str, Any] = {"color": INK, "linewidth": 0.9, "linestyle": "--"}
"""Properties of a reference line."""

_LONGEST_LABEL = 28
_LONGEST_DESCRIPTION = 40
_LINE_ON_MAP = 24


class _Described(str):
    """A name with its description, which is already fit to be drawn."""


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.2), kind: str | None = None) -> Axes:
    """Check the caller's Axes, or make one on a new pyplot figure of this size in inches."""
    if ax is None:
        from matplotlib import pyplot  # It is imported late, so a bare Figure needs no backend.

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot(projection=kind)
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    if ax.name != (kind or "rectilinear"):
        raise InputError(f"this plot needs Axes made with projection={kind!r}, not {ax.name!r}")
    if kind is None:
        ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)
    return ax


def describe(
    labels: Labels,
    descriptions: Descriptions,
    wanted: bool,
    on_map: Container[Hashable] | None = None,
) -> Labels:
    """Add the variables' descriptions to their names, if that is `wanted`.

    A map describes only the variables `on_map`, and wraps their text.
    """
    if not (check_bool("descriptions", wanted) and descriptions):
        return labels
    texts = shorten(descriptions, _LONGEST_DESCRIPTION)

    def join(label: Any) -> Any:
        if label not in texts or not (on_map is None or label in on_map):
            return label
        line = f"{format_label(label)}: {texts[label]}"
        return _Described(line if on_map is None else fill(line, _LINE_ON_MAP))

    return pd.Index(list(map(join, labels)), dtype=object, tupleize_cols=False)


def extra_width(labels: Labels) -> float:
    """Return the inches that a new figure needs for the descriptions among these labels."""
    return 0.06 * max((len(label) for label in labels if isinstance(label, _Described)), default=0)


def format_label(label: object) -> str:
    """Put a label on one line. A long one loses its middle, as labels often differ at the end."""
    if isinstance(label, _Described):
        return str(label)
    parts = label if isinstance(label, tuple) else [label]
    text = ", ".join(f"{level:.15g}" if isinstance(level, float) else str(level) for level in parts)
    if len(text) > _LONGEST_LABEL:
        text = f"{text[: _LONGEST_LABEL - 10]}…{text[-9:]}"
    return "".join(letter if letter.isprintable() else " " for letter in text)


def format_value(value: float) -> str:
    """Write a loading or a covariance in few characters."""
    text = f"{value:z.2f}" if abs(value) < 10 else f"{value:.3g}"
    return text.replace("-", "−")


def cell_size(ax: Axes, columns: int, rows: int) -> tuple[float, float]:
    """Return the width and height, in points, of a cell of such a grid over the Axes."""
    points = 72 / ax.figure.dpi
    return points * ax.bbox.width / columns, points * ax.bbox.height / rows


def label_ticks(ax: Axes, side: Literal["x", "y"], labels: Labels, reserved: float = 0) -> None:
    """Label the positions 0, 1, …; only every few where all would overlap.

    `reserved` is the share of the axis that other labels will take when the figure is laid out.
    """
    count = len(labels)
    room = cell_size(ax, count, count)[side == "y"] * (1 - reserved)
    step = int(np.ceil(7.5 / room))
    texts = [format_label(label) for label in labels[::step]]
    size = min(9, 0.8 * room * step)
    upright = side == "x" and 0.8 * size * max(map(len, texts)) > room * step
    axis = ax.xaxis if side == "x" else ax.yaxis
    axis.set_ticks(range(0, count, step), texts, fontsize=size, rotation=90 * upright, **LITERAL)
    axis.set_tick_params(length=0)


def caption(ax: Axes, *notes: str) -> None:
    """Say above the plot what a reader must know. The middle title stays free for the caller."""
    ax.set_title("\n".join(filter(None, notes)), loc="left", fontsize=9, color=INK)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], title: str) -> None:
    """Put a legend below the Axes. A map needs its width, along which the variance is largest."""
    column = 30 + 5 * max(len(label) for _, label in entries)  # These lengths are in points.
    drop = 22 + float(ax.xaxis.label.get_fontsize())
    below = offset_copy(ax.transAxes, ax.figure, y=-drop, units="points")  # type: ignore[arg-type]
    box = ax.legend(
        [handle for handle, _ in entries],
        [" "] * len(entries),  # matplotlib would drop a label with a leading underscore.
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        borderaxespad=0,
        frameon=False,
        fontsize=8,
        title_fontsize=9,
        handlelength=1.6,
        handletextpad=0.3,
        columnspacing=1,
        labelspacing=0.3,
        ncols=max(1 + len(entries) // 17, int(cell_size(ax, 1, 1)[0] / column)),
    )
    box.set_title(title)
    box.get_title().set(**LITERAL)
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set(text=label, **LITERAL)


def color_bar(ax: Axes, scale: ScalarMappable, title: str, left: float = 1.03) -> None:
    """Put a colour bar beside the Axes. As their child, it takes no room from other Axes."""
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((left, 0, 0.03, 1)))
    bar.set_label(title, fontsize=9, **LITERAL)
    bar.ax.tick_params(labelsize=8)
    bar.ax.spines[:].set_visible(False)


def second_scale(ax: Axes, side: Literal["top", "right"], factor: float, color: Any = INK) -> Axes:
    """Add an axis whose values are those of the opposite axis times `factor`."""
    functions = partial(np.multiply, factor), partial(np.multiply, 1 / factor)
    add: Any = ax.secondary_xaxis if side == "top" else ax.secondary_yaxis
    second: Axes = add(side, functions=functions)
    second.tick_params(labelsize=9, colors=color)
    return second
