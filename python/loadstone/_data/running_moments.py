"""The moments of rows that arrive in chunks."""

from typing import NamedTuple

import numpy as np

from loadstone._base import Floats
from loadstone._data.moments import Moments
from loadstone._data.rounding import LEAST_EXACT_NORM, Flags, holds_float32
from loadstone._data.rows import Rows
from loadstone._data.sparse_cells import is_sparse

# Smaller chunks are joined first, because each merge costs as much as a few dozen rows.
_LEAST_ROWS, _LEAST_CELLS = 512, 2**18
_MOST_WAITING_CHUNKS = 256


def least_rows_to_merge(n_columns: int) -> int:
    """Return the size below which a chunk should wait for others."""
    return max(_LEAST_ROWS, _LEAST_CELLS // n_columns)


class RunningMoments(NamedTuple):
    """It never changes, so a chunk that is refused leaves no trace."""

    merged: Moments | None = None
    single: bool | Flags = True
    """Which columns hold only float32 numbers, of those that may yet prove constant."""
    waiting: tuple[Floats, ...] = ()
    n_waiting: int = 0

    def with_rows(self, rows: Rows, threads: int) -> "RunningMoments":
        """Merge one or more complete rows now."""
        part = Moments.of(rows, rows.columns, threads)
        total = self.merged.merged(part) if self.merged else part
        return self._replace(merged=total, single=_holds_float32(rows, total, self.single))

    def with_small_chunk(self, values: Floats, threads: int) -> "RunningMoments":
        """Take over an array of finite rows, which is merged once enough have come."""
        waiting, count = (*self.waiting, values), self.n_waiting + len(values)
        if len(waiting) > _MOST_WAITING_CHUNKS:
            waiting = (np.vstack(waiting),)
        state = self._replace(waiting=waiting, n_waiting=count)
        return state if count < least_rows_to_merge(values.shape[1]) else state._flushed(threads)

    def total(self, threads: int) -> Moments | None:
        """Return the moments of all the rows, if there are any."""
        merged, single, _, _ = self._flushed(threads)
        return merged and merged.without_rounding(single)

    def _flushed(self, threads: int) -> "RunningMoments":
        if not self.waiting:
            return self
        rows = Rows((np.vstack(self.waiting),), self.n_waiting)
        return self._replace(waiting=(), n_waiting=0).with_rows(rows, threads)


def _holds_float32(rows: Rows, total: Moments, so_far: bool | Flags) -> Flags:
    """Say which columns still hold only float32 numbers, of those that may yet prove constant."""
    # No later rows can make a sum of squares smaller.
    single = so_far & (total.scatter.diagonal() < LEAST_EXACT_NORM**2)
    start = 0
    for panel in rows.panels:
        part = single[start : (start := start + panel.shape[1])]
        if panel.dtype == np.float32 or not part.any():
            continue
        values = panel[:, np.flatnonzero(part)]
        if is_sparse(values):
            stored, exact = values.tocoo(), np.ones(values.shape[1], bool)
            exact[stored.col[~holds_float32(stored.data[np.newaxis])]] = False
        else:
            exact = holds_float32(values)
        part[part.copy()] = exact
    return single
