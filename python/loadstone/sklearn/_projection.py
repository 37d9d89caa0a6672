"""The compiled scorer behind an estimator's `transform`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from loadstone._base import Floats, InputError
from loadstone._base.tables import numbered
from loadstone._data.preprocessor import Preprocessor, centering
from loadstone._scoring.scoring import Scoring


def projection(means: Floats, weights: Floats) -> Scoring:
    """Prepare to subtract means from rows, and to multiply them by p × k weights."""
    if len(means) != len(weights):
        raise InputError(f"mean_ has {len(means)} features, and components_ has {len(weights)}")
    preprocessor = Preprocessor(centering(np.array(means, float)))
    return Scoring(preprocessor, np.asarray(weights, float), numbered("", weights.shape[1]))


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
