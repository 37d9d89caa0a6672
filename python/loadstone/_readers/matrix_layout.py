"""Finds which rows and columns of a table form a matrix, and what its variables are called."""

import re
from typing import NamedTuple

from loadstone._base import InputError, listing
from loadstone._readers import margins
from loadstone._readers.annotation import find_labels
from loadstone._readers.columns import parse_numbers
from loadstone._readers.names import find_names
from loadstone._readers.options import ReadOptions, advise
from loadstone._readers.spelling import is_number, split_numbering, strip_marks
from loadstone._readers.table import RawTable

STATISTIC = re.compile(
    rf"{margins.STATISTIC.pattern}|(cronbach.?s? )?(alpha|α)|omega|ω|reliability|cr|ave|items"
    r"|m(ean)? ?\(sd\)",
    re.IGNORECASE,
)
"""Journals print rows and columns with these names beside a matrix."""


class Layout(NamedTuple):
    """Each variable's name, row and column. A triangle can lack a row and a column."""

    names: list[str]
    rows: list[int | None]
    columns: list[str | None]


def read_labels(table: RawTable, options: ReadOptions) -> tuple[dict[int, str], list[str]]:
    """Return each row's label, and the columns that hold them: numbering can have its own."""
    names = table.names
    is_reversed = names[-1] in table.unnamed and table.text(names[-1]).isin(names).all()
    used = find_names("labels", options.labels, names) or [names[-1 if is_reversed else 0]]
    texts = table.text(used[0])
    if not (options.labels or is_reversed):
        numbering, second = texts.str.strip("()."), table.text(names[:2][-1])
        if numbering.head(2).tolist() == ["1", "2"] and second.head(2).str.match("[A-Za-z]").all():
            texts, used = (numbering + ". " + second).str.removeprefix(". "), names[:2]
        elif names[0] not in table.unnamed:
            entries = sum(is_number(text) or not text for text in map(strip_marks, texts))
            if entries > len(texts) / 2 or not find_labels(table, options):
                return {}, []
    return {row: " ".join(text.split()) for row, text in zip(texts.index, texts, strict=True)}, used


def find_layout(
    table: RawTable, labels: dict[int, str], headings: list[str], options: ReadOptions
) -> Layout:
    """Pair the rows with the columns: by their numbers, in order, or by their names."""
    if layout := _pair_by_number(labels, headings):
        return layout
    rows, headings = _drop_extras(table, labels, headings, options)
    known, names = set(headings), [labels[row] for row in rows] if labels else []
    are_numbers = all(split_numbering(name.lstrip("V"))[1] == "" for name in headings)
    if names and are_numbers and len(rows) == len(headings) + 1 and known.isdisjoint(names):
        return Layout(names, [*rows], [*headings, None])
    pairs = zip(names, headings, strict=False)
    if len(rows) == len(headings) and all(a == b for a, b in pairs if a in known):
        return Layout(names if names and are_numbers else headings, [*rows], [*headings])

    row_of = dict(zip(names[::-1], rows[::-1], strict=False))
    lone_rows = [name for name in names if name not in known]
    lone_columns = [name for name in headings if name not in row_of]
    if len(lone_columns) < len(headings) and len(lone_rows) < 2 and len(lone_columns) < 2:
        values = parse_numbers(table, headings, options, required=True).numbers
        # A triangle with no diagonal needs neither its empty row nor its empty column.
        if all(values.loc[[row_of[n]], n].isna().all() for n in headings if n in row_of):
            is_upper = lone_rows == names[:1]
            names = [*lone_rows, *headings] if is_upper else [*headings, *lone_rows]
            columns = [name if name in known else None for name in names]
            return Layout(names, [row_of.get(name) for name in names], columns)
    if not lone_columns:
        return Layout(headings, [row_of[name] for name in headings], [*headings])
    if len(rows) == len(headings):
        raise InputError(f"no row has the name of {listing(lone_columns)}; correct the names")
    problem = f"a matrix is square, and this has {len(rows)} rows and {len(headings)} columns"
    if names and not lone_rows:
        raise InputError(problem, "; leave the others out with ", advise("exclude", lone_columns))
    raise InputError(problem)


def _pair_by_number(labels: dict[int, str], headings: list[str]) -> Layout | None:
    """Pair rows such as "2. Mood" with columns such as "2"."""
    columns = {n: name for name in headings if (n := split_numbering(name)[0]) is not None}
    parts = {row: split_numbering(text) for row, text in labels.items()}
    rows = {n: row for row, (n, name) in parts.items() if n is not None and name}
    numbers = sorted({*columns, *rows})
    is_unique = len(rows) == sum(n is not None and bool(name) for n, name in parts.values())
    is_unique &= len(columns) == sum(split_numbering(name)[0] is not None for name in headings)
    counts_up = numbers == list(range(1, len(numbers) + 1))
    if not (is_unique and counts_up and min(len(columns), len(rows)) >= max(len(numbers) - 1, 2)):
        return None
    names = [parts[rows[n]][1] if n in rows else columns[n] for n in numbers]
    return Layout(names, [rows.get(n) for n in numbers], [columns.get(n) for n in numbers])


def _drop_extras(
    table: RawTable, labels: dict[int, str], headings: list[str], options: ReadOptions
) -> tuple[list[int], list[str]]:
    """Drop notes, statistics and unwanted columns. A name on both sides is a variable."""
    names = set(labels.values())
    if len(table.cells) > len(headings) and names.isdisjoint(headings):
        margins.drop_notes(table)
    rows: list[int] = table.cells.index.tolist()
    if len(headings) > len(rows):
        known = [*headings, *names]
        wanted = set(find_names("columns", options.columns, known) or headings)
        wanted.difference_update(find_names("exclude", options.exclude, known))
        headings = [name for name in headings if name in names or name in wanted]
    if len(headings) > len(rows) or not names.isdisjoint(headings) or "2" in headings:
        headings = [name for name in headings if name in names or not STATISTIC.fullmatch(name)]
    while labels and len(rows) > len(headings) and (last := labels[rows[-1]]) not in headings:
        if not STATISTIC.fullmatch(last) and table.cells.loc[rows[-1]].count() > 1:
            break
        rows.pop()
    if not headings:
        raise InputError("the file has no columns of a matrix")
    return rows, headings
