"""How alike two sets of loadings are."""

from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError, Labels, require_memory
from loadstone._base.tables import ratio
from loadstone._data.cells import table_cells
from loadstone._data.labels import positions_of


def congruence(a: Any, b: Any) -> pd.DataFrame:
    """Compute Tucker's congruence: the cosine of each factor of `a` with each factor of `b`.

    Parameters
    ----------
    a, b : result with `loadings`, DataFrame, or array of shape (p, k)
        Variables are matched by name if both have labels.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.congruence([[3], [4]], [[1, 0], [0, 1]])
         0    1
    0  0.6  0.8
    """
    (left, left_variables, left_factors), (right, right_variables, right_factors) = map(
        _read, (a, b)
    )
    if len(left) != len(right):
        raise InputError(
            f"the loadings must be of the same variables, and have {len(left)} and {len(right)}"
        )
    if (
        left_variables is not None
        and right_variables is not None
        and not left_variables.equals(right_variables)
    ):
        right = right[positions_of(left_variables, right_variables, "the second set of loadings")]
    k, m = left.shape[1], right.shape[1]
    require_memory(
        32.0 * k * m, f"comparing {k:,} factors with {m:,}", "are the loadings transposed?"
    )
    left, right = (ratio(a, np.abs(a).max(axis=0), 0) for a in (left, right))  # against overflow
    lengths = np.outer(np.linalg.norm(left, axis=0), np.linalg.norm(right, axis=0))
    return pd.DataFrame(ratio(left.T @ right, lengths), left_factors, right_factors)


def _read(given: Any) -> tuple[Floats, Labels | None, Labels | None]:
    if isinstance(given, pd.Series):
        given = given.to_frame()
    loadings = given if isinstance(given, pd.DataFrame) else getattr(given, "loadings", given)
    values = table_cells(loadings)
    if values.ndim not in (1, 2) or values.size == 0 or not np.isfinite(values).all():
        raise InputError("loadings must be a table of finite numbers, with a row for each variable")
    if not isinstance(loadings, pd.DataFrame):
        return values.reshape(len(values), -1), None, None
    return (
        values,
        None if isinstance(loadings.index, pd.RangeIndex) else loadings.index,
        loadings.columns,
    )
