"""What an extraction produces. Every rotation shares it, and adds only k × k matrices."""

from typing import Literal, NamedTuple

from loadstone import _core
from loadstone._base import Floats, Labels, Message
from loadstone._data import LazyRows, Preprocessor
from loadstone._data.rows import Descriptions
from loadstone._solution.statistics import LazyStatistics, StoredStatistics


class Recipe(NamedTuple):
    """The options that would repeat an extraction. The rule for missing values is kept apart."""

    options: _core.PcaOptions | _core.FactorOptions
    correlation: _core.CorrelationMethod

    @property
    def row_weights(self) -> Floats | None:
        """A weight for every row of the data, which is 0 for a supplementary row."""
        options = self.options
        return options.preparation.row_weights if isinstance(options, _core.PcaOptions) else None


class Unrotated(NamedTuple):
    """Factors or components before rotation."""

    kind: Literal["factors", "components"]
    title: str
    loadings: Floats
    variances: Floats
    """The variances of the variables as they were analysed."""
    labels: Labels | None
    n_obs: int | None
    matrix: Floats | None
    """The p × p matrix that was analysed, if it was ever formed."""
    statistics: LazyStatistics | StoredStatistics
    determinacy: Floats
    """AᵀR⁻¹A."""
    basis: _core.ScoreBasis | None
    preprocessor: Preprocessor | None
    recipe: Recipe
    row_labels: Labels | None = None
    lazy: LazyRows | None = None
    """The fitted rows, if their scores are to be computed on demand."""
    converged: bool = True
    heywood: tuple[int, ...] = ()
    dependent: tuple[int, ...] = ()
    smoothed: bool = False
    warnings: tuple[Message, ...] = ()
    notes: tuple[Message, ...] = ()
    descriptions: Descriptions = {}

    @property
    def noun(self) -> str:
        """The word for one of them."""
        return self.kind.removesuffix("s")
