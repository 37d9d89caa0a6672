"""Arrays whose cells are read, and perhaps selected or converted, a slice at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# A smaller array is read or converted whole, because its fit is too short to interrupt.
LARGE_BYTES = 2**26


@dataclass(frozen=True)
class Sliced:
    """An array that is read as one on disk is. A slice may be a sparse matrix."""

    read: Callable[[slice, slice], Any]
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    chunks: tuple[int, int]
    """The shape of the pieces that are cheapest to read."""
    nbytes: float
    is_sparse: bool = False

    @classmethod
    def dense(
        cls, read: Callable[[slice, slice], Any], shape: Any, dtype: Any, by_row: bool = True
    ) -> "Sliced":
        """Make one that is cheapest to read in whole rows, or else in whole columns."""
        (n, p), dtype = shape, np.dtype(dtype)
        return cls(read, (n, p), dtype, (1, p) if by_row else (n, 1), n * p * dtype.itemsize)

    def __getitem__(self, where: tuple[slice, slice]) -> Any:
        return self.read(*where)

    def whole_if_small(self) -> Any:
        """Return the cells themselves, unless a copy of them would be large."""
        return self[:, :] if self.nbytes < LARGE_BYTES else self


def size_in_bytes(array: Any) -> float:
    """Return the memory that an array on disk would take."""
    return (
        array.nbytes if isinstance(array, Sliced) else math.prod(array.shape) * array.dtype.itemsize
    )
