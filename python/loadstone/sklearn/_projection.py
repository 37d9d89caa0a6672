"""The compiled scorer behind an estimator's `transform`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from loadstone._input.intake import Intake
from loadstone._scoring import Transformer
from loadstone._tables import numbered
from loadstone._types import Floats, Labels


class Projection(Transformer):
    """Subtracts means from rows, and multiplies them by p × k weights."""

    def __init__(self, means: Floats, weights: Floats) -> None:
        self._means, self._weights = np.array(means, float), np.asarray(weights, float)

    def _score_weights(self) -> tuple[Intake, Floats, Labels]:
        labels = numbered("", self._weights.shape[1])
        return Intake.centering(self._means, None), self._weights, labels


class ProjectionCache:
    """Keeps a projection for as long as the arrays that it was made from stay the same.

    scikit-learn's users edit fitted attributes, as in `pca.components_[0] *= -1`, and expect
    `transform` to follow. Comparing their bytes costs far less than preparing the scorer again.
    """

    def __init__(self) -> None:
        self._kept: tuple[list[Any], Projection] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ProjectionCache, ()

    def get(self, arrays: tuple[Floats, ...], make: Callable[[], Projection]) -> Projection:
        """Return the projection for these arrays."""
        current, kept = list(map(np.ascontiguousarray, arrays)), self._kept
        # A bytearray on the left of != compares itself with an array's memory, and copies nothing.
        if kept is None or kept[0] != current:
            kept = self._kept = [bytearray(array.data) for array in current], make()
        return kept[1]
