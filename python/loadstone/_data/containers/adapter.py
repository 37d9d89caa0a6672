"""What the data layer needs to know about a kind of container."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats, Labels, MissingCodes, require_memory
from loadstone._data.cells import is_extension_number
from loadstone._data.rows import CategoryTypes, LazyRows, Rows

Positions = NDArray[np.intp] | None


class Adapter:
    """A subclass defines `accepts` and `read`. The other methods suit a plain table in memory."""

    is_lazy = False
    """A subclass that sets this defines `lazy_rows`."""
    is_out_of_core = False
    """A subclass that sets this defines `load` and `choose_columns`."""

    def accepts(self, data: Any) -> bool:
        """Recognise the container, without importing a library that the caller has not."""
        raise NotImplementedError

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        """Check the data of a fit. `positions` selects columns."""
        raise NotImplementedError

    def columns(self, data: Any) -> Labels | None:
        """Return the columns' labels, if they have any."""
        return None

    def width(self, data: Any) -> int:
        """Count the columns."""
        columns = self.columns(data)
        return self.read(data, ()).n_columns if columns is None else len(columns)

    def read_new(
        self, data: Any, missing_codes: MissingCodes, columns: Labels | None, types: CategoryTypes
    ) -> tuple[Rows, bool]:
        """Check new rows for a fit of these columns. The flag marks a one-dimensional input."""
        return self.read(data, missing_codes), False

    def as_stored(self, data: Any, codes: MissingCodes) -> MissingCodes:
        """Round codes as the cells were, if their type is one that is widened before it is read."""
        dtype = getattr(data, "dtype", None)
        if not (isinstance(dtype, np.dtype) and is_extension_number(dtype)):
            return codes
        return tuple(np.array(codes).astype(dtype).astype(float).tolist())

    def wrap(self, data: Any, values: Floats, labels: Labels) -> Any:
        """Put the values for new rows in the kind of container that `data` is."""
        return values

    def as_pandas(self, data: Any) -> Any:
        """Return a data frame as pandas', and anything else as it is."""
        return data

    def load(self, data: Any, purpose: str, n_rows: int | None = None) -> Any:
        """Return the data in memory. `purpose` is for an error, and `n_rows` may save a pass."""
        return data

    def choose_columns(self, data: Any, positions: NDArray[np.intp]) -> Any:
        """Return a container that has only these columns, without reading any."""
        raise NotImplementedError

    def lazy_rows(self, data: Any, missing_codes: MissingCodes) -> LazyRows:
        """Return the rows of a container that computes them on demand."""
        raise NotImplementedError


def is_instance_of(data: Any, module: str, name: str) -> bool:
    """Recognise another library's class, without importing the library."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def require_room_to_load(size: float, purpose: str) -> None:
    """Refuse to load this many bytes unless they fit twice: concatenating chunks copies them."""
    request = f"{purpose}, which reads the data whole,"
    require_memory(2 * size, request, "take fewer rows or columns")
