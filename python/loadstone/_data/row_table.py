"""A separate table about the rows, such as a sample sheet."""

from typing import Any

import pandas as pd

from loadstone._base import InputError, Labels
from loadstone._data.labels import AbsentLabelsError, positions_of
from loadstone._data.read import as_pandas


def aligned_to_rows(table: Any, row_labels: Labels | None, n_rows: int, name: str) -> pd.DataFrame:
    """Give the table a row for each row of the data: by name if both have names, else in order."""
    frame: pd.DataFrame = table.to_frame() if isinstance(table, pd.Series) else as_pandas(table)
    # Another library's frame has no index, unless it stores one of pandas'.
    is_pandas = isinstance(table, (pd.Series, pd.DataFrame))
    if row_labels is None or not (is_pandas or type(frame.index) is not pd.RangeIndex):
        if len(frame) != n_rows:
            raise InputError(f"{name} has {len(frame):,} rows, and the data {n_rows:,}")
        return frame.set_axis(pd.RangeIndex(n_rows) if row_labels is None else row_labels)
    if frame.index.equals(row_labels):
        return frame
    try:
        return frame.iloc[positions_of(row_labels, frame.index, f"the table of {name}", "row")]
    except AbsentLabelsError as error:
        remedy = "its index must have the labels of the data's rows; see set_index"
        raise InputError(f"{error}: {remedy}") from None
