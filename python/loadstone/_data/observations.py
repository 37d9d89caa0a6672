"""How the caller describes rows of data: their missing values, their labels, and which to use."""

from collections.abc import Iterator, Sized
from operator import length_hint
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from loadstone._base import InputError, Labels, MissingCodes, require_memory
from loadstone._base.options import real_number
from loadstone._data.labels import as_vector
from loadstone._data.selection import Selection

_MOST_CODES = 100  # Every cell is compared with each code.


class Observations:
    """Says that a table holds rows of data, and how to read them.

    Parameters
    ----------
    data : DataFrame or array of shape (n, p)
        One row per observation, in any form that a fit takes. It is not copied.
    missing_value : number or list of numbers, optional
        Cells with such a value count as missing, as NaN always does.
    index, columns : list of labels, optional
        A label for each row, and for each column. They replace any that the data has.
    select : mask or list of labels, optional
        The columns to analyse. An unlabelled array's labels are its positions.

    Examples
    --------
    >>> import loadstone as ls
    >>> answers = [[1, 2, 31], [2, 9, 45], [3, 4, 99]]
    >>> data = ls.Observations(answers, [9, 99], columns=["a", "b", "age"], select=["a", "b"])
    >>> ls.pca(data, missing="mean").mean.to_dict()
    {'a': 2.0, 'b': 3.0}
    """

    __module__ = "loadstone"

    def __init__(
        self,
        data: Any,
        missing_value: float | ArrayLike | set[float] | None = None,
        *,
        index: ArrayLike | Labels | None = None,
        columns: ArrayLike | Labels | None = None,
        select: Selection | None = None,
    ) -> None:
        self.data, self.missing_codes = data, _checked_codes(missing_value)
        self.index, self.columns = _as_labels("index", index), _as_labels("columns", columns)
        # An iterator could be read only once, and the data is read by every call.
        self.select = list(select) if isinstance(select, Iterator) else select

    def __repr__(self) -> str:
        container = f"{type(self.data).__name__}{getattr(self.data, 'shape', '')}"
        return f"Observations({container}, missing_value={list(self.missing_codes) or None})"


class HasShape(Protocol):
    """Any other container, such as a sparse matrix or an array on disk."""

    @property
    def shape(self) -> Any:
        """The numbers of rows and columns."""


RowData: TypeAlias = pd.DataFrame | ArrayLike | HasShape | Observations


def _checked_codes(given: Any) -> MissingCodes:
    if given is None:
        return ()
    is_list = pd.api.types.is_list_like(given) and isinstance(given, Sized)
    if isinstance(given, dict) or (is_list and len(given) > _MOST_CODES):
        problem = f"missing_value takes up to {_MOST_CODES} codes, which hold for every column"
        raise InputError(f"{problem}; put NaN in place of any others")
    codes = (real_number("missing_value", code) for code in (given if is_list else [given]))
    return tuple(dict.fromkeys(code for code in codes if not np.isnan(code)))


def _as_labels(name: str, given: Any) -> Labels | None:
    if given is None or isinstance(given, pd.Index):
        return given
    if not pd.api.types.is_list_like(given, allow_sets=False) or getattr(given, "ndim", 1) != 1:
        raise InputError(f"{name} needs a list of labels, not {given!r:.60}")
    require_memory(64.0 * length_hint(given), f"the labels of {name}", "give fewer")
    labels: Labels = pd.Index(as_vector(given) if hasattr(given, "dtype") else list(given))
    return labels
