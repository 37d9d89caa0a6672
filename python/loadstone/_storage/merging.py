"""Partial results of parts of the rows, and how they merge (Chan, Golub and LeVeque, 1979).

A mean of 1e8 is held as a double and a remainder, so that differences of means keep their digits.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from loadstone import _core
from loadstone._input.cells import joined
from loadstone._options import MISSING_RULES
from loadstone._types import Floats


class Moments(NamedTuple):
    """Of complete rows."""

    n_rows: int
    means: Floats
    remainders: Floats
    scatter: Floats
    """The sums of products about the means."""

    @classmethod
    def of(cls, panels: tuple[Any, ...], missing_value: float | None, threads: int) -> "Moments":
        """Run the core on one row or more. Its refusals are for the caller to explain."""
        n = panels[0].shape[0]
        if n == 1:  # the core takes two rows, and checks their cells
            panels, missing_value = (joined(panels, missing_value).repeat(2, axis=0),), None
        matrix, means, remainders, _ = _core.covariance(
            panels, missing_value, 0, MISSING_RULES["error"], threads
        )
        return cls(n, means, remainders, matrix * n)

    def summaries(self) -> Floats:
        """Return the table of `_core.summarize`."""
        counts, norms = np.full(len(self.means), self.n_rows), np.sqrt(self.scatter.diagonal())
        return np.column_stack([counts, counts, self.means, self.remainders, norms])

    def merged(self, other: "Moments") -> "Moments":
        """Return the moments of both sets of rows together."""
        n = self.n_rows + other.n_rows
        means, remainders, apart = _pooled_means(self[1:3], other[1:3], other.n_rows / n)
        apart *= np.sqrt(self.n_rows * other.n_rows / n)
        with np.errstate(over="ignore", invalid="ignore"):
            scatter = np.outer(apart, apart)
            scatter += self.scatter
            scatter += other.scatter
        return Moments(n, means, remainders, scatter)


def merged_summaries(a: Floats, b: Floats) -> Floats:
    """Merge two tables of `_core.summarize`: count, weight, mean, remainder and norm."""
    weight = a[:, 1] + b[:, 1]
    with np.errstate(all="ignore"):
        share = b[:, 1] / weight
        mean, remainder, apart = _pooled_means(a.T[2:4], b.T[2:4], share)
        norm = np.hypot(np.hypot(a[:, 4], b[:, 4]), apart * np.sqrt(a[:, 1] * share))
    # To the core an infinite mean says that a cell is infinite, and NaN that a sum overflowed.
    mean[np.isinf(mean)] = np.nan
    mean[np.isinf(a[:, 2]) | np.isinf(b[:, 2])] = np.inf
    both = np.column_stack([a[:, 0] + b[:, 0], weight, mean, remainder, norm])
    return np.where(a[:, :1] == 0, b, np.where(b[:, :1] == 0, a, both))


def summed(parts: Iterable[Floats]) -> Floats:
    """Add arrays up as they come, and change none."""
    each = iter(parts)
    return reduce(np.ndarray.__iadd__, each, next(each).copy("K"))


def _pooled_means(a: Any, b: Any, share_of_b: float | Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean and remainder of both parts, and how far b's mean is from a's."""
    apart = (b[0] - a[0]) + (b[1] - a[1])
    step = a[1] + apart * share_of_b
    mean = a[0] + step
    return mean, (a[0] - mean) + step, apart
