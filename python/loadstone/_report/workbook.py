"""An Excel workbook: a sheet for each table."""

import math
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from loadstone._base import InputError, Message, needing
from loadstone._report.grid import Cell, headings, rows
from loadstone._report.numbers import choose_format, lists_statistics
from loadstone._report.report import Report, Table

# These three are Excel's limits.
_MOST_ROWS, _MOST_COLUMNS, MOST_CHARACTERS = 1_048_576, 16_384, 32_767
_MAX_COLUMN_WIDTH = 100


def write_workbook(report: Report, path: Path) -> None:
    """Write the tables, and then the settings."""
    if left_out := [table.name for table in report.tables if not table.in_workbook]:
        note = f"Left out for their size: {', '.join(left_out)}. An export to CSV has them."
        report = replace(report, notes=[*report.notes, Message(note, code="tables_left_out")])
    # Tables are built in order, so one that is too large fails before those derived from it.
    included = [table for table in (*report.tables, report.settings_table()) if table.in_workbook]
    tables = {table.name: _build_for_sheet(table) for table in included}
    with needing("export"):
        from xlsxwriter import Workbook  # type: ignore[import-untyped]
        from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]

    # Rows are streamed through files in `scratch`, which a failure must not leave behind.
    # They are compressed into memory, as xlsxwriter would leave a file open if a write failed.
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with Workbook(compressed := BytesIO(), options) as book:
                for name, table in tables.items():
                    _write_sheet(book, name, table)
        except FileCreateError as error:  # xlsxwriter wraps an OSError in this.
            raise error.args[0] from None
    path.write_bytes(compressed.getbuffer())


def _build_for_sheet(table: Table) -> pd.DataFrame:
    frame = table.build()
    most_rows, most_columns = _MOST_ROWS - 1, _MOST_COLUMNS - frame.index.nlevels
    if len(frame) > most_rows or frame.shape[1] > most_columns:
        raise InputError(
            f"the table {table.name!r} has {len(frame):,} rows and {frame.shape[1]:,} columns, and "
            f"a sheet holds {most_rows:,} and {most_columns:,}; export to CSV instead"
        )
    return frame


def _write_sheet(book: Any, name: str, table: pd.DataFrame) -> None:
    sheet, n_labels = book.add_worksheet(name), table.index.nlevels
    sheet.freeze_panes(1, n_labels)
    first_line = headings(table)
    styles = [{"align": "left", "valign": "top"}] * n_labels
    styles += [_column_style(column) for _, column in table.items()]
    sample = zip(first_line, *rows(table.iloc[:200]), strict=True)
    heading = {"bold": True, "bottom": 1, "bg_color": "#EEF2F6"}
    # Columns of the same style share one format.
    formats = {
        key: (book.add_format(dict(key)), book.add_format(heading | {"align": dict(key)["align"]}))
        for key in dict.fromkeys(tuple(style.items()) for style in styles)
    }
    for j, (style, cells) in enumerate(zip(styles, sample, strict=True)):
        cell_format, heading_format = formats[tuple(style.items())]
        sheet.set_column(j, j, _width(cells), cell_format)
        _write_cell(sheet, 0, j, "" if cells[0] is None else cells[0], heading_format)

    is_list_of_statistics = lists_statistics(table)
    for i, row in enumerate(rows(table), 1):
        for j, cell in enumerate(row):
            _write_cell(sheet, i, j, cell)
        if is_list_of_statistics and isinstance(number := row[-1], float):
            style = {"align": "left", "num_format": choose_format([number], row[0]).excel}
            _write_cell(sheet, i, n_labels, number, book.add_format(style))


def _column_style(column: Any) -> dict[str, Any]:
    """Choose how the cells are shown. They hold every digit regardless."""
    if column.dtype.kind not in "iuf":
        return {"align": "left", "valign": "top", "text_wrap": True}
    return {"align": "right", "num_format": choose_format(column, column.name).excel}


def _width(cells: tuple[Cell, ...]) -> int:
    shown = (f"{cell:.3f}"[:16] if isinstance(cell, float) else str(cell) for cell in cells)
    return min(max(9, *map(len, shown)) + 2, _MAX_COLUMN_WIDTH)


def _write_cell(sheet: Any, i: int, j: int, cell: Cell, style: Any = None) -> None:
    """Write by type, never through `sheet.write`, which makes formulas and links out of text."""
    if cell is None:
        return
    # Excel has no infinity, and would round an identifier of over 15 digits.
    is_finite = isinstance(cell, float) and math.isfinite(cell)
    if is_finite or (isinstance(cell, int) and abs(cell) < 1e15):
        sheet.write_number(i, j, cell, style)
        return
    text = str(cell)
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"the label {text[:20]!r}… has {len(text):,} characters, and a cell holds "
            f"{MOST_CHARACTERS:,}; export to CSV instead"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # xlsxwriter takes this for its own markup and leaves it unescaped, unless it is in pieces.
        sheet.write_rich_string(i, j, "<", "r", text[2:], *filter(None, [style]))
    else:
        sheet.write_string(i, j, text, style)
