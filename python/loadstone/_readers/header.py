"""Finds the headings among the first rows of a text file or a sheet."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from statistics import median_high
from typing import NamedTuple

from loadstone._base import InputError
from loadstone._readers.spelling import MISSING, is_number

Head = dict[int, list[str]]
"""The first rows that are not empty, by their number in the file."""

HEAD_ROWS = 100
HEAD_COLUMNS = 60
"""No more than these decide a file's layout."""


class Header(NamedTuple):
    """The headings, if there are any, and the number of the first row that can hold data."""

    names: list[str]
    start: int
    notes: list[str]


def find_header(head: Head, options: Namespace, place: Callable[[int], str]) -> Header:
    """Follow the options, or else tell titles from headings from data."""
    if not head:
        raise InputError("the file is empty")
    if options.no_header:
        return Header([], 1, [])
    if options.header_row:
        if options.header_row not in head:
            raise InputError(f"--header-row {options.header_row} is empty, or past the end")
        row, has_names = options.header_row, True
    else:
        row, has_names = _top_of_table(head, options, place)
    notes = [f"Everything above {place(row)} was taken for a title."] * (row > min(head))
    if not has_names:
        return Header([], row, notes)
    names = head[row]
    if _is_one_short(row, head, options):
        names = ["", *names]
        notes.append("The headings are one short, as R writes them: the first column has none.")
    return Header(names, row + 1, notes)


def _top_of_table(head: Head, options: Namespace, place: Callable[[int], str]) -> tuple[int, bool]:
    """Return the table's first row, and whether it holds headings: words that top numbers."""
    blank = MISSING | set(options.na)
    kinds = {
        row: {
            j: is_number(cell) for j, cell in enumerate(cells[:HEAD_COLUMNS]) if cell not in blank
        }
        for row, cells in head.items()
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
    usual = 1 if options.matrix else median_high(filter(None, numbers.values()))
    first = next(
        (row for row in head if numbers[row] > max(usual / 2, words[row])),
        next(row for row in head if numbers[row]),
    )
    above = [row for row in head if row < first]
    best = max(above, key=words.__getitem__, default=first)
    if best != first and words[best] >= len(numeric) / 2:
        return best, True
    # Headings that are numbers, such as years, show by a blank corner over the row labels.
    corner = min(j for cells in kinds.values() for j in cells)
    labels = ["".join(cells[corner : corner + 1]) for row, cells in head.items() if row > first]
    if all(labels) and not head[first][corner] and (corner not in numeric or _counts(labels)):
        return first, True
    if options.matrix:  # papers number a matrix's columns
        numbering = [cell for cell in head[first] if is_number(cell)]
        return first, len(numbering) > 2 and _counts(numbering)
    raise InputError(
        f"{place(first)} has numbers where headings were expected; "
        f"pass --no-header if it is data, or --header-row {first} if they are the headings"
    )


def _counts(cells: list[str]) -> bool:
    """Say whether the cells count up from 1, as R's labels do, or from 0, as pandas' do."""
    return cells in ([str(i + start) for i in range(len(cells))] for start in (0, 1))


def _is_one_short(row: int, head: Head, options: Namespace) -> bool:
    """R's write.table gives the row labels no field among the headings."""
    width = len(head[row])
    below = [cells for number, cells in head.items() if number > row]
    longer = [cells for cells in below if len(cells) == width + 1]
    return (
        bool(head[row][0])
        and len(longer) > (0 if options.matrix else len(below) / 2)
        and any(cells[-1] for cells in longer)  # or else each row just ends with a delimiter
        and len({cells[0] for cells in longer}) == len(longer)
    )
