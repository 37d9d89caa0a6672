"""SciPy's sparse matrices and arrays, which stay sparse."""

from typing import Any

import pandas as pd

from loadstone._base import Labels, MissingCodes
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.containers.arrays import ARRAYS
from loadstone._data.rows import CategoryTypes, Rows
from loadstone._data.sparse_cells import is_sparse, select_columns, sparse_panel


class SparseAdapter(Adapter):
    """The whole matrix is one panel."""

    def accepts(self, data: Any) -> bool:
        return is_sparse(data)

    def width(self, data: Any) -> int:
        return int(data.shape[-1])

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        panel = sparse_panel(data if positions is None else select_columns(data, positions))
        columns = None if positions is None else pd.Index(positions)
        return Rows((panel,), panel.shape[0], missing_codes, columns=columns)

    def read_new(
        self, data: Any, missing_codes: MissingCodes, columns: Labels | None, types: CategoryTypes
    ) -> tuple[Rows, bool]:
        if data.ndim == 1:
            return ARRAYS.read_new(data.toarray(), missing_codes, columns, types)
        return self.read(data, missing_codes), False
