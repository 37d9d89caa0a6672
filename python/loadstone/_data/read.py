"""Reads any container, through the table of adapters."""

from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import InputError, Option
from loadstone._data.cells import Panel, dense
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.containers.arrays import ARRAYS
from loadstone._data.containers.dask_collections import DaskAdapter
from loadstone._data.containers.disk import DiskAdapter
from loadstone._data.containers.other_frames import OtherFrameAdapter
from loadstone._data.containers.pandas_frames import FRAMES, SeriesAdapter
from loadstone._data.containers.sparse import SparseAdapter
from loadstone._data.rows import LazyRows, Observations, Rows, unwrap

# The first adapter that accepts a container reads it.
_ADAPTERS = (
    FRAMES,
    SeriesAdapter(),
    SparseAdapter(),
    DaskAdapter(),
    OtherFrameAdapter(),
    DiskAdapter(),
    ARRAYS,
)
_COMMONEST: dict[type, Adapter] = {np.ndarray: ARRAYS, pd.DataFrame: FRAMES}


def adapter_for(container: Any) -> Adapter:
    """Find the adapter that reads this container."""
    return _COMMONEST.get(type(container)) or next(a for a in _ADAPTERS if a.accepts(container))


def read_rows(data: Any, positions: Positions = None) -> Rows:
    """Check the data of a fit, or some of its columns."""
    container, missing_codes = unwrap(data)
    rows = adapter_for(container).read(container, missing_codes, positions)
    is_bare = container is data and positions is None
    if is_bare and rows.n_rows == rows.n_columns > 1 and _is_symmetric(rows.panels):
        raise InputError(
            "the data is a symmetric square matrix, so say what it holds: ",
            Option("matrix", "correlation", python="ls.Correlation(matrix, n_obs)"),
            " or ",
            Option("matrix", "covariance", python="ls.Covariance(matrix, n_obs)"),
            Option("ls.Observations", python=", or ls.Observations(matrix) if it is rows of data"),
        )
    return rows


def as_pandas(container: Any) -> Any:
    """Return a frame of polars, Arrow or the like as pandas', and anything else as it is."""
    return adapter_for(container).as_pandas(container)


def lazy_rows(data: Any) -> LazyRows | None:
    """Return the rows, if their container computes them on demand."""
    container, missing_codes = unwrap(data)
    adapter = adapter_for(container)
    return adapter.lazy_rows(container, missing_codes) if adapter.is_lazy else None


def load(container: Any, purpose: str, n_rows: int | None = None) -> Any:
    """Read a container on a disk or a cluster into memory, and return any other as it is."""
    return adapter_for(container).load(container, purpose, n_rows)


def load_rows(rows: Rows, purpose: str) -> Rows:
    """Read slabs into memory, for work that has no pass over slabs."""
    if not (slabs := rows.slabs):
        return rows
    return read_rows(Observations(load(slabs.table, purpose, rows.n_rows), rows.missing_codes))


def _is_symmetric(panels: tuple[Panel, ...]) -> bool:
    if not isinstance(panels[0], np.ndarray):  # A large correlation matrix is never stored so.
        return panels[0].shape[0] <= 1000 and _is_symmetric((dense(panels[0]),))
    columns = (column for panel in panels for column in panel.T)
    for j, column in enumerate(columns):  # Real observations fail on the first column.
        row = np.concatenate([panel[j] for panel in panels], dtype=np.float64)
        with np.errstate(all="ignore"):
            # The tolerance follows the range, or data with a mean of 1e8 would look symmetric.
            tolerance = 1e-6 * (np.fmax.reduce(row) - np.fmin.reduce(row))
            alike = (np.abs(row - column) <= tolerance) | (np.isnan(row) & np.isnan(column))
        if not alike.all():
            return False
    return True
