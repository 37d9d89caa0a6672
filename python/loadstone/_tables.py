"""Result tables, built when first asked for."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, Self, TypeVar, cast, overload

import numpy as np
import pandas as pd

from loadstone._types import Floats, Labels, Series

T = TypeVar("T", bound=pd.DataFrame | Series)


class table(Generic[T]):  # noqa: N801 (a decorator, named as `property` is)
    """A read-only property for a DataFrame or Series, which is built once.

    Each access gives a shallow copy, so whatever a caller does to it leaves the result as it was.
    """

    def __init__(self, build: Callable[[Any], T]) -> None:
        self._build = build
        self._name = build.__name__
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
        return cast("T", built.copy(deep=False))

    def __set__(self, result: object, value: object) -> None:
        raise AttributeError(f"{self._name} is read-only")


def frame(values: Floats, index: Labels | None, columns: Labels) -> pd.DataFrame:
    """Label an array without copying it."""
    values.setflags(write=False)  # pandas 2 would let a shallow copy write through
    return pd.DataFrame(values, index, columns, copy=False)


def series(values: Floats, index: Labels | None, name: str) -> Series:
    """Label a vector without copying it."""
    values.setflags(write=False)
    return pd.Series(values, index, name=name, copy=False)


@lru_cache(maxsize=64)
def numbered(prefix: str, count: int) -> Labels:
    """Make the labels PC1, PC2, …. Building an Index takes longer than a small fit."""
    return pd.Index([f"{prefix}{number}" for number in range(1, count + 1)])


def ratio(numerator: Floats, denominator: Floats, undefined: float = np.nan) -> Floats:
    """Divide, with `undefined` where the denominator is zero."""
    out = np.full_like(numerator, undefined)
    return np.divide(numerator, denominator, out=out, where=denominator != 0)
