"""Hotelling's T² and the residual Q. `jackknife` finds their limits."""

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError, Labels
from loadstone._pca.model import Model


def compute_t2_and_q(model: Model, scores: Floats, distances: Floats) -> tuple[Floats, Floats]:
    """Return T² = Σ score²/λ, and Q, the squared distance from the components' subspace."""
    if (distances > 1e150).any():
        raise InputError("a row lies too far from the centre for floating point")
    positive = model.fit.eigenvalues > 0
    squares = scores[:, positive] ** 2
    q = distances**2 - squares.sum(axis=1)
    is_rounding = (q <= 1e-13 * distances**2) | (positive.sum() == len(model.fit.column_sd))
    return squares @ (1 / model.fit.eigenvalues[positive]), np.where(is_rounding, 0 * q, q)


def flag_outliers(
    t2: Floats, q: Floats, t2_limit: float, q_limit: float, index: Labels | None
) -> pd.DataFrame:
    """Compare T² and Q with their limits."""
    columns = {
        "t2": t2,
        "q": q,
        "t2_limit": t2_limit,
        "q_limit": q_limit,
        "t2_outlier": pd.arrays.BooleanArray(t2 > t2_limit, np.isnan(t2)),
        "q_outlier": pd.arrays.BooleanArray(q > q_limit, np.isnan(q)),
    }
    return pd.DataFrame(columns, index, copy=False)
