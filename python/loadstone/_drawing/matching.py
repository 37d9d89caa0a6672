"""Matches groups or numbers from another table, such as a sample sheet, to a plot's items."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from loadstone._base import InputError, Labels, Series, listing, warn_caller
from loadstone._data.labels import as_vector
from loadstone._data.row_table import comparable


class Items(NamedTuple):
    """The rows or the variables of a fit. Those of a bare array are only numbered."""

    labels: Labels
    noun: str
    has_labels: bool


def match_values(color: Any, items: Items) -> Any:
    """Match a `color` that has a value for each item, once for several plots. Others stay."""
    is_values = pd.api.types.is_list_like(color) and not isinstance(color, tuple)
    return one_per_item(color, items) if is_values else color


def one_per_item(color: Any, items: Items) -> Series:
    """Match by name if both sides have labels, and otherwise by position."""
    labels, noun, has_labels = items
    values = _labelled(color)
    if values is None:
        if getattr(color, "ndim", 1) != 1 or isinstance(color, set):
            raise InputError(f"color needs one value for each {noun}, in a sequence or a Series")
        values = pd.Series(color)
    # An array's labels are its positions, so a Series that has them all is matched to them.
    elif has_labels or labels.isin(values.index.to_flat_index()).all():
        values = _by_name(values, labels, noun)
    if len(values) != len(labels):
        raise InputError(
            f"color has {len(values):,} values for {len(labels):,} {noun}s",
            "" if has_labels else ", which have no names to match it by",
        )
    return values.set_axis(labels).infer_objects()


def _labelled(color: Any) -> Series | None:
    """Return the values as a Series, if their container has labels."""
    if hasattr(type(color), "compute"):  # Dask's collections are lazy.
        color = color.compute()
    if isinstance(color, Mapping):
        return pd.Series(color)
    if isinstance(color, pd.DataFrame) and color.shape[1] == 1:
        return color.iloc[:, 0]
    return vector if isinstance(vector := as_vector(color), pd.Series) else None


def _by_name(values: Series, labels: Labels, noun: str) -> Series:
    """Look up each label. One that is absent gets a missing value, and a warning."""
    if values.index.equals(labels):
        return values
    wanted, available = comparable(labels, values.index)
    distinct = wanted.unique()
    codes = distinct.get_indexer(available)
    relevant = values.set_axis(codes)[codes >= 0]
    if not relevant.index.is_unique:  # A label may be repeated with the same value.
        counts = relevant.groupby(level=0).nunique(dropna=False)
        if repeated := distinct[counts.index[counts > 1]].tolist():
            names = listing(repeated, noun)
            raise InputError(f"color has duplicates, with different values, for {names}")
        relevant = relevant[~relevant.index.duplicated()]
    codes = distinct.get_indexer(wanted)
    absent = labels[~np.isin(codes, relevant.index)]
    # The row numbers of a table that was read without its index can match some IDs by chance.
    is_chance = _is_numbering(values.index) and not _is_numbering(labels)
    if len(absent) == len(labels) or (len(absent) and is_chance):
        theirs = listing(values.index[:3].tolist(), "label") if len(values) else "no label"
        raise InputError(
            f"color is matched by name, and lacks {listing(absent.tolist(), noun)}; it begins "
            f"with {theirs}. Make the {noun}s' names its index, as sheet.set_index(...) does"
        )
    if len(absent):
        warn_caller([f"color lacks {listing(absent.tolist(), noun)}, so grey stands for missing."])
    return relevant.reindex(codes)


def _is_numbering(labels: Labels) -> bool:
    return isinstance(labels, pd.RangeIndex) and labels.start == 0 and labels.step == 1
