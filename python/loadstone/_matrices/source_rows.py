"""The rows behind a correlation matrix, which the tests of fit need."""

from copy import deepcopy
from typing import Any, Self

from loadstone._data import Rows

# A copy may have this many cells (64 MB), or as many as four of its correlation matrices.
_MOST_CELLS = 2**23


class SourceRows:
    """The caller's rows during a call, or afterwards a private copy of their values.

    A pickle leaves them out, so that a matrix can be shared without the individuals' data.
    """

    def __init__(self, rows: Rows, is_private: bool = False) -> None:
        self.rows, self._is_private = rows, is_private

    def kept(self) -> "SourceRows | None":
        """Return rows that may outlive the call, or None if a copy would be large."""
        rows, p = self.rows, self.rows.n_columns
        if self._is_private:
            return self
        if rows.lazy and rows.slabs:  # Lazy rows are read again on demand.
            return SourceRows(rows._replace(panels=(rows.slabs.uncached(),)))
        if rows.slabs or rows.n_rows * p > max(_MOST_CELLS, 4 * p * p):
            return None
        panels = tuple(deepcopy(panel) for panel in rows.panels)
        return SourceRows(Rows(panels, rows.n_rows, rows.missing_codes), is_private=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()

    def __deepcopy__(self, memo: object) -> Self:
        return self
