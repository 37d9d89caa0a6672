"""Checks that a Dask collection gives its rows in the same order each time that it is computed.

After a shuffle, such as a merge, it does not. A sum over the rows is none the worse, but a result
for each row, from one pass, would meet other rows in the next.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError
from loadstone._data.slab_passes import Piece
from loadstone._data.sparse_cells import is_sparse

_SAMPLED_COLUMNS = 16


class Fingerprint(NamedTuple):
    """Sums of some of a slab's columns that vary, centred, with a different weight for each row."""

    n_rows: int
    sums: Floats
    tolerances: Floats

    @classmethod
    def of(cls, slab: Any) -> "Fingerprint":
        """Take the fingerprint of a slab in memory."""
        weights = _weights(n := slab.shape[0])
        sums, tolerances = [np.empty(0)], [np.empty(0)]
        for values in _samples(slab) if n else ():
            values[~np.isfinite(values)] = 0
            with np.errstate(all="ignore"):
                values = values[:, np.ptp(values, axis=0) > 0]
                # The tolerance allows for values that are themselves rounded sums.
                rounding = np.where((values == values.astype(np.float32)).all(axis=0), 1e-7, 1e-14)
                sizes = np.abs(values).max(axis=0)
                values /= sizes
                values -= values.mean(axis=0)
            sums.append(np.einsum("i,ij->j", weights, values))
            tolerances.append(1e-7 * np.linalg.norm(values, axis=0) + rounding * np.sqrt(n))
            if sum(map(len, sums)) >= _SAMPLED_COLUMNS // 2:
                break
        return cls(n, np.concatenate(sums), np.concatenate(tolerances))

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
    return multiples - np.floor(multiples) - 0.5


def _samples(slab: Any) -> Iterator[Floats]:
    """Yield copies of a few columns at a time, each few spread across the slab."""
    n, p = slab.shape
    if is_sparse(slab):  # Plain sums would not do: normalised counts have the same in every row.
        yield np.asarray(slab @ _weights(p), float).reshape(n, 1)
        return
    step, whole = 1 + p // _SAMPLED_COLUMNS, slice(None)
    cells = slab.iloc if isinstance(slab, pd.DataFrame) else slab
    for first in range(min(step, p)):
        yield Piece(whole, whole, None, ()).to_array(cells[:, first::step])
