"""NumPy's arrays, and anything else that NumPy can convert."""

from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import InputError, Labels, MissingCodes, require_memory
from loadstone._data.cells import array_cells, consecutive_runs
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.rows import CategoryTypes, Rows


class ArrayAdapter(Adapter):
    """An array has no labels, so its columns are matched by position."""

    def accepts(self, data: Any) -> bool:
        return True

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        array = array_cells(data)
        if array.ndim != 2:
            requirement = "the data must have two dimensions, rows and columns"
            raise InputError(f"{requirement}, and has shape {array.shape}")
        if 0 in array.strides:  # A broadcast array takes no memory, but a pass could take days.
            require_memory(array.nbytes, "the broadcast array's cells", "pass fewer")
        if positions is None:
            return Rows((array,), len(array), missing_codes)
        panels = tuple(array[:, run] for run in consecutive_runs(positions))
        return Rows(panels, len(array), missing_codes, columns=pd.Index(positions))

    def read_new(
        self, data: Any, missing_codes: MissingCodes, columns: Labels | None, types: CategoryTypes
    ) -> tuple[Rows, bool]:
        if isinstance(data, dict):
            raise InputError(
                "the new data is a dict; pass pd.Series(row) for one row, "
                "or pd.DataFrame(columns) for several"
            )
        array = array_cells(data)
        if array.ndim > 2:
            raise InputError(f"expected one row or a table of rows, not shape {array.shape}")
        panel = array[np.newaxis] if array.ndim == 1 else array
        return Rows((panel,), len(panel), missing_codes), array.ndim == 1


ARRAYS = ArrayAdapter()
