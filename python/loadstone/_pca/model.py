"""Everything that a fitted PCA holds. The tables of a result are all derived from it."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from loadstone._options import MissingRule
from loadstone._types import Floats, Labels

Solver: TypeAlias = Literal["auto", "covariance", "gram", "lanczos", "qr"]

# Numbered as the core's `Solver`.
SOLVERS = {"auto": 0, "covariance": 1, "gram": 2, "lanczos": 3, "qr": 4}


class Model(NamedTuple):
    """The core's result, which `loadstone/pca.hpp` explains, and then labels and settings."""

    eigenvalues: Floats
    eigenvectors: Floats
    total_variance: float
    center: Floats
    offset: Floats
    fill: Floats
    scale: Floats
    spread: Floats
    constant_columns: list[int]
    n_obs: int
    """0 for a matrix that came without it."""
    kept_rows: NDArray[np.intp] | None
    scores: Floats | None
    distances: Floats | None
    solver: int

    input: Literal["rows", "correlation", "covariance"]
    knows_means: bool
    n_rows: int
    """With those that listwise deletion left out."""
    row_labels: Labels | None
    column_labels: Labels | None
    centering: Literal["own", "given", "none"]
    scaling: Literal["own", "given", "none"]
    ddof: float
    missing: MissingRule
    missing_value: float | None

    @property
    def sd(self) -> Floats:
        """Of each component. A negative eigenvalue, from an indefinite matrix, has none."""
        return np.sqrt(np.maximum(self.eigenvalues, 0))

    def on_all_rows(self, values: Floats) -> Floats:
        """Put back the rows that were left out, as missing."""
        if self.kept_rows is None:
            return values
        full = np.full((self.n_rows, *values.shape[1:]), np.nan)
        full[self.kept_rows] = values
        return full
