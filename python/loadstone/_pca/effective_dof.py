"""The effective degrees of freedom of tests on unequally weighted observations.

Take weights w that sum to 1, a centred column x, and another column that is independent of both.
Their r² has a mean of about Σw²x² / (Σwx²·(1 − Σw²)). For equal weights that is 1/(n − 1), so its
inverse replaces the n − 1 degrees of freedom. Either column may be the one that depends on the
weights, so a test takes the smaller of their two numbers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import call_core
from loadstone._base.tables import ratio
from loadstone._base.types import Categorical, Floats
from loadstone._data import Rows


class EffectiveDof(NamedTuple):
    """What replaces n − 1, for each component and each supplementary variable or category."""

    components: Floats
    variables: Floats
    categories: Floats
    groups: Floats
    """The total degrees of freedom in the ANOVA of each categorical variable."""
    between: Floats
    """That ANOVA's degrees of freedom between categories, which replace their number less one."""


def column_dof(rows: Rows, weights: Floats, center: Floats | None, threads: int) -> Floats:
    """Apply the formula above to each column's observed values, about its mean or `center`."""
    once, twice = (call_core(_core.summarize, rows, w, threads) for w in (weights, weights**2))
    origin, remainder = (once.mean, once.mean_remainder) if center is None else (center, 0)
    norm, squared_weights_norm = (
        np.hypot(s.norm, ((s.mean - origin) + (s.mean_remainder - remainder)) * np.sqrt(s.weight))
        for s in (once, twice)
    )
    return (once.weight - twice.weight / once.weight) * ratio(norm, squared_weights_norm) ** 2


def estimate_effective_dof(
    scores: Floats,
    weights: Floats,
    variable_dof: Floats,
    groupings: list[Categorical],
    threads: int,
) -> EffectiveDof:
    """Add the degrees of freedom of the components and categories to the numeric variables'."""
    used = slice(None) if weights.all() else weights > 0
    components = column_dof(Rows((scores[used],), len(weights[used])), weights[used], None, threads)
    by_grouping = [_categorical_dof(levels.codes, weights) for levels in groupings]
    categories = np.concatenate([np.empty(0), *(dof[0] for dof in by_grouping)])
    groups, between = np.reshape([dof[1:] for dof in by_grouping], (-1, 2)).T
    return EffectiveDof(components, variable_dof, categories, groups, between)


def _categorical_dof(codes: NDArray[np.intp], weights: Floats) -> tuple[Floats, float, float]:
    """Return one variable's `categories` (those with any weight), `groups` and `between`."""
    w = weights / weights.sum()
    shares, squares = np.bincount(codes, w), np.bincount(codes, w**2)
    s, q, total = shares[shares > 0], squares[shares > 0], squares.sum()
    # An indicator's deviations are 1 − s in its category, and −s outside it.
    category_dof = ratio((1 - total) * s * (1 - s), q * (1 - s) ** 2 + (total - q) * s**2)
    # The sum of squares between categories is a quadratic form. Its traces give the χ² with the
    # same mean and variance (Satterthwaite).
    trace = (q / s).sum() - total
    trace_of_square = ((q / s) ** 2 - 2 * q**2 / s).sum() + total**2
    if not (trace > 0 and trace_of_square > 0 and len(s) > 1):
        return category_dof, np.nan, np.nan
    return category_dof, (1 - total) * trace / trace_of_square, trace**2 / trace_of_square
