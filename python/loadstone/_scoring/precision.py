"""The type of the scores, and when float32 arithmetic is accurate enough to compute them."""

from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError

SINGLE: np.dtype[Any] = np.dtype(np.float32)
DOUBLE: np.dtype[Any] = np.dtype(np.float64)


class Arithmetic(Enum):
    """The ways to compute scores."""

    DOUBLE = auto()
    ROUNDED = auto()
    """This computes in float64, and answers in float32."""
    SINGLE = auto()
    FOLDED = auto()
    """This is float32 too, and subtracts the means' scores after multiplying the raw rows."""

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the answer."""
        return DOUBLE if self is Arithmetic.DOUBLE else SINGLE


def score_type(dtype: Any, out: Any) -> np.dtype[Any]:
    """Check `dtype`. By default it is that of a float32 `out`, and otherwise float64."""
    if dtype is None:
        return SINGLE if isinstance(out, np.ndarray) and out.dtype == SINGLE else DOUBLE
    try:
        return {SINGLE: SINGLE, DOUBLE: DOUBLE}[np.dtype(dtype)]
    except (TypeError, ValueError, SyntaxError, KeyError):
        raise InputError(f'dtype must be "float32" or "float64", not {dtype!r}') from None


def float32_resolves(variances: Floats, largest: float | Floats) -> bool:
    """Say if float32's error, 3e-7·√largest, is small beside each score's standard deviation."""
    return bool(np.all(variances >= _core.LEAST_FLOAT32_EIGENVALUE_RATIO * largest))


def float32_arithmetic(
    variances: Floats, norms: Floats | float, largest: float, means: Floats
) -> Arithmetic:
    """Choose the fastest way to float32 scores that is accurate.

    The scores have these variances, and their weights these squared norms. `largest` is the rows'
    largest variance in any direction, and `means` is the centre in the same units as they are.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        # Centring after the product cancels the means' digits, so it may cost one digit at most.
        shift = np.square(means).sum()
        if shift <= 100 * largest and float32_resolves(variances, (largest + shift) * norms):
            return Arithmetic.FOLDED
        is_resolved = float32_resolves(variances, largest * norms)
    return Arithmetic.SINGLE if is_resolved else Arithmetic.ROUNDED


def round_into(out: NDArray[Any], scores: Floats) -> None:
    """Round float64 scores to float32."""
    try:
        with np.errstate(over="raise", under="ignore"):
            out[...] = scores
    except FloatingPointError:
        raise InputError("the scores are too large for float32; ask for float64") from None
