"""What the discrepancy looks like when the model is true, for data where theory does not say.

Samples of the fitted model get the data's own gaps and thresholds, and are analysed as it was.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone import _core
from loadstone._factor.statistics import likelihood_discrepancy, model_matrix
from loadstone._options import CORRELATION_METHODS, MISSING_RULES
from loadstone._types import Floats

_DRAWS = 200


def refitted_discrepancy(matrix: Floats, options: "_core.FactorOptions") -> float:
    """Extract factors from the matrix, and return their discrepancy F."""
    return likelihood_discrepancy(matrix, _core.factors_of_matrix(matrix, options)[0])


class NullDistribution(NamedTuple):
    """Call it for the mean and variance of F, or None if too many draws fail."""

    loadings: Floats
    n_obs: int
    method: str
    thresholds: Sequence[Sequence[float]]
    gaps: NDArray[np.bool_] | None
    options: "_core.FactorOptions"

    def __call__(self) -> tuple[float, float] | None:
        """Run the simulation, with the fit's seed."""
        sigma = model_matrix(self.loadings)
        if self.method == "spearman":  # the normal correlations whose ranks correlate as Σ
            sigma = 2 * np.sin(np.pi * sigma / 6)
        try:
            root = np.linalg.cholesky(sigma).astype(np.float64)
        except np.linalg.LinAlgError:
            return None
        rng = np.random.default_rng(self.options[3])
        draws = np.array([self._draw(root, rng) for _ in range(_DRAWS)])
        draws = draws[~np.isnan(draws)]
        return (draws.mean(), draws.var(ddof=1)) if len(draws) >= 0.8 * _DRAWS else None

    def _draw(self, root: Floats, rng: np.random.Generator) -> float:
        columns = root @ rng.standard_normal((len(root), self.n_obs))
        for j, cuts in enumerate(self.thresholds):
            if cuts:
                columns[j] = np.greater.outer(-np.array(cuts), -columns[j]).sum(axis=0)
        if self.gaps is not None:
            columns[self.gaps.T] = np.nan
        method, rule = CORRELATION_METHODS[self.method], MISSING_RULES["pairwise"]
        try:
            matrix = _core.correlation((columns.T,), None, method, rule, self.options[4])[0]
        except _core.CoreInputError:  # such as an item whose rare level was not drawn
            return np.nan
        return refitted_discrepancy(matrix, self.options)
