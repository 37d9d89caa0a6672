"""How a model's scores vary over the fitted rows, and the whitening that follows from that."""

from typing import NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats
from loadstone._base.tables import ratio
from loadstone._scoring.precision import Arithmetic, float32_arithmetic


class ScoreSpread(NamedTuple):
    """The second moments of the scores, under the matrix that was analysed."""

    covariance: Floats
    """This is k × k, or holds only the k variances if the scores are uncorrelated."""
    largest: float
    """This is about the largest variance of the standardised rows in any direction."""

    def whitened(self, weights: Floats) -> Floats:
        """Return W·S^(−½), whose scores are the closest to W's that have covariance I.

        A direction without variance gets weights of 0, as in a pseudo-inverse. So does one to which
        pairwise deletion gave a negative variance.
        """
        if self.covariance.ndim == 1:
            return ratio(weights, np.sqrt(np.maximum(self.covariance, 0)), 0)
        variances, axes = np.linalg.eigh(self.covariance)
        kept = variances > 1e-14 * variances[-1]
        root = (axes[:, kept] / np.sqrt(variances[kept])) @ axes[:, kept].T
        return _core.product(weights, root)

    def float32_arithmetic(
        self, z: _core.Standardization, weights: Floats, is_whitened: bool
    ) -> Arithmetic:
        """Choose the way to float32 scores, for this standardisation and these weights."""
        variances = self.covariance if self.covariance.ndim == 1 else np.diag(self.covariance)
        variances = np.ones_like(variances) if is_whitened else variances
        norms = np.einsum("ij,ij->j", weights, weights)
        return float32_arithmetic(variances, norms, self.largest, z.center * z.multiplier)
