"""What the discrepancy looks like when the model is true, for data where theory does not say.

Samples of the fitted model get the data's own gaps and thresholds, and are analysed as it was.
"""

from typing import NamedTuple

import numpy as np

from loadstone import _core
from loadstone._input.matrices import Correlation
from loadstone._resampling.draws import Draws
from loadstone._types import Floats

_DRAWS = 200


def refitted_discrepancy(matrix: Floats, options: "_core.FactorOptions") -> float:
    """Extract factors from the matrix, and return their discrepancy F."""
    loadings = _core.factors_of_matrix(matrix, options, _core.LEAST_UNIQUENESS)[0]
    return _core.likelihood_discrepancy(matrix, loadings)


class NullDistribution(NamedTuple):
    """Call it for the mean and variance of F, or None if too many draws fail."""

    loadings: Floats
    source: Correlation
    options: "_core.FactorOptions"

    def __call__(self) -> tuple[float, float] | None:
        """Run the simulation, with the fit's seed."""
        sigma = _core.product(self.loadings, self.loadings.T)
        if self.source.method == "spearman":  # the normal correlations whose ranks correlate as Σ
            sigma = 2 * np.sin(np.pi * sigma / 6)
        np.fill_diagonal(sigma, 1)
        seed, threads = self.options[3:]
        with Draws(_DRAWS, seed, threads, progress=False).running("Calibrating χ²") as running:
            draws = _core.null_discrepancies(self.source._design(), sigma, self.options, running)
        draws = draws[~np.isnan(draws)]
        return (draws.mean(), draws.var(ddof=1)) if len(draws) >= 0.8 * _DRAWS else None
