"""Rows that are not observations: notes under a table, and totals."""

import re

import numpy as np
import pandas as pd

from loadstone._base import InputError
from loadstone._readers.spelling import is_number
from loadstone._readers.table import RawTable

_NOTE = re.compile(r"(notes?|sources?)\s*:|[#*†] ", re.IGNORECASE)
_TOTAL = r"(?i)((grand |sub-?)?totals?|sum|summe|gesamt|mean|average|median):?"


def drop_notes(table: RawTable) -> None:
    """Leave out the last rows if they hold one piece of text each, or begin as notes do."""
    count = 0
    for i in range(len(table.cells) - 1, 0, -1):
        first, *others = table.cells.iloc[i].dropna()
        if not isinstance(first, str) or is_number(first) or (others and not _NOTE.match(first)):
            break
        count += 1
    if count:
        row = table.cells.index[-count]
        table.notes.append(f"Everything from {table.row_noun} {row} on was taken for a note.")
        table.cells = table.cells.iloc[:-count]


def refuse_short_rows(table: RawTable) -> None:
    """Refuse a row with too few fields, because any of its cells could be the one that is lost."""
    if short := [row for row in table.short_rows if row in table.cells.index]:
        raise InputError(
            f"{table.row_noun} {short[0]} has too few fields; pass --fill if its last cells are "
            f"missing, --skip-rows {short[0]} if it is not data, or --matrix for a triangle"
        )


def find_totals_row(table: RawTable, numbers: pd.DataFrame) -> int | None:
    """Find a row labelled as a total that sums the others. Refuse one that meets only one test."""
    first, labelled = table.cells.iloc[:, 0], []
    if first.dtype.kind == "O":
        labels = table.text(table.cells.columns[0])
        matches = labels[labels.str.fullmatch(_TOTAL)]
        # Where the word is frequent, as "average" can be, it is a category.
        labelled = matches.drop_duplicates(keep=False).index.tolist()
    for row in labelled or [numbers.index[-1]]:
        adds_up = _is_sum_of_the_rest(numbers, row)
        if adds_up and labelled == [row]:
            table.notes.append(f"The totals in {table.row_noun} {row} were left out.")
            return int(row)
        if adds_up or labelled:
            raise InputError(
                f"{table.row_noun} {row} seems to sum up other rows; "
                f"leave it out with --skip-rows {row}, or pass --keep-totals if it is data"
            )
    return None


def _is_sum_of_the_rest(numbers: pd.DataFrame, row: int) -> bool:
    values = numbers.loc[[row]].to_numpy(np.float64)[0]
    nonzero = np.isfinite(values) & (values != 0)
    if len(numbers) < 5 or nonzero.sum() < 2:  # With so few values, a match could be chance.
        return False
    with np.errstate(all="ignore"):
        rest = numbers.sum().to_numpy(np.float64) - values
    return bool(np.allclose(values[nonzero], rest[nonzero], rtol=1e-4, atol=0))
