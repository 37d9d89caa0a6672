"""Arrays on disk (HDF5, Zarr, large memory maps), read in slabs that follow their layout."""

import itertools
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import MissingCodes
from loadstone._base.memory import memory_limit
from loadstone._base.progress import progress_bar
from loadstone._data.cells import array_cells, is_extension_number
from loadstone._data.containers import sliced
from loadstone._data.containers.adapter import Adapter, Positions, require_room_to_load
from loadstone._data.containers.sliced import Sliced, size_in_bytes
from loadstone._data.containers.sparse import SparseAdapter
from loadstone._data.rows import Rows
from loadstone._data.slab_passes import Merge, Piece, Task
from loadstone._data.slabs import Slabs
from loadstone._data.sparse_cells import is_sparse, select_columns

T = TypeVar("T")

_MIN_SLAB_BYTES = 2**23  # bytes
_LOADED_SHARE = 0.25  # Data is kept in memory up to this share of it: joining slabs copies them.
_COST_OF_A_BYTE = 150  # This assumes reading at a little over 1 GB/s, while two processors wait.


class DiskAdapter(Adapter):
    """An array that is read by slicing, as those of HDF5, netCDF and Zarr are.

    A large memory map counts as one, and so does a large array of a type that must be converted.
    """

    is_out_of_core = True

    def accepts(self, data: Any) -> bool:
        if isinstance(data, np.ndarray):
            is_indirect = isinstance(data, np.memmap) or is_extension_number(data.dtype)
            return is_indirect and data.ndim == 2 and data.nbytes >= sliced.LARGE_BYTES
        is_chunked = hasattr(data, "chunks") or hasattr(type(data), "chunking")
        return (
            isinstance(getattr(data, "dtype", None), np.dtype)
            and len(getattr(data, "shape", None) or ()) == 2
            and all(data.shape)
            and hasattr(type(data), "__getitem__")
            and (is_chunked or not hasattr(data, "__array__"))
        )

    def width(self, data: Any) -> int:
        return int(data.shape[1])

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        # A sparse fit takes dozens of passes, each far quicker than reading the file.
        if _is_backed_sparse(data) and (loaded := self.load_if_roomy(data, positions)) is not None:
            rows = SparseAdapter().read(loaded, missing_codes)
            return rows if positions is None else rows._replace(columns=pd.Index(positions))
        if positions is None:
            return Rows(
                (DiskSlabs(_with_layout(data), missing_codes),), data.shape[0], missing_codes
            )
        rows = self.read(self.choose_columns(data, positions), missing_codes)
        return rows._replace(columns=pd.Index(positions))

    def choose_columns(self, data: Any, positions: NDArray[np.intp]) -> Any:
        stored = DiskSlabs(_with_layout(data), ())
        (n, p), kept = stored.shape, len(positions)
        # The chunks are the stored slabs, less the other columns.
        thickness = stored.edges(stored.axis)[1]
        chunks = (n, max(thickness * kept // p, 1)) if stored.axis else (thickness, kept)
        size = size_in_bytes(stored.table) * kept / p
        return Sliced(
            partial(_read_columns, stored, positions), (n, kept), stored.table.dtype, chunks, size
        )

    def load(self, data: Any, purpose: str, n_rows: int | None = None) -> Any:
        if isinstance(data, np.memmap) and not is_extension_number(data.dtype):
            return np.asarray(data)
        require_room_to_load(size_in_bytes(_with_layout(data)), purpose)
        values = data[:, :]
        return values if is_sparse(values) else array_cells(values)

    def load_if_roomy(self, data: Any, positions: Positions, threads: int = 1) -> Any:
        """Read these columns into memory in one pass, or return None if they would crowd it."""
        room, stored = _LOADED_SHARE * memory_limit(), DiskSlabs(_with_layout(data), ())
        n, p = stored.shape
        if size_in_bytes(stored.table) * (1 if positions is None else len(positions) / p) > room:
            return None
        if positions is None:
            return data.to_memory() if _is_backed_sparse(data) else array_cells(data[:, :])
        if stored.axis == 1:
            spans = [slice(0, n)]
        else:
            spans = [slice(*span) for span in itertools.pairwise(stored.edges(0))]
        blocks = []
        for span in spans:
            blocks.append(block := _read_columns(stored, positions, span, slice(None), threads))
            # The selected columns may be fuller than the others.
            room -= block.data.nbytes + block.indices.nbytes if is_sparse(block) else block.nbytes
            if room < 0:
                return None
        return _stack(blocks, 0)


def _is_backed_sparse(data: Any) -> bool:
    return type(data).__module__.startswith("anndata") and hasattr(data, "group")


def _with_layout(data: Any) -> Any:
    """Give `chunks` to the arrays that tell their layout in another way."""
    if hasattr(type(data), "chunking"):  # A netCDF variable
        chunks, size = data.chunking(), size_in_bytes(data)
        chunks = tuple(chunks) if isinstance(chunks, list) else (1, data.shape[1])
        dtype = data[:1, :1].dtype  # It unpacks its stored integers.
    elif _is_backed_sparse(data):
        chunks = (1, data.shape[1]) if data.format == "csr" else (data.shape[0], 1)
        size = 1 + data.group["data"].shape[0] * (data.dtype.itemsize + 4)
        read = partial(_read_backed_sparse, data)
        return Sliced(read, tuple(data.shape), data.dtype, chunks, size, is_sparse=True)
    else:
        return data
    return Sliced(lambda *where: data[where], tuple(data.shape), dtype, chunks, size)


def _read_backed_sparse(data: Any, rows: slice, cols: slice) -> Any:
    """Read whole rows of CSR from its three arrays, which is quicker than anndata's slicing."""
    (top, bottom, _), p = rows.indices(data.shape[0]), data.shape[1]
    if data.format != "csr" or cols.indices(p)[:2] != (0, p):
        return data[rows, cols]
    starts = data.group["indptr"][top : bottom + 1]
    values, indices = (data.group[name][starts[0] : starts[-1]] for name in ("data", "indices"))
    starts = (starts - starts[0]).astype(np.int32 if len(values) < 2**31 else np.int64)
    return import_module("scipy.sparse").csr_array((values, indices, starts), (bottom - top, p))


def _read_columns(
    stored: "DiskSlabs", positions: NDArray[np.intp], rows: slice, cols: slice, threads: int = 1
) -> Any:
    """Read some columns, with no more than one slab of all the columns in memory at a time."""
    wanted, edges = positions[cols], stored.edges(stored.axis)

    def take(span: slice, columns: NDArray[np.intp]) -> Any:
        # A slab of whole rows is read whole, so cutting it to a range would only copy it again.
        is_whole = stored.axis == 0 and isinstance(stored.table, Sliced) and stored.table.is_sparse
        first, end = (0, stored.shape[1]) if is_whole else (columns.min(), columns.max() + 1)
        block, columns = stored.read(span, slice(int(first), int(end))), columns - first
        if is_sparse(block):
            return select_columns(block, columns, threads)
        return array_cells(block)[:, columns]

    if stored.axis == 0:
        top, bottom, _ = rows.indices(stored.shape[0])
        cuts = [top, *(edge for edge in edges if top < edge < bottom), bottom]
        return _stack([take(slice(*span), wanted) for span in itertools.pairwise(cuts)], 0)
    order = np.argsort(wanted)
    groups = np.split(wanted[order], np.searchsorted(wanted[order], edges[1:-1]))
    return _stack([take(rows, group) for group in groups if len(group)], 1)[:, np.argsort(order)]


def _stack(blocks: list[Any], axis: int) -> Any:
    if len(blocks) == 1:
        return blocks[0]
    library = import_module("scipy.sparse") if is_sparse(blocks[0]) else np
    return library.hstack(blocks) if axis else library.vstack(blocks)


class DiskSlabs(Slabs):
    """A thread reads the next slab while the current one is processed."""

    def __init__(self, array: Any, missing_codes: MissingCodes) -> None:
        dtype = array_cells(np.zeros((1, 1), array.dtype)).dtype  # This refuses any but numbers.
        self.table, self.missing_codes = array, missing_codes
        self._stored_shape = self.shape = int(array.shape[0]), int(array.shape[1])
        self._bytes = size_in_bytes(array)
        self._is_mapped = isinstance(array, np.ndarray)
        self.single = dtype == np.float32
        plans = self._plan_slabs(0), self._plan_slabs(1)
        self._thickness, self._reads = [plan[0] for plan in plans], [plan[1] for plan in plans]
        longer = int(self.shape[1] > self.shape[0])
        self.axis = min((longer, 1 - longer), key=lambda axis: self._reads[axis])
        self.columns_are_costly = self.axis == 0 and not self._is_mapped
        self._lock = threading.Lock()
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
        chunk_bytes = (
            self._bytes * min(chunks[0] / self.shape[0], 1) * min(chunks[1] / self.shape[1], 1)
        )
        most_bytes = max(target_bytes, chunk_bytes, min(self._bytes / 10, 2**30))
        if chunk_lines * line_bytes <= most_bytes:
            return chunk_lines * max(int(target_bytes / (chunk_lines * line_bytes)), 1), 1
        thickness = max(int(most_bytes / line_bytes), 1)
        return thickness, chunk_lines / thickness

    def edges(self, axis: int) -> list[int]:
        length = self._stored_shape[axis]
        return [*range(0, length, self._thickness[axis]), length]

    def read(self, rows: slice, cols: slice) -> Any:
        with self._lock:  # netCDF's library crashes if two threads read at once.
            return self.table[rows, cols]

    def overhead(self, axis: int, result_cells: float) -> float:
        is_cached = self._is_mapped and self._bytes < memory_limit() / 2
        reading = 0 if is_cached else _COST_OF_A_BYTE * self._bytes * self._reads[axis]
        return float(reading + (len(self.edges(axis)) - 1) * 1000 * result_cells)

    def results(
        self,
        axis: int,
        pieces: dict[int, Piece],
        task: Task[T],
        merge: Merge[T],
        threads: int,
        in_order: bool,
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
