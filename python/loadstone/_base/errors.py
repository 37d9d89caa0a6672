"""Errors and warnings, and how their messages name columns."""

import sys
import warnings
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from loadstone._base.messages import Message
from loadstone._base.types import Labels


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause."""

    __module__ = "loadstone"

    def __init__(self, *parts: object) -> None:
        super().__init__(Message(*parts))


class FitWarning(UserWarning):
    """The fit ran, but something in it needs a look."""

    __module__ = "loadstone"


class NotAvailableError(InputError, AttributeError):
    """A result lacks a part, because of what it was fitted to. `hasattr` says False."""


def warn_caller(messages: Iterable[str]) -> None:
    """Issue warnings at the nearest line outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "loadstone":
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, FitWarning, stacklevel=level)


def listing(labels: Sequence[object], noun: str = "column") -> str:
    """Name the first few labels and count the rest: "columns 'a', 'b' and 7 more"."""
    shown = [repr(label) for label in labels[:5]]
    if len(labels) == 1:
        return f"{noun} {shown[0]}"
    last = f"{len(labels) - len(shown):,} more" if len(labels) > len(shown) else shown.pop()
    return f"{noun}s {', '.join(shown)} and {last}"


def name_columns(positions: ArrayLike, labels: Labels | None) -> str:
    """Name columns by label, or by number where the data has no labels."""
    numbers = np.asarray(positions, np.intp)
    return listing((numbers if labels is None else labels.take(numbers)).tolist())
