"""Another container with labels laid over it, or with some of its columns selected."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from loadstone._base import Floats, InputError, Labels, MissingCodes
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.containers.pandas_frames import FRAMES, descriptions_of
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
        is_frame = inner.columns(values) is not None
        if columns is not None:
            if table.positions is not None:
                raise InputError("give columns and select to the same Observations")
            _require_length("columns", columns, inner.width(values), "columns")
            if is_frame:  # A frame finds its categories, and a lazy one its scores, by name.
                values = _renamed(values, columns)
            table = replace(table, values=values, columns=columns)
        if select is not None:
            positions = selected_positions(
                "select", select, self.columns(table), self.width(table), "column"
            )
            if not len(positions):
                raise InputError("select leaves no columns to analyse")
            if table.positions is not None:  # This selects among an earlier selection.
                positions = table.positions[positions]
            table = replace(table, positions=positions)
        if index is not None:
            return replace(table, index=index)
        if is_frame and inner.is_lazy and table.index is None:  # Only it knows its rows' labels.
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
        plain = LabelledAdapter(self._adapter_for)
        order: Any = slice(None)
        if columns is not None and (own := plain.columns(table)) is not None:
            # Positions are labels only to a fit whose columns were selected by position too.
            by_name = table.columns is not None or _are_positions(columns)
            order = positions_of(columns, own, "the new data") if by_name else order
        return plain.read(table, missing_codes, None if isinstance(order, slice) else order), False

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


def _are_positions(columns: Labels) -> bool:
    return columns.dtype.kind == "i" and not isinstance(columns, pd.RangeIndex)


def _renamed(frame: Any, columns: Labels) -> Any:
    """Give a frame other labels, and move its columns' descriptions to those."""
    renamed = frame.copy(deep=False)
    renamed.columns = columns
    if isinstance(frame, pd.DataFrame) and (texts := descriptions_of(frame, frame.columns)):
        pairs = zip(frame.columns, columns, strict=True)
        renamed.attrs = {"descriptions": {new: texts[old] for old, new in pairs if old in texts}}
    return renamed


def _require_length(name: str, labels: Labels, count: int, noun: str) -> None:
    if len(labels) != count:
        raise InputError(f"{name} has {len(labels):,} labels, and the data {count:,} {noun}")
