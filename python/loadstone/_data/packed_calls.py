"""Genotypes at two bits a call, as the one panel that the core reads."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats

_FIRST_ALLELES = np.array([2, np.nan, 1, 0])  # These are the counts that the four codes stand for.


@dataclass(frozen=True)
class PackedCalls:
    """The rows are samples, and the values are counts of each variant's first allele."""

    calls: NDArray[np.uint8]
    """A row of ⌈n_samples/4⌉ bytes for each stored variant, in C order, as in a .bed file."""
    n_samples: int
    samples: NDArray[np.intp]
    """The stored sample of each row, each at most once. There is at least one."""
    variants: NDArray[np.intp]
    """The stored variant of each column, or −1 for one that is all missing. Likewise."""
    flipped: NDArray[np.intp]
    """The ascending columns that count the second allele instead."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of samples and of variants."""
        return len(self.samples), len(self.variants)

    def __getitem__(self, rows: NDArray[np.bool_] | slice) -> "PackedCalls":
        return replace(self, samples=self.samples[rows])

    def toarray(self) -> Floats:
        """Return the counts as a dense array, as a sparse matrix does."""
        packed = self.calls[np.ix_(self.variants, self.samples // 4)]
        counts = _FIRST_ALLELES[packed >> (self.samples % 4 * 2).astype(np.uint8) & 3]
        counts[self.flipped] = 2 - counts[self.flipped]
        counts[self.variants < 0] = np.nan
        return np.asarray(counts.T)
