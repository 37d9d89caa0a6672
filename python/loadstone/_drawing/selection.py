"""Which components, variables and rows a plot shows."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from loadstone._base import Floats, InputError, Labels, listing
from loadstone._base.options import whole_number
from loadstone._base.tables import axis_of, noun_for

Component: TypeAlias = str | int
"""A name, such as "PC2", or a number from 1."""
Components: TypeAlias = Component | Sequence[Component]
Positions: TypeAlias = NDArray[np.intp]

_GRID_CELLS = 160_000


def named(components: Any, known: Labels, count: int | None = None) -> list[str]:
    """Check components, of which there must be `count` if that is given, and return their names."""
    names = known.tolist()
    has = f"the fit has {listing(names, noun_for(known))}"
    if count and len(names) < count:
        raise InputError(f"this plot needs {count} axes, and {has}")
    wanted = components if is_list_like(components) else [components]
    found = [names[axis_of(one, known, "plot")] for one in wanted]
    if not found or len(set(found)) < len(found) or len(found) != (count or len(found)):
        raise InputError(
            f"this plot needs {count or 'one or more'} different components, not {components!r}"
        )
    return found


def leading(importance: Floats, count: int) -> Positions:
    """Return the positions of the `count` largest values, largest first, but none that is NaN."""
    found = np.flatnonzero(~np.isnan(importance))
    if 0 < count < len(found):
        found = np.sort(found[np.argpartition(-importance[found], count - 1)[:count]])
    return found[np.argsort(-importance[found], kind="stable")][:count]


def leading_variables(loadings: pd.DataFrame, top: int, sort: bool) -> pd.DataFrame:
    """Keep the variables with the largest loadings: in their order, or by their main factor.

    The factors take turns to choose, or the first would often have every place.
    """
    sizes = np.abs(loadings.to_numpy())
    main, largest = sizes.argmax(axis=1), sizes.max(axis=1)
    turn = pd.Series(largest).groupby(main).rank(method="first", ascending=False)
    kept = np.lexsort((-largest, turn))[: whole_number("top", top, 1)]
    order = np.argsort(main[kept] if sort else kept, kind="stable")
    return loadings.iloc[kept[order]]


def one_per_cell(points: Floats) -> Positions:
    """Pick a point at random from each cell of a grid that is about as fine as a dot.

    The others would be hidden, so outliers and the mix of colours stay as they were.
    """
    side = int(_GRID_CELLS ** (1 / points.shape[1]))
    cells = np.zeros(len(points), np.intp)
    for along in points.T:
        steps = (along - along.min()) * ((side - 1) / (np.ptp(along) or 1))
        cells = cells * side + steps.astype(np.intp)
    order = np.random.default_rng(0).permutation(len(points))
    return order[~pd.Index(cells[order]).duplicated()]


def part(count: int, total: int, noun: str) -> str:
    """Say that a plot leaves some out, if it does."""
    return f"The leading {count:,} of {total:,} {noun}" if count < total else ""
