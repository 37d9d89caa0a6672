"""New rows that lack some of a fit's columns, which then count as missing."""

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats
from loadstone._data.cells import join_panels
from loadstone._data.containers.sliced import Sliced
from loadstone._data.read import adapter_for
from loadstone._data.rows import Rows


def with_absent_columns(rows: Rows, is_present: NDArray[np.bool_]) -> Rows:
    """Put the columns where `is_present` says, and NaN in the others, a slab at a time."""

    def read(span: slice, cols: slice) -> Floats:
        top, bottom, _ = span.indices(rows.n_rows)
        block = np.full((bottom - top, len(is_present)), np.nan)
        if slabs := rows.slabs:
            block[:, is_present] = slabs.fetch(top, bottom, 0, rows.n_columns)
        else:
            block[:, is_present] = join_panels((p[span] for p in rows.panels), rows.missing_codes)
        return block[:, cols]

    table = Sliced.dense(read, (rows.n_rows, len(is_present)), float).whole_if_small()
    return adapter_for(table).read(table, ())._replace(row_labels=rows.row_labels)
