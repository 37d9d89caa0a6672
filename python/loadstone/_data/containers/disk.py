"""Arrays on disk (HDF5, Zarr, large memory maps), read in slabs that follow their layout."""

import itertools
import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from loadstone._base import MissingCodes
from loadstone._base.memory import memory_limit
from loadstone._base.progress import progress_bar
from loadstone._data.cells import array_cells
from loadstone._data.containers.adapter import Adapter, Positions, require_room_to_load
from loadstone._data.rows import Rows
from loadstone._data.slab_passes import Merge, Piece, Task
from loadstone._data.slabs import Slabs

T = TypeVar("T")

# A smaller memory map is read as an ordinary array, because its fit is too short to interrupt.
_LARGE_MEMMAP_BYTES = 2**26
_MIN_SLAB_BYTES = 2**23  # bytes
_COST_OF_A_BYTE = 150  # This assumes reading at a little over 1 GB/s, while two processors wait.


class DiskAdapter(Adapter):
    """A large memory map, or an array that is read by slicing, as HDF5's and Zarr's are."""

    def accepts(self, data: Any) -> bool:
        if isinstance(data, np.ndarray):
            return (
                isinstance(data, np.memmap)
                and data.ndim == 2
                and data.nbytes >= _LARGE_MEMMAP_BYTES
            )
        return (
            isinstance(getattr(data, "dtype", None), np.dtype)
            and len(getattr(data, "shape", None) or ()) == 2
            and all(data.shape)
            and (hasattr(data, "chunks") or not hasattr(data, "__array__"))
        )

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        slabs = DiskSlabs(data, missing_codes)
        return Rows((slabs,), slabs.shape[0], missing_codes)

    def load(self, data: Any, purpose: str, n_rows: int | None = None) -> Any:
        if isinstance(data, np.memmap):
            return np.asarray(data)
        require_room_to_load(math.prod(data.shape) * data.dtype.itemsize, purpose)
        return data[:, :]


class DiskSlabs(Slabs):
    """A thread reads the next slab while the current one is processed."""

    def __init__(self, array: Any, missing_codes: MissingCodes) -> None:
        array_cells(np.empty((1, 1), array.dtype))  # This refuses a dtype that is not numeric.
        self.table, self.missing_codes = array, missing_codes
        self._stored_shape = self.shape = int(array.shape[0]), int(array.shape[1])
        self._bytes = self.shape[0] * self.shape[1] * array.dtype.itemsize
        self._is_mapped = isinstance(array, np.memmap)
        self.single = array.dtype.kind == "f" and array.dtype.itemsize == 4
        plans = self._plan_slabs(0), self._plan_slabs(1)
        self._thickness, self._reads = [plan[0] for plan in plans], [plan[1] for plan in plans]
        longer = int(self.shape[1] > self.shape[0])
        self.axis = min((longer, 1 - longer), key=lambda axis: self._reads[axis])
        self.columns_are_costly = self.axis == 0 and not self._is_mapped
        self._passes, self._start = itertools.count(1), time.monotonic()

    def _plan_slabs(self, axis: int) -> tuple[int, float]:
        """Return the slabs' thickness along an axis, and how many times a pass reads each chunk."""
        array, length = self.table, self.shape[axis]
        chunks = getattr(array, "chunks", None)
        if not chunks or not np.isscalar(chunks[0]):  # A contiguous array is read in pages.
            page = 4096 // array.dtype.itemsize
            chunks = (page, 1) if self._is_mapped and array.flags.f_contiguous else (1, page)
        line_bytes, chunk_lines = self._bytes / length, min(chunks[axis], length)
        target_bytes = np.clip(self._bytes / 24, _MIN_SLAB_BYTES, 2**27)
        chunk_bytes = chunks[0] * chunks[1] * array.dtype.itemsize
        most_bytes = max(target_bytes, chunk_bytes, min(self._bytes / 10, 2**30))
        if chunk_lines * line_bytes <= most_bytes:
            return chunk_lines * max(int(target_bytes / (chunk_lines * line_bytes)), 1), 1
        thickness = max(int(most_bytes / line_bytes), 1)
        return thickness, chunk_lines / thickness

    def edges(self, axis: int) -> list[int]:
        length = self._stored_shape[axis]
        return [*range(0, length, self._thickness[axis]), length]

    def read(self, rows: slice, cols: slice) -> Any:
        return self.table[rows, cols]

    def overhead(self, axis: int, result_cells: float) -> float:
        is_cached = self._is_mapped and self._bytes < memory_limit() / 2
        reading = 0 if is_cached else _COST_OF_A_BYTE * self._bytes * self._reads[axis]
        return float(reading + (len(self.edges(axis)) - 1) * 1000 * result_cells)

    def results(
        self, axis: int, pieces: dict[int, Piece], task: Task[T], merge: Merge[T], threads: int
    ) -> Iterator[T]:
        edges, numbers = self.edges(axis), list(pieces)

        def read(number: int) -> Any:
            span, whole = slice(edges[number], edges[number + 1]), slice(None)
            return self.read(whole, span) if axis else self.read(span, whole)

        bar = progress_bar(f"Pass {next(self._passes)}", len(pieces), self.progress, self._start)
        with ThreadPoolExecutor(1) as reader, bar as report:
            next_slab = reader.submit(read, numbers[0])
            for done, number in enumerate(numbers, 1):
                slab = next_slab.result()
                if done < len(numbers):
                    next_slab = reader.submit(read, numbers[done])
                yield task(slab, pieces[number], threads)
                report(done)
