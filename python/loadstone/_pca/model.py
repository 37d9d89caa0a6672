"""Everything that a fitted PCA holds. The tables of a result are all derived from it."""

from collections.abc import Hashable, Mapping
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._options import CorrelationMethod, MissingRule
from loadstone._resampling.recipe import Recipe
from loadstone._scoring import Intake
from loadstone._types import Floats, Labels

Solver: TypeAlias = Literal["auto", "covariance", "gram", "lanczos", "qr"]
Adjusted: TypeAlias = Literal["own", "given", "none"]

# Numbered as the core's `Solver`.
SOLVERS = {"auto": 0, "covariance": 1, "gram": 2, "lanczos": 3, "qr": 4}


class Options(NamedTuple):
    """As the core's `PcaOptions`."""

    center: bool | Floats
    scale: bool | Floats
    ddof: float
    missing: int
    components: int
    variance_share: float
    scores: bool
    solver: int
    threads: int
    seed: int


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
    matrix: Floats | None
    sum_of_squares: float

    row_labels: Labels | None
    column_labels: Labels | None
    centering: Adjusted
    scaling: Adjusted
    ddof: float
    missing: MissingRule
    missing_value: float | None
    categories: Mapping[Hashable, pd.CategoricalDtype]
    n_rows: int
    """With those that were left out as incomplete; 0 for a matrix."""
    options: Options
    correlation: CorrelationMethod = "pearson"
    analysed: str = ""
    """The matrix that was given or made, in words; empty for a direct fit of rows."""
    knows_means: bool = True
    pair_counts: Floats | None = None

    @property
    def recipe(self) -> Recipe:
        """How to fit as many components again."""
        count = len(self.eigenvalues)
        return Recipe(
            self.options._replace(components=count, variance_share=0, ddof=self.ddof),
            self.correlation,
        )

    @property
    def intake(self) -> Intake | None:
        """How to read new rows, if the means are known."""
        if not self.knows_means:
            return None
        standardization = self.center, 1 / self.scale, self.offset, self.fill
        return Intake(
            standardization, self.column_labels, self.missing, self.missing_value, self.categories
        )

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
