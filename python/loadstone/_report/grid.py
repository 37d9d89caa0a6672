"""A table as lines of plain cells, with its labels in the first line and the first columns."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from loadstone._base import Labels, Series

Cell: TypeAlias = str | float | None
"""None is a missing value."""

_CELLS_IN_A_BLOCK = 2**20


def headings(table: pd.DataFrame, text: Callable[[str], str] = str) -> list[Cell]:
    """Return the names of the row labels, then the columns'. All text passes through `text`."""
    return [*(_cell(name, text) for name in table.index.names), *_cells(table.columns, text)]


def rows(table: pd.DataFrame, text: Callable[[str], str] = str) -> Iterator[tuple[Cell, ...]]:
    """Yield each row's labels and values. Only a block at a time exists as Python objects."""
    step = max(1, _CELLS_IN_A_BLOCK // (table.shape[1] + 1))
    for start in range(0, len(table), step):
        block = table.iloc[start : start + step]
        columns: list[Labels | Series] = [
            *(block.index.get_level_values(level) for level in range(block.index.nlevels)),
            *(column for _, column in block.items()),
        ]
        yield from zip(*(_cells(column, text) for column in columns), strict=True)


def _cells(column: Labels | Series, text: Callable[[str], str]) -> list[Cell]:
    if column.dtype.kind in "iuf" and not column.hasnans:
        return list(column.tolist())
    if column.dtype.kind == "M":  # As text, dates come without a time of day.
        column = column.astype(str).where(np.asarray(column.notna()))
    return [_cell(value, text) for value in column.tolist()]


def _cell(value: Any, text: Callable[[str], str]) -> Cell:
    if isinstance(value, str):
        return text(value)
    if pd.isna(value) is True:
        return None
    if isinstance(value, (float, np.floating)):
        return float(value)
    if isinstance(value, (int, np.integer)) and not isinstance(value, bool):
        return int(value)
    return text(str(value))
