"""Turns arrays and data frames into arrays that the core reads, in place wherever it can."""

from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import InputError, name_columns, require_memory
from loadstone._base.types import COPY_ON_WRITE, Floats, Series

Panel: TypeAlias = Any
"""Some neighbouring columns of the data: a two-dimensional array of real numbers. Or all of them,
as a sparse matrix or as `Slabs`."""

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_NUMERIC_KINDS = "biuf"

# Handing out a column takes pandas as long as copying a few thousand cells, so a small frame of
# short columns is copied.
_SHORT_COLUMN, _SMALL_FRAME = 4000, 2**21


class Cells(NamedTuple):
    """The least that the core needs to read data. `Rows` has these fields too."""

    panels: tuple[Panel, ...]
    missing_value: float | None


def array_cells(data: object) -> NDArray[Any]:
    """Make real numbers of anything that NumPy takes for an array, of any dimensions."""
    if type(data) is np.ndarray and data.dtype in _FLOATS and data.flags.aligned:
        return data
    try:
        if isinstance(data, (list, tuple)) and np.ma.MaskedArray in set(map(type, data)):
            data = np.ma.array(data)  # `asarray` would drop the rows' masks
        array = np.asarray(data)
    except (TypeError, ValueError) as error:
        raise InputError(f"the data is not a rectangular table: {error}") from None
    if array.ndim == 0:
        raise InputError(f"expected a DataFrame or an array, not {type(data).__name__}")
    if isinstance(data, np.ma.MaskedArray) and array.dtype.kind in "biufO" and data.mask.any():
        array = np.where(data.mask, np.nan, array)
    if array.dtype.kind == "O" and array.ndim <= 2:
        frame = pd.DataFrame(np.atleast_2d(array), dtype=object)
        array = np.hstack(frame_panels(frame)).reshape(array.shape)
    elif array.dtype.kind not in _NUMERIC_KINDS:
        kind = "text" if array.dtype.kind in "UST" else f"values of type {array.dtype}"
        raise InputError(f"the array holds {kind}, and only real numbers can be analysed")
    if array.dtype.itemsize <= 8:
        return np.require(array, array.dtype.newbyteorder("="), "A")
    try:
        with np.errstate(over="raise"):
            return array.astype(np.float64)
    except FloatingPointError:
        raise InputError("a number is too large for double precision") from None


def table_cells(table: object) -> Floats:
    """Copy a small frame or array into one float64 array."""
    if isinstance(table, pd.DataFrame):
        return np.hstack([np.empty((len(table), 0)), *frame_panels(table)])
    cells = array_cells(table)
    require_memory(16.0 * cells.size, f"a table of shape {cells.shape}", "pass a smaller one")
    return cells.astype(np.float64)


def is_missing(panel: NDArray[Any], missing_value: float | None) -> NDArray[np.bool_]:
    """Mark the cells that are NaN, or equal to the code in the panel's own precision."""
    gaps: NDArray[np.bool_] = np.isnan(panel)
    if missing_value is not None:
        is_narrow = panel.dtype.kind == "f" and abs(missing_value) <= np.finfo(panel.dtype).max
        gaps |= panel == (panel.dtype.type if is_narrow else np.float64)(missing_value)
    return gaps


def dense(panel: Panel) -> NDArray[Any]:
    """Return a panel as an array, for work that has no pass over its kind of storage."""
    if isinstance(panel, np.ndarray):
        return panel
    size = 17.0 * panel.shape[0] * panel.shape[1]  # the cells, their marks, and a copy
    require_memory(
        size, "this works on a dense copy of the data, which", "take fewer rows or columns"
    )
    return np.asarray(panel.toarray())


def joined(panels: Iterable[Panel], missing_value: float | None) -> Floats:
    """Copy panels into one float64 array, with NaN for the missing cells."""
    marked = [
        np.where(is_missing(cells, missing_value), np.nan, cells) for cells in map(dense, panels)
    ]
    return np.hstack(marked, dtype=np.float64)


def with_ones(panels: Iterable[Panel], dtype: Any) -> Floats:
    """Copy panels beside a column of ones, with which a product adds a mean in the same pass."""
    arrays = [dense(panel) for panel in panels]
    return np.hstack([*arrays, np.ones((len(arrays[0]), 1), dtype)], dtype=dtype)


def consecutive_runs(positions: NDArray[np.intp]) -> list[slice]:
    """Cut positions into runs of consecutive ones, which can be sliced out without a copy."""
    runs = np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs]


def frame_panels(frame: pd.DataFrame, positions: NDArray[np.intp] | None = None) -> list[Panel]:
    """Split a frame, or some of its columns, into panels that stand side by side."""
    small = len(frame) <= _SHORT_COLUMN and frame.size <= _SMALL_FRAME
    if positions is not None and small and len(consecutive_runs(positions)) > 4:
        frame = frame.iloc[:, positions]
    elif positions is not None:
        _refuse_text(frame, positions)
        return [panel for run in consecutive_runs(positions) for panel in _run_panels(frame, run)]
    distinct = set(frame.dtypes.to_numpy())
    if any(dtype.kind not in _NUMERIC_KINDS for dtype in distinct):
        _refuse_text(frame, np.arange(frame.shape[1]))
    # Narrow floats stay so, and a code for missing cells is then compared in their precision.
    mixes_precisions = len(distinct) > 1 and any(map(_is_narrow_float, distinct))
    if mixes_precisions or not all(
        isinstance(dtype, np.dtype) and dtype.kind != "O" for dtype in distinct
    ):
        return [_column_panel(column) for _, column in frame.items()]
    if small:
        return [array_cells(frame.to_numpy(None if len(distinct) == 1 else np.float64))]
    return _panels_in_place(frame)


def _run_panels(frame: pd.DataFrame, run: slice) -> list[Panel]:
    if run.stop - run.start > 4 and COPY_ON_WRITE:  # pandas 2 copies a slice across blocks
        return frame_panels(frame.iloc[:, run])
    return [_column_panel(frame.iloc[:, position]) for position in range(run.start, run.stop)]


def holds_numbers(column: Series) -> bool:
    """Say whether a column can be analysed. Ordered categories can."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return bool(column.dtype.ordered)
    if column.dtype == np.dtype(object):
        kinds = set(map(type, column.dropna()))
        return all(issubclass(kind, (Real, Decimal, np.bool_)) for kind in kinds)
    return column.dtype.kind in _NUMERIC_KINDS or column.dtype.name.startswith("decimal")


def _refuse_text(frame: pd.DataFrame, positions: NDArray[np.intp]) -> None:
    kinds = np.array([dtype.kind for dtype in frame.dtypes.to_numpy()[positions]], str)
    doubtful = positions[~np.isin(kinds, list(_NUMERIC_KINDS))].tolist()
    if bad := [position for position in doubtful if not holds_numbers(frame.iloc[:, position])]:
        raise InputError(
            f"the data has text, dates or other values that are not real numbers in "
            f"{name_columns(bad, frame.columns)}; drop or convert them, or move labels to the index"
        )


def level_numbers(dtype: pd.CategoricalDtype) -> Floats:
    """Count ordered categories as themselves if they are rising numbers, and else as 1, 2, …."""
    levels = dtype.categories
    numeric = levels.dtype.kind in "iuf" and levels.is_monotonic_increasing
    return levels.to_numpy(np.float64) if numeric else np.arange(1.0, len(levels) + 1)


def _is_narrow_float(dtype: Any) -> bool:
    return bool(dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8)


def _column_panel(column: Series) -> Panel:
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = level_numbers(column.dtype)
        return np.append(values, np.nan)[column.cat.codes.to_numpy(), np.newaxis]
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return array_cells(column.to_numpy())[:, np.newaxis]
    dtype: Any = getattr(column.dtype, "subtype", column.dtype)  # of a sparse column
    precision = f"f{dtype.itemsize}" if _is_narrow_float(dtype) else "f8"
    try:
        cells: Panel = column.to_numpy(precision, na_value=np.nan)
    except OverflowError:
        raise InputError(
            f"a number is too large for floating point in column {column.name!r}"
        ) from None
    return cells[:, np.newaxis]


def _panels_in_place(frame: pd.DataFrame) -> list[Panel]:
    """Find the blocks of memory behind a frame of NumPy columns: `to_numpy` would join them."""

    def column(position: int) -> NDArray[Any]:
        return frame.iloc[:, position].to_numpy()

    def shares_block_with_next(position: int) -> bool:
        block = column(position).base
        return block is not None and block is column(position + 1).base

    width = frame.shape[1]
    if width > 1 and any(map(shares_block_with_next, (0, (width - 1) // 2, width - 2))):
        if np.may_share_memory(frame.iloc[0].to_numpy(), column(0)):  # a row is a view of one block
            return [array_cells(frame.to_numpy())]
        if width > 32 and COPY_ON_WRITE:  # pandas 2 copies a slice across blocks
            halves = frame.iloc[:, : width // 2], frame.iloc[:, width // 2 :]
            return [panel for half in halves for panel in _panels_in_place(half)]
    return [array_cells(series.values)[:, np.newaxis] for _, series in frame.items()]
