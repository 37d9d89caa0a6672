"""Turns any SciPy sparse matrix into the canonical CSR or CSC matrix that the core reads."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import InputError, call_core
from loadstone._data.cells import array_cells


def is_sparse(data: object) -> bool:
    """Recognise a sparse matrix, without importing `scipy.sparse` if the caller has not."""
    module = sys.modules.get("scipy.sparse")
    return bool(module and module.issparse(data))


def sparse_panel(matrix: Any) -> Any:
    """Return a canonical CSR or CSC matrix: this one, or else a copy."""
    matrix = _compressed(matrix)
    if call_core(_core.is_canonical, matrix):
        return matrix
    # Duplicates are summed in floats, where narrow integers could overflow.
    precision = matrix.dtype if matrix.dtype in (np.float32, np.bool_) else np.float64
    parts = matrix.data.astype(precision), matrix.indices.copy(), matrix.indptr.copy()
    matrix = _with_arrays(matrix, *parts)
    matrix.sum_duplicates()
    return matrix


def select_columns(matrix: Any, positions: NDArray[np.intp], threads: int = 1) -> Any:
    """Copy some columns of a sparse matrix. The copy need not be canonical."""
    matrix = _compressed(matrix)
    if matrix.format == "csc" or (np.diff(positions) <= 0).any():
        return sparse_panel(matrix)[:, positions]
    parts = call_core(_core.select_indices, matrix, positions.tolist(), threads)
    values, indices, starts = parts
    index_type = np.int32 if len(values) < 2**31 else np.int64  # SciPy needs one type for both.
    indices, starts = indices.astype(index_type, copy=False), starts.astype(index_type)
    return _with_arrays(matrix, values, indices, starts, shape=(matrix.shape[0], len(positions)))


def _compressed(matrix: Any) -> Any:
    """Return a CSR or CSC matrix whose arrays the core can read."""
    if matrix.ndim != 2:
        raise InputError(f"the data must have two dimensions, and has shape {matrix.shape}")
    if matrix.format == "coo":  # SciPy's conversion does not check the indices.
        for indices, size in zip((matrix.row, matrix.col), matrix.shape, strict=True):
            if indices.size and not 0 <= indices.min() <= indices.max() < size:
                raise InputError("the sparse matrix is corrupt: it has indices out of range")
    if matrix.format not in ("csr", "csc"):
        matrix = _to_csr(matrix)
    originals = matrix.data, matrix.indices, matrix.indptr
    parts = [np.ascontiguousarray(part) for part in (array_cells(originals[0]), *originals[1:])]
    if any(part is not original for part, original in zip(parts, originals, strict=True)):
        matrix = _with_arrays(matrix, *parts)
    return matrix


def _to_csr(matrix: Any) -> Any:
    """Convert to CSR. SciPy sums COO's duplicates in their own type, which can overflow."""
    by_row = matrix.tocsr()
    if matrix.format == "coo" and matrix.dtype.kind in "iu" and by_row.nnz < matrix.nnz:
        entries = matrix.data.astype(np.float64), (matrix.row, matrix.col)
        return type(by_row)(entries, matrix.shape)
    return by_row


def _with_arrays(matrix: Any, *parts: Any, shape: tuple[int, int] | None = None) -> Any:
    """Put arrays into a new matrix, without the checks of SciPy's, which may write to them."""
    other = type(matrix)(shape or matrix.shape)
    other.data, other.indices, other.indptr = parts
    return other
