"""Rows that are given to a fitted model, and answered in the same kind of container."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Labels, MissingCodes, require_memory
from loadstone._base.errors import warn_caller
from loadstone._data.containers.adapter import Adapter
from loadstone._data.containers.genotype_sets import is_genotypes
from loadstone._data.read import adapter_for, unwrap
from loadstone._data.rows import CategoryTypes, Rows
from loadstone._data.variant_matching import Alleles, match_variants


class NewRows(NamedTuple):
    """New rows with their columns in the model's order, and the container that they came in."""

    rows: Rows
    is_one_row: bool
    container: Any
    adapter: Adapter

    def output_array(
        self, width: int, out: NDArray[Any] | None, dtype: Any = np.float64
    ) -> NDArray[Any]:
        """Make or check the array that takes the scores, and return it with two dimensions."""
        n, panels = self.rows.n_rows, self.rows.panels
        if out is None:
            require_memory(
                np.dtype(dtype).itemsize * n * width, "the scores", "pass fewer rows at a time"
            )
            strides = getattr(panels[0], "strides", None) if panels else None
            return np.empty((n, width), dtype, "F" if strides and strides[0] < strides[1] else "C")
        shape = (width,) if self.is_one_row else (n, width)
        if not (isinstance(out, np.ndarray) and out.dtype == dtype and out.shape == shape):
            raise InputError(f"out must be a {np.dtype(dtype)} array of shape {shape}")
        if not (out.flags.behaved and out.flags.forc):
            raise InputError("out must be writeable, aligned and contiguous")
        if any(_overlaps(out, panel) for panel in panels):
            raise InputError("out must not overlap the new data")
        return out[np.newaxis] if self.is_one_row else out

    def wrap(self, values: Floats, labels: Labels) -> Any:
        """Put a row of values for each new row in the kind of container that those came in."""
        return self.adapter.wrap(self.container, values[0] if self.is_one_row else values, labels)


def _overlaps(out: NDArray[Any], panel: Any) -> bool:
    if isinstance(rows := getattr(panel, "rows", None), Rows):  # Its cells are computed from those.
        return any(_overlaps(out, own) for own in rows.panels)
    cells = panel if isinstance(panel, np.ndarray) else getattr(panel, "data", None)
    return cells is not None and np.may_share_memory(out, cells)


def read_new_rows(
    new: Any, columns: Labels | None, missing_codes: MissingCodes, categories: CategoryTypes
) -> NewRows:
    """Check new rows. Columns are matched by name if both sides have labels, and else by position.

    The missing-value codes of new `Observations` take the place of `missing_codes`.
    """
    container, new_code = unwrap(new)
    code, adapter = new_code or missing_codes, adapter_for(container)
    if adapter.is_lazy:
        container = adapter.load(container, "this call")
        adapter = adapter_for(container)
    rows, is_one_row = adapter.read_new(container, code, columns, categories)
    return NewRows(rows, is_one_row, container, adapter)


def read_new_genotypes(new: Any, columns: Labels | None, alleles: Alleles) -> NewRows | None:
    """Match genotypes to a fit's variants, and warn of those that fail. Other data gives None."""
    container, codes = unwrap(new)
    if columns is None or not is_genotypes(container):
        return None
    adapter = adapter_for(container)
    rows = adapter.read(container, codes)
    matching = match_variants(columns, alleles, rows)
    rows = matching.applied_to(rows)
    warn_caller(matching.warnings())
    return NewRows(rows, False, container, adapter)
