"""Matching by name."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Labels, listing, require_memory
from loadstone._data.cells import array_cells
from loadstone._data.containers.adapter import is_instance_of


class AbsentLabelsError(InputError):
    """Some wanted labels are not there."""

    is_absent: NDArray[np.bool_]
    """A mask over the wanted labels."""
    available: Labels


def positions_of(
    wanted: Labels, available: Labels, owner: str, noun: str = "column"
) -> NDArray[np.intp] | slice:
    """Find each wanted label among the available ones, which `owner` names in messages."""
    _refuse_duplicates(wanted, "the fitted data", noun)
    if available.equals(wanted):
        return slice(None)
    if available.nlevels != wanted.nlevels:
        available, wanted = available.to_flat_index(), wanted.to_flat_index()
    relevant = np.flatnonzero(wanted.get_indexer(available) >= 0)
    _refuse_duplicates(available[relevant], owner, noun)
    positions = available[relevant].get_indexer(wanted)
    if (positions < 0).any():
        error = AbsentLabelsError(f"{owner} lacks {listing(wanted[positions < 0].tolist(), noun)}")
        error.is_absent, error.available = positions < 0, available
        raise error
    return relevant[positions]


def label_view(labels: Labels | None) -> Labels | None:
    """Return a view of the labels, so that a caller who sets its `name` changes no other table."""
    return None if labels is None else labels.view()


def _refuse_duplicates(labels: Labels, owner: str, noun: str) -> None:
    if not labels.is_unique:
        repeated = listing(labels[labels.duplicated()].unique().tolist(), "label")
        raise InputError(f"{noun}s cannot be matched by name: {owner} has the duplicate {repeated}")


def as_vector(values: Any) -> Any:
    """Turn a vector of xarray or torch into a Series if it has labels, and else into an array."""
    if getattr(values, "ndim", 0) != 1:
        return values
    if is_instance_of(values, "xarray", "DataArray"):
        return values.to_series() if values.dims[0] in values.indexes else values.to_numpy()
    return np.array(values.tolist()) if is_instance_of(values, "torch", "Tensor") else values


def per_label(name: str, values: Any, labels: Labels | None, noun: str = "column") -> Floats:
    """Read one number for each column, or row: by name from a Series or mapping, or in order."""
    values = pd.Series(values) if isinstance(values, Mapping) else as_vector(values)
    if isinstance(values, pd.Series) and labels is not None:
        values = values.iloc[positions_of(labels, values.index, name, noun)]
    try:
        numbers = array_cells(values)
    except InputError:
        numbers = np.empty(0)
    if numbers.ndim != 1 or numbers.size == 0 or np.asarray(values).dtype == bool:
        raise InputError(f"{name} needs one number for each {noun}, not {values!r:.60}")
    require_memory(16.0 * numbers.size, name, f"give one number for each {noun}")
    return numbers.astype(np.float64)
