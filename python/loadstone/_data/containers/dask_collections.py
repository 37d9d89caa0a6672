"""Dask arrays and DataFrames. The modules that import Dask are imported only on use."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import InputError, Labels, MissingCodes, needing
from loadstone._data.containers.adapter import (
    Adapter,
    Positions,
    is_instance_of,
    require_room_to_load,
)
from loadstone._data.containers.pandas_frames import category_types
from loadstone._data.rows import LazyRows, Rows


class DaskAdapter(Adapter):
    """A fit makes its passes on the caller's scheduler, and its scores stay lazy."""

    is_lazy = is_out_of_core = True

    def accepts(self, data: Any) -> bool:
        is_array = is_instance_of(data, "dask.array", "Array")  # AnnData's views are a subclass.
        return is_array or type(data).__module__.startswith("dask")

    def columns(self, data: Any) -> Labels | None:
        return self.lazy_rows(data, ()).columns

    def width(self, data: Any) -> int:
        return self.lazy_rows(data, ()).n_columns

    def choose_columns(self, data: Any, positions: NDArray[np.intp]) -> Any:
        return (
            data[:, positions] if self.columns(data) is None else data.iloc[:, positions.tolist()]
        )

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        with needing("dask"):
            from loadstone._data.containers.dask_slabs import DaskRows, DaskSlabs
        lazy = DaskRows(data, missing_codes)
        columns = lazy.columns
        if positions is not None:
            lazy = DaskRows(data := self.choose_columns(lazy.table, positions), missing_codes)
            columns = pd.Index(positions) if columns is None else columns[positions]
        slabs = DaskSlabs(lazy.table, missing_codes)
        types = {} if lazy.columns is None else category_types(data)
        return Rows((slabs,), slabs.shape[0], missing_codes, None, columns, types, lazy)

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
