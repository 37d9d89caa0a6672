"""The normal distribution that probabilistic PCA and factor analysis fit, stored in low rank."""

from typing import NamedTuple

import numpy as np

from loadstone._base import Floats, InputError
from loadstone._data import Rows
from loadstone._data.preprocessor import Preprocessor, centering


class Gaussian(NamedTuple):
    """Rows ÷ `scale` have `variances` along p × k orthonormal `axes`, and `noise` off them."""

    mean: Floats
    scale: Floats
    axes: Floats
    variances: Floats
    noise: float

    @classmethod
    def from_factors(cls, mean: Floats, loadings: Floats, noise: Floats) -> "Gaussian":
        """Make the distribution with covariance AAᵀ + Ψ."""
        scale = np.sqrt(noise)
        axes, sigma, _ = np.linalg.svd(loadings / scale[:, np.newaxis], full_matrices=False)
        return cls(mean, scale, axes, 1 + sigma**2, 1)

    def covariance(self) -> Floats:
        """Make the p × p covariance matrix."""
        return self._matrix(self.variances, self.noise, self.scale)

    def precision(self) -> Floats:
        """Make the inverse of the covariance matrix."""
        if self._is_singular:
            raise InputError(
                "the model's covariance matrix is singular, and has no inverse; "
                "keep fewer components than the rank of the data"
            )
        noise = 1 / self.noise if self._other_dimensions else 0
        return self._matrix(1 / self.variances, noise, 1 / self.scale)

    def log_densities(self, rows: Rows, threads: int) -> Floats:
        """Return each row's log-density, which is −∞ if the distribution is singular."""
        projected, squares = self.project(rows, threads)
        if self._is_singular:
            return np.full(rows.n_rows, -np.inf)
        return self.log_density(projected, squares)

    def project(self, rows: Rows, threads: int) -> tuple[Floats, Floats]:
        """Return the scaled rows' squared coordinates and squared lengths, from one pass."""
        p, k = self.axes.shape
        preprocessor = Preprocessor(centering(self.mean)).scaled(self.scale)
        squares = np.empty((rows.n_rows, 1))
        axes = self.axes if k else np.zeros((p, 1))
        scores = preprocessor.scores(rows, axes, threads, squares)[:, :k]
        return np.square(scores, out=scores), squares[:, 0]

    def log_density(self, projected: Floats, squares: Floats) -> Floats:
        """Evaluate at the output of `project`. It is linear, so mean inputs give the mean."""
        total: Floats = projected @ (1 / self.variances)
        constant = np.log(2 * np.pi * self.scale**2).sum() + np.log(self.variances).sum()
        if self._other_dimensions:
            total += np.maximum(squares - projected.sum(axis=-1), 0) / self.noise
            constant += self._other_dimensions * np.log(self.noise)
        return -(total + float(constant)) / 2

    @property
    def _other_dimensions(self) -> int:
        return len(self.axes) - len(self.variances)

    @property
    def _is_singular(self) -> bool:
        return not self.variances.all() or (self._other_dimensions > 0 and self.noise == 0)

    def _matrix(self, variances: Floats, noise: float, scale: Floats) -> Floats:
        axes = self.axes * scale[:, np.newaxis]
        matrix: Floats = (axes * (variances - noise)) @ axes.T
        matrix[np.diag_indices_from(matrix)] += noise * scale**2
        return matrix
