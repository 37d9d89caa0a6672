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
        self._kept: tuple[list[Any], dict[bool, Scoring]] | None = None
        self.variance_effects: tuple[Any, bool, Floats | None] = None, False, None
        """A PCA's variances and options, whether they allow float32, and any whitening factors."""

    def __reduce__(self) -> tuple[Any, ...]:
        return ProjectionCache, ()

    def get(
        self, arrays: tuple[Floats, ...], in_float32: bool, make: Callable[[bool], Scoring]
    ) -> Scoring:
        """Return the projection for these arrays, in float32 or in float64."""
        current, kept = list(map(np.ascontiguousarray, arrays)), self._kept
        # A bytearray on the left of != compares itself with an array's memory, and copies nothing.
        if kept is None or kept[0] != current:
            kept = self._kept = [bytearray(array.data) for array in current], {}
        if in_float32 not in kept[1]:
            kept[1][in_float32] = make(in_float32)
        return kept[1][in_float32]
