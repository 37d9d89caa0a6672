"""Reads any container, through the table of adapters."""

from typing import Any

import numpy as np

from loadstone._base import InputError, MissingCodes
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.containers.anndata_objects import AnnDataAdapter
from loadstone._data.containers.arrays import ARRAYS
from loadstone._data.containers.dask_collections import DaskAdapter
from loadstone._data.containers.disk import DiskAdapter
from loadstone._data.containers.genotype_sets import CallsAdapter, GenotypesAdapter
from loadstone._data.containers.labelled import LabelledAdapter
from loadstone._data.containers.other_frames import OtherFrameAdapter
from loadstone._data.containers.pandas_frames import FRAMES, SERIES
from loadstone._data.containers.sparse import SparseAdapter
from loadstone._data.containers.torch_tensors import TorchAdapter
from loadstone._data.containers.xarray_objects import XarrayAdapter
from loadstone._data.genotypes import Genotypes
from loadstone._data.matrix_lookalike import refuse_matrix
from loadstone._data.observations import Observations
from loadstone._data.rows import LazyRows, Rows


def adapter_for(container: Any) -> Adapter:
    """Find the adapter that reads this container."""
    if type(container) is np.ndarray and container.dtype.isbuiltin != 2:  # This is the commonest.
        return ARRAYS
    return next(a for a in _ADAPTERS if a.accepts(container))


_LABELLED = LabelledAdapter(adapter_for)
# The first adapter that accepts a container reads it.
_ADAPTERS = (
    FRAMES,
    SERIES,
    SparseAdapter(),
    _LABELLED,
    GenotypesAdapter(adapter_for),
    CallsAdapter(),
    AnnDataAdapter(adapter_for),
    XarrayAdapter(adapter_for),
    TorchAdapter(adapter_for),
    DaskAdapter(),
    OtherFrameAdapter(),
    DiskAdapter(),
    ARRAYS,
)


def unwrap(data: Any) -> tuple[Any, MissingCodes]:
    """Return the container, with any labels and selection laid over it, and its missing codes."""
    if not isinstance(data, Observations):
        return data, ()
    container, inner_codes = unwrap(data.data)
    if data.missing_codes:
        _require_exact_codes(container, data.missing_codes)
    if not (data.index is None and data.columns is None and data.select is None):
        container = _LABELLED.describe(container, data.index, data.columns, data.select)
    return container, data.missing_codes + inner_codes


def _require_exact_codes(container: Any, codes: MissingCodes) -> None:
    """Refuse a code that no cell can equal, as 999 is 1000 in bfloat16."""
    for code, stored in zip(codes, adapter_for(container).as_stored(container, codes), strict=True):
        if code != stored:
            raise InputError(
                f"{container.dtype} stores the missing_value {code:g} as {stored}; "
                "pass that number, if no real value rounds to it"
            )


def read_rows(data: Any, positions: Positions = None) -> Rows:
    """Check the data of a fit, or some of its columns."""
    container, missing_codes = unwrap(data)
    rows = adapter_for(container).read(container, missing_codes, positions)
    if container is data and positions is None and not isinstance(data, Genotypes):
        refuse_matrix(rows)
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
    loaded = read_rows(Observations(load(slabs.table, purpose, rows.n_rows), rows.missing_codes))
    index = loaded.row_labels if rows.row_labels is None else rows.row_labels
    return rows._replace(panels=loaded.panels, row_labels=index, lazy=None)
