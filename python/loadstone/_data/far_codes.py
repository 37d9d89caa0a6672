"""Finds undeclared codes for missing values, such as 9 and 99 among answers of 1 to 6."""

import numpy as np

from loadstone import _core
from loadstone._base import Labels, Message, Option, call_core, name_columns
from loadstone._core import FarCodes as FarCodes
from loadstone._data.cells import Cells
from loadstone._data.rows import Rows

_NONE = FarCodes(np.empty(0, np.intp), np.empty(0), np.empty(0, np.intp), True)


def find_far_codes(rows: Rows, threads: int, *, read_all: bool = False) -> FarCodes:
    """Find the customary codes that lie too far from the rest of their column to be its tail.

    Column `columns[i]` holds `codes[i]` in `counts[i]` cells. Unless `read_all` is set, data of
    more than 131,072 cells is sampled, and only dense data in memory is read whole if the sample
    holds a code. The sample of data on disk is its first block. Dask data is not computed for this.
    """
    if rows.n_rows < 3 or not rows.panels:
        return _NONE
    if read_all or not (slabs := rows.slabs):
        return call_core(_core.find_far_codes, rows, read_all, threads) or _NONE
    if slabs.is_computed:
        return _NONE
    n, p = slabs.shape
    cells = min(max(n * p // 64, 2**11), 2**17)  # The block adds little to a fit's reading.
    height = min(n, max(512, cells // p))
    block = slabs.fetch(0, height, 0, min(p, cells // height))
    found = call_core(_core.find_far_codes, Cells((block,), ()), True, threads)
    return found._replace(complete=block.shape == slabs.shape) if found else _NONE


def describe_far_codes(found: FarCodes, columns: Labels | None) -> list[Message]:
    """Word the warning, if there are codes."""
    if not len(found.columns):
        return []
    codes = [f"{code:.12g}" for code in np.unique(found.codes)]
    cells, is_one = int(found.counts.sum()), len(codes) == 1
    named = codes[0] if is_one else f"{', '.join(codes[:-1])} and {codes[-1]}"
    argument = codes[0] if is_one else f"[{', '.join(codes)}]"
    remedy = Option("na", " --na ".join(codes), f"ls.Observations(data, missing_value={argument})")
    it = "it" if is_one else "they"
    text = (
        f"{named} lie{'s' * is_one} far from the other values in "
        f"{name_columns(np.unique(found.columns), columns)} "
        f"({'' if found.complete else 'at least '}{cells:,} cell{'s' * (cells > 1)}), and a fit "
        f"takes {'it' if is_one else 'them'} as data; "
        f"if {it} stand{'s' * is_one} for missing values, pass "
    )
    caution = ", or blank those cells if another column has such a value as data"
    return [Message(text, remedy, caution, code="far_codes")]
