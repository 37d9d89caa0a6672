"""Compares the two triangles of a square table, and names a cell that is at fault."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats


class MirroredPairs(NamedTuple):
    """The cells of the fuller triangle, and whether their mirror images contradict them."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    values: Floats
    differ: NDArray[np.bool_]
    is_triangle: bool
    """Whether the other triangle is blank or zero, but for stray cells."""


def mirrored_pairs(cells: Floats) -> MirroredPairs:
    """Pair each cell with its mirror image."""
    i, j = np.tril_indices(len(cells), -1)
    x = np.nan_to_num(cells)
    if np.count_nonzero(x[j, i]) > np.count_nonzero(x[i, j]):
        i, j = j, i
    is_triangle = bool(np.count_nonzero(x[j, i]) < np.count_nonzero(x[i, j]) / 4)
    # The tolerance is relative to the variables' standard deviations, so that units do not matter.
    sd = np.sqrt(np.abs(x.diagonal()))
    differ = np.abs(x[i, j] / 2 - x[j, i] / 2) > 5e-7 * sd[i] * sd[j]
    return MirroredPairs(i, j, cells[i, j], x[j, i] != 0 if is_triangle else differ, is_triangle)


def describe_cell(
    cells: Floats, i: int, j: int, rows: Sequence[object], columns: Sequence[object]
) -> str:
    """Say where a cell is and what it holds."""
    content = "is blank" if np.isnan(cells[i, j]) else f"has {cells[i, j]:.7g}"
    return f"row {rows[i]!r}, column {columns[j]!r} {content}"


def describe_mismatch(
    cells: Floats, pairs: MirroredPairs, rows: Sequence[object], columns: Sequence[object]
) -> str:
    """Name the first pair that differs, with the remedy. The text is empty if none does."""
    if not len(faults := np.flatnonzero(pairs.differ)):
        return ""
    i, j = int(pairs.rows[faults[0]]), int(pairs.columns[faults[0]])
    cell, others = describe_cell(cells, j, i, rows, columns), len(faults) - 1
    more = f" (and {others:,} more like it)" if others else ""
    if pairs.is_triangle:
        return f"{cell}{more} in a triangle that is otherwise blank; correct that"
    remedy = "correct that"
    if others > len(pairs.differ) / 2:
        remedy = "blank the triangle that is not to be analysed"
    return f"{cell} while {describe_cell(cells, i, j, rows, columns)}{more}; {remedy}"
