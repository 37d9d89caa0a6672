"""The kinds of field in a saved model. Each turns a value into JSON, and checks it when read."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, NoReturn

import numpy as np

from loadstone._errors import NotAvailableError
from loadstone._saving.container import Reader, Writer


class Field(NamedTuple):
    """Both directions."""

    write: Callable[[Any, Writer], Any]
    read: Callable[[Any, Reader], Any]


def _checked(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError(f"expected {kinds[0].__name__}, not {value!r:.30}")
    return value


def _plain(kind: type) -> Field:
    return Field(lambda value, _: kind(value), lambda value, _: _checked(value, kind))


def whole(bits: int) -> Field:
    """Make the field of a number from 0 that fits in so many bits, as the core needs it to."""

    def read(value: Any, _: Reader) -> int:
        if not 0 <= _checked(value, int) < 2**bits:
            raise ValueError("a whole number is out of range")
        return int(value)

    return Field(_plain(int).write, read)


TEXT, FLAG, WHOLE = _plain(str), _plain(bool), whole(63)

# JSON has no NaN or infinity, so those are written as text.
NUMBER = Field(
    lambda value, _: float(value) if math.isfinite(value) else str(float(value)),
    lambda value, _: float(
        value if value in ("nan", "inf", "-inf") else _checked(value, float, int)
    ),
)


def count(dimension: str) -> Field:
    """Make the field of a whole number that is also the size of some arrays."""

    def read(value: Any, reader: Reader) -> int:
        reader.agree(dimension, WHOLE.read(value, reader))
        return int(value)

    def write(value: int, writer: Writer) -> int:
        return writer.sizes.setdefault(dimension, int(value))

    return Field(write, read)


def one_of(names: Iterable[str]) -> Field:
    """Make the field of a name."""
    return named({name: name for name in names})


def named(values: Mapping[str, Any]) -> Field:
    """Make the field of a number of the core's, stored by name so that the core may renumber."""
    names = {value: name for name, value in values.items()}
    return Field(lambda value, _: names[value], lambda name, _: values[name])


def floats(*dimensions: str) -> Field:
    """Make the field of an array of doubles. Dimensions of the same name must agree."""

    def read(reference: Any, reader: Reader) -> Any:
        values = reader.array(reference)
        for dimension, size in zip(dimensions, values.shape, strict=True):
            reader.agree(dimension, size)
        return values.astype(np.float64, casting="no", copy=False)

    return Field(lambda values, writer: writer.array(np.asarray(values, np.float64)), read)


def positions(
    among: str, length: str | None = None, into: Callable[[Any], Any] = np.array
) -> Field:
    """Make the field of some positions along a dimension, which comes earlier."""

    def read(reference: Any, reader: Reader) -> Any:
        values = reader.array(reference).astype(np.intp, casting="same_kind")
        if values.ndim != 1 or ((values < 0) | (values >= reader.size(among))).any():
            raise ValueError("a position is out of range")
        if length:
            reader.agree(length, len(values))
        return into(values)

    return Field(lambda values, writer: writer.array(np.array(values, np.int64)), read)


def selection(among: str, length: str) -> Field:
    """Make the field of rising positions, stored as a flag for each of all there are.

    A small file then cannot claim any number of rows that were left out.
    """

    def read(reference: Any, reader: Reader) -> Any:
        flags = reader.array(reference).astype(bool, casting="no", copy=False)
        (size,), chosen = flags.shape, np.flatnonzero(flags)
        reader.agree(among, size)
        reader.agree(length, len(chosen))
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


def of_rows(field: Field) -> Field:
    """Allow None, and write that for a model that is saved without its rows."""
    write, read = optional(field)
    return Field(lambda value, writer: write(value if writer.keeps_rows else None, writer), read)


class _LeftOut:
    """Stands for the rows' weights. With None, a weighted fit would pass for an unweighted one."""

    def __len__(self) -> NoReturn:
        raise NotAvailableError(
            "this needs the rows' weights, or which rows were supplementary, "
            "and the model was saved with rows=False"
        )

    max = __len__


def row_weights(field: Field) -> Field:
    """Allow None, and say only that there were weights in a model saved without its rows."""
    whole_field = optional(field)

    def write(value: Any, writer: Writer) -> Any:
        if value is not None and (isinstance(value, _LeftOut) or not writer.keeps_rows):
            return "left out"
        return whole_field.write(value, writer)

    return Field(
        write,
        lambda value, reader: (
            _LeftOut() if value == "left out" else whole_field.read(value, reader)
        ),
    )


def flag_or(field: Field) -> Field:
    """Allow True and False."""
    return Field(
        lambda value, writer: value if isinstance(value, bool) else field.write(value, writer),
        lambda value, reader: value if isinstance(value, bool) else field.read(value, reader),
    )


def list_of(field: Field, into: Callable[[Any], Any] = tuple) -> Field:
    """Make the field of any number of values."""
    return Field(
        lambda values, writer: [field.write(value, writer) for value in values],
        lambda values, reader: into(field.read(value, reader) for value in _checked(values, list)),
    )


def record(build: Callable[..., Any], /, **fields: Field) -> Field:
    """Make the field of an object with these attributes, which `build` takes by name."""
    return Field(
        lambda value, writer: {
            name: field.write(getattr(value, name), writer) for name, field in fields.items()
        },
        lambda value, reader: build(
            **{name: field.read(value[name], reader) for name, field in fields.items()}
        ),
    )


def parts(**fields: Field) -> Field:
    """Make the field of a plain tuple, whose parts the file names."""
    return Field(
        lambda values, writer: {
            name: field.write(value, writer)
            for (name, field), value in zip(fields.items(), values, strict=True)
        },
        lambda value, reader: tuple(
            field.read(value[name], reader) for name, field in fields.items()
        ),
    )


def mapping(keys: Field, values: Field) -> Field:
    """Make the field of a dictionary, as a list of pairs."""
    write, read = list_of(parts(key=keys, value=values), dict)
    return Field(lambda pairs, writer: write(pairs.items(), writer), read)
