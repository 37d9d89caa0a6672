"""Moments of parts of the rows, and how they merge (Chan, Golub and LeVeque, 1979).

A mean such as 1e8 is held as a double and a remainder, so that differences keep their digits.
"""

from typing import NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats, Labels
from loadstone._base.core import SUGGEST_DELETION, call_core
from loadstone._core import ColumnSummaries
from loadstone._data.cells import Cells, join_panels
from loadstone._data.rounding import Flags, is_constant, without_rounding


class Moments(NamedTuple):
    """The means and the sums of products about them, of complete rows."""

    n_rows: int
    mean: Floats
    mean_remainder: Floats
    scatter: Floats

    @classmethod
    def of(cls, cells: "_core.Cells", labels: Labels | None, threads: int) -> "Moments":
        """Compute the moments of one row or more."""
        n = cells.panels[0].shape[0]
        if n == 1:  # The core needs two rows. It is still called, because it checks the values.
            cells = Cells((join_panels(cells.panels, cells.missing_codes).repeat(2, axis=0),), ())
        arguments = cells, 0, _core.Missing.error, threads
        result = call_core(_core.covariance, *arguments, labels=labels, if_missing=SUGGEST_DELETION)
        return cls(n, result.means, result.mean_remainders, result.matrix * n)

    def summaries(self) -> ColumnSummaries:
        """Return what `_core.summarize` would for the same rows."""
        counts, norms = np.full(len(self.mean), self.n_rows), np.sqrt(self.scatter.diagonal())
        return ColumnSummaries(counts, 1.0 * counts, self.mean, self.mean_remainder, norms)

    def without_rounding(self, single: bool | Flags = False) -> "Moments":
        """Clear the products of the columns that are constant but for rounding."""
        constant = is_constant(self.mean, np.sqrt(self.scatter.diagonal()), self.n_rows, single)
        # As in the core, a float32 constant stays a float32 number, so that a merge can tell.
        mean, remainder = self.mean.copy(), np.where(constant, 0, self.mean_remainder)
        mean[constant & single] = mean[constant & single].astype(np.float32)
        return Moments(self.n_rows, mean, remainder, without_rounding(self.scatter, constant))

    def merged(self, other: "Moments") -> "Moments":
        """Return the moments of both sets of rows together."""
        n = self.n_rows + other.n_rows
        mean, remainder, difference = _pool_means(self, other, other.n_rows / n)
        difference *= np.sqrt(self.n_rows * other.n_rows / n)
        with np.errstate(over="ignore", invalid="ignore"):
            scatter = np.outer(difference, difference)
            scatter += self.scatter
            scatter += other.scatter
        return Moments(n, mean, remainder, scatter)


def merge_summaries(a: ColumnSummaries, b: ColumnSummaries) -> ColumnSummaries:
    """Merge the summaries of two sets of rows."""
    weight = a.weight + b.weight
    with np.errstate(all="ignore"):
        share = b.weight / weight
        mean, remainder, difference = _pool_means(a, b, share)
        norm = np.hypot(np.hypot(a.norm, b.norm), difference * np.sqrt(a.weight * share))
    # To the core an infinite mean says that a value is infinite, and NaN that a sum overflowed.
    mean[np.isinf(mean)] = np.nan
    mean[np.isinf(a.mean) | np.isinf(b.mean)] = np.inf
    both = ColumnSummaries(a.observed + b.observed, weight, mean, remainder, norm)
    return ColumnSummaries._make(
        np.where(a.observed == 0, of_b, np.where(b.observed == 0, of_a, of_both))
        for of_a, of_b, of_both in zip(a, b, both, strict=True)
    )


def _pool_means(
    a: Moments | ColumnSummaries, b: Moments | ColumnSummaries, share_of_b: float | Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the mean and remainder of both parts, and b's mean minus a's."""
    difference = (b.mean - a.mean) + (b.mean_remainder - a.mean_remainder)
    step = a.mean_remainder + difference * share_of_b
    mean = a.mean + step
    return mean, (a.mean - mean) + step, difference
