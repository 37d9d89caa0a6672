"""Finds the headings among the first rows of a text file or a sheet."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from statistics import median_high
from typing import NamedTuple

from loadstone._base import InputError
from loadstone._readers.spelling import MISSING, is_number

Head = dict[int, list[str]]
"""The first rows that are not empty, by their number in the file."""

HEAD_ROWS = 100
HEAD_COLUMNS = 60
"""A file's layout is inferred from at most this many rows and columns."""


class Header(NamedTuple):
    """The headings, if there are any, and the number of the first row that can hold data."""

    names: list[str]
    start: int
    notes: list[str]


def read_head(rows: Iterable[tuple[int, Iterable[object]]], options: Namespace) -> Head:
    """Collect, as text, the first numbered rows that are neither empty nor skipped."""
    skipped = set(options.skip_rows)
    texts = ((row, [str(cell).strip() for cell in cells]) for row, cells in rows)
    filled = ((row, cells) for row, cells in texts if any(cells) and row not in skipped)
    return dict(islice(filled, HEAD_ROWS + (options.header_row or 0)))


def find_header(head: Head, options: Namespace, row_noun: str) -> Header:
    """Follow the options, or else infer which rows are titles, headings and data."""
    if not head:
        raise InputError("the file is empty")
    if options.no_header:
        return Header([], 1, [])
    if options.header_row:
        if options.header_row not in head:
            raise InputError(f"--header-row {options.header_row} is empty, or past the end")
        row, has_names = options.header_row, True
    else:
        row, has_names = _find_first_row(head, options, row_noun)
    notes = [f"Everything above {row_noun} {row} was taken for a title."] * (row > min(head))
    if not has_names:
        return Header([], row, notes)
    names = head[row]
    if _lacks_label_heading(row, head, options):
        names = ["", *names]
        notes.append("The headings are one short, as R writes them: the first column has none.")
    return Header(names, row + 1, notes)


def _find_first_row(head: Head, options: Namespace, row_noun: str) -> tuple[int, bool]:
    """Return the table's first row, and whether it holds headings, that is, text above numbers."""
    blank = MISSING | set(options.na)
    # For each row, this says which of its filled columns hold a number.
    kinds = {
        row: {j: is_number(text) for j, text in enumerate(line[:HEAD_COLUMNS]) if text not in blank}
        for row, line in head.items()
    }
    tally = Counter(item for cells in kinds.values() for item in cells.items())
    numeric = {j for j, number in tally if number and tally[j, True] >= tally[j, False] - 1}
    if not numeric:
        raise InputError(
            "found no column of numbers; see --delimiter, --encoding, --header-row and --sheet"
        )
    numbers = {row: sum(cells.get(j) is True for j in numeric) for row, cells in kinds.items()}
    words = {row: sum(cells.get(j) is False for j in numeric) for row, cells in kinds.items()}
    # A title can have a number or two in it, such as a year.
    typical_count = 1 if options.matrix else median_high(filter(None, numbers.values()))
    first = next(
        (row for row in head if numbers[row] > max(typical_count / 2, words[row])),
        next(row for row in head if numbers[row]),
    )
    above = [row for row in head if row < first]
    best = max(above, key=words.__getitem__, default=first)
    if best != first and words[best] >= len(numeric) / 2:
        return best, True
    # Headings that are numbers, such as years, are recognised by a blank above the row labels.
    corner = min(j for cells in kinds.values() for j in cells)
    labels = ["".join(cells[corner : corner + 1]) for row, cells in head.items() if row > first]
    if all(labels) and not head[first][corner] and (corner not in numeric or _is_numbering(labels)):
        return first, True
    if options.matrix:  # Papers often number the columns of a matrix.
        numbering = [cell for cell in head[first] if is_number(cell)]
        return first, len(numbering) > 2 and _is_numbering(numbering)
    raise InputError(
        f"{row_noun} {first} has numbers where headings were expected; "
        f"pass --no-header if it is data, or --header-row {first} if they are the headings"
    )


def _is_numbering(cells: list[str]) -> bool:
    """Say whether the cells count up from 1, as R's labels do, or from 0, as pandas' do."""
    return cells in ([str(i + start) for i in range(len(cells))] for start in (0, 1))


def _lacks_label_heading(row: int, head: Head, options: Namespace) -> bool:
    """Say whether the row labels have no field among the headings, as in R's write.table."""
    width = len(head[row])
    below = [cells for number, cells in head.items() if number > row]
    longer = [cells for cells in below if len(cells) == width + 1]
    return (
        bool(head[row][0])
        and len(longer) > (0 if options.matrix else len(below) / 2)
        and any(cells[-1] for cells in longer)  # Otherwise each row just ends with a delimiter.
        and len({cells[0] for cells in longer}) == len(longer)
    )
