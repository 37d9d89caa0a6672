"""CSV and TSV: a file for each table."""

import csv
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from loadstone._report.grid import headings, rows
from loadstone._report.report import Report, Table

# A spreadsheet runs such a cell as a formula, whether or not it is quoted.
_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@]")
_NUMBER = re.compile(r"[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def delimited_files(
    report: Report, path: Path, separator: str
) -> dict[Path, Callable[[Path], None]]:
    """Give `path` to the main table, and a name beside it to each of the others."""
    tables = [*report.tables, report.settings_table()]
    names = [re.sub(r"\W+", "-", table.name.lower()) for table in tables[1:]]
    paths = [path, *(path.with_stem(f"{path.stem}-{name}") for name in names)]
    writers = [partial(_write, table, separator) for table in tables]
    return dict(zip(paths, writers, strict=True))


def _write(table: Table, separator: str, path: Path) -> None:
    frame = table.build()
    with path.open("w", encoding="utf-8", newline="") as file:
        # csv writes the shortest digits that read back as the same float, and None as nothing.
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(headings(frame, _escape_formula))
        writer.writerows(rows(frame, _escape_formula))


def _escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
