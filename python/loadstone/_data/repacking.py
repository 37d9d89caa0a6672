"""Takes parts of packed calls: some columns in place, or a copy of a few samples."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from loadstone._data.packed_calls import PackedCalls

_LARGEST_SHARE = 0.25  # Of the stored samples. The copy takes that share of the file's size.
_CALLS_AT_ONCE = 2**18


Calls = TypeVar("Calls", bound=PackedCalls)


def choose_variants(calls: Calls, positions: NDArray[np.intp]) -> Calls:
    """Keep some of the columns, without reading any."""
    flipped = np.flatnonzero(np.isin(positions, calls.flipped))
    return replace(calls, variants=calls.variants[positions], flipped=flipped)


def bands_of(calls: PackedCalls, size: int) -> Iterator[PackedCalls]:
    """Cut the columns into bands of about this many calls."""
    n, p = calls.shape
    for start in range(0, p, width := max(1, size // n)):
        yield choose_variants(calls, np.arange(start, min(start + width, p)))


def repacked_if_few(calls: PackedCalls) -> PackedCalls:
    """Drop the stored samples that are no rows, if those are most: a pass pays for them all."""
    n, p = calls.shape
    if n > _LARGEST_SHARE * calls.n_samples:
        return calls
    packed, step = np.zeros((p, (n + 3) // 4), np.uint8), max(1, _CALLS_AT_ONCE // n)
    for start in range(0, p, step):
        # With a row of bytes for each four samples, a sample's calls are contiguous.
        stored = np.ascontiguousarray(calls.calls[calls.variants[start : start + step]].T)
        block = np.zeros((packed.shape[1], stored.shape[1]), np.uint8)
        for slot in range(4):
            samples = calls.samples[slot::4]
            codes = stored[samples // 4] >> (samples % 4 * 2).astype(np.uint8)[:, np.newaxis] & 3
            block[: len(samples)] |= codes << 2 * slot
        packed[start : start + step] = block.T
    variants = np.where(calls.variants < 0, -1, np.arange(p))
    return PackedCalls(packed, n, np.arange(n), variants, calls.flipped)
