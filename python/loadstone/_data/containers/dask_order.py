"""Checks that a Dask collection gives its rows in the same order each time that it is computed.

After a shuffle, such as a merge, it does not. A sum over the rows is none the worse, but a result
for each row, from one pass, would meet other rows in the next.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError
from loadstone._data.slab_passes import Piece
from loadstone._data.sparse_cells import is_sparse

_SAMPLED_COLUMNS = 16


class Fingerprint(NamedTuple):
    """Sums of some of a slab's columns, with a different weight for each row."""

    n_rows: int
    sums: Floats
    tolerances: Floats

    @classmethod
    def of(cls, slab: Any) -> "Fingerprint":
        """Take the fingerprint of a slab in memory."""
        n, p = slab.shape
        sample, whole = slice(None, None, 1 + p // _SAMPLED_COLUMNS), slice(None)
        # Every column of a sparse slab takes part, because a few may all be zero.
        if is_sparse(slab):
            values = np.asarray(slab.sum(axis=1), float).reshape(n, 1)
        else:
            part = slab.iloc[:, sample] if isinstance(slab, pd.DataFrame) else slab[:, sample]
            values = Piece(whole, whole, None, ()).to_array(part)
        # The weights are the fractional parts of multiples of the golden ratio, which never repeat.
        weights = np.arange(n) * 0.6180339887498949
        weights -= np.floor(weights) + 0.5
        values[~np.isfinite(values)] = 0
        with np.errstate(all="ignore"):
            # The tolerance allows for values that are themselves rounded sums, in float32.
            norms = np.sqrt(np.einsum("ij,ij->j", values, values))
            return cls(n, np.einsum("i,ij->j", weights, values), 1e-7 * norms)

    def verified(self, slab: Any) -> Any:
        """Return the slab, if it has this fingerprint."""
        now = Fingerprint.of(slab)
        with np.errstate(all="ignore"):
            if (
                now.n_rows == self.n_rows
                and not (abs(now.sums - self.sums) > self.tolerances).any()
            ):
                return slab
        raise InputError(
            "the Dask collection gives its rows in another order each time that it is computed, as "
            "it does after a merge or a shuffle; pass data.persist()"
        )
