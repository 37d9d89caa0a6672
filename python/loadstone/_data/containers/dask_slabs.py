"""Dask arrays and DataFrames. Each task runs the core on one block, on the caller's scheduler."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from importlib import import_module
from itertools import accumulate
from typing import Any, TypeVar, cast
from uuid import uuid4

import dask.array as da
import numpy as np
import pandas as pd
from dask.base import compute
from dask.delayed import delayed

from loadstone._base import Floats, InputError, Labels, MissingCodes
from loadstone._data import slab_passes
from loadstone._data.cells import array_cells, frame_panels
from loadstone._data.containers.dask_order import Fingerprint
from loadstone._data.observations import Observations
from loadstone._data.slab_passes import Merge, Piece, Task
from loadstone._data.slabs import Slabs

T = TypeVar("T")

_FAN_IN = 8  # Partial results are merged in a tree, this many at a time.


class DaskSlabs(Slabs):
    """A slab is a partition, or the chunks of an array that share their rows or their columns."""

    columns_are_costly = is_computed = True

    def __init__(self, table: Any, missing_codes: MissingCodes) -> None:
        self.table, self.missing_codes = table, missing_codes
        self._is_persisted = len(table.dask) == table.npartitions
        self._fingerprints: list[Fingerprint] = []
        """The first pass fills this list, which the copies of this object share."""
        if isinstance(table, da.Array):
            self._init_array()
        else:
            self._init_frame()
        self._bytes = self.shape[0] * self.shape[1] * self._itemsize
        if 0 in self.shape:
            raise InputError(f"the data has no {'rows' if self.shape[1] else 'columns'}")

    def _init_array(self) -> None:
        array = self.table
        dtype = array_cells(np.zeros((1, 1), array.dtype)).dtype  # This refuses any but numbers.
        if np.isnan(array.shape).any():
            array.compute_chunk_sizes()
        self.shape, self._itemsize = array.shape, array.dtype.itemsize
        self.single = dtype == np.float32
        longer = int(self.shape[1] > self.shape[0])
        only_shorter_is_chunked = array.numblocks[longer] == 1 < array.numblocks[1 - longer]
        self.axis = 1 - longer if only_shorter_is_chunked else longer
        in_slabs = _rechunk_to_slabs(array, self.axis)
        self._slabs = in_slabs.to_delayed().ravel()
        self._lengths = in_slabs.chunks[self.axis]

    def _init_frame(self) -> None:
        panels = frame_panels(self.table._meta)  # This refuses columns that are not numeric.
        # Each partition would code unknown categories in its own way.
        for name, dtype in self.table.dtypes.items():
            if isinstance(dtype, pd.CategoricalDtype) and not self.table[name].cat.known:
                problem = f"the categories of column {name!r} are unknown"
                raise InputError(f"{problem}; call .cat.as_known()")
        self.axis, self._itemsize = 0, 8
        self.single = all(panel.dtype == np.float32 for panel in panels)
        self._slabs, p = self.table.to_delayed(), len(self.table.columns)
        # The partitions' lengths are not known, so the pass that summarises them counts them too.
        summarize = partial(slab_passes.first_pass, np.empty(0), 0, p <= 512, None)
        merge = partial(slab_passes.merge_first_passes, 0)
        piece = Piece(slice(None), slice(None), None, self.missing_codes)
        if p:
            self._first_pass = self._first_run([piece] * len(self._slabs), summarize, merge)
        self._lengths = [fingerprint.n_rows for fingerprint in self._fingerprints]
        self.shape = sum(self._lengths), p

    def _first_run(self, pieces: Iterable[Piece], task: Task[T], merge: Merge[T]) -> T | None:
        """Run a task on every slab, and take the slabs' fingerprints meanwhile."""
        work, merge_both = list(zip(self._slabs, pieces, strict=True)), partial(_merge_both, merge)
        parts = _tree_reduce(work, partial(_with_fingerprint, task), merge_both)
        self._fingerprints[:], result = merge_both(parts)
        return result

    @cached_property
    def _ordered_slabs(self) -> Any:
        """The slabs, each of which is checked to have its rows in the order of the first pass."""
        if self._is_persisted:
            return self._slabs
        if not self._fingerprints:
            self._fingerprints[:] = compute(*map(delayed(Fingerprint.of), self._slabs))  # type: ignore[no-untyped-call]
        pairs = zip(self._fingerprints, self._slabs, strict=True)
        return [delayed(fingerprint.verified)(slab) for fingerprint, slab in pairs]

    @cached_property
    def _array(self) -> Any:
        """The table as one Dask array, with its rows in order."""
        arrays: Any = da
        is_array, codes = isinstance(self.table, da.Array), self.missing_codes
        if is_array and self._is_persisted:
            return self.table
        convert = delayed(Piece(slice(None), slice(None), None, codes).to_array)
        meta = self.table._meta if is_array else np.empty((0, 0))
        blocks = [
            arrays.from_delayed(
                slab if is_array else convert(slab),
                (self.table.shape[0], size) if self.axis else (size, self.shape[1]),
                meta=meta,
            )
            for slab, size in zip(self._ordered_slabs, self._lengths, strict=True)
            if size
        ]
        return arrays.concatenate(blocks, self.axis)

    @cached_property
    def _across(self) -> Any:
        """The array in slabs along the other axis."""
        return _rechunk_to_slabs(self._array, 1 - self.axis)

    def edges(self, axis: int) -> list[int]:
        return [0, *accumulate(self._lengths if axis == self.axis else self._across.chunks[axis])]

    def read(self, rows: slice, cols: slice) -> Any:
        return self._array[rows, cols].compute()

    def overhead(self, axis: int, result_cells: float) -> float:
        # The terms are for scheduling the pass and each task, for computing the blocks, and for
        # sending the results. Slabs along the other axis need the data to be sent too.
        tasks = len(self.edges(axis)) - 1
        sent = 8 * result_cells * tasks + (self._bytes if axis != self.axis else 0)
        return float(
            4e9 + 3e8 * tasks + (0 if self._is_persisted else 100 * self._bytes) + 200 * sent
        )

    def results(
        self,
        axis: int,
        pieces: dict[int, Piece],
        task: Task[T],
        merge: Merge[T],
        threads: int,
        in_order: bool,
    ) -> Iterator[T]:
        if axis != self.axis:
            slabs = self._across.to_delayed().ravel()
        elif not (self._fingerprints or self._is_persisted) and len(pieces) == len(self._slabs):
            yield cast("T", self._first_run(pieces.values(), task, merge))
            return
        else:
            slabs = self._ordered_slabs if in_order else self._slabs
        work = [(slabs[number], piece) for number, piece in pieces.items()]
        yield from _tree_reduce(work, task, merge)


class DaskRows:
    """The `LazyRows` of a Dask collection."""

    def __init__(self, table: Any, missing_codes: MissingCodes) -> None:
        # The collection is copied, so that a later `table[...] = ...` leaves the scores alone.
        self.table, self._missing_codes = _checked_copy(table), missing_codes
        self.columns = None if isinstance(table, da.Array) else table.columns.view()
        self.n_columns = self.table.shape[1]

    def map(self, function: Callable[[Any], Any], labels: Labels) -> Any:
        on_block, k = partial(_on_observations, function, self._missing_codes), len(labels)
        if self.columns is not None:
            meta = pd.DataFrame(np.empty((0, k)), self.table._meta.index.view(), labels.view())
            return self.table.map_partitions(on_block, meta=meta)
        rows = _rechunk_to_slabs(self.table, 0)
        return rows.map_blocks(on_block, chunks=(rows.chunks[0], (k,)), meta=np.empty((0, 0)))

    def compute(
        self, function: Callable[[Any], Any], labels: Labels
    ) -> tuple[Floats, Labels | None]:
        values = self.map(function, labels).compute()
        return np.asarray(values), None if self.columns is None else values.index

    def as_frame(self, values: Any, labels: Labels) -> pd.DataFrame:
        dd: Any = import_module("dask.dataframe")  # This import is slow.
        if isinstance(values, pd.DataFrame):
            values = dd.from_pandas(values, npartitions=1, sort=False)
        elif isinstance(values, da.Array):
            values = dd.from_dask_array(values, list(labels))
        return cast("pd.DataFrame", values)


def _on_observations(function: Callable[[Any], Any], code: MissingCodes, block: Any) -> Any:
    return function(Observations(block, code))


def _checked_copy(table: Any) -> Any:
    if isinstance(table, da.Array):
        if table.ndim != 2:
            raise InputError(f"the data must have two dimensions, and has shape {table.shape}")
        array: Any = table
        return array.copy().compute_chunk_sizes() if np.isnan(array.shape[1]) else array.copy()
    # Dask's Series and scalars have `columns` too.
    if not (hasattr(type(table), "columns") and isinstance(table._meta, pd.DataFrame)):
        raise InputError(f"expected a Dask array or DataFrame, not {type(table).__name__}")
    return table.copy()


def _rechunk_to_slabs(array: Any, axis: int) -> Any:
    """Rechunk an array, if need be, into slabs that follow one another along an axis."""
    if array.numblocks[1 - axis] == 1:
        return array
    # Chunks of unknown size cannot be resized.
    return array.rechunk({1 - axis: -1} | ({} if np.isnan(array.shape[axis]) else {axis: "auto"}))


def _tree_reduce(work: list[tuple[Any, Piece]], task: Task[T], merge: Merge[T]) -> tuple[T, ...]:
    """Run a task on every slab. The last merge, of a few results, is left to the caller."""
    name = uuid4().hex
    # The task holds the pass's vectors. As a node of the graph it goes to each worker once and,
    # unlike scattered data, outlives any of them. For a few slabs that costs more than it saves.
    shared = delayed(lambda: task, name=f"vectors-{name}")() if len(work) > 2 * _FAN_IN else task
    level = [
        delayed(partial(_on_one_thread, piece), name=f"loadstone-{name}-{number}")(shared, slab)
        for number, (slab, piece) in enumerate(work)
    ]
    merging = delayed(merge, name=f"merge-{name}")
    while len(level) > 2 * _FAN_IN:
        level = [merging(level[first : first + _FAN_IN]) for first in range(0, len(level), _FAN_IN)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return tuple(compute(*level))  # type: ignore[no-untyped-call]


def _on_one_thread(piece: Piece, task: Task[T], slab: Any) -> T:
    """Run a task on one thread, because a worker already runs one task for each of its threads."""
    return task(slab, piece, 1)


def _with_fingerprint(
    task: Task[T], slab: Any, piece: Piece, threads: int
) -> tuple[list[Fingerprint], T | None]:
    return [Fingerprint.of(slab)], task(slab, piece, threads) if slab.shape[0] else None


def _merge_both(
    merge: Merge[T], parts: Iterable[tuple[list[Fingerprint], T | None]]
) -> tuple[list[Fingerprint], T | None]:
    fingerprints, results = zip(*parts, strict=True)
    nonempty = [result for result in results if result is not None]
    return [each for group in fingerprints for each in group], merge(nonempty) if nonempty else None
