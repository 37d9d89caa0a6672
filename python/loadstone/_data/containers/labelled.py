"""Another container with labels laid over it, or with some of its columns selected."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from loadstone._base import Floats, InputError, Labels, MissingCodes
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.containers.pandas_frames import FRAMES
from loadstone._data.labels import positions_of
from loadstone._data.rows import CategoryTypes, Rows
from loadstone._data.selection import selected_positions


@dataclass(frozen=True)
class Labelled:
    """`columns` labels all the columns of `values`, of which `positions` selects some."""

    values: Any
    index: Labels | None = None
    columns: Labels | None = None
    positions: Positions = None


class LabelledAdapter(Adapter):
    """A subclass reads another library's container, by turning it into a `Labelled` in `unpack`."""

    def __init__(self, adapter_for: Callable[[Any], Adapter]) -> None:
        self._adapter_for = adapter_for

    def accepts(self, data: Any) -> bool:
        return isinstance(data, Labelled)

    def unpack(self, data: Any) -> Labelled:
        """Separate the values from their labels."""
        assert isinstance(data, Labelled)
        return data

    def describe(self, data: Any, index: Labels | None, columns: Labels | None, select: Any) -> Any:
        """Return a container that has these labels, and only the selected columns."""
        adapter = self._adapter_for(data)
        if isinstance(adapter, LabelledAdapter):
            table = adapter.unpack(data)
        else:
            table = Labelled(values := adapter.as_pandas(data), None, adapter.columns(values))
        values, inner = table.values, self._adapter_for(table.values)
        p, is_frame = inner.width(values), inner.columns(values) is not None
        if columns is not None:
            _require_length("columns", columns, p, "columns")
            if is_frame:  # A frame finds its categories, and a lazy one its scores, by name.
                values = values.copy(deep=False)
                values.columns = columns
            table = replace(table, values=values, columns=columns)
        if select is not None:
            positions = selected_positions("select", select, table.columns, p, "column")
            if not len(positions):
                raise InputError("select leaves no columns to analyse")
            table = replace(table, positions=positions)
        if index is not None:
            return replace(table, index=index)
        if is_frame and inner.is_lazy:  # Only the frame itself knows its rows' labels.
            return values if table.positions is None else values.iloc[:, table.positions.tolist()]
        return table

    def columns(self, data: Any) -> Labels | None:
        table = self.unpack(data)
        if table.positions is None:
            return table.columns
        return (
            pd.Index(table.positions) if table.columns is None else table.columns[table.positions]
        )

    def width(self, data: Any) -> int:
        table = self.unpack(data)
        if table.positions is not None:
            return len(table.positions)
        return self._adapter_for(table.values).width(table.values)

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        table = self.unpack(data)
        if table.positions is not None:
            positions = table.positions if positions is None else table.positions[positions]
        rows = self._adapter_for(table.values).read(table.values, missing_codes, positions)
        if (columns := table.columns) is not None:
            columns = columns.copy(deep=True) if positions is None else columns[positions]
            rows = rows._replace(columns=columns)
        if table.index is None:
            return rows
        _require_length("index", table.index, rows.n_rows, "rows")
        # The labels are in memory, so the scores that go with them are too.
        return rows._replace(row_labels=table.index.copy(deep=True), lazy=None)

    def read_new(
        self, data: Any, missing_codes: MissingCodes, columns: Labels | None, types: CategoryTypes
    ) -> tuple[Rows, bool]:
        table = self.unpack(data)
        adapter = self._adapter_for(table.values)
        if adapter.columns(table.values) is not None:
            frame = self.as_pandas(self.load(table, "this call"))
            return FRAMES.read_new(frame, missing_codes, columns, types)
        if table.index is None and table.columns is None and table.positions is None:
            return adapter.read_new(table.values, missing_codes, columns, types)
        order: Any = slice(None)
        if columns is not None and table.columns is not None:
            own = table.columns if table.positions is None else table.columns[table.positions]
            order = positions_of(columns, own, "the new data")
        positions = None if isinstance(order, slice) else order
        return LabelledAdapter(self._adapter_for).read(table, missing_codes, positions), False

    def wrap(self, data: Any, values: Floats, labels: Labels) -> Any:
        table = self.unpack(data)
        if table.index is None and isinstance(table.values, pd.DataFrame):
            return FRAMES.wrap(table.values, values, labels)
        if table.index is None and table.columns is None:
            return values
        index = None if table.index is None else table.index.view()
        return pd.DataFrame(values, index, labels.view(), copy=False)

    def as_pandas(self, data: Any) -> Any:
        if not (isinstance(data, Labelled) and isinstance(frame := data.values, pd.DataFrame)):
            return data
        frame = frame.copy(deep=False) if data.positions is None else frame.iloc[:, data.positions]
        if data.index is not None:
            _require_length("index", data.index, len(frame), "rows")
            frame.index = data.index
        return frame

    def load(self, data: Any, purpose: str, n_rows: int | None = None) -> Any:
        table = self.unpack(data)
        adapter, values = self._adapter_for(table.values), table.values
        if table.positions is not None and adapter.is_out_of_core:  # Only those are loaded.
            values = adapter.choose_columns(values, table.positions)
            columns = None if table.columns is None else table.columns[table.positions]
            table = replace(table, columns=columns, positions=None)
        return replace(table, values=self._adapter_for(values).load(values, purpose, n_rows))


def _require_length(name: str, labels: Labels, count: int, noun: str) -> None:
    if len(labels) != count:
        raise InputError(f"{name} has {len(labels):,} labels, and the data {count:,} {noun}")
