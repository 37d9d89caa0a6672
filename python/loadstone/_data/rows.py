"""Rows of data: how the caller can describe them, and the checked form that analyses take."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from loadstone import _core
from loadstone._base import Floats, Labels, MissingCodes, call_core
from loadstone._base.options import real_number
from loadstone._data.cells import Panel, dense, is_missing, join_panels
from loadstone._data.slabs import Slabs

CategoryTypes: TypeAlias = Mapping[Hashable, pd.CategoricalDtype]
"""The types of the ordered categorical columns, by label. New rows must share their levels."""


Descriptions: TypeAlias = Mapping[Hashable, str]
"""The longer text of some columns, such as the wording of a question, by label."""


class Observations:
    """Says that a table holds rows of data, and which value stands for a missing cell.

    Parameters
    ----------
    data : DataFrame or array of shape (n, p)
        One row per observation, in any form that a fit takes. It is not copied.
    missing_value : number, optional
        Cells with this value count as missing, as NaN always does.

    Examples
    --------
    >>> import loadstone as ls
    >>> genotypes = [[0, 2], [1, -1], [2, 0]]
    >>> ls.pca(ls.Observations(genotypes, missing_value=-1), missing="mean").mean.tolist()
    [1.0, 1.0]
    """

    __module__ = "loadstone"

    def __init__(self, data: Any, missing_value: Any = None) -> None:
        self.data = data
        given = [] if missing_value is None else np.atleast_1d(missing_value).tolist()
        codes = (real_number("missing_value", code) for code in given)
        self.missing_codes = tuple(code for code in codes if not np.isnan(code))

    def __repr__(self) -> str:
        container = f"{type(self.data).__name__}{getattr(self.data, 'shape', '')}"
        return f"Observations({container}, missing_value={self.missing_codes})"


class HasShape(Protocol):
    """Any other container, such as a sparse matrix or an array on disk."""

    @property
    def shape(self) -> Any:
        """The numbers of rows and columns."""


RowData: TypeAlias = pd.DataFrame | ArrayLike | HasShape | Observations


def unwrap(data: Any) -> tuple[Any, MissingCodes]:
    """Return the container, and its code for missing values."""
    return (data.data, data.missing_codes) if isinstance(data, Observations) else (data, ())


class LazyRows(Protocol):
    """A container whose rows are computed on demand, so that their scores should be too.

    A `function` takes a block of rows as `Observations`, and answers in the block's own kind of
    container, with a column for each of the `labels`.
    """

    columns: Labels | None
    n_columns: int

    def map(self, function: Callable[[Any], Any], labels: Labels) -> Any:
        """Apply the function lazily, and give a container of the same kind."""

    def compute(
        self, function: Callable[[Any], Any], labels: Labels
    ) -> tuple[Floats, Labels | None]:
        """Apply the function now, and return its values and any row labels."""

    def as_frame(self, values: Any, labels: Labels) -> pd.DataFrame:
        """Make a lazy data frame of the result of `map`, or of a pandas frame."""


class Rows(NamedTuple):
    """Checked rows, in the form that the core reads. An array has no labels."""

    panels: tuple[Panel, ...]
    n_rows: int
    missing_codes: MissingCodes = ()
    row_labels: Labels | None = None
    columns: Labels | None = None
    categories: CategoryTypes = {}
    lazy: LazyRows | None = None
    descriptions: Descriptions = {}

    @property
    def n_columns(self) -> int:
        """The width of all the panels together."""
        panels = self.panels
        return int(panels[0].shape[1]) if len(panels) == 1 else sum(p.shape[1] for p in panels)

    @property
    def slabs(self) -> Slabs | None:
        """The data, if it is on a disk or a cluster."""
        return self.panels[0] if self.panels and isinstance(self.panels[0], Slabs) else None

    def has_missing(self, threads: int = 0) -> bool:
        """Say whether any value is missing."""
        if self.n_rows == 0 or self.n_columns == 0:
            return False
        return call_core(_core.has_missing, self, threads, labels=self.columns)

    def missing_mask(self) -> NDArray[np.bool_]:
        """Mark the missing values, in an n × p array."""
        return np.hstack([is_missing(dense(panel), self.missing_codes) for panel in self.panels])

    def complete_rows(self, threads: int = 0) -> NDArray[np.bool_]:
        """Mark the rows that have no missing value."""
        return call_core(_core.complete_rows, self, threads, labels=self.columns).astype(bool)

    def to_array(self) -> Floats:
        """Copy the values into one array, with NaN for the missing ones."""
        return join_panels(self.panels, self.missing_codes)

    def take(self, mask: NDArray[np.bool_]) -> "Rows":
        """Copy some of the rows."""
        return self._replace(
            panels=tuple(panel[mask] for panel in self.panels),
            n_rows=int(mask.sum()),
            row_labels=None if self.row_labels is None else self.row_labels[mask],
            lazy=None,
        )
