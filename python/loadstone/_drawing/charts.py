"""Plots of a table: bars, heat maps, and lines over the number of components."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from loadstone._base import Floats, Labels
from loadstone._base.options import check_bool
from loadstone._drawing import canvas
from loadstone._drawing.selection import Components, check_components, note_subset, select_variables

_MOST_COLUMNS = 12
_MOST_PIXELS = 800


def list_axes(ax: Axes | None, labels: Labels, xlabel: str) -> Axes:
    """Prepare Axes with a line for each label, from the top down."""
    ax = canvas.axes(ax, (6.4 + canvas.extra_width(labels) / 2, min(1.5 + 0.22 * len(labels), 12)))
    canvas.label_ticks(ax, "y", labels)
    ax.set_xlabel(xlabel, **canvas.LITERAL)
    ax.set(ylim=(len(labels) - 0.4, -0.6), axisbelow=True)
    ax.grid(axis="x", color=canvas.FAINT, linewidth=0.5)
    return ax


def bars(ax: Axes | None, values: Floats, labels: Labels, xlabel: str) -> Axes:
    """Draw a horizontal bar for each value: blue if it is positive, and red if not."""
    ax = list_axes(ax, labels, xlabel)
    ax.barh(range(len(values)), values, 0.72, color=np.where(values < 0, canvas.RED, canvas.BLUE))
    ax.axvline(0, color=canvas.INK, linewidth=0.8)
    return ax


def numbered_axes(ax: Axes | None, count: int, xlabel: str, ylabel: str) -> Axes:
    """Prepare Axes whose x runs over 1, 2, …, count."""
    ax = canvas.axes(ax)
    ax.xaxis.set_major_locator(MaxNLocator(13, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.set(xlabel=xlabel, ylabel=ylabel, xlim=(0.4, count + 0.6), axisbelow=True)
    return ax


def heat_map(ax: Axes, values: Floats, rows: Labels, columns: Labels, title: str) -> Axes:
    """Colour each cell on a scale that is white at 0, and write in the numbers if they fit."""
    largest = max(values.max(), -values.min())
    limit = 1 if 0.5 < largest < 1 else largest or 1
    extent = -0.5, len(columns) - 0.5, len(rows) - 0.5, -0.5
    image = ax.imshow(_block_means(values), "RdBu", aspect="auto", extent=extent, origin="upper")
    image.set(clim=(-limit, limit), interpolation="nearest")
    ax.grid(False)
    ax.spines[:].set_visible(False)
    width, height = canvas.cell_size(ax, 1, 1)
    across, down = _label_share(rows, width), _label_share(columns, height)
    canvas.label_ticks(ax, "x", columns, across)
    canvas.label_ticks(ax, "y", rows, down)
    canvas.color_bar(ax, image, title)
    width, height = width * (1 - across) / len(columns), height * (1 - down) / len(rows)
    if (size := min(8.5, 0.8 * height, width / (3.6 if 0.1 <= limit < 10 else 5.5))) >= 5.5:
        for (y, x), value in np.ndenumerate(values):
            ink = "white" if abs(value) > 0.6 * limit else canvas.INK
            text = canvas.format_value(value) if limit >= 0.1 else f"{value:.1g}"
            ax.text(x, y, text, color=ink, size=size, ha="center", va="center", in_layout=False)
    return ax


def loadings_chart(
    ax: Axes | None,
    loadings: pd.DataFrame,
    components: Components | None,
    top: int,
    sort: bool | None,
    noun: str,
) -> Axes:
    """Draw loadings as a heat map, or those of one component as bars."""
    columns = loadings.columns
    names = columns[:_MOST_COLUMNS].tolist()
    if components is not None:
        names = check_components(components, columns, noun=noun)
    table = select_variables(
        loadings[names], top, None if sort is None else check_bool("sort", sort)
    )
    if len(names) == 1:
        ax = bars(ax, table.to_numpy()[:, 0], table.index, f"Loading on {names[0]}")
    else:
        width = min(3.4 + 0.5 * len(names), 14) + canvas.extra_width(table.index)
        ax = canvas.axes(ax, (width, min(1.8 + 0.22 * len(table), 12)))
        heat_map(ax, table.to_numpy(), table.index, table.columns, "Loading")
    notes = [note_subset(len(table), len(loadings), "variables")]
    if components is None:
        notes.append(note_subset(len(names), len(columns), f"{noun}s"))
    canvas.caption(ax, *notes)
    return ax


def _label_share(labels: Labels, length: float) -> float:
    """Estimate the share of a length in points that these labels take, beyond the usual margin."""
    letters = max(len(canvas.format_label(label)) for label in labels[:_MOST_PIXELS])
    return min(0.6, 5 * max(letters - 4, 0) / length)


def _block_means(values: Floats) -> Floats:
    """Shrink a matrix that has more cells than a picture has pixels."""
    for axis in 1, 0:
        if (count := values.shape[axis]) > _MOST_PIXELS:
            edges = np.linspace(0, count, _MOST_PIXELS + 1).astype(np.intp)
            sizes = np.expand_dims(np.diff(edges), 1 - axis)
            values = np.add.reduceat(values, edges[:-1], axis) / sizes
    return values
