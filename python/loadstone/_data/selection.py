"""Selects rows or columns by their labels, or by a mask."""

from collections.abc import Hashable, Iterable
from operator import length_hint
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import InputError, Labels, listing, require_memory
from loadstone._data.labels import as_vector, positions_of

Selection: TypeAlias = Hashable | Iterable[Hashable]
"""Labels, which for an array are positions, or a mask of True and False."""


def selected_positions(
    name: str, selection: Any, labels: Labels | None, count: int, noun: str
) -> NDArray[np.intp]:
    """Find the positions that the option `name` selects among `count`, in the order it has them."""
    require_memory(64.0 * count, f"selecting among {count:,} {noun}s", "pass fewer")
    known = pd.RangeIndex(count) if labels is None else labels
    requested = _requested(name, selection := as_vector(selection), known)
    if requested.dtype.kind == "b" and known.dtype.kind != "b":
        if requested.hasnans:
            raise InputError(f"{name} is a mask with missing entries")
        mask = requested.to_numpy(bool)
        if isinstance(selection, pd.Series) and not (
            labels is None or selection.index.equals(known)
        ):
            if not known.isin(selection.index).all():
                raise InputError(f"{name} is a mask whose labels are not those of the {noun}s")
            mask = mask[positions_of(known, selection.index, name, noun)]
        if len(mask) != count:
            raise InputError(f"{name} as a mask needs an entry for each of {count} {noun}s")
        return np.flatnonzero(mask)
    if (
        len(requested) == count > 2
        and requested.dtype.kind in "iuf"
        and requested.isin([0, 1]).all()
    ):
        raise InputError(f"{name} has a 0 or 1 for each {noun}; a mask needs True and False")
    requested = requested.unique()
    ranks = requested.get_indexer(known.to_flat_index())
    if unknown := requested.delete(ranks[ranks >= 0]).tolist():
        raise InputError(f"{name} names {listing(unknown, noun)}, which the data lacks")
    positions = np.flatnonzero(ranks >= 0)
    if isinstance(selection, (set, frozenset)):  # A set's order differs from run to run.
        return positions
    return positions[np.argsort(ranks[positions], kind="stable")]


def _requested(name: str, selection: Any, labels: Labels) -> Labels:
    is_multiindex_label = isinstance(selection, tuple) and labels.nlevels > 1
    is_one = is_multiindex_label or not pd.api.types.is_list_like(selection)
    count = 1 if is_one else length_hint(selection)
    require_memory(64.0 * count, f"the {count:,} labels of {name}", "name fewer")
    if isinstance(selection, (np.ndarray, pd.Series)) and selection.dtype.kind in "biu":
        items: Any = selection
        is_valid = selection.ndim == 1
    else:
        items = [selection] if is_one else list(selection)
        is_valid = all(map(pd.api.types.is_hashable, items))
    if not is_valid:
        raise InputError(f"{name} needs labels or a mask, not {selection!r:.60}")
    requested: Labels = pd.Index(items, tupleize_cols=False)
    return requested
