"""A separate table about the rows, such as a sample sheet."""

from collections.abc import Hashable
from contextlib import suppress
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
        positions = positions_of(
            *comparable(row_labels, frame.index), f"the table of {name}", "row"
        )
    except AbsentLabelsError as error:
        remedy = "its index must have the labels of the data's rows; see set_index"
        raise InputError(f"{error}: {remedy}") from None
    return frame.iloc[positions].set_axis(row_labels)


def comparable(a: Labels, b: Labels) -> tuple[Labels, Labels]:
    """Make two lists of labels comparable, where one file has 7 as a number and one as text."""
    a, b = a.to_flat_index(), b.to_flat_index()
    if _holds_text(a) != _holds_text(b):
        a, b = (
            pd.Index(list(map(_as_number, side)), dtype=object, tupleize_cols=False)
            for side in (a, b)
        )
    return a, b


def _holds_text(labels: Labels) -> bool:
    return all(isinstance(label, str) for label in labels.dropna())


def _as_number(label: Hashable) -> Hashable:
    """Read "007" as 7. Whole numbers are tried first, because a float would round a long ID."""
    if isinstance(label, str):
        for kind in int, float:
            with suppress(ValueError):
                return kind(label)
    return label
