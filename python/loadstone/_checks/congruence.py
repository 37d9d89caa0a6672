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
    left, left_names, left_factors = _read_loadings(a)
    right, right_names, right_factors = _read_loadings(b)
    if len(left) != len(right):
        raise InputError(
            f"the loadings must be of the same variables, and have {len(left)} and {len(right)}"
        )
    if left_names is not None and right_names is not None and not left_names.equals(right_names):
        right = right[positions_of(left_names, right_names, "the second set of loadings")]
    k, m = left.shape[1], right.shape[1]
    task = f"comparing {k:,} factors with {m:,}"
    require_memory(32.0 * k * m, task, "are the loadings transposed?")
    # Scaling each factor by its largest loading prevents overflow, and keeps the cosines.
    left, right = (ratio(a, np.abs(a).max(axis=0), 0) for a in (left, right))
    lengths = np.outer(np.linalg.norm(left, axis=0), np.linalg.norm(right, axis=0))
    return pd.DataFrame(ratio(left.T @ right, lengths), left_factors, right_factors)


def _read_loadings(source: Any) -> tuple[Floats, Labels | None, Labels | None]:
    if isinstance(source, pd.Series):
        source = source.to_frame()
    loadings = source if isinstance(source, pd.DataFrame) else getattr(source, "loadings", source)
    values = table_cells(loadings)
    if values.ndim not in (1, 2) or values.size == 0 or not np.isfinite(values).all():
        raise InputError("loadings must be a table of finite numbers, with a row for each variable")
    if not isinstance(loadings, pd.DataFrame):
        return values.reshape(len(values), -1), None, None
    variables = None if isinstance(loadings.index, pd.RangeIndex) else loadings.index
    return values, variables, loadings.columns
