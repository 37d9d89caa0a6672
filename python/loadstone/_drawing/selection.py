"""Which components, variables and rows a plot shows."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from loadstone._base import Floats, InputError, Labels, listing
from loadstone._base.leading import leading_variables
from loadstone._base.options import whole_number
from loadstone._base.tables import axis_of

Component: TypeAlias = str | int
"""A name, such as "PC2", or a number from 1."""
Components: TypeAlias = Component | Sequence[Component]
Positions: TypeAlias = NDArray[np.intp]

_GRID_CELLS = 160_000


def check_components(
    components: Any, available: Labels, count: int | None = None, noun: str = "dimension"
) -> list[str]:
    """Check components, of which there must be `count` if that is given, and return their names."""
    names = available.tolist()
    if count and len(names) < count:
        fitted = listing(names, noun)
        raise InputError(f"this plot needs {count} axes, and the fit has {fitted}")
    wanted = components if is_list_like(components) else [components]
    chosen = [names[axis_of(component, available, "plot", noun)] for component in wanted]
    if not chosen or len(set(chosen)) < len(chosen) or len(chosen) != (count or len(chosen)):
        needed = count or "one or more"
        raise InputError(f"this plot needs {needed} different components, not {components!r}")
    return chosen


def select_variables(loadings: pd.DataFrame, top: int, sort: bool | None) -> pd.DataFrame:
    """Keep each component's leading variables, in their own order or grouped by component.

    By default they are grouped if some are left out, because their order then says little.
    """
    values, top = loadings.to_numpy(), whole_number("top", top, 1)
    if top < len(loadings):
        kept = leading_variables(values, top)
        return loadings.iloc[np.sort(kept) if sort is False else kept]
    sizes = np.abs(values)
    return (
        loadings.iloc[np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))] if sort else loadings
    )


def leading_first(loadings: Floats, chosen: Positions, count: int) -> Positions:
    """Reorder variables that come longest first, if the first `count` neglect one of two axes."""
    nearest = np.abs(loadings[chosen[:count]]).argmax(axis=1)
    if np.bincount(nearest, minlength=2).min() >= count / 4:
        return chosen
    leading = np.sort(leading_variables(loadings[chosen], count))
    return np.concatenate([chosen[leading], np.delete(chosen, leading)])


def thin_points(points: Floats) -> Positions:
    """Pick a point at random from each cell of a grid that is about as fine as a dot.

    The others would be hidden, so outliers and the mix of colours stay as they were.
    """
    side = int(_GRID_CELLS ** (1 / points.shape[1]))
    cells = np.zeros(len(points), np.intp)
    for coordinates in points.T:
        steps = (coordinates - coordinates.min()) * ((side - 1) / (np.ptp(coordinates) or 1))
        cells = cells * side + steps.astype(np.intp)
    order = np.random.default_rng(0).permutation(len(points))
    return order[~pd.Index(cells[order]).duplicated()]


def note_subset(count: int, total: int, noun: str) -> str:
    """Return a caption if a plot shows only `count` of `total` items, or else an empty string."""
    return f"The leading {count:,} of {total:,} {noun}" if count < total else ""
