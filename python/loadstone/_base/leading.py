"""Chooses the variables that define each component, where there is no room to show them all."""

from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from loadstone._base.types import Floats


def rank_largest(importance: Floats, count: int) -> NDArray[np.intp]:
    """Return the positions of the `count` largest values, largest first, but none that is NaN."""
    kept = np.flatnonzero(~np.isnan(importance))
    if 0 < count < len(kept):
        kept = np.sort(kept[np.argpartition(-importance[kept], count - 1)[:count]])
    return kept[np.argsort(-importance[kept], kind="stable")][:count]


def leading_variables(loadings: Floats, count: int) -> NDArray[np.intp]:
    """Return the positions of `count` variables, grouped by the component that chose them.

    The components take turns to choose the variable with their largest loading that is still
    free. Otherwise the first would often supply them all. One without variance gets no turn.
    """
    count = min(count, len(loadings))
    sizes = [np.nan_to_num(np.abs(column)) for column in loadings.T[:count]]
    sizes = [column for column in sizes if column.any()] or sizes[:1]
    queues = [iter(rank_largest(column, count).tolist()) for column in sizes]
    chosen_by: dict[int, int] = {}
    for component, queue in islice(cycle(enumerate(queues)), count):
        chosen_by[next(i for i in queue if i not in chosen_by)] = component
    return np.array(sorted(chosen_by, key=chosen_by.__getitem__), np.intp)
