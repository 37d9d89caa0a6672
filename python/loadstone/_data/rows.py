"""Rows of data, in the checked form that analyses take."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, Labels, MissingCodes, call_core
from loadstone._data.cells import Panel, dense, is_missing, join_panels
from loadstone._data.slabs import Slabs

CategoryTypes: TypeAlias = Mapping[Hashable, pd.CategoricalDtype]
"""The types of the ordered categorical columns, by label. New rows must share their levels."""


Descriptions: TypeAlias = Mapping[Hashable, str]
"""The longer text of some columns, such as the wording of a question, by label."""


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
