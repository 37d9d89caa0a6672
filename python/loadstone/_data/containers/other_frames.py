"""Data frames of polars, Arrow and whatever else narwhals knows. They are read as pandas'."""

from importlib import import_module
from typing import Any

import pandas as pd

from loadstone._base import Floats, InputError, Labels, MissingCodes
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.containers.pandas_frames import FRAMES
from loadstone._data.rows import CategoryTypes, Rows


class OtherFrameAdapter(Adapter):
    """The pandas frame shares the other frame's memory wherever it can."""

    def accepts(self, data: Any) -> bool:
        return hasattr(type(data), "columns") and _as_narwhals(data) is not None

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        return FRAMES.read(self.as_pandas(data), missing_codes, positions)

    def read_new(
        self, data: Any, missing_codes: MissingCodes, columns: Labels | None, types: CategoryTypes
    ) -> tuple[Rows, bool]:
        return FRAMES.read_new(self.as_pandas(data), missing_codes, columns, types)

    def wrap(self, data: Any, values: Floats, labels: Labels) -> Any:
        columns, nw = dict(zip(map(str, labels), values.T, strict=True)), _narwhals()
        return nw.from_dict(
            columns, backend=nw.get_native_namespace(_as_narwhals(data))
        ).to_native()

    def as_pandas(self, data: Any) -> Any:
        frame = _as_narwhals(data)
        columns = {column.name: _column_values(column) for column in frame.iter_columns()}
        index = _pop_index(columns, data.schema) if frame.implementation.is_pyarrow() else None
        return pd.DataFrame(columns, index, copy=False)


def _narwhals() -> Any:
    return import_module("narwhals.stable.v1")  # This import is slow.


def _as_narwhals(data: Any) -> Any:
    """Return the data as a narwhals frame, or None if it is not a frame."""
    nw = _narwhals()
    if type(data).__name__ == "RecordBatch":  # narwhals takes Arrow's batches only as a table.
        data = import_module("pyarrow").Table.from_batches([data])
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.NarwhalsError as error:
        raise InputError(f"the frame cannot be read: {error}") from None
    if isinstance(frame, nw.LazyFrame):
        raise InputError("the frame is lazy: collect it first")
    return frame if isinstance(frame, nw.DataFrame) else None


def _pop_index(columns: dict[str, Any], schema: Any) -> Labels | None:
    """Take out the columns in which Arrow keeps a pandas index: they are labels, not variables."""
    stored = (schema.pandas_metadata or {}).get("index_columns", ())  # A range has no column.
    levels = [
        pd.Index(columns.pop(name), name=None if name.startswith("__index_level_") else name)
        for name in stored
        if isinstance(name, str) and name in columns
    ]
    return pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else next(iter(levels), None)


def _column_values(column: Any) -> Any:
    nw = _narwhals()
    if column.dtype == nw.Enum:
        levels = column.cat.get_categories().to_list()
        return pd.Categorical(column.to_numpy(), levels, ordered=True)
    if column.dtype == nw.Categorical:
        if column.implementation.is_pyarrow():  # Arrow's dictionaries can be ordered.
            return column.to_native().to_pandas().array
        return pd.Categorical(column.to_list())
    if column.dtype.is_nested():  # As objects, these are refused or ignored as text is.
        return pd.Series(column.to_list(), dtype=object).to_numpy()
    is_too_wide_for_numpy = column.dtype in (nw.Int128, nw.UInt128)
    return (column.cast(nw.Float64) if is_too_wide_for_numpy else column).to_numpy()
