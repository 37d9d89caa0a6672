"""Rows that are not observations: notes under a table, ragged rows, and summary rows."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Message, Option, Series
from loadstone._readers.options import ReadOptions, advise
from loadstone._readers.spelling import is_number
from loadstone._readers.summaries import MOST_ROWS, Mask, find_block
from loadstone._readers.table import RawTable

_NOTE = re.compile(r"(notes?|sources?)\s*[:.]|[#*†] |\*+ ?p\b", re.IGNORECASE)
# A row with one of these labels is refused if its values do not bear the label out.
_TOTAL = r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|means?|average|median|standard deviation):?"
STATISTIC = re.compile(
    rf"{_TOTAL}|(?:m|mdn?|mw|mittelwert|avg|s\.? ?[de]\.?m?|std?\.? ?(?:dev\w*|err\w*)?\.?|n|count"
    r"|var(?:iance)?|missing|min(?:imum)?\.?|max(?:imum)?\.?|range|iqr|q[13]|(?:25|50|75)%|cv"
    r"|skew(?:ness)?|kurt(?:osis)?|standard error):?",
    re.IGNORECASE,
)
"""These labels are evidence of a summary, but "SD" can be South Dakota."""


def drop_notes(table: RawTable) -> None:
    """Leave out the last rows if they hold one piece of text each, or begin as notes do."""
    count = 0
    for i in range(len(table.cells) - 1, 0, -1):
        first, *others = table.cells.iloc[i].dropna()
        is_short = table.ragged_rows.get(table.cells.index[i], table.n_fields) < table.n_fields
        is_prose = is_short and " " in str(first) and not any(is_number(str(x)) for x in others)
        if not isinstance(first, str) or is_number(first):
            break
        if others and not _NOTE.match(first) and not is_prose:
            break
        count += 1
    if count and table.cells.shape[1] > 1:
        row = table.cells.index[-count]
        table.notes.append(f"Everything from {table.row_noun} {row} on was taken for a note.")
        table.cells = table.cells.iloc[:-count]


def refuse_ragged_rows(table: RawTable, options: ReadOptions) -> None:
    """Refuse a row with too many fields, or too few: any of its cells could be the lost one."""
    ragged = {row: count for row, count in table.ragged_rows.items() if row in table.cells.index}
    for row, count in ragged.items():
        if count > table.n_fields:
            raise InputError(
                f"line {row} has {count} fields, and the table {table.n_fields}; correct it, or ",
                "see ", Option("delimiter"), ", ", Option("header_row"), " and ",
                Option("skip_rows"),
            )  # fmt: skip
    if not ragged or options.fill or options.matrix:
        return
    if len(set(ragged.values())) == len(ragged) >= len(table.cells) / 2 > 1:
        raise InputError("the rows form a triangle; say so with ", Option("matrix"))
    row = min(ragged)
    raise InputError(
        f"line {row} has too few fields; pass ", advise("fill", True), " if its last cells are ",
        "missing, or ", advise("skip_rows", [*options.skip_rows, row]), " if it is not data",
    )  # fmt: skip


def find_summaries(
    numbers: pd.DataFrame,
    labels: Series | None,
    describe: Callable[[list[int]], tuple[str, Option]],
    notes: list[str],
) -> Mask:
    """Mark the rows that are statistics of the others, and refuse those that only may be.

    `describe` takes rows' positions, and gives their names and the option that leaves them out.
    """
    # Some columns from all across a large table are evidence enough.
    enough = np.clip(10**6 // len(numbers), 8, 200)
    sample = numbers.iloc[:, :: max(numbers.shape[1] // enough, 1)]
    values = sample.to_numpy(np.float64, na_value=np.nan)
    is_labelled, is_total, is_repeated = np.zeros((3, len(values)), bool)
    if labels is not None:
        is_labelled = labels.str.fullmatch(STATISTIC.pattern, case=False).to_numpy(bool)
        is_total[is_labelled] = labels[is_labelled].str.fullmatch(_TOTAL, case=False)
        is_repeated[is_labelled] = labels[is_labelled].duplicated(keep=False)
    is_summary = np.zeros(len(values), bool)

    def refuse(rows: Mask) -> None:
        names, remedy = describe(np.flatnonzero(rows).tolist())
        raise InputError(
            f"{names} may sum up the others; pass ", remedy, " with any more that are not ",
            "data, or ", advise("keep_totals", True), " if all are data",
        )  # fmt: skip

    def mark(order: NDArray[np.intp], rows: Floats, most: int = MOST_ROWS) -> None:
        block = find_block(rows, (is_labelled & ~is_repeated)[order], most)
        is_summary[order[len(order) - len(block) :]] = block
        if not block.all():
            refuse(is_summary)

    # Where a word is frequent, as "average" can be, it is a category, unless it marks subtotals.
    if len(repeats := np.flatnonzero(is_total & is_repeated)):
        above = slice(repeats[0] + 1)
        if find_block(values[above], np.zeros(repeats[0] + 1, bool), 1).any():
            refuse(is_total)
    mark(np.arange(len(values)), values)
    rest = len(values) - is_summary.sum()
    mark(np.arange(rest)[::-1], values[:rest][::-1])
    # A sorted table can have its summary anywhere, so likely rows are tried as the last.
    is_sum = _is_sum_of_the_rest(values, ~is_summary)
    is_total &= ~is_repeated
    if (is_likely := (is_total | is_sum) & ~is_summary).any():
        order = np.r_[np.flatnonzero(~is_summary & ~is_likely), np.flatnonzero(is_likely)]
        mark(order, values[order], min(is_likely.sum(), MOST_ROWS))
    is_total[-1] |= is_sum[-1]  # In a small table, that could be chance.
    if (is_total & ~is_summary).any():
        refuse(is_total | is_summary)
    if is_summary.any():
        names, _ = describe(np.flatnonzero(is_summary).tolist())
        note = f"Left out as totals or other statistics: {names}; see ", Option("keep_totals"), "."
        notes.append(Message(*note, code="check"))
    return is_summary


def _is_sum_of_the_rest(values: Floats, among: Mask) -> Mask:
    """Mark the rows that are half of each column's sum, for two or more columns and five rows."""
    is_half, count = among.copy(), 0
    with np.errstate(all="ignore"):
        for column in values.T:
            if not is_half.any():
                break
            half = np.nansum(column[among]) / 2
            is_half &= np.abs(column - half) <= 1e-3 * abs(half)
            count += bool(half)
    return is_half & (count > 1 and len(values) > 4)
