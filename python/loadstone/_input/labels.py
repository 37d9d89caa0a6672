"""Matching by name."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._errors import InputError, listing
from loadstone._input.cells import array_cells
from loadstone._types import Floats, Labels


def positions_of(wanted: Labels, given: Labels, owner: str) -> NDArray[np.intp] | slice:
    """Find each wanted label among the given ones, which `owner` names in messages."""
    _refuse_duplicates(wanted, "the fitted data")
    if given.equals(wanted):
        return slice(None)
    if given.nlevels != wanted.nlevels:
        given, wanted = given.to_flat_index(), wanted.to_flat_index()
    relevant = np.flatnonzero(given.isin(wanted))
    _refuse_duplicates(given[relevant], owner)
    found = given[relevant].get_indexer(wanted)
    if (found < 0).any():
        raise InputError(f"{owner} lacks {listing(wanted[found < 0].tolist())}")
    return relevant[found]


def _refuse_duplicates(labels: Labels, owner: str) -> None:
    if not labels.is_unique:
        repeated = listing(labels[labels.duplicated()].unique().tolist(), "label")
        raise InputError(f"columns cannot be matched by name: {owner} has the duplicate {repeated}")


def per_column(name: str, values: Any, columns: Labels | None) -> Floats:
    """Read one number for each column: by name from a Series or mapping, otherwise in order."""
    if isinstance(values, Mapping):
        values = pd.Series(values)
    if isinstance(values, pd.Series) and columns is not None:
        values = values.iloc[positions_of(columns, values.index, name)]
    try:
        numbers = array_cells(values)
    except InputError:
        numbers = None
    if (
        numbers is None
        or numbers.ndim != 1
        or numbers.size == 0
        or np.asarray(values).dtype == bool
    ):
        raise InputError(f"{name} needs one number for each column, not {values!r:.60}")
    return numbers.astype(np.float64)
