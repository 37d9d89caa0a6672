"""xarray's DataArray. The coordinates of its two dimensions label its rows and columns."""

import sys
from typing import Any

import pandas as pd

from loadstone._base import Floats, InputError, Labels, MissingCodes
from loadstone._data.containers.adapter import is_instance_of
from loadstone._data.containers.labelled import Labelled, LabelledAdapter
from loadstone._data.containers.pandas_frames import SERIES
from loadstone._data.containers.sliced import Sliced
from loadstone._data.rows import CategoryTypes, Rows


class XarrayAdapter(LabelledAdapter):
    """The scores of new rows are a DataArray, whose second dimension is "component"."""

    def accepts(self, data: Any) -> bool:
        return is_instance_of(data, "xarray", "DataArray") or is_instance_of(
            data, "xarray", "Dataset"
        )

    def unpack(self, data: Any) -> Labelled:
        if not is_instance_of(data, "xarray", "DataArray"):
            raise InputError(
                "the data is an xarray Dataset; pass one of its variables, or .to_pandas()"
            )
        if data.ndim != 2:
            raise InputError(
                f"the data must have two dimensions, and has {data.dims}; "
                "join some with .stack(), so that the first is the rows and the second the columns"
            )
        index, columns = (data.indexes.get(dimension) for dimension in data.dims)
        if data.chunks is None and "source" in data.encoding:
            # `data.data` would read the whole of a file that xarray has only opened.
            stored = Sliced.dense(lambda *where: data.variable[where].data, data.shape, data.dtype)
            return Labelled(stored.whole_if_small(), index, columns)
        return Labelled(data.data, index, columns)

    def read_new(
        self, data: Any, missing_codes: MissingCodes, columns: Labels | None, types: CategoryTypes
    ) -> tuple[Rows, bool]:
        if getattr(data, "ndim", 0) == 1:
            by_name = columns if data.dims[0] in data.indexes else None
            return SERIES.read_new(data.to_series(), missing_codes, by_name, types)
        if (
            columns is not None
            and getattr(data, "dims", None)
            and columns.name == next(iter(data.dims))
        ):
            problem = f"the fit's columns are {columns.name!r}, which the new data has as its rows"
            raise InputError(f"{problem}; pass its transpose, .T")
        return super().read_new(data, missing_codes, columns, types)

    def wrap(self, data: Any, values: Floats, labels: Labels) -> Any:
        xarray, rows = sys.modules["xarray"], data.dims[:-1]
        columns = labels.name or ("variable" if "component" in data.dims else "component")
        of_rows = {name: c for name, c in data.coords.items() if set(c.dims) <= set(rows)}
        answer = xarray.DataArray(values, of_rows, (*rows, columns))
        if isinstance(labels, pd.MultiIndex):  # Stacked dimensions can then be unstacked.
            return answer.assign_coords(xarray.Coordinates.from_pandas_multiindex(labels, columns))
        return answer.assign_coords({columns: labels.to_numpy()})
