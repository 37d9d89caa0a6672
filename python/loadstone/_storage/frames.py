"""Frames of polars, Arrow and whatever else narwhals knows, to and from pandas."""

from typing import Any

import narwhals.stable.v1 as nw
import pandas as pd

from loadstone._errors import InputError
from loadstone._types import Floats, Labels


def to_pandas(data: Any) -> Any:
    """Return a frame over the same memory where that can be, or the data if it is no frame."""
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise InputError("the frame is lazy: collect it, or pass it to Covariance.from_chunks")
    if not isinstance(frame, nw.DataFrame):
        return data
    return pd.DataFrame(
        {column.name: _values(column) for column in frame.iter_columns()}, copy=False
    )


def as_given(given: Any, values: Floats, labels: Labels) -> Any:
    """Make a frame of the same library as `given`."""
    backend = nw.get_native_namespace(nw.from_native(given))
    return nw.from_dict(
        dict(zip(map(str, labels), values.T, strict=True)), backend=backend
    ).to_native()


def _values(column: Any) -> Any:
    if column.dtype == nw.Enum:
        return pd.Categorical(
            column.to_numpy(), column.cat.get_categories().to_list(), ordered=True
        )
    if column.dtype == nw.Categorical:
        return pd.Categorical(column.to_list())
    return column.to_numpy()
