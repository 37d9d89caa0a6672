"""Out-of-core data, in slabs of whole rows or columns, of which only a few are in memory at once.

The core's solvers delegate each pass over the data to a method here (see
cpp/bindings/slab_source.cpp), which runs the core on every slab and merges the results. A subclass
says how the data is divided into slabs, and where the work runs.

A "cloud" is the standardised data as a matrix A with a column for each point. Its points are the
data's rows or its columns.
"""

import copy
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats, MissingCodes
from loadstone._core import CloudSettings, ColumnSummaries, Preparation
from loadstone._data import slab_passes as on_slab
from loadstone._data.moments import Moments
from loadstone._data.slab_passes import Merge, Piece, Task, add_up

T = TypeVar("T")


def _axis_of(cloud: CloudSettings) -> int:
    """Return 0 if the cloud's points are the data's rows, and 1 if they are its columns."""
    return int(not cloud.of_rows)


class Slabs:
    """A table that is read in slabs. Costs are in the core's unit, about 1e-11 s of a processor."""

    table: Any
    """The caller's array or data frame."""
    shape: tuple[int, int]
    axis: int
    """This is 0 if slabs of rows suit the storage best, and 1 for slabs of columns."""
    single: bool
    """Whether the values are float32."""
    columns_are_costly: bool
    missing_codes: MissingCodes
    is_computed = False
    """Whether reading a block may run any amount of the caller's work."""
    progress = True
    preparation: Preparation | None = None
    """A PCA sets this, so that the pass that summarises columns can form the Gram matrix too."""

    _kept_rows: NDArray[np.intp] | None = None
    _first_pass: on_slab.FirstPass | None = None

    def edges(self, axis: int) -> list[int]:
        """Say where the slabs along an axis begin, and where the last ends."""
        raise NotImplementedError

    def results(
        self,
        axis: int,
        pieces: dict[int, Piece],
        task: Task[T],
        merge: Merge[T],
        threads: int,
        in_order: bool,
    ) -> Iterator[T]:
        """Run the task on these slabs. Yield its results in order, merged or not.

        `in_order` says that each row must be where it was in the earlier passes.
        """
        raise NotImplementedError

    def overhead(self, axis: int, result_cells: float) -> float:
        """Return the cost of a pass beyond its arithmetic, given the size of a slab's result."""
        raise NotImplementedError

    def read(self, rows: slice, cols: slice) -> Any:
        """Bring a part of the stored table into memory."""
        raise NotImplementedError

    def __getitem__(self, mask: NDArray[np.bool_]) -> "Slabs":
        return self.choose_rows(np.flatnonzero(mask))

    def choose_rows(self, kept: NDArray[np.intp]) -> "Slabs":
        """Return the slabs with only these rows."""
        other = self.uncached()
        other._kept_rows = kept if self._kept_rows is None else self._kept_rows[kept]
        other.shape = len(kept), self.shape[1]
        return other

    def toarray(self) -> Floats:
        """Return all the values as a dense array, as a sparse matrix does."""
        return self.fetch(0, self.shape[0], 0, self.shape[1])

    def fetch(self, top: int, bottom: int, left: int, right: int) -> Floats:
        """Return a block as float64, with NaN for the missing values."""
        rows, cols, take = slice(top, bottom), slice(left, right), None
        stored_rows = rows
        if self._kept_rows is not None:
            kept = self._kept_rows[rows]
            stored_rows, take = slice(kept[0], kept[-1] + 1), kept - kept[0]
        return Piece(rows, cols, take, self.missing_codes).to_array(self.read(stored_rows, cols))

    def summarize(self, weights: Floats, threads: int) -> ColumnSummaries:
        """Summarise the columns. Where reading is the main cost, form the Gram matrix meanwhile."""
        if self._first_pass is not None and not len(weights):
            return self._first_pass.summaries
        order, size = self.shape[1 - self.axis], self.shape[0] * self.shape[1]
        # Forming the Gram matrix now saves two passes, but gives up the speed of float32.
        is_cheaper = order * size < 4 * self.overhead(self.axis, 0) + 300 * size
        with_gram = is_cheaper and order <= min(self.shape[self.axis], 2048) and not len(weights)
        task = partial(on_slab.first_pass, weights, self.axis, with_gram, self.preparation)
        merge = partial(on_slab.merge_first_passes, self.axis)
        first_pass: on_slab.FirstPass = self._run(self.axis, task, merge, threads)
        if not len(weights):
            self._first_pass = first_pass
        return first_pass.summaries

    def gram(self, cloud: CloudSettings, single: bool, threads: int) -> Floats:
        """Return A·Aᵀ."""
        cached = self._cached_gram(_axis_of(cloud))
        center, multiplier, offset, _ = cloud.standardization
        if isinstance(cached, np.ndarray):
            return cached * cloud.factor**2
        # The cached moments are usable only if none of their squares underflowed.
        if cached is not None and np.abs(np.log10(multiplier[multiplier > 0])).max() < 100:
            scale = multiplier * cloud.factor
            mean = ((cached.mean - center) + cached.mean_remainder) * scale + offset * cloud.factor
            return cached.scatter * np.outer(scale, scale) + cached.n_rows * np.outer(mean, mean)
        return self._run(_axis_of(cloud), partial(on_slab.gram, cloud, single), add_up, threads)

    def triangular_factor(self, cloud: CloudSettings, threads: int) -> Floats:
        """Return the R of Aᵀ = Q·R."""
        task = partial(on_slab.triangular_factor, cloud)
        return self._run(_axis_of(cloud), task, on_slab.merge_triangular_factors, threads)

    def project(
        self, cloud: CloudSettings, axes: Floats, out: Floats, squares: Floats, threads: int
    ) -> None:
        """Write Aᵀ·axes to `out`, and each row's sum of squares to `squares` unless it is empty."""
        is_stacked = _axis_of(cloud) == self.axis, self.axis == 0
        task = partial(on_slab.project, cloud, axes, len(squares) > 0)
        merge = partial(on_slab.merge_projections, is_stacked)
        written = [0, 0]
        pieces = dict(self._pieces(self.axis))
        for part in self.results(self.axis, pieces, task, merge, threads, in_order=True):
            for j, total in enumerate((out, squares)):
                if is_stacked[j] or not written[j]:
                    total[written[j] : written[j] + len(part[j])] = part[j]
                else:
                    total += part[j]
                written[j] += len(part[j])

    def apply(self, cloud: CloudSettings, x: Floats, single: bool, threads: int) -> Floats:
        """Return A·Aᵀ·x: in one pass if the slabs hold whole points, and else in two."""
        if _axis_of(cloud) == self.axis:
            return self._run(self.axis, partial(on_slab.apply, cloud, x, single), add_up, threads)
        projected, y = np.empty((self.shape[_axis_of(cloud)], x.shape[1])), np.empty_like(x)
        transposed, no_squares = cloud._replace(of_rows=not cloud.of_rows), np.empty((0, 1))
        self.project(cloud, x, projected, no_squares, threads)
        self.project(transposed, projected, y, no_squares, threads)
        return y

    def apply_cost(self, of_rows: bool, vectors: int, dense: float) -> float:
        """Add the cost of reading to that of the arithmetic."""
        passes = 1 if self.axis == (not of_rows) else 2
        return dense + passes * self.overhead(self.axis, vectors * self.shape[1 - self.axis])

    def gram_cost(self, of_rows: bool, dense: float) -> float:
        """Add the cost of reading to that of the arithmetic."""
        axis = int(not of_rows)
        if self._cached_gram(axis) is not None:
            return 0
        return dense + self.overhead(axis, self.shape[1 - axis] ** 2)

    def uncached(self) -> "Slabs":
        """Return the same table, whose next pass reads the data again."""
        other = copy.copy(self)
        other._first_pass = None
        return other

    def _cached_gram(self, axis: int) -> Moments | Floats | None:
        return self._first_pass.gram if self._first_pass and axis == self.axis else None

    def _run(self, axis: int, task: Task[T], merge: Merge[T], threads: int) -> T:
        in_order = axis == 1 or self._kept_rows is not None
        return merge(self.results(axis, dict(self._pieces(axis)), task, merge, threads, in_order))

    def _pieces(self, axis: int) -> Iterator[tuple[int, Piece]]:
        kept, whole = self._kept_rows, slice(None)
        for number, (begin, end) in enumerate(pairwise(self.edges(axis))):
            span, take = slice(begin, end), kept
            if axis == 0 and kept is not None:
                span = slice(*np.searchsorted(kept, [begin, end]).tolist())
                take = kept[span] - begin
            if span.stop > span.start:
                rows, cols = (whole, span) if axis else (span, whole)
                yield number, Piece(rows, cols, take, self.missing_codes)
