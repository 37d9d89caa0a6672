"""The normal distribution that probabilistic PCA and factor analysis fit, with nothing p × p."""

from typing import NamedTuple

import numpy as np

from loadstone._base import Floats, InputError
from loadstone._data import Rows
from loadstone._data.preprocessor import Preprocessor, centering


class Gaussian(NamedTuple):
    """Divided by `scale`, rows have `variances` along k orthonormal `axes`, and `rest` off them."""

    mean: Floats
    scale: Floats
    axes: Floats
    """p × k."""
    variances: Floats
    rest: float

    @classmethod
    def of_factors(cls, mean: Floats, loadings: Floats, noise: Floats) -> "Gaussian":
        """Make the one with covariance AAᵀ + Ψ."""
        scale = np.sqrt(noise)
        axes, spread, _ = np.linalg.svd(loadings / scale[:, np.newaxis], full_matrices=False)
        return cls(mean, scale, axes, 1 + spread**2, 1)

    def covariance(self) -> Floats:
        """Make the p × p matrix."""
        return self._matrix(self.variances, self.rest, self.scale)

    def precision(self) -> Floats:
        """Make its inverse."""
        if self._is_singular:
            raise InputError(
                "the model's covariance matrix is singular, and has no inverse; "
                "keep fewer components than the rank of the data"
            )
        rest = 1 / self.rest if self._other_dimensions else 0
        return self._matrix(1 / self.variances, rest, 1 / self.scale)

    def log_densities(self, rows: Rows) -> Floats:
        """Return one for each row. A singular distribution has no density, and gives −∞."""
        along, squares = self.squares_of(rows)
        if self._is_singular:
            return np.full(rows.n_rows, -np.inf)
        return self.log_density(along, squares)

    def squares_of(self, rows: Rows) -> tuple[Floats, Floats]:
        """Return the scaled rows' squared coordinates and squared lengths, from one pass."""
        p, k = self.axes.shape
        preprocessor = Preprocessor(centering(self.mean)).scaled(self.scale)
        squares = np.empty((rows.n_rows, 1))
        along = preprocessor.scores(rows, self.axes if k else np.zeros((p, 1)), 0, squares)[:, :k]
        return np.square(along, out=along), squares[:, 0]

    def log_density(self, along: Floats, squares: Floats) -> Floats:
        """Evaluate at `squares_of` some rows. It is linear in them, so means give the mean."""
        total: Floats = along @ (1 / self.variances)
        constant = np.log(2 * np.pi * self.scale**2).sum() + np.log(self.variances).sum()
        if self._other_dimensions:
            total += np.maximum(squares - along.sum(axis=-1), 0) / self.rest
            constant += self._other_dimensions * np.log(self.rest)
        return -(total + float(constant)) / 2

    @property
    def _other_dimensions(self) -> int:
        return len(self.axes) - len(self.variances)

    @property
    def _is_singular(self) -> bool:
        return not self.variances.all() or (self._other_dimensions > 0 and self.rest == 0)

    def _matrix(self, along: Floats, rest: float, scale: Floats) -> Floats:
        axes = self.axes * scale[:, np.newaxis]
        matrix: Floats = (axes * (along - rest)) @ axes.T
        matrix[np.diag_indices_from(matrix)] += rest * scale**2
        return matrix
