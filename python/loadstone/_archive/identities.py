"""Tests of the identities that a saved model's numbers satisfy. A failure is a ValueError."""

import numpy as np
from numpy.typing import ArrayLike

from loadstone._base import Floats

# This is ten times the error that docs/accuracy.md allows a fit in float32.
TOLERANCE = 1e-4


def require(condition: ArrayLike, failure: str) -> None:
    """Refuse the model unless the condition holds everywhere."""
    if not np.all(condition):
        raise ValueError(failure)


def require_equal(
    a: Floats | float, b: Floats | float, parts: str, tolerance: float = 1e-8
) -> None:
    """Refuse the model unless two arrays agree, relative to the largest entry of the second."""
    limit = tolerance * np.abs(b).max(initial=0)
    require(np.shape(a) == np.shape(b) and np.abs(a - b) <= limit, f"its {parts} disagree")
