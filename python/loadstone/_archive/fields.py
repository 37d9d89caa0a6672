"""The kinds of field in a saved model. Each turns a value into JSON, and checks it when read."""

import math
from collections.abc import Callable, Iterable
from enum import Enum
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn

import numpy as np

from loadstone._archive.container import Reader, Writer
from loadstone._base import NotAvailableError


class Field(NamedTuple):
    """A field converts a value to JSON and back."""

    write: Callable[[Any, Writer], Any]
    read: Callable[[Any, Reader], Any]
    attribute: str = ""

    def at(self, attribute: str) -> "Field":
        """Name the attribute that holds the value in a `record`, if the file's key is another."""
        return self._replace(attribute=attribute)


def _expect(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError(f"expected {kinds[0].__name__}, not {value!r:.30}")
    return value


def _plain(kind: type) -> Field:
    return Field(lambda value, _: kind(value), lambda value, _: _expect(value, kind))


def whole(bits: int) -> Field:
    """Make the field of an unsigned integer of this many bits, as the core requires."""

    def read(value: Any, _: Reader) -> int:
        if not 0 <= _expect(value, int) < 2**bits:
            raise ValueError("a whole number is out of range")
        return int(value)

    return Field(_plain(int).write, read)


TEXT, FLAG, WHOLE = _plain(str), _plain(bool), whole(63)

# JSON has no NaN or infinity, so those are written as text.
NUMBER = Field(
    lambda x, _: float(x) if math.isfinite(x) else str(float(x)),
    lambda x, _: float(x if x in ("nan", "inf", "-inf") else _expect(x, float, int)),
)


def _read_finite(stored: Any, reader: Reader) -> float:
    if not math.isfinite(number := NUMBER.read(stored, reader)):
        raise ValueError("a number is not finite")
    return float(number)


FINITE = Field(NUMBER.write, _read_finite)


def count(dimension: str) -> Field:
    """Make the field of a whole number that is also the size of some arrays."""

    def read(value: Any, reader: Reader) -> int:
        reader.check_size(dimension, WHOLE.read(value, reader))
        return int(value)

    def write(value: int, writer: Writer) -> int:
        return writer.sizes.setdefault(dimension, int(value))

    return Field(write, read)


def one_of(names: Iterable[str]) -> Field:
    """Make the field of a name."""
    known = {name: name for name in names}
    return Field(lambda name, _: known[name], lambda name, _: known[name])


def member(enum: type[Enum]) -> Field:
    """Make the field of an enum's member. It is stored by name, so that the core may renumber."""
    return Field(lambda value, _: value.name, lambda name, _: enum[name])


def floats(*dimensions: str, finite: bool = True) -> Field:
    """Make the field of an array of doubles. Dimensions of the same name must agree."""

    def read(reference: Any, reader: Reader) -> Any:
        values = reader.array(reference)
        for dimension, size in zip(dimensions, values.shape, strict=True):
            reader.check_size(dimension, size)
        if finite and not reader.is_as_saved and not np.isfinite(values).all():
            raise ValueError("an array is not finite")
        return values.astype(np.float64, casting="no", copy=False)

    return Field(lambda values, writer: writer.array(np.asarray(values, np.float64)), read)


def positions(
    among: str, length: str | None = None, into: Callable[[Any], Any] = np.array
) -> Field:
    """Make the field of indices into a dimension that was read earlier. None is saved as empty."""

    def read(reference: Any, reader: Reader) -> Any:
        values = reader.array(reference).astype(np.intp, casting="same_kind")
        if values.ndim != 1 or ((values < 0) | (values >= reader.size(among))).any():
            raise ValueError("a position is out of range")
        if length:
            reader.check_size(length, len(values))
        return into(values)

    def write(values: Any, writer: Writer) -> Any:
        return writer.array(np.array(() if values is None else values, np.int64))

    return Field(write, read)


def selection(among: str, length: str) -> Field:
    """Make the field of increasing indices, stored as a boolean mask over their dimension.

    The mask keeps a small file from claiming an arbitrarily large number of dropped rows.
    """

    def read(reference: Any, reader: Reader) -> Any:
        flags = reader.array(reference).astype(bool, casting="no", copy=False)
        (size,), chosen = flags.shape, np.flatnonzero(flags)
        reader.check_size(among, size)
        reader.check_size(length, len(chosen))
        return chosen

    def write(chosen: Any, writer: Writer) -> Any:
        flags = np.zeros(writer.sizes[among], bool)
        flags[chosen] = True
        return writer.array(flags)

    return Field(write, read)


def optional(field: Field) -> Field:
    """Allow None."""
    return Field(
        lambda value, writer: None if value is None else field.write(value, writer),
        lambda value, reader: None if value is None else field.read(value, reader),
    )


def if_rows_saved(field: Field) -> Field:
    """Allow None, and write that for a model that is saved without its rows."""
    write, read, _ = optional(field)
    return Field(lambda value, writer: write(value if writer.keeps_rows else None, writer), read)


class _LeftOut:
    """Replaces unsaved row weights. With None, a weighted fit would seem unweighted."""

    def __len__(self) -> NoReturn:
        raise NotAvailableError(
            "this needs the rows' weights, or which rows were supplementary, "
            "and the model was saved with rows=False"
        )

    max = __len__


def row_weights(field: Field) -> Field:
    """Allow None, and say only that there were weights in a model saved without its rows."""
    nullable = optional(field)

    def write(value: Any, writer: Writer) -> Any:
        if value is not None and (isinstance(value, _LeftOut) or not writer.keeps_rows):
            return "left out"
        return nullable.write(value, writer)

    def read(value: Any, reader: Reader) -> Any:
        return _LeftOut() if value == "left out" else nullable.read(value, reader)

    return Field(write, read)


def or_bool(field: Field) -> Field:
    """Allow True and False."""
    return Field(
        lambda value, writer: value if isinstance(value, bool) else field.write(value, writer),
        lambda value, reader: value if isinstance(value, bool) else field.read(value, reader),
    )


def list_of(field: Field, into: Callable[[Any], Any] = tuple) -> Field:
    """Make the field of any number of values."""
    return Field(
        lambda values, writer: [field.write(value, writer) for value in values],
        lambda values, reader: into(field.read(value, reader) for value in _expect(values, list)),
    )


def record(build: Callable[..., Any], /, **fields: Field) -> Field:
    """Make the field of an object. The keywords are the file's keys, which must never change.

    A key's value is in the attribute of the same name, or at the dotted path that `Field.at` gives.
    `build` takes each value by the last name of its path.
    """
    paths = {key: field.attribute or key for key, field in fields.items()}

    def write(owner: Any, writer: Writer) -> Any:
        return {key: fields[key].write(attrgetter(paths[key])(owner), writer) for key in fields}

    def read(stored: Any, reader: Reader) -> Any:
        names = {key: path.rpartition(".")[2] for key, path in paths.items()}
        return build(**{name: fields[key].read(stored[key], reader) for key, name in names.items()})

    return Field(write, read)


def pop_into(cls: Any, values: dict[str, Any]) -> Any:
    """Make a named tuple of those values that are its fields, and remove them from the rest."""
    return cls(**{name: values.pop(name) for name in cls._fields if name in values})


def parts(**fields: Field) -> Field:
    """Make the field of a plain tuple, whose parts the file names."""

    def write(values: Any, writer: Writer) -> Any:
        pairs = zip(fields, values, strict=True)
        return {key: fields[key].write(value, writer) for key, value in pairs}

    def read(stored: Any, reader: Reader) -> Any:
        return tuple(field.read(stored[key], reader) for key, field in fields.items())

    return Field(write, read)


def mapping(keys: Field, values: Field) -> Field:
    """Make the field of a dictionary, as a list of pairs."""
    write, read, _ = list_of(parts(key=keys, value=values), dict)
    return Field(lambda pairs, writer: write(pairs.items(), writer), read)


def _write_codes(codes: tuple[float, ...], writer: Writer) -> Any:
    saved = list_of(NUMBER).write(codes, writer)
    return saved if len(saved) > 1 else next(iter(saved), None)


def _read_codes(saved: Any, reader: Reader) -> tuple[float, ...]:
    codes = saved if isinstance(saved, list) else [] if saved is None else [saved]
    return tuple(code for code in list_of(NUMBER).read(codes, reader) if not math.isnan(code))


MISSING_CODES = Field(_write_codes, _read_codes)
"""The codes for missing values are saved as null, one number, or a list."""
