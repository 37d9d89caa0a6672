"""Gives each column of a table its role, and makes the data to analyse."""

from argparse import Namespace
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from loadstone._base import InputError, Series, listing
from loadstone._matrices.correlation import Correlation
from loadstone._matrices.covariance import Covariance
from loadstone._readers import margins
from loadstone._readers.spelling import MISSING, is_number, to_number
from loadstone._readers.table import RawTable

MATRICES: dict[str, type[Correlation | Covariance]] = {
    "correlation": Correlation,
    "covariance": Covariance,
}


class Data(NamedTuple):
    """What to analyse, what goes with its rows, and what became of the other columns."""

    active: pd.DataFrame | Correlation | Covariance
    notes: list[str]
    group: Series | None = None
    weights: Series | None = None
    supplementary: pd.DataFrame | None = None
    """The group is one of these columns."""


def read_data(table: RawTable, options: Namespace) -> Data:
    """Read the table as rows of data, or as the matrix that the options say it is."""
    return _read_matrix(table, options) if options.matrix else _read_rows(table, options)


def _read_rows(table: RawTable, options: Namespace) -> Data:
    margins.drop_notes(table)
    if not options.fill:
        margins.refuse_short_rows(table)
    names = table.cells.columns.tolist()
    group, weights = _find("group", options.group, names), _find("weights", options.weights, names)
    extra = _find("supplementary", options.supplementary, names)
    chosen = _select(names, options)
    requested = [*group, *weights, *extra, *(chosen if options.columns else ())]
    labels = _find("labels", options.labels, names)
    if not labels and names[0] not in requested and _holds_labels(table, options):
        labels = names[:1]
    reserved = {*labels, *group, *weights, *extra}
    candidates = [name for name in chosen if name not in reserved]
    numbers = _numbers(table, candidates, options, required=bool(options.columns))
    has_values = numbers.count() > [len(numbers) / 2 * (name in table.unnamed) for name in numbers]
    used = reserved.union(chosen)
    reasons = {
        "not numbers": [name for name in candidates if name not in numbers.columns],
        "empty, or sparse with no heading": numbers.columns[~has_values].tolist(),
        "not selected": [name for name in names if name not in used],
    }
    notes = [f"Row labels: column {name!r}." for name in labels if name not in table.unnamed]
    notes += [f"Groups: column {name!r}." for name in group]
    notes += [f"Weights: column {name!r}." for name in weights]
    notes += [f"Left out ({why}): {_quote(cols)}." for why, cols in reasons.items() if cols]
    numbers = numbers.loc[:, has_values]
    if numbers.empty:
        raise InputError(" ".join(["no column of numbers is left to analyse.", *notes]))
    _refuse_triangle(numbers)
    if not options.keep_totals and (row := margins.find_totals_row(table, numbers)):
        table.cells, numbers = table.cells.drop(index=row), numbers.drop(index=row)
    if not options.columns and _seems_to_number_rows(numbers.iloc[:, 0]):
        name = numbers.columns[0]
        notes.append(f"Column {name!r} was analysed; if it numbers the rows, see --labels.")

    index = pd.RangeIndex(1, len(numbers) + 1)
    if labels:
        named = None if labels[0] in table.unnamed else labels[0]
        index = pd.Index(table.text(labels[0]).array, name=named)  # type: ignore[assignment]
    passive = _numbers(table, [name for name in extra if name not in group], options, False)
    categories = {n: _categories(table, n, options) for n in (*extra, *group) if n not in passive}
    passive = pd.concat([passive, pd.DataFrame(categories, passive.index)], axis=1).set_axis(index)
    row_weights = None
    if weights:
        row_weights = _numbers(table, weights, options, required=True).iloc[:, 0].set_axis(index)
    row_groups = passive[group[0]] if group else None
    return Data(numbers.set_axis(index), notes, row_groups, row_weights, passive)


def _read_matrix(table: RawTable, options: Namespace) -> Data:
    names = table.cells.columns.tolist()
    labels = _find("labels", options.labels, names)
    if not labels and (names[0] in table.unnamed or _holds_labels(table, options)):
        labels = names[:1]
    variables = [name for name in names if name not in labels]
    surplus = []
    if len(variables) > len(table.cells):  # Extra columns, such as remarks, must be excluded.
        wanted = {*_select(names, options), *(table.text(labels[0]) if labels else ())}
        surplus = [name for name in variables if name not in wanted]
        variables = [name for name in variables if name not in surplus]
    if len(table.cells) > len(variables):
        margins.drop_notes(table)
    values = _numbers(table, variables, options, required=True)
    if (p := len(variables)) != len(values):
        raise InputError(f"a matrix is square, and this has {len(values)} rows and {p} columns")
    rows = table.text(labels[0]).tolist() if labels else variables
    if set(rows) != set(variables) and all(is_number(name.lstrip("V")) for name in variables):
        variables = rows  # The headings only number the columns.
    cells = values.to_numpy(np.float64, copy=True)
    upper = np.triu(np.ones((p, p), bool))
    if ((filled := ~np.isnan(cells)) == upper[:, ::-1]).all():
        # The file holds an upper triangle whose rows are all aligned to the left.
        cells[upper], cells[~upper] = cells[filled], np.nan
    kind = MATRICES[options.matrix]
    chosen = [name for name in _select([*variables, *surplus], options) if name not in surplus]
    matrix = kind(pd.DataFrame(cells, rows, variables), options.n_obs)
    if chosen != variables:
        matrix = kind(matrix.matrix.loc[chosen, chosen], options.n_obs)
    omitted = [name for name in (*variables, *surplus) if name not in chosen]
    return Data(matrix, [f"Left out (not selected): {_quote(omitted)}."] if omitted else [])


def _holds_labels(table: RawTable, options: Namespace) -> bool:
    """Say whether the first column has no heading, or is unique text. Codes like 007 are text."""
    name = table.cells.columns[0]
    if name in table.unnamed:
        return True
    if table.cells[name].dtype.kind in "biuf":
        return False
    labels = table.text(name)
    if not labels[labels != ""].is_unique:
        return False
    sample = labels.head(1000)
    sample = sample[~sample.isin([*MISSING, *options.na])]
    words = sum(to_number(text, ".") is None and not is_number(text) for text in sample)
    return words > len(sample) / 2 or bool(sample.str.fullmatch(r"0\d+").any())


def _seems_to_number_rows(column: Series) -> bool:
    rises = len(column) > 9 and column.is_monotonic_increasing and column.is_unique
    return rises and bool((column % 1 == 0).all())


def _numbers(table: RawTable, names: list[str], options: Namespace, required: bool) -> pd.DataFrame:
    """Read these columns as numbers, and omit those that are text."""
    frame = table.cells[names]
    read = {
        name: table.numbers(name, options.na, required)
        for name, dtype in zip(names, frame.dtypes, strict=True)
        if dtype.kind not in "biuf"
    }
    if read:
        numeric = [column for column in read.values() if column is not None]
        frame = pd.concat([frame.drop(columns=list(read)), *numeric], axis="columns")
        frame = frame[[name for name in names if name in frame.columns]]
    codes = [to_number(word, table.decimal or ".") for word in options.na]
    if codes := [code for code in codes if code is not None]:
        frame = frame.astype(np.float64).mask(frame.isin(codes))
    return frame


def _categories(table: RawTable, name: str, options: Namespace) -> Series:
    text = table.text(name)
    return text.mask(text.isin(["", *options.na])).astype("category")


def _refuse_triangle(numbers: pd.DataFrame) -> None:
    """Refuse a triangle, which would pass for incomplete data. The fit refuses a full matrix."""
    if len(numbers) == numbers.shape[1] > 2:
        missing = numbers.isna().to_numpy()
        if any(side[np.triu_indices(len(missing), 1)].all() for side in (missing, missing.T)):
            raise InputError("the table is one triangle of a matrix; say so with --matrix")


def _select(names: list[str], options: Namespace) -> list[str]:
    excluded = set(_find("exclude", options.exclude, names))
    wanted = _find("columns", options.columns, names) or names
    return [name for name in wanted if name not in excluded]


def _find(option: str, entries: str | Sequence[str] | None, names: list[str]) -> list[str]:
    """Look up names, lists such as a,b,c and ranges such as a:c. A lone string is one name."""
    matches, is_single = [], isinstance(entries, str)
    for entry in [entries] if isinstance(entries, str) else entries or ():
        for name in [entry] if is_single or entry in names else map(str.strip, entry.split(",")):
            first, _, last = name.partition(":")
            if name in names:
                matches.append(name)
            elif len(similar := [n for n in names if n.casefold() == name.casefold()]) == 1:
                matches += similar
            elif not is_single and first in names and last in names:
                low, high = sorted((names.index(first), names.index(last)))
                matches += names[low : high + 1]
            else:
                close = get_close_matches(name, names, 1)
                hint = f"did you mean {close[0]!r}?" if close else f"it has {listing(names)}"
                raise InputError(f"--{option}: the file has no column {name!r}; {hint}")
    return list(dict.fromkeys(matches))


def _quote(names: list[str], most: int = 50) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
