"""What an extraction leaves behind. Every rotation shares it, and adds only k × k matrices."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from loadstone._factor.scores import ScoreBasis
from loadstone._factor.statistics import Evidence, FitStatistics, fit_statistics
from loadstone._input.intake import Intake
from loadstone._input.rows import Observations
from loadstone._resampling.recipe import Recipe
from loadstone._types import Floats, Labels


@dataclass(frozen=True)
class Unrotated:
    """Factors or components before rotation."""

    kind: Literal["factors", "components"]
    title: str
    loadings: Floats
    variances: Floats
    """Of the variables as analysed."""
    labels: Labels | None
    matrix: Floats | None
    """The p × p matrix that was analysed, if it was ever formed."""
    evidence: Evidence
    determinacy: Floats
    """AᵀR⁻¹A."""
    basis: ScoreBasis | None
    intake: Intake | None
    recipe: Recipe
    row_labels: Labels | None = None
    lazy: Observations | None = None
    """The Dask data of the fit, from which its scores are made when they are computed."""
    converged: bool = True
    heywood: tuple[int, ...] = ()
    dependent: tuple[int, ...] = ()
    smoothed: bool = False
    doubts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def n_obs(self) -> int | None:
        """The number of rows that the fit used, or a matrix's `n_obs`."""
        return self.evidence.n_obs

    @cached_property
    def corrected_statistics(self) -> FitStatistics:
        """With only the tests that hold their level."""
        return fit_statistics(self.evidence, as_published=False)

    @cached_property
    def published_statistics(self) -> FitStatistics:
        """As psych and SPSS print them."""
        return fit_statistics(self.evidence, as_published=True)
