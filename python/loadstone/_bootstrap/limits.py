"""Confidence limits from replicates. Each array of replicates has a row for each statistic."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats
from loadstone._base.tables import ratio

# Sampling disperses eigenvalues, and resampling does so again, by the bootstrap's bias b. So the
# replicates of an isolated eigenvalue lie 2b from the truth. Those of tied ones disperse √2 times
# as far as the sample's, which makes (2 + √2)·b. The rest allows for the error in b.
_BIASES = 4


def percentile_limits(replicates: Floats, level: float) -> Floats:
    """Return the lower limits and the upper ones, as two rows."""
    return np.quantile(replicates, [(1 - level) / 2, (1 + level) / 2], axis=1)


class Variances(NamedTuple):
    """Explained variances and their replicates, with the standard errors of their logarithms."""

    estimate: Floats
    error: Floats
    replicates: Floats
    replicate_errors: Floats

    def limits(self, level: float, total_variance: float, scaled: bool) -> tuple[Floats, Floats]:
        """Return the outer of the studentised limits and the percentiles that allow for bias.

        The first hold for skewed data but not for close eigenvalues, and the second the reverse.
        """
        low, high = self._percentiles_with_bias(level, total_variance)
        t_low, t_high = percentile_limits(self._pivots()[1], level)
        with np.errstate(over="ignore", invalid="ignore"):
            lower, upper = self.estimate * np.exp(-np.array([t_high, t_low]) * self.error)
        if scaled:  # The total is then known, and no estimate.
            upper = np.minimum(upper, total_variance)
        usable = self._can_studentize
        return np.where(usable, np.fmin(low, lower), low), np.where(
            usable, np.fmax(high, upper), high
        )

    def expanded_levels(self, level: float) -> Floats:
        """Return the level at which to take the percentiles of each component's loadings.

        Long tails make percentile intervals too short. Studentising shows by what ratio for the
        component's variance, and the normal quantile of the level is multiplied by that.
        """
        from scipy.special import ndtr, ndtri  # This import is slow.

        plain, studentized = (np.quantile(np.abs(x), level, axis=1) for x in self._pivots())
        stretch = np.fmax(ratio(studentized * self.error, plain, 1), 1)
        expanded = 2 * ndtr(stretch * ndtri((1 + level) / 2)) - 1
        return np.where(self._can_studentize, expanded, level)

    @property
    def _can_studentize(self) -> NDArray[np.bool_]:
        """A variance that can vanish has no logarithm."""
        positive = (self.replicates > 0) & (self.replicate_errors > 0)
        return np.asarray(positive.all(axis=1) & (self.estimate > 0) & (self.error > 0))

    def _pivots(self) -> tuple[Floats, Floats]:
        """Return log(λ*/λ), and the same over each replicate's own standard error."""
        usable = self._can_studentize[:, np.newaxis]
        logs = np.log(np.where(usable, ratio(self.replicates, self.estimate[:, np.newaxis]), 1))
        return logs, logs / np.where(usable, self.replicate_errors, 1)

    def _percentiles_with_bias(self, level: float, total_variance: float) -> tuple[Floats, Floats]:
        low, high = percentile_limits(self.replicates, level)
        estimate, mean = self.estimate, self.replicates.mean(axis=1)
        lower = np.maximum(low - _BIASES * np.maximum(mean - estimate, 0), np.minimum(low, 0))
        # A downward bias is measured as a ratio, because an eigenvalue cannot fall below zero.
        bias_ratio = np.clip(ratio(mean, estimate, 1), 1e-9, 1)
        # A resample has fewer distinct rows, and so can say nothing of the last eigenvalues.
        upper = np.where((high > 0) | (estimate == 0), high / bias_ratio**_BIASES, np.inf)
        most = total_variance / np.arange(1, len(high) + 1)
        return lower, np.maximum(high, np.minimum(upper, most))
