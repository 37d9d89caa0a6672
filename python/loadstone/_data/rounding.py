"""The core's rule for a column that is constant but for rounding, for moments found in Python."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats

Flags: TypeAlias = NDArray[np.bool_]

# Whole numbers that differ have a norm of at least √½, and are exact on any offset.
LEAST_EXACT_NORM = 0.7


def holds_float32(values: Floats) -> Flags:
    """Say of each column whether all its observed values are float32 numbers."""
    with np.errstate(over="ignore"):
        return np.asarray(((values.astype(np.float32) == values) | np.isnan(values)).all(axis=0))


def is_constant(mean: Floats, norm: Floats, n: float | Floats, single: bool | Flags) -> Flags:
    """Say which columns vary by no more than rounding. `norm` is √Σ(x − mean)² of `n` values."""
    epsilon = np.where(single, np.finfo(np.float32).eps, np.finfo(np.float64).eps)
    return np.asarray((norm < LEAST_EXACT_NORM) & (norm <= 4 * epsilon * np.abs(mean) * np.sqrt(n)))


def constant_columns(values: Floats, weights: Floats | None = None) -> Flags:
    """Say which columns are constant, at least but for rounding. NaN marks a missing value."""
    w = ~np.isnan(values) * (1.0 if weights is None else weights[:, np.newaxis])
    first = values[w.argmax(axis=0), np.arange(values.shape[1])]
    with np.errstate(all="ignore"):
        w /= w.sum(axis=0) / np.count_nonzero(w, axis=0)
        # Deviations are taken relative to one value, so that their squares cannot underflow.
        unit, n = np.where(first == 0, 1, np.abs(first)), w.sum(axis=0)
        x = np.where(w > 0, values - first, 0) / unit
        x -= np.einsum("ij,ij->j", w, x) / n
        norm = np.sqrt(np.einsum("ij,ij,ij->j", w, x, x)) * unit
    single = holds_float32(np.where(w > 0, values, 0))
    return np.asarray(is_constant(first, norm, n, single) & ((first != 0) | ~x.any(axis=0)))


def without_rounding(matrix: Floats, constant: Flags) -> Floats:
    """Return a matrix of products with zeros for the constant columns."""
    if not matrix.diagonal()[constant].any():
        return matrix
    return np.where(constant | constant[:, np.newaxis], 0, matrix)
