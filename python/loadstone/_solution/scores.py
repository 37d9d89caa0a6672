"""The weights of factor scores.

Every method's weights are B·K. The p × k basis B, which is R⁻¹A or Ψ⁻¹A, does not depend on the
rotation, and K is k × k. So a solution can be rotated again, scores and all, without the data.
"""

from typing import Literal, NamedTuple, TypeAlias

from loadstone import _core
from loadstone._base import Floats

ScoreMethod: TypeAlias = Literal["regression", "bartlett", "anderson", "tenberge"]


class ScoreBasis(NamedTuple):
    """The basis B, and what K is made from."""

    method: _core.ScoreMethod
    weights: Floats
    """B."""
    with_loadings: Floats
    """AᵀB."""
    covariance: Floats
    """BᵀRB."""
    scores: Floats | None
    """Z·B, if the fit was given rows."""
