"""What unequally weighted rows are worth to a test.

With weights w that sum to 1, a column x about its mean, and another that is independent of both,
r² has a mean of about Σw²x² / (Σwx²·(1 − Σw²)). For equal weights that is 1/(n − 1), so its inverse
stands for the n − 1 degrees of freedom. Either column may be the one that depends on the weights,
so a test takes the smaller of their two numbers.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats
from loadstone._base.tables import ratio


class EffectiveDof(NamedTuple):
    """What stands for n − 1, for each component and each thing that is tested against them."""

    components: Floats
    variables: Floats
    categories: Floats
    groups: Floats
    between: Floats
    """For each of the groups, what stands for the number of its categories less one."""


def effective_dof_of_columns(deviations: Floats, weights: Floats) -> Floats:
    """Take the weights as one column for all, or one for each."""
    w = weights / weights.sum(axis=0)
    squares = w * deviations**2
    return ratio((1 - (w**2).sum(axis=0)) * squares.sum(axis=0), (w * squares).sum(axis=0))


def effective_dof_of_rows(
    scores: Floats, weights: Floats, of_variables: Floats, groupings: "list[pd.Categorical[Any]]"
) -> EffectiveDof:
    """Gather the worth of the components and the groupings, beside that of the variables."""
    mean = weights @ scores / weights.sum()
    # A column at a time, so that the scores are not copied.
    components = [
        effective_dof_of_columns(
            ratio(column - center, np.ptp(column), 0)[:, np.newaxis], weights[:, np.newaxis]
        )
        for column, center in zip(scores.T, mean, strict=True)
    ]
    found = [_of_grouping(levels.codes, weights) for levels in groupings]
    categories = np.concatenate([np.empty(0), *(part[0] for part in found)])
    groups, between = np.reshape([part[1:] for part in found], (-1, 2)).T
    return EffectiveDof(np.concatenate(components), of_variables, categories, groups, between)


def _of_grouping(codes: NDArray[np.intp], weights: Floats) -> tuple[Floats, float, float]:
    """Return the `categories` that have any weight, `groups` and `between`, of one column."""
    w = weights / weights.sum()
    shares, squares = np.bincount(codes, w), np.bincount(codes, w**2)
    s, q, total = shares[shares > 0], squares[shares > 0], squares.sum()
    # An indicator's deviations are 1 − s in its category, and −s outside it.
    each = ratio((1 - total) * s * (1 - s), q * (1 - s) ** 2 + (total - q) * s**2)
    # The sum of squares between categories is a quadratic form. Its traces give the χ² with the
    # same mean and variance (Satterthwaite).
    trace = (q / s).sum() - total
    of_square = ((q / s) ** 2 - 2 * q**2 / s).sum() + total**2
    if not (trace > 0 and of_square > 0 and len(s) > 1):
        return each, np.nan, np.nan
    return each, (1 - total) * trace / of_square, trace**2 / of_square
