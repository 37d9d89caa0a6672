"""Reads the cells of a correlation or covariance matrix, also as a journal prints it."""

import re
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Message
from loadstone._readers import margins
from loadstone._readers.columns import read_numbers
from loadstone._readers.matrix_layout import STATISTIC, Layout, find_layout, read_labels
from loadstone._readers.names import left_out_notes, select_names
from loadstone._readers.options import ReadOptions, advise
from loadstone._readers.table import RawTable, unique_names


def read_matrix(table: RawTable, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    """Return the full matrix of the selected variables, and notes on what was left out."""
    _keep_coefficients(table)
    labels, used = read_labels(table, options)
    texts = {}
    if "description" in table.names and labels and "description" not in labels.values():
        texts, used = table.text("description").to_dict(), [*used, "description"]
    headings = [name for name in table.names if name not in used]
    layout = find_layout(table, labels, headings, options)
    columns = [name for name in layout.columns if name]
    rows = [row for row in layout.rows if row]
    spare_rows = table.cells.index.difference(rows)
    spare = pd.Index(headings).difference(columns, sort=False).tolist()
    table.cells = table.cells.loc[rows]
    margins.refuse_ragged_rows(table, options)
    numbers = read_numbers(table, columns, options, required=True)
    cells = numbers.reindex(layout.rows, columns=layout.columns).to_numpy(np.float64, copy=True)
    is_bracketed = _matching(table, layout, r"\s*[(\[]")
    upper = np.triu(np.ones(cells.shape, bool))
    if ((filled := ~np.isnan(cells)) == upper[:, ::-1]).all():
        # The file holds an upper triangle whose rows are all aligned to the left.
        cells[upper], cells[~upper] = cells[filled], np.nan
        is_bracketed[upper], is_bracketed[~upper] = is_bracketed[filled], False
    if len(strays := np.argwhere(is_bracketed & ~np.eye(len(cells), dtype=bool))):
        raise InputError(
            f"{_place(table, layout, *strays[0])}: brackets off the diagonal could mean a negative "
            "number, or another statistic; write the number with its sign, or delete it"
        )

    names, notes = unique_names(layout.names, table.notes), list[str]()
    descriptions = {name: texts.get(row) for name, row in zip(names, layout.rows, strict=True)}
    chosen = [name for name in select_names([*names, *spare], options) if name not in spare]
    positions = pd.Index(names).get_indexer(pd.Index(chosen))
    for side in (cells, cells.T):
        if not np.nan_to_num(side[np.triu_indices(len(side), 1)]).any() and np.tril(side, -1).any():
            side[np.triu_indices(len(side), 1)] = np.nan  # Zeros only pad the triangle.
    if options.matrix == "correlation":
        has_marks = is_bracketed.any() or _matching(table, layout, r".*\*").any()
        is_printed = bool(has_marks or (labels and (spare or layout.names != layout.columns)))
        notes += _set_diagonal(cells, is_printed, options)
    layout = Layout(*([part[i] for i in positions] for part in layout))  # type: ignore[arg-type]
    cells = _complete(cells[np.ix_(positions, positions)], layout, table, options)
    if len(spare_rows):
        numbers_of_rows = ", ".join(map(str, spare_rows[:50]))
        table.notes.append(
            f"Left out as no part of the matrix: {table.row_noun} {numbers_of_rows}."
        )
    is_statistic = {name for name in spare if STATISTIC.fullmatch(name)}
    omitted = set(names + spare).difference(chosen, is_statistic)
    notes += left_out_notes(
        {
            "no part of the matrix": [name for name in spare if name in is_statistic],
            "not selected": [name for name in names + spare if name in omitted],
        }
    )
    frame = pd.DataFrame(cells, chosen, chosen)
    frame.attrs["descriptions"] = {name: text for name in chosen if (text := descriptions[name])}
    return frame, notes


def _keep_coefficients(table: RawTable) -> None:
    """Reduce SPSS's output, which has three rows for each variable, to its correlations."""
    for j, name in enumerate(table.names[1:3], 1):
        is_kept = table.text(name).isin(["Pearson Correlation", "Correlation Coefficient"])
        if is_kept.sum() > 1:
            table.cells = table.cells.loc[is_kept, [table.names[j - 1], *table.names[j + 1 :]]]
            table.notes.append("Only the rows of correlation coefficients were read.")
            return


def _matching(table: RawTable, layout: Layout, pattern: str) -> NDArray[np.bool_]:
    """Mark the cells of the matrix that are text and begin as the pattern does."""
    texts = table.cells.select_dtypes(exclude="number").astype(object)
    marks = texts.map(lambda cell: bool(re.match(pattern, str(cell))))
    marks = marks.reindex(layout.rows, columns=layout.columns, fill_value=False)
    return marks.to_numpy(bool, copy=True)


def _place(table: RawTable, layout: Layout, i: int, j: int) -> str:
    return table.place(layout.rows[i] or "?", layout.columns[j] or layout.names[j])


def _set_diagonal(cells: Floats, is_printed: bool, options: ReadOptions) -> list[str]:
    """Put ones in place of blanks and reliabilities."""
    diagonal = cells.diagonal().copy()
    is_blank, is_below_one = np.isnan(diagonal), (diagonal > 0) & (diagonal < 1 - 1e-6)
    could_be_reliabilities = (
        is_below_one.any() and (is_blank | is_below_one | (diagonal == 1)).all()
    )
    if could_be_reliabilities and not (is_printed or options.ignore_diagonal):
        raise InputError(
            "a correlation matrix has ones on its diagonal; pass ", advise("ignore_diagonal", True),
            " if this one has reliabilities there, or use ", advise("matrix", "covariance"),
            " if it has variances",
        )  # fmt: skip
    is_replaced = could_be_reliabilities or options.ignore_diagonal
    np.fill_diagonal(cells, np.where(is_blank | is_replaced, 1, diagonal))
    note = Message("The diagonal was taken for reliabilities, and replaced by ones.", code="check")
    return [note] if is_replaced and not options.ignore_diagonal else []


def _complete(cells: Floats, layout: Layout, table: RawTable, options: ReadOptions) -> Floats:
    """Fill each blank from across the diagonal, and name the first cell that cannot be right."""
    place = partial(_place, table, layout)
    if len(blank := np.argwhere(np.tril(np.isnan(cells) & np.isnan(cells.T)))):
        i, j = blank[0]
        pair = f"{layout.names[i]!r} with {layout.names[j]!r}"
        raise InputError(f"{place(i, j)}: the matrix has no entry for {pair}")
    has_ones = options.matrix == "correlation" and np.allclose(cells.diagonal(), 1)
    if has_ones and len(large := np.argwhere(np.abs(cells) > 1 + 1e-6)):
        i, j = large[0]
        raise InputError(
            f"{place(i, j)}: a correlation of {cells[i, j]:g} is beyond ±1; correct it"
        )
    sd = np.sqrt(np.abs(cells.diagonal()))
    with np.errstate(all="ignore"):
        unequal = np.argwhere(np.triu(np.abs(cells - cells.T) > 1e-6 * np.outer(sd, sd)))
    if len(unequal):
        i, j = unequal[0]
        many = f"{len(unequal):,} pairs differ, so keep only the triangle that you mean"
        raise InputError(
            f"the matrix is not symmetric: {place(i, j)} has {cells[i, j]:.8g}, and {place(j, i)} "
            f"has {cells[j, i]:.8g}; {many if len(unequal) > 2 else 'correct one of them'}"
        )
    return np.where(np.isnan(cells), cells.T, cells)
