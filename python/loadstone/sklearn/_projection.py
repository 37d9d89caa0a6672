"""The cache behind an estimator's `transform`. Pickled estimators refer to it by this path."""

from collections.abc import Callable
from typing import Any

import numpy as np

from loadstone._base import Floats
from loadstone._scoring.scoring import Scoring


class ProjectionCache:
    """Keeps a projection for as long as the arrays that it was made from stay the same.

    scikit-learn's users edit fitted attributes, as in `pca.components_[0] *= -1`, and expect
    `transform` to follow. Comparing their bytes costs far less than preparing the scorer again.
    """

    def __init__(self) -> None:
        self._kept: tuple[list[Any], Scoring] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ProjectionCache, ()

    def get(self, arrays: tuple[Floats, ...], make: Callable[[], Scoring]) -> Scoring:
        """Return the projection for these arrays."""
        current, kept = list(map(np.ascontiguousarray, arrays)), self._kept
        # A bytearray on the left of != compares itself with an array's memory, and copies nothing.
        if kept is None or kept[0] != current:
            kept = self._kept = [bytearray(array.data) for array in current], make()
        return kept[1]
