"""Reads a symmetric matrix that is given in full, or as one triangle."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError, Labels, listing, name_columns
from loadstone._data.cells import table_cells
from loadstone._data.containers.adapter import is_instance_of
from loadstone._data.labels import positions_of
from loadstone._data.matrix_cells import describe_mismatch, mirrored_pairs
from loadstone._data.read import as_pandas


def read_symmetric(matrix: Any, diagonal: float | None) -> tuple[Floats, Labels | None]:
    """Return a full copy of the matrix, and its labels. `diagonal` fills a blank diagonal."""
    values, labels = _square_cells(matrix)
    above = ~np.tri(len(values), dtype=bool)
    # Zeros that pad a triangle may cover the diagonal too.
    is_padded = not np.triu(values).any() or not np.tril(values).any()
    if diagonal is not None and (np.isnan(values.diagonal()).all() or (is_padded and values.any())):
        np.fill_diagonal(values, diagonal)
    for side in (values, values.T):
        if np.isnan(side[above]).all():
            side[above] = side.T[above]
    for side in (values, values.T):
        if not side[above].any():
            side[above] = side.T[above]

    if not np.array_equal(values, values.T):
        names = range(len(values)) if labels is None else labels.tolist()
        pairs = mirrored_pairs(values)
        if mismatch := describe_mismatch(values, pairs, names, names):
            bad = np.union1d(pairs.rows[pairs.differ], pairs.columns[pairs.differ]).tolist()
            columns = name_columns(bad, labels)
            raise InputError(f"the matrix is not symmetric in {columns}: {mismatch}")
    if bad := np.flatnonzero(~np.isfinite(values).all(axis=0)).tolist():
        columns = name_columns(bad, labels)
        raise InputError(f"the matrix has missing or infinite entries in {columns}")
    halves = values / 2
    return halves + halves.T, labels


def _square_cells(matrix: Any) -> tuple[Floats, Labels | None]:
    labels, matrix = None, as_pandas(matrix)
    if is_instance_of(matrix, "xarray", "DataArray") and matrix.ndim == 2 and matrix.indexes:
        matrix = matrix.to_pandas()
    if isinstance(matrix, pd.DataFrame):
        labels = matrix.columns.copy(deep=True)
        if not matrix.index.equals(labels) and set(matrix.index) == set(labels):
            matrix = matrix.iloc[positions_of(labels, matrix.index, "the matrix's index")]
    elif isinstance(matrix, (list, tuple)) and all(isinstance(row, Sized) for row in matrix):
        matrix = _pad_triangle(matrix)
    values = table_cells(matrix)
    if values.ndim != 2 or values.shape[0] != values.shape[1] or values.size == 0:
        text = f"the matrix must be square and not empty, and has shape {values.shape}"
        raise InputError(text, _name_margins(matrix))
    return values, labels


def _name_margins(matrix: Any) -> str:
    """Name the rows and columns, such as means, whose labels the other side lacks."""
    if not isinstance(matrix, pd.DataFrame) or len({*matrix.index} & {*matrix.columns}) < 2:
        return ""
    sides = (
        (matrix.index, matrix.columns, "row", "column"),
        (matrix.columns, matrix.index, "column", "row"),
    )
    return "".join(
        f"; there is no {other} for {listing(extra, noun)}"
        for own, others, noun, other in sides
        if (extra := [label for label in own.tolist() if label not in others])
    )


def _pad_triangle(rows: Sequence[Any]) -> Sequence[Any]:
    """Fill out rows of 1, 2, … p entries, or of p, … 2, 1, with blanks."""
    size, lengths = len(rows), [len(row) for row in rows]
    if lengths == list(range(1, size + 1)):
        return [[*row, *[np.nan] * (size - len(row))] for row in rows]
    if lengths == list(range(size, 0, -1)):
        return [[*[np.nan] * (size - len(row)), *row] for row in rows]
    return rows
