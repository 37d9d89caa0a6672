"""Finds the headings among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import median_high
from typing import NamedTuple

from loadstone._base import InputError
from loadstone._readers.options import ReadOptions, advise
from loadstone._readers.spelling import MISSING, is_number, split_numbering, strip_marks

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
    descriptions: Sequence[str] = ()
    """A survey's question for each column."""


def read_head(rows: Iterable[tuple[int, Iterable[object]]], options: ReadOptions) -> Head:
    """Collect, as text, the first numbered rows that are neither empty nor skipped."""
    skipped = set(options.skip_rows)
    texts = ((row, list(map(str.strip, map(str, cells)))) for row, cells in rows)
    filled = ((row, cells) for row, cells in texts if any(cells) and row not in skipped)
    return dict(islice(filled, HEAD_ROWS + (options.header_row or 0)))


def find_header(head: Head, options: ReadOptions, row_noun: str) -> Header:
    """Follow the options, or else infer which rows are titles, headings and data."""
    if not head:
        raise InputError("the file is empty")
    if options.no_header:  # A title is a lone piece of text.
        is_title = {
            row: sum(map(bool, cells)) == 1 and not is_number(max(cells))
            for row, cells in head.items()
        }
        row = 1 if options.matrix else next((row for row in head if not is_title[row]), 1)
        return Header([], row, _title_notes(row, head, row_noun))
    if options.header_row:
        if options.header_row not in head:
            problem = " is empty, skipped, or past the end"
            raise InputError(advise("header_row", options.header_row), problem)
        row, has_names = options.header_row, True
    elif row := _find_survey_headings(head) or (options.matrix and _find_numbering(head)) or 0:
        has_names = True
    else:
        row, has_names = _find_first_row(head, options, row_noun)
    notes = _title_notes(row, head, row_noun)
    if not has_names:
        return Header([], row, notes)
    names = head[row]
    if not options.matrix and (extra := _find_extra_headings(row, head)):
        notes.append(f"The questions in {row_noun} {extra[0]} describe the columns.")
        questions = () if _is_import_row(head[extra[0]]) else head[extra[0]]
        return Header(names, extra[-1] + 1, notes if questions else notes[:-1], questions)
    if _lacks_label_heading(row, head, options):
        names = ["", *names]
        notes.append("The headings are one short, as R writes them: the first column has none.")
    return Header(names, row + 1, notes)


def _title_notes(row: int, head: Head, row_noun: str) -> list[str]:
    return [f"Everything above {row_noun} {row} was taken for a title."] * (row > min(head))


def _is_import_row(cells: list[str]) -> bool:
    """Say whether this is the last of the three heading rows that Qualtrics writes."""
    return all(re.match(r"""\{["']ImportId""", cell) for cell in cells if cell)


def _find_survey_headings(head: Head) -> int | None:
    rows = list(head)
    imports = (i for i, row in enumerate(rows) if i and _is_import_row(head[row]))
    return next((rows[max(i - 2, 0)] for i in imports), None)


def _find_extra_headings(row: int, head: Head) -> list[int]:
    """Find the rows of a survey export that lie between its names and its answers."""
    below = [number for number in head if number > row]
    for i, number in enumerate(below[:2]):
        if _is_import_row(head[number]):
            return below[: i + 1]
    if len(below) < 2:
        return []
    second = head[below[0]]
    if {"Response ID", "ResponseID"} & set(second):
        return below[:1]
    # Questions are sentences above numbers. A short word there could be a unit, or an answer.
    pairs = zip(second[:HEAD_COLUMNS], head[below[1]], strict=False)
    above_numbers = [text for text, under in pairs if is_number(under)]
    sentences = {text for text in above_numbers if text.count(" ") > 1}
    are_questions = len(sentences) > max(len(above_numbers) / 2, 1)
    return below[:1] if are_questions and not any(map(is_number, second)) else []


def _find_numbering(head: Head) -> int | None:
    """Find headings that only number the columns of a matrix, as in a journal."""
    for row, cells in islice(head.items(), 10):
        numbers = [number for number, name in map(split_numbering, cells) if number and not name]
        counts_up = len(numbers) > 1 and numbers == list(range(numbers[0], numbers[-1] + 1))
        below = [split_numbering(line[0]) for number, line in head.items() if number > row]
        is_confirmed = any(number == 2 and name for number, name in below)
        if counts_up and (is_confirmed or (numbers[0] == 1 and len(numbers) > 2)):
            return row
        if sum(is_number(strip_marks(cell)) for cell in cells) > 1:
            break
    return None


def _find_first_row(head: Head, options: ReadOptions, row_noun: str) -> tuple[int, bool]:
    """Return the table's first row, and whether it holds headings, that is, text above numbers."""
    blank = MISSING | set(options.na)
    if options.matrix:
        head = {row: [strip_marks(text) for text in line] for row, line in head.items()}
    # For each row, this says which of its filled columns hold a number.
    kinds = {
        row: {j: is_number(text) for j, text in enumerate(line[:HEAD_COLUMNS]) if text not in blank}
        for row, line in head.items()
    }
    tally = Counter(item for cells in kinds.values() for item in cells.items())
    numeric = {j for j, number in tally if number and tally[j, True] >= tally[j, False] - 1}
    if not numeric:  # In a table of text, the headings are the first row that is mostly filled.
        typical_width = median_high(map(len, kinds.values()))
        return next(
            row for row in head if 2 * len(kinds[row]) >= typical_width + (typical_width > 2)
        ), True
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
    if options.matrix:
        return first, False
    journal = ["; if it is a correlation table, pass only ", advise("matrix", "correlation")]
    raise InputError(
        f"{row_noun} {first} has numbers where headings were expected; pass ",
        advise("no_header", True),
        " if it is data, or ",
        advise("header_row", first),
        " if they are the headings",
        *(journal if _find_numbering(head) else ()),
    )


def _is_numbering(cells: list[str]) -> bool:
    """Say whether the cells count up from 1, as R's labels do, or from 0, as pandas' do."""
    return cells in ([str(i + start) for i in range(len(cells))] for start in (0, 1))


def _lacks_label_heading(row: int, head: Head, options: ReadOptions) -> bool:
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
