"""Factor score weights.

Every method's weights are B·K. The p × k basis B, which is R⁻¹A or Ψ⁻¹A, does not depend on the
rotation, and K is k × k. So a solution can be rotated again, scores and all, without the data.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from loadstone import _core
from loadstone._types import Floats

ScoreMethod: TypeAlias = Literal["regression", "bartlett", "anderson", "tenberge"]

SCORE_METHODS = {
    "regression": "regression",
    "bartlett": "Bartlett",
    "anderson": "Anderson-Rubin",
    "tenberge": "ten Berge",
}

# That a Heywood case counts as having, where uniquenesses are divided by.
LEAST_UNIQUENESS = 0.005


class ScoreBasis(NamedTuple):
    """B, and what K is made from."""

    method: ScoreMethod
    weights: Floats
    """B."""
    with_loadings: Floats
    """AᵀB."""
    covariance: Floats
    """BᵀRB."""
    scores: Floats | None
    """Z·B, if the fit was given rows."""

    def mixing(self, rotation: Floats, phi: Floats) -> Floats:
        """Return K for the loadings L = A·rotation, whose factors correlate as `phi`."""
        if self.method == "regression":  # W = R⁻¹·L·Φ
            return rotation @ phi
        if self.method == "bartlett":  # W = Ψ⁻¹L·(LᵀΨ⁻¹L)⁻¹
            return rotation @ _power(rotation.T @ self.with_loadings @ rotation, -1)
        # Anderson and Rubin's scores are whitened. Ten Berge's are too, and then given Φ.
        root = _power(phi, 0.5) if self.method == "tenberge" else np.eye(len(phi))
        mix = rotation @ root
        return mix @ _power(mix.T @ self.covariance @ mix, -0.5) @ root


def model_implied_solution(loadings: Floats, uniquenesses: Floats) -> Floats:
    """Return (AAᵀ + Ψ)⁻¹A by Woodbury's identity, to stand for R⁻¹A where R has no inverse."""
    weighted = loadings / np.maximum(uniquenesses, LEAST_UNIQUENESS)[:, np.newaxis]
    inner = np.eye(loadings.shape[1]) + _core.product(loadings.T, weighted)
    return _core.product(weighted, _power(inner, -1))


def _power(symmetric: Floats, exponent: float) -> Floats:
    """Raise to a power. The zero eigenvalue of a factor with no loadings stays zero."""
    values, vectors = np.linalg.eigh(symmetric)
    real = values > 1e-14 * values[-1]
    powered: Floats = vectors[:, real] * values[real] ** exponent @ vectors[:, real].T
    return powered
