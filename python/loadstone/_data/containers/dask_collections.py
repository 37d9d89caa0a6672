"""Dask arrays and DataFrames. The modules that import Dask are imported only on use."""

import math
from typing import Any

from loadstone._base import InputError, MissingCodes, needing
from loadstone._data.containers.adapter import Adapter, Positions, require_room_to_load
from loadstone._data.containers.pandas_frames import category_types
from loadstone._data.rows import LazyRows, Rows


class DaskAdapter(Adapter):
    """A fit makes its passes on the caller's scheduler, and its scores stay lazy."""

    is_lazy = True

    def accepts(self, data: Any) -> bool:
        return type(data).__module__.startswith("dask")

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        with needing("dask"):
            from loadstone._data.containers.dask_slabs import DaskRows, DaskSlabs
        lazy = DaskRows(data, missing_codes)
        slabs = DaskSlabs(lazy.table, missing_codes)
        types = {} if lazy.columns is None else category_types(data)
        return Rows((slabs,), slabs.shape[0], missing_codes, None, lazy.columns, types, lazy)

    def load(self, data: Any, purpose: str, n_rows: int | None = None) -> Any:
        if not hasattr(type(data), "shape"):
            raise InputError(f"expected a Dask array or DataFrame, not {type(data).__name__}")
        if hasattr(type(data), "iloc"):
            require_room_to_load(8 * (n_rows or len(data)) * math.prod(data.shape[1:]), purpose)
        else:
            require_room_to_load(math.prod(data.shape) * data.dtype.itemsize, purpose)
        return data.compute()

    def lazy_rows(self, data: Any, missing_codes: MissingCodes) -> LazyRows:
        with needing("dask"):
            from loadstone._data.containers.dask_slabs import DaskRows
        return DaskRows(data, missing_codes)
