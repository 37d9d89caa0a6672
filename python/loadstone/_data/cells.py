"""Turns arrays and data frames into arrays that the core reads, in place wherever it can."""

import os
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import InputError, MissingCodes, name_columns, require_memory
from loadstone._base.types import COPY_ON_WRITE, Floats, Series

Panel: TypeAlias = Any
"""A block of adjacent columns of the data, as a two-dimensional array of real numbers. A sparse
matrix or a `Slabs` is one panel with all the columns."""

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_NUMERIC_KINDS = "biuf"

# pandas takes as long to extract a column as to copy a few thousand values, so a small frame of
# short columns is copied whole.
_SHORT_COLUMN, _SMALL_FRAME = 4000, 2**21


class Cells(NamedTuple):
    """The minimum that the core needs to read data. `Rows` has these fields too."""

    panels: tuple[Panel, ...]
    missing_codes: MissingCodes


def array_cells(data: object) -> NDArray[Any]:
    """Convert anything array-like to real numbers, of any dimensions, copying only if need be."""
    if type(data) is np.ndarray and data.dtype in _FLOATS and data.flags.aligned:
        return data
    require_array_like(data)
    try:
        if isinstance(data, (list, tuple)) and np.ma.MaskedArray in set(map(type, data)):
            data = np.ma.array(data)  # `asanyarray` would drop the rows' masks.
        array = np.asarray(with_mask := np.asanyarray(data))
    except (TypeError, ValueError, RuntimeError) as error:
        if isinstance(data, Sequence):
            raise InputError(f"the data is not a rectangular table: {error}") from None
        raise InputError(f"a {_type_name(data)} cannot be read as an array: {error}") from None
    if array.ndim == 0:
        raise InputError(f"expected a DataFrame or an array, not {_type_name(data)}")
    if is_extension_number(array.dtype):
        array = array.astype(np.float32)
    if array.dtype.kind in "biufO" and (mask := np.ma.getmask(with_mask)).any():
        array = np.where(mask, np.nan, array)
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


def is_extension_number(dtype: np.dtype[Any]) -> bool:
    """Recognise a type of number that another library adds to NumPy, such as bfloat16."""
    return bool(dtype.isbuiltin == 2 and np.can_cast(dtype, np.float32))


def require_array_like(data: Any) -> None:
    """Refuse an unknown type, which NumPy would take apart item by item, perhaps for ever."""
    item, holder = data, ""
    for _ in range(2):
        if isinstance(item, (list, tuple)) and item:
            item, holder = item[0], "a list of "
    protocols = ("__array__", "__array_interface__", "__array_struct__")
    if any(
        hasattr(type(item), name) or name in getattr(item, "__dict__", ()) for name in protocols
    ):
        return
    if isinstance(data, (str, os.PathLike)):
        kind = _type_name(data)
        raise InputError(f"expected a DataFrame or an array, not {kind}; read a file with ls.read")
    if hasattr(type(item), "__getitem__") and not isinstance(item, Sequence):
        raise InputError(f"expected a DataFrame or an array, not {holder}{_type_name(item)}")


def _type_name(value: object) -> str:
    return f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}".removeprefix(
        "builtins."
    )


def table_cells(table: object) -> Floats:
    """Copy a small frame or array into one float64 array."""
    if isinstance(table, pd.DataFrame):
        return np.hstack([np.empty((len(table), 0)), *frame_panels(table)])
    cells = array_cells(table)
    require_memory(16.0 * cells.size, f"a table of shape {cells.shape}", "pass a smaller one")
    return cells.astype(np.float64)


def is_missing(panel: NDArray[Any], missing_codes: MissingCodes) -> NDArray[np.bool_]:
    """Mark the values that are NaN, or equal a code in the panel's own precision."""
    mask: NDArray[np.bool_] = np.isnan(panel)
    for code in missing_codes:
        in_range = panel.dtype.kind == "f" and abs(code) <= np.finfo(panel.dtype).max
        mask |= panel == (panel.dtype.type if in_range else np.float64)(code)
    return mask


def dense(panel: Panel) -> NDArray[Any]:
    """Return a panel as an array, for work that cannot read sparse or out-of-core data."""
    if isinstance(panel, np.ndarray):
        return panel
    size = 17.0 * panel.shape[0] * panel.shape[1]  # A value takes 8 bytes, a copy 8 and a mask 1.
    request = "this works on a dense copy of the data, which"
    require_memory(size, request, "take fewer rows or columns")
    return np.asarray(panel.toarray())


def join_panels(panels: Iterable[Panel], missing_codes: MissingCodes) -> Floats:
    """Copy panels into one float64 array, with NaN for the missing values."""
    arrays = [np.where(is_missing(x, missing_codes), np.nan, x) for x in map(dense, panels)]
    return np.hstack(arrays, dtype=np.float64)


def with_ones(panels: Iterable[Panel], dtype: Any) -> Floats:
    """Join panels and a column of ones, so that one matrix product can also add the means."""
    arrays = [dense(panel) for panel in panels]
    return np.hstack([*arrays, np.ones((len(arrays[0]), 1), dtype)], dtype=dtype)


def consecutive_runs(positions: NDArray[np.intp]) -> list[slice]:
    """Cut positions into runs of consecutive ones, which can be sliced out without a copy."""
    breaks = np.flatnonzero(np.diff(positions) != 1)
    firsts, lasts = positions[np.append(0, breaks + 1)], positions[np.append(breaks, -1)]
    return list(map(slice, firsts.tolist(), (lasts + 1).tolist()))


def frame_panels(frame: pd.DataFrame, positions: NDArray[np.intp] | None = None) -> list[Panel]:
    """Split a frame, or some of its columns, into panels that stand side by side."""
    small = len(frame) <= _SHORT_COLUMN and frame.size <= _SMALL_FRAME
    if positions is not None and small and len(consecutive_runs(positions)) > 4:
        frame = frame.iloc[:, positions]
    elif positions is not None:
        _refuse_text(frame, positions)
        return [panel for run in consecutive_runs(positions) for panel in _run_panels(frame, run)]
    dtypes = set(frame.dtypes.to_numpy())
    if any(dtype.kind not in _NUMERIC_KINDS for dtype in dtypes):
        _refuse_text(frame, np.arange(frame.shape[1]))
    # float32 and float16 columns keep their type, because the missing-value code is compared in it.
    mixes_precisions = len(dtypes) > 1 and any(map(_is_narrow_float, dtypes))
    if mixes_precisions or not all(map(_is_plain_numpy, dtypes)):
        return [_column_panel(column) for _, column in frame.items()]
    if small:
        return [array_cells(frame.to_numpy(None if len(dtypes) == 1 else np.float64))]
    return _panels_in_place(frame)


def _run_panels(frame: pd.DataFrame, run: slice) -> list[Panel]:
    if run.stop - run.start > 4 and COPY_ON_WRITE:  # pandas 2 copies a slice across blocks.
        return frame_panels(frame.iloc[:, run])
    return [_column_panel(frame.iloc[:, position]) for position in range(run.start, run.stop)]


def holds_numbers(column: Series) -> bool:
    """Say whether a column can be analysed. Ordered categories can."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return bool(column.dtype.ordered)
    if column.dtype == np.dtype(object):
        types = set(map(type, column.dropna()))
        return all(issubclass(cls, (Real, Decimal, np.bool_)) for cls in types)
    return column.dtype.kind in _NUMERIC_KINDS or column.dtype.name.startswith("decimal")


def _refuse_text(frame: pd.DataFrame, positions: NDArray[np.intp]) -> None:
    kinds = np.array([dtype.kind for dtype in frame.dtypes.to_numpy()[positions]], str)
    to_check = positions[~np.isin(kinds, list(_NUMERIC_KINDS))].tolist()
    if bad := [position for position in to_check if not holds_numbers(frame.iloc[:, position])]:
        if unordered := [j for j in bad if isinstance(frame.dtypes.iloc[j], pd.CategoricalDtype)]:
            raise InputError(
                f"the data has unordered categories in {name_columns(unordered, frame.columns)}; "
                "read an SPSS, Stata or SAS file with ls.read, which keeps the answers' numbers; "
                "or give the order with .cat.set_categories([...], ordered=True); or drop them"
            )
        names = frame.columns[bad].tolist() if len(bad) <= 10 else "[...]"
        raise InputError(
            f"the data has text, dates or other values that are not real numbers in "
            f"{name_columns(bad, frame.columns)}; leave them out with .drop(columns={names}), "
            "convert them, or move labels to the index. For a file, see columns, exclude and "
            "levels of ls.read"
        )


def level_numbers(dtype: pd.CategoricalDtype) -> Floats:
    """Code ordered categories by their values if those are increasing numbers, else as 1, 2, …."""
    levels = dtype.categories
    numeric = levels.dtype.kind in "iuf" and levels.is_monotonic_increasing
    return levels.to_numpy(np.float64) if numeric else np.arange(1.0, len(levels) + 1)


def _is_plain_numpy(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind != "O"


def _is_narrow_float(dtype: Any) -> bool:
    return bool(dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8)


def _column_panel(column: Series) -> Panel:
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = level_numbers(column.dtype)
        return np.append(values, np.nan)[column.cat.codes.to_numpy(), np.newaxis]
    if _is_plain_numpy(column.dtype):
        return array_cells(column.to_numpy())[:, np.newaxis]
    dtype: Any = getattr(column.dtype, "subtype", column.dtype)  # A sparse column has a subtype.
    precision = f"f{dtype.itemsize}" if _is_narrow_float(dtype) else "f8"
    try:
        cells: Panel = column.to_numpy(precision, na_value=np.nan)
    except OverflowError:
        text = f"a number is too large for floating point in column {column.name!r}"
        raise InputError(text) from None
    return cells[:, np.newaxis]


def _panels_in_place(frame: pd.DataFrame) -> list[Panel]:
    """Return views of the blocks of memory behind a frame, which `to_numpy` would copy into one."""

    def column(position: int) -> NDArray[Any]:
        return frame.iloc[:, position].to_numpy()

    def shares_block_with_next(position: int) -> bool:
        block = column(position).base
        return block is not None and block is column(position + 1).base

    width = frame.shape[1]
    if width > 1 and any(map(shares_block_with_next, (0, (width - 1) // 2, width - 2))):
        # A row is a view, and not a copy, only if the frame is a single block.
        if np.may_share_memory(frame.iloc[0].to_numpy(), column(0)):
            return [array_cells(frame.to_numpy())]
        if width > 32 and COPY_ON_WRITE:  # pandas 2 copies a slice across blocks.
            halves = frame.iloc[:, : width // 2], frame.iloc[:, width // 2 :]
            return [panel for half in halves for panel in _panels_in_place(half)]
    return [array_cells(series.values)[:, np.newaxis] for _, series in frame.items()]
