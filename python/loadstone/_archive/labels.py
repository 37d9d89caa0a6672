"""pandas' labels in a saved model."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from operator import attrgetter
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from loadstone._archive.container import Reader, Writer
from loadstone._archive.fields import Field
from loadstone._base import InputError, Labels

# A label of a type that JSON lacks is stored as {kind: text or parts}. Subclasses precede bases.
_TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, float.__repr__, float),
    "nat": (type(pd.NaT), str, lambda _: pd.NaT),
    "timestamp": (pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": (datetime.datetime, str, datetime.datetime.fromisoformat),
    "date": (datetime.date, str, datetime.date.fromisoformat),
    "time": (datetime.time, str, datetime.time.fromisoformat),
    "duration": (pd.Timedelta, pd.Timedelta.isoformat, pd.Timedelta),
    "timedelta": (
        datetime.timedelta,
        attrgetter("days", "seconds", "microseconds"),
        lambda parts: datetime.timedelta(*parts),
    ),
    "period": (
        pd.Period,
        attrgetter("ordinal", "freqstr"),
        lambda parts: pd.Period(ordinal=parts[0], freq=parts[1]),
    ),
    "interval": (
        pd.Interval,
        lambda value: _write_label((value.left, value.right, value.closed)),
        lambda parts: pd.Interval(*_read_label(parts)),
    ),
    "uuid": (UUID, str, UUID),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "na": (type(pd.NA), str, lambda _: pd.NA),
}


def _write_label(label: Any, _: object = None) -> Any:
    if type(label) is str:
        return label
    if isinstance(label, (np.datetime64, np.timedelta64)):  # Their `item` may be a bare integer.
        label = pd.Index([label])[0]
    elif isinstance(label, (np.number, np.bool_)):
        label = label.item()
    if label is None or isinstance(label, (str, int)):
        return label
    if isinstance(label, tuple):
        return [_write_label(part) for part in label]
    for name, (kind, write, _read) in _TAGGED.items():
        if isinstance(label, kind):
            return {name: write(label)}
    raise InputError(f"a label of type {type(label).__name__} cannot be saved; make it text")


def _read_label(stored: Any, _: object = None) -> Any:
    if isinstance(stored, dict):
        ((name, value),) = stored.items()
        return _TAGGED[name][2](value)
    return tuple(map(_read_label, stored)) if isinstance(stored, list) else stored


def _write_index(index: Any, writer: Writer) -> dict[str, Any]:
    def inner(values: Any) -> dict[str, Any]:
        is_range = isinstance(values, pd.RangeIndex)
        return _write_index(pd.Index(values.to_numpy()) if is_range else values, writer)

    def array(values: Any) -> dict[str, Any]:
        return writer.array(np.asarray(values))

    stored: dict[str, Any]
    if isinstance(index, pd.MultiIndex):
        codes = [array(level) for level in index.codes]
        return {"kind": "multi", "levels": list(map(inner, index.levels)), "codes": codes}
    if isinstance(index, pd.RangeIndex):
        stored = {"kind": "range", "range": [index.start, index.stop, index.step]}
    elif isinstance(index, pd.CategoricalIndex):
        stored = {"kind": "categorical", "categories": inner(index.categories)}
        stored |= {"codes": array(index.codes), "ordered": bool(index.ordered)}
    elif isinstance(index, pd.IntervalIndex):
        stored = {"kind": "interval", "left": inner(index.left), "right": inner(index.right)}
        stored |= {"closed": index.closed}
    elif isinstance(index, pd.PeriodIndex):
        stored = {"kind": "period", "values": array(index.asi8), "frequency": index.freqstr}
    elif isinstance(index, pd.DatetimeIndex):
        times = (index.tz_convert(None) if index.tz else index).to_numpy()
        stored = {"kind": "datetime", "values": array(times), "frequency": index.freqstr}
        stored |= {"zone": index.tz and _zone_name(index.tz)}
    elif isinstance(index.dtype, np.dtype) and index.dtype.kind in "biufm":
        stored = {"kind": "array", "values": array(index)}
    else:
        stored = {"kind": "list", "values": list(map(_write_label, index.tolist()))}
        stored |= {"dtype": index.dtype.name if index.dtype.name in _LIST_TYPES else "object"}
    return stored | {"name": _write_label(index.name)}


# A list of labels may have these dtypes. "str" is new in pandas 3, and means objects before it.
_LIST_TYPES = {"object", "str", "string", "boolean", "Float32", "Float64"} | {
    f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


def _zone_name(zone: datetime.tzinfo) -> str:
    """Return the name in the time zone database, or else the offset from UTC."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return str(name or datetime.timezone(zone.utcoffset(None) or datetime.timedelta()))


def _read_nested(stored: Any, reader: Reader) -> Labels:
    """Read a nested index. A range is refused, as pandas would expand it, whatever its length."""
    if stored["kind"] == "range":
        raise ValueError("its labels have a range within them")
    return _read_index(stored, reader)


def _read_index(stored: Any, reader: Reader) -> Labels:
    def inner(name: str) -> Labels:
        return _read_nested(stored[name], reader)

    index: Any
    match stored["kind"]:
        case "multi":
            levels = [_read_nested(level, reader) for level in stored["levels"]]
            codes: Any = [reader.array(level) for level in stored["codes"]]
            return pd.MultiIndex(levels, codes, names=[level.name for level in levels])  # type: ignore[arg-type]
        case "range":
            index = pd.RangeIndex(*stored["range"])
        case "categorical":
            dtype = pd.CategoricalDtype(inner("categories"), stored["ordered"])
            index = pd.Index(pd.Categorical.from_codes(reader.array(stored["codes"]), dtype=dtype))
        case "interval":
            index = pd.IntervalIndex.from_arrays(inner("left"), inner("right"), stored["closed"])
        case "period":
            ordinals = reader.array(stored["values"])
            index = pd.Index(pd.arrays.PeriodArray(ordinals, pd.PeriodDtype(stored["frequency"])))
        case "datetime":
            index = pd.DatetimeIndex(reader.array(stored["values"]))
            if stored["zone"] is not None:
                if stored["zone"].startswith("dateutil"):  # pandas would open it as a path.
                    raise ValueError("a time zone is not a name or an offset")
                index = index.tz_localize("UTC").tz_convert(stored["zone"])
            with suppress(ValueError):  # A custom calendar cannot be rebuilt from its name.
                index = pd.DatetimeIndex(index, freq=stored["frequency"])
        case "array":
            index = pd.Index(reader.array(stored["values"]))
        case "list" if stored["dtype"] in _LIST_TYPES:
            values, kind = list(map(_read_label, stored["values"])), stored["dtype"]
            index = pd.Index(values, None if kind == "str" else kind, tupleize_cols=False)
        case _:
            raise ValueError("its labels are of an unknown kind")
    named: Labels = index.set_names([_read_label(stored["name"])])
    return named


LABEL = Field(_write_label, _read_label)


def labels(dimension: str | None = None) -> Field:
    """Make the field of an Index."""

    def read(stored: Any, reader: Reader) -> Labels:
        index = _read_index(stored, reader)
        if dimension:
            reader.check_size(dimension, len(index))
        return index

    return Field(_write_index, read)


CATEGORIES = Field(
    lambda dtype, writer: _write_index(pd.CategoricalIndex([], dtype=dtype), writer),
    lambda stored, reader: pd.CategoricalIndex(_read_nested(stored, reader)).dtype,
)


def _write_membership(frame: pd.DataFrame, writer: Writer) -> dict[str, Any]:
    if not writer.keeps_rows:  # The dtypes go too, as they hold categories that no active row has.
        frame = frame.iloc[:0].reset_index(drop=True).astype(object)
    values = [_write_index(pd.Index(column), writer) for _, column in frame.items()]
    index, columns = (_write_index(axis, writer) for axis in frame.axes)
    return {"index": index, "columns": columns, "values": values}


def _read_membership(stored: Any, reader: Reader) -> pd.DataFrame:
    values = {j: _read_nested(column, reader).array for j, column in enumerate(stored["values"])}
    frame = pd.DataFrame(values).set_axis(_read_index(stored["index"], reader))
    return frame.set_axis(labels("groupings").read(stored["columns"], reader), axis=1)


MEMBERSHIP = Field(_write_membership, _read_membership)
