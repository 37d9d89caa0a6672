"""Gives each column of a table its role, and makes the rows of data."""

import numpy as np
import pandas as pd

from loadstone._base import InputError, Labels, Message, Option, listing
from loadstone._data import Observations
from loadstone._data import read_rows as check_rows
from loadstone._data.matrix_lookalike import refuse_matrix
from loadstone._readers import annotation, columns, margins
from loadstone._readers.expression import prepare
from loadstone._readers.names import find_names, left_out_notes
from loadstone._readers.options import MATRICES, ReadOptions, advise, either
from loadstone._readers.passive import Data, Passive
from loadstone._readers.spelling import split_numbering
from loadstone._readers.summaries import MOST_ROWS
from loadstone._readers.table import RawTable, unique_names


def read_rows(table: RawTable, options: ReadOptions, keep_text: bool) -> Data:
    """Make a frame of the columns of numbers and, with `keep_text`, those of text."""
    margins.drop_notes(table)
    margins.refuse_ragged_rows(table, options)
    names = table.names
    label = next(iter(find_names("labels", options.labels, names)), None)
    found = label or annotation.find_labels(table, options)
    _refuse_printed_matrix(table, found)
    # After a transpose, options can name the file's rows too, which are then the variables.
    variables = _name_rows(table, found) if options.transpose else pd.Series([], dtype=object)
    known = [*names, *variables]
    if options.transpose and options.group and not options.samples and options.group not in known:
        raise InputError(
            Option("group"), " names a column of a sample sheet: add ", Option("samples")
        )
    passive = Passive(known[len(names) :] if options.transpose else names, options)
    wanted = find_names("columns", options.columns, known)
    excluded = set(find_names("exclude", options.exclude, known))
    named = [name for name in wanted if name in table.cells.columns]
    if found not in (*passive.names, *named):
        label = found

    reserved = {label, *(() if options.transpose else passive.names)}
    candidates = [n for n in named or names if n not in excluded and n not in reserved]
    unselected = set(names).difference(candidates, reserved)
    annotating = [] if named else annotation.find_annotation(table, candidates, options)
    candidates = [name for name in candidates if name not in annotating]
    numbers, layout = _read_numbers(table, candidates, label, options, bool(named)), table.notes
    text = [name for name in candidates if name not in numbers.columns]
    least = np.where(numbers.columns.isin(table.unnamed), len(numbers) / 2, 0)
    has_values = numbers.notna().to_numpy().sum(axis=0) > least
    keep_text = keep_text and not options.transpose
    notes = [f"Row labels: column {label!r}."] if label and label not in table.unnamed else []
    if options.transpose:
        notes = [f"Transposed: the file's {table.row_noun}s are the variables."]
    notes += left_out_notes(
        {
            "not numbers": [] if keep_text else text,
            "annotation": annotating,
            "empty, or sparse with no heading": numbers.columns[~has_values].tolist(),
            "not selected": [name for name in names if name in unselected],
        }
    )
    numbers = numbers if has_values.all() else numbers.loc[:, has_values]
    notes += _check_text(table, numbers, text, options, notes, keep_text)
    _refuse_triangle(numbers)
    notes += [] if named else annotation.point_out(table, numbers)

    index: Labels = pd.RangeIndex(1, len(numbers) + 1)
    source, descriptions = table, table.descriptions
    if options.transpose:
        numbers, descriptions = _transpose(numbers, variables[numbers.index], options, layout), {}
        index, source = numbers.index, RawTable(numbers, [], "sample", ".", [])
        chosen = [name for name in wanted if name in numbers.columns and name not in table.cells]
        reads = [
            n for n in numbers.columns if not chosen and annotation.UNASSIGNED_READS.fullmatch(n)
        ]
        notes += left_out_notes({"reads of no gene": reads})
        dropped = {*excluded, *passive.names, *reads}
        numbers = numbers[[n for n in chosen or numbers.columns if n not in dropped]]
    elif label:
        index = pd.Index(table.text(label).array, name=None if label in table.unnamed else label)
    frame = prepare(numbers, options, notes)
    if keep_text and text:
        texts = {name: _read_text(table, name, options) for name in text}
        frame = pd.concat([frame, pd.DataFrame(texts)], axis=1)
        frame = frame[[name for name in candidates if name in frame.columns]]
    frame = frame.copy(deep=False)
    frame.index = index
    frame.attrs = {
        key: {name: value for name, value in values.items() if name in frame.columns}
        for key, values in (("descriptions", descriptions), ("value_labels", table.value_labels))
    }
    return passive.attach(Data(frame, notes, layout), source, index)


def _read_numbers(
    table: RawTable, names: list[str], label: str | None, options: ReadOptions, required: bool
) -> pd.DataFrame:
    """Read the columns of numbers, and take the summary rows out of them and out of the table."""
    parsed = columns.parse_numbers(table, names, options, required)
    numbers, rows = parsed.numbers, table.cells.index

    def describe(positions: list[int]) -> tuple[str, Option]:
        found = rows[positions].tolist()
        return listing(found, table.row_noun), advise("skip_rows", [*options.skip_rows, *found])

    if not options.keep_totals and not numbers.empty:
        first = label or table.names[0]
        labels = table.text(first) if table.cells[first].dtype.kind == "O" else None
        try:
            is_summary = margins.find_summaries(numbers, labels, describe, table.notes)
        except InputError:
            _refuse_matrix_with_margins(numbers)
            raise
        if is_summary.any():
            table.cells, numbers = table.cells[~is_summary], numbers[~is_summary]
    columns.refuse_words(table, parsed, options)
    return numbers


def _read_text(table: RawTable, name: str, options: ReadOptions) -> "pd.Series[str]":
    column = table.cells[name]
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    return (text := table.text(name)).mask(text.isin(["", *options.na]))


def _check_text(
    table: RawTable,
    numbers: pd.DataFrame,
    text: list[str],
    options: ReadOptions,
    notes: list[str],
    keep_text: bool,
) -> list[str]:
    """Point out answers that are words, and refuse a table with nothing else to analyse."""
    answers = [] if options.transpose else columns.find_answers(table, text, options, least=2)
    advice: list[str] = [columns.describe_answers(table, answers, options)] if answers else []
    is_usable = keep_text and len(table.names) > 1 and len(text) > len(answers) * (len(answers) > 2)
    if answers and numbers.shape[1] < 2 and not is_usable and (len(answers) > 2 or not keep_text):
        raise InputError("there are too few columns of numbers. ", *advice)
    if numbers.empty and not is_usable:
        hint = [Message("See ", Option("delimiter"), ".")] * (table.n_fields == 1)
        parts = (Message(" ", note) for note in (*notes, *hint))
        raise InputError("no column of numbers is left to analyse.", *parts)
    return advice if len(answers) > 2 else []


def _name_rows(table: RawTable, label: str | None) -> "pd.Series[str]":
    texts = table.text(label).tolist() if label else [""] * len(table.cells)
    names = unique_names((text or f"V{i}" for i, text in enumerate(texts, 1)), table.notes)
    return pd.Series(names, table.cells.index)


def _transpose(
    numbers: pd.DataFrame, variables: "pd.Series[str]", options: ReadOptions, notes: list[str]
) -> pd.DataFrame:
    """Turn the table, and leave out any column of totals, which would be taken for a sample."""
    samples, values = numbers.columns, numbers.to_numpy(np.float64, na_value=np.nan)
    numbers = pd.DataFrame(values.T, samples, variables.array)

    def describe(positions: list[int]) -> tuple[str, Option]:
        return listing(found := samples[positions].tolist()), advise("exclude", found)

    if options.keep_totals:
        return numbers
    return numbers[~margins.find_summaries(numbers, samples.to_series(), describe, notes)]


def _refuse_printed_matrix(table: RawTable, label: str | None) -> None:
    """Refuse rows "1. Anxiety", "2. Mood" under columns 1, 2 that lie within ±1."""
    if not label or not 2 < len(table.cells) <= len(table.names) + MOST_ROWS:
        return
    rows = [number for number, name in map(split_numbering, table.text(label)) if number and name]
    numbered = [name for name in table.names if split_numbering(name)[0] in rows]
    if len(rows) > 2 and len(rows) - len(numbered) < 2:
        parsed = columns.parse_numbers(table, numbered, ReadOptions("correlation"), required=True)
        if not (parsed.numbers.iloc[: len(rows)].abs() > 1).any(axis=None):
            remedy = advise("matrix", "correlation")
            raise InputError("this is a correlation table; say so with ", remedy)


def _refuse_matrix_with_margins(numbers: pd.DataFrame) -> None:
    """Name the real cause if a row called "Mean" does not fit because it lies under a matrix."""
    rows = check_rows(Observations(numbers))
    try:
        refuse_matrix(rows)
    except InputError:
        problem = "the table looks like a matrix with extra rows; say so with "
        raise InputError(problem, *either("matrix", *MATRICES)) from None


def _refuse_triangle(numbers: pd.DataFrame) -> None:
    """Refuse a triangle, which would pass for incomplete data. The fit refuses a full matrix."""
    n, p = numbers.shape
    if not 2 < p <= n <= p + MOST_ROWS:
        return
    square = numbers.iloc[:p].to_numpy(np.float64, na_value=np.nan)
    is_blank = (np.isnan(side[np.triu_indices(p, 1)]).all() for side in (square, square.T))
    if (n == p or (square.diagonal() == 1).all()) and any(is_blank):
        problem = "the table is one triangle of a matrix; say so with "
        raise InputError(problem, *either("matrix", *MATRICES))
