"""The core's passes over one slab, and how their results merge. A cluster's workers run these."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, MissingCodes
from loadstone._core import CloudSettings, ColumnSummaries
from loadstone._data.cells import Cells, array_cells, frame_panels, join_panels
from loadstone._data.moments import Moments, merge_summaries
from loadstone._data.sparse_cells import is_sparse, sparse_panel

T = TypeVar("T")


class Piece(NamedTuple):
    """Where a slab lies among the rows and columns that are analysed, and how to read it."""

    rows: slice
    cols: slice
    take: NDArray[np.intp] | None
    """The positions of the analysed rows within the slab, if it has others too."""
    missing_codes: MissingCodes

    def cells(self, slab: Any) -> Cells:
        """Convert a slab that is in memory to the form that the core reads."""
        if isinstance(slab, pd.DataFrame):
            panels = frame_panels(slab)
        else:
            panels = [sparse_panel(slab) if is_sparse(slab) else array_cells(slab)]
        taken = (panel if self.take is None else panel[self.take] for panel in panels)
        return Cells(tuple(taken), self.missing_codes)

    def to_array(self, slab: Any) -> Floats:
        """Copy a slab's cells into one array of doubles."""
        return join_panels(*self.cells(slab))

    def part_of(self, cloud: CloudSettings) -> CloudSettings:
        """Restrict the settings of the point cloud to the slab's rows and columns."""
        z = _core.Standardization._make(values[self.cols] for values in cloud.standardization)
        return cloud._replace(standardization=z, row_factors=cloud.row_factors[self.rows])


Task: TypeAlias = Callable[[Any, Piece, int], T]
"""A task takes a slab in memory, its piece, and a number of threads."""
Merge: TypeAlias = Callable[[Iterable[T]], T]


class FirstPass(NamedTuple):
    """The columns' summaries, and what the Gram matrix can be made from without another pass."""

    n_rows: int
    summaries: ColumnSummaries
    gram: Moments | Floats | None


def first_pass(
    weights: Floats,
    axis: int,
    with_gram: bool,
    preparation: _core.Preparation | None,
    slab: Any,
    piece: Piece,
    threads: int,
) -> FirstPass:
    """Summarise a slab."""
    cells = piece.cells(slab)
    n = cells.panels[0].shape[0]
    gram: Moments | Floats | None = None
    # Bad values are left for the core to report, from the summary of all the slabs.
    with suppress(InputError, _core.CoreError):
        if with_gram and axis == 0 and n > 0:
            gram = Moments.of(cells, None, threads)
        elif with_gram and axis == 1 and preparation:
            gram = _core.gram_of_columns(cells, preparation, threads)
    # The moments give the summaries too, unless a sum of squares underflowed.
    if isinstance(gram, Moments) and gram.scatter.diagonal().min() > 1e-200:
        return FirstPass(n, gram.summaries(), gram)
    summaries = _core.summarize(cells, weights[piece.rows], threads)
    # What passes for rounding in one slab may be part of a column's real variation.
    if isinstance(gram, Moments) and summaries.norm[gram.scatter.diagonal() == 0].any():
        gram = None
    return FirstPass(n, summaries, gram)


def merge_first_passes(axis: int, parts: Iterable[FirstPass]) -> FirstPass:
    """Merge slabs of rows (axis 0) or of columns."""
    remaining = iter(parts)
    n, first, gram = next(remaining)
    summaries = [first]
    for part in remaining:
        if axis == 0:
            n, summaries = n + part.n_rows, [merge_summaries(summaries[0], part.summaries)]
        else:
            summaries.append(part.summaries)
        if isinstance(gram, Moments) and isinstance(part.gram, Moments):
            gram = gram.merged(part.gram)
        elif isinstance(gram, np.ndarray) and isinstance(part.gram, np.ndarray):
            gram = gram + part.gram
        else:
            gram = None
    side_by_side = map(np.concatenate, zip(*summaries, strict=True))
    return FirstPass(n, ColumnSummaries._make(side_by_side), gram)


def gram(cloud: CloudSettings, single: bool, slab: Any, piece: Piece, threads: int) -> Floats:
    """Return the slab's term of A·Aᵀ."""
    return _core.slab_gram(piece.cells(slab), piece.part_of(cloud), single, threads)


def apply(
    cloud: CloudSettings, x: Floats, single: bool, slab: Any, piece: Piece, threads: int
) -> Floats:
    """Return the slab's term of A·Aᵀ·x."""
    return _core.slab_apply(piece.cells(slab), piece.part_of(cloud), x, single, threads)


def add_up(parts: Iterable[Floats]) -> Floats:
    """Add arrays up as they come, without changing any."""
    remaining = iter(parts)
    return reduce(np.ndarray.__iadd__, remaining, next(remaining).copy("K"))


def triangular_factor(cloud: CloudSettings, slab: Any, piece: Piece, threads: int) -> Floats:
    """Return the R factor of the slab's points."""
    return _core.slab_triangular_factor(piece.cells(slab), piece.part_of(cloud), threads)


def merge_triangular_factors(parts: Iterable[Floats]) -> Floats:
    """Return the R factor of all the slabs' points."""
    return reduce(_core.stack_factors, parts)


def project(
    cloud: CloudSettings, axes: Floats, with_squares: bool, slab: Any, piece: Piece, threads: int
) -> tuple[Floats, Floats]:
    """Return the slab's part of Aᵀ·axes, and of the rows' sums of squares."""
    axes = axes[piece.cols if cloud.of_rows else piece.rows]
    return _core.slab_project(piece.cells(slab), piece.part_of(cloud), axes, with_squares, threads)


def merge_projections(
    is_stacked: tuple[bool, bool], parts: Iterable[tuple[Floats, Floats]]
) -> tuple[Floats, Floats]:
    """Stack a result of which each slab has some rows, and sum one of which each has a term."""
    results = zip(is_stacked, zip(*parts, strict=True), strict=True)
    coordinates, squares = (np.vstack(part) if stack else add_up(part) for stack, part in results)
    return coordinates, squares
