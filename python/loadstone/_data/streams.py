"""One pass over chunks of rows, for `Covariance.from_chunks`."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError, listing
from loadstone._base.memory import require_matrices
from loadstone._data.cells import array_cells
from loadstone._data.containers.labelled import Labelled
from loadstone._data.moments import Moments
from loadstone._data.new_rows import read_new_rows
from loadstone._data.observations import Observations
from loadstone._data.read import adapter_for, as_pandas, load, read_rows, unwrap
from loadstone._data.rows import Rows
from loadstone._data.running_moments import RunningMoments, least_rows_to_merge


def stream_moments(chunks: Iterable[Any], listwise: bool, threads: int) -> tuple[Moments, Rows]:
    """Return the moments of all the rows, and the labels and codes that they were read with."""
    has_labels = any(hasattr(type(chunks), name) for name in ("columns", "var_names"))
    is_table = has_labels or isinstance(chunks, (str, Observations))
    if is_table or not (isinstance(chunks, Iterable) or hasattr(chunks, "__getitem__")):
        raise InputError("expected an iterable of chunks; for one table, use ls.covariance(data)")
    moments, rows = RunningMoments(), None
    for rows in _join_small_chunks(_read_chunks(chunks)):
        if listwise and not (complete := rows.complete_rows(threads)).all():
            rows = rows.take(complete)
        if rows.n_rows:
            moments = moments.with_rows(rows, threads)
    if (total := moments.total(threads)) is None or rows is None:
        raise InputError(f"the stream is empty: it has no {'complete ' * listwise}rows")
    return total, rows


def _read_chunks(chunks: Iterable[Any]) -> Iterator[Rows]:
    """Read each chunk, with its columns in the order of the first."""
    first = None
    for number, chunk in enumerate(chunks, 1):
        table, code = unwrap(chunk)
        table = as_pandas(load(table, "a chunk"))
        if isinstance(table, (list, tuple)):
            table = array_cells(table)
        if isinstance(table, pd.Series):
            table = table.to_frame().T.infer_objects()
        columns = adapter_for(table).columns(table)
        if first is None:
            if np.shape(table.values if isinstance(table, Labelled) else table)[:1] == (0,):
                continue
            if columns is not None:
                first = read_rows(Observations(table, code))
            else:
                first = read_new_rows(table, None, code, {}).rows
            if first.n_columns == 0:
                raise InputError("the data has no columns")
            require_matrices(first.n_columns, copies=4)
        elif (
            columns is not None
            and first.columns is not None
            and not columns.equals(first.columns)
            and (unshared := columns.symmetric_difference(first.columns, sort=False).tolist())
        ):
            raise InputError(f"chunk {number} and the first differ in {listing(unshared)}")
        rows = read_new_rows(table, first.columns, code, first.categories).rows
        if (width := rows.n_columns) != first.n_columns:
            raise InputError(f"chunk {number} has {width} columns, and the first {first.n_columns}")
        yield rows._replace(
            row_labels=None,
            columns=first.columns,
            categories=first.categories,
            descriptions=first.descriptions,
        )


def _join_small_chunks(chunks: Iterator[Rows]) -> Iterator[Rows]:
    """Yield large chunks as they are. Copy and join small ones: a reader may reuse its buffer."""
    pending: list[Floats] = []
    count = 0
    for rows in chunks:
        enough = least_rows_to_merge(rows.n_columns)
        if rows.n_rows >= enough:
            yield rows
            continue
        pending.append(rows.to_array())
        if (count := count + rows.n_rows) >= enough:
            yield rows._replace(panels=(np.vstack(pending),), n_rows=count)
            pending, count = [], 0
    if pending:
        yield rows._replace(panels=(np.vstack(pending),), n_rows=count)
