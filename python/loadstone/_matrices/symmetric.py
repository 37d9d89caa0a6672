"""Reads a symmetric matrix that is given in full, or as one triangle."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError, Labels, name_columns
from loadstone._data.cells import table_cells
from loadstone._data.labels import positions_of
from loadstone._data.read import as_pandas


def read_symmetric(matrix: Any, diagonal: float | None) -> tuple[Floats, Labels | None]:
    """Return a full copy of the matrix, and its labels. `diagonal` fills a blank diagonal."""
    values, labels = _square_cells(matrix)
    if diagonal is not None and np.isnan(values.diagonal()).all():
        np.fill_diagonal(values, diagonal)
    above = ~np.tri(len(values), dtype=bool)
    for side in (values, values.T):
        if np.isnan(side[above]).all():
            side[above] = side.T[above]
    for side in (values, values.T):
        if not side[above].any():
            side[above] = side.T[above]

    if bad := np.flatnonzero(~np.isfinite(values).all(axis=0)).tolist():
        columns = name_columns(bad, labels)
        raise InputError(f"the matrix has missing or infinite entries in {columns}")
    # The tolerance is relative to the variables' standard deviations, so that units do not matter.
    sd, halves = np.sqrt(np.abs(values.diagonal())), values / 2
    unequal = np.abs(halves - halves.T) > 5e-7 * np.outer(sd, sd)
    if bad := np.flatnonzero(unequal.any(axis=0)).tolist():
        raise InputError(f"the matrix is not symmetric in {name_columns(bad, labels)}")
    return halves + halves.T, labels


def _square_cells(matrix: Any) -> tuple[Floats, Labels | None]:
    labels, matrix = None, as_pandas(matrix)
    if isinstance(matrix, pd.DataFrame):
        labels = matrix.columns.copy(deep=True)
        if not matrix.index.equals(labels) and set(matrix.index) == set(labels):
            matrix = matrix.iloc[positions_of(labels, matrix.index, "the matrix's index")]
    elif isinstance(matrix, (list, tuple)) and all(isinstance(row, Sized) for row in matrix):
        matrix = _pad_triangle(matrix)
    values = table_cells(matrix)
    if values.ndim != 2 or values.shape[0] != values.shape[1] or values.size == 0:
        raise InputError(f"the matrix must be square and not empty, and has shape {values.shape}")
    return values, labels


def _pad_triangle(rows: Sequence[Any]) -> Sequence[Any]:
    """Fill out rows of 1, 2, … p entries, or of p, … 2, 1, with blanks."""
    size, lengths = len(rows), [len(row) for row in rows]
    if lengths == list(range(1, size + 1)):
        return [[*row, *[np.nan] * (size - len(row))] for row in rows]
    if lengths == list(range(size, 0, -1)):
        return [[*[np.nan] * (size - len(row)), *row] for row in rows]
    return rows
