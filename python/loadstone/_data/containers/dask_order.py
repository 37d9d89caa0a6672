"""Checks that a Dask collection gives its rows in the same order each time that it is computed.

After a shuffle, such as a merge, it does not. A sum over the rows is none the worse, but a result
for each row, from one pass, would meet other rows in the next.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError
from loadstone._data.slab_passes import Piece
from loadstone._data.sparse_cells import is_sparse


class Fingerprint(NamedTuple):
    """Sums of some of a slab's columns that vary, centred, with a different weight for each row."""

    n_rows: int
    sums: Floats
    tolerances: Floats

    @classmethod
    def of(cls, slab: Any) -> "Fingerprint":
        """Take the fingerprint of a slab in memory."""
        weights = _weights(n := slab.shape[0])
        count = 16 if n < 10_000 else 6  # Long columns cost more, and each tells more.
        varying = filter(np.ptp, _finite_columns(slab, count) if n else ())
        with np.errstate(all="ignore"):
            pairs = [_sum_and_tolerance(column, weights) for column in islice(varying, count)]
        return cls(n, *np.reshape(pairs, (-1, 2)).T)

    def verified(self, slab: Any) -> Any:
        """Return the slab, if it has this fingerprint."""
        now = Fingerprint.of(slab)
        is_alike = now.n_rows == self.n_rows and now.sums.shape == self.sums.shape
        if is_alike and (abs(now.sums - self.sums) <= self.tolerances).all():
            return slab
        raise InputError(
            "the Dask collection gives its rows in another order each time that it is computed, as "
            "it does after a merge or a shuffle; pass data.persist()"
        )


def _weights(count: int) -> Floats:
    """Return the fractional parts of multiples of the golden ratio, which never repeat, less ½."""
    multiples = np.arange(count) * 0.6180339887498949
    return np.asarray(multiples - np.floor(multiples) - 0.5, np.float64)


def _finite_columns(slab: Any, count: int) -> Iterator[Floats]:
    """Yield copies of the columns, with 0 for gaps. About `count` at a time span the slab."""
    n, p = slab.shape
    if is_sparse(slab):  # Plain sums would not do: normalised counts have the same in every row.
        slab, p = np.reshape(slab @ _weights(p), (n, 1)), 1
    step, whole = -(-p // count), slice(None)
    cells = slab.iloc if isinstance(slab, pd.DataFrame) else slab
    for first in range(step):
        for column in Piece(whole, whole, None, ()).to_array(cells[:, first::step]).T:
            yield np.where(np.isfinite(column), column, 0)


def _sum_and_tolerance(column: Floats, weights: Floats) -> tuple[float, float]:
    """Allow for values that are themselves rounded sums, perhaps in float32."""
    rounding = 1e-7 if np.array_equal(column, column.astype(np.float32)) else 1e-14
    column /= max(column.max(), -column.min())
    column -= column.mean()
    norm = np.sqrt(np.einsum("i,i", column, column))
    return np.einsum("i,i", weights, column), 1e-7 * norm + rounding * np.sqrt(len(column))
