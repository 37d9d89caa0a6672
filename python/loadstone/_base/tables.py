"""Result tables, built when first asked for."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Generic, Self, TypeVar, cast, overload

import numpy as np
import pandas as pd

from loadstone._base.errors import InputError, listing
from loadstone._base.types import COPY_ON_WRITE, Floats, Labels, Series

T = TypeVar("T", bound=pd.DataFrame | Series)


class table(Generic[T]):  # noqa: N801 (a decorator, named as `property` is)
    """A read-only property for a DataFrame or Series, which is built once.

    Each access gives a copy, so whatever a caller does to it leaves the result as it was. Under
    pandas 3 the cells are copied only when they are written to.
    """

    def __init__(self, build: Callable[[Any], T]) -> None:
        self._build, self._name = build, build.__name__
        self.__doc__ = build.__doc__

    @overload
    def __get__(self, result: None, owner: type) -> Self: ...
    @overload
    def __get__(self, result: object, owner: type) -> T: ...
    def __get__(self, result: object, owner: type) -> Self | T:
        if result is None:
            return self
        built = result.__dict__.get(self._name)
        if built is None:
            built = result.__dict__[self._name] = self._build(result)
        return cast("T", built.copy(deep=not COPY_ON_WRITE))

    def __set__(self, result: object, value: object) -> None:
        raise AttributeError(f"{self._name} is read-only")


def frame(values: Floats, index: Labels | None, columns: Labels, copy: bool = True) -> pd.DataFrame:
    """Label an array. A frame without a copy must be its only one, and be kept while it is used."""
    return pd.DataFrame(values, index, columns, copy=copy)


def series(values: Floats, index: Labels | None, name: str) -> Series:
    """Label a copy of a vector."""
    return pd.Series(values, index, name=name, copy=True)


@lru_cache(maxsize=64)
def numbered(prefix: str, count: int) -> Labels:
    """Make the labels PC1, PC2, …. Building an Index takes longer than a small fit."""
    return pd.Index([f"{prefix}{number}" for number in range(1, count + 1)])


def axis_of(wanted: Any, labels: Labels, verb: str, noun: str = "component") -> int:
    """Find a component or factor by its name, or by its number from 1."""
    names = labels.tolist()
    if isinstance(wanted, str) and wanted in names:
        return names.index(wanted)
    if np.issubdtype(type(wanted), np.integer) and 1 <= wanted <= len(names):
        return int(wanted) - 1
    axes = listing(names, noun)
    raise InputError(f"cannot {verb} {wanted!r}: the fit has {axes}, named so or numbered from 1")


def flip_signs(names: Sequence[object], labels: Labels, noun: str) -> Floats:
    """Return −1 for each named axis, and 1 for the rest."""
    axes = labels.tolist()
    if unknown := [name for name in names if not isinstance(name, str) or name not in axes]:
        raise InputError(f"cannot flip {listing(unknown, noun)}: the fit has {listing(axes, noun)}")
    return np.where(labels.isin(names), -1.0, 1.0)


def ratio(numerator: Floats, denominator: Floats, undefined: float = np.nan) -> Floats:
    """Divide, with `undefined` where the denominator is zero."""
    out = np.full_like(numerator, undefined)
    return np.divide(numerator, denominator, out=out, where=denominator != 0)
