"""Reads delimited text. The layout is inferred from its first rows, and pandas parses it."""

import csv
import re
import warnings
import zlib
from argparse import Namespace
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from typing import Any, TextIO

import pandas as pd

from loadstone._base import InputError, Series
from loadstone._readers.header import HEAD_COLUMNS, HEAD_ROWS, Head, Header, find_header, read_head
from loadstone._readers.spelling import MISSING, infer_decimal_mark, is_number
from loadstone._readers.table import RawTable

DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
"""The modules are imported on use, because Python can be built without them."""

_DELIMITERS = "\t;,|"
_RAGGED_REMEDY = "correct it, or see --delimiter, --header-row and --skip-rows"


def read_text(options: Namespace) -> RawTable:
    """Read a CSV, TSV or similar file, which may be compressed."""
    module = import_module(DECOMPRESSORS.get(options.file.suffix.lower(), "io"))
    try:
        with module.open(options.file, "rt", encoding=options.encoding) as file:
            return _TextFile(file, options).table()
    except (OSError, EOFError, getattr(module, "LZMAError", zlib.error)) as error:
        raise InputError(f"{options.file}: {getattr(error, 'strerror', None) or error}") from None
    except UnicodeError:
        raise InputError(
            f"the file is not {options.encoding.removesuffix('-sig')} text; name its encoding, "
            "such as --encoding cp1252 or --encoding utf-16"
        ) from None
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"a quotation mark is not closed, or this is no table ({error})") from None


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _infer_delimiter(file: TextIO) -> str:
    """Choose the delimiter under which the most characters parse as numbers, or else spaces."""
    lines = [line[:1000] for line in islice(filter(str.strip, file), HEAD_ROWS)]

    def score(delimiter: str) -> int:
        rows = [cells for cells in _split(lines, delimiter) if len(cells) > 1]
        return sum(len(text) for row in rows for cell in row if is_number(text := cell.strip()))

    common = [mark for mark in _DELIMITERS if 3 * sum(mark in line for line in lines) > len(lines)]
    return max(common, key=score, default=" ")


class _TextFile:
    """Lines are numbered as a spreadsheet's rows, so a quoted line break starts no new one."""

    def __init__(self, file: TextIO, options: Namespace) -> None:
        self.file, self.options = file, options
        self.delimiter = options.delimiter or _infer_delimiter(file)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        self.file.seek(0)
        return enumerate(_split(self.file, self.delimiter), 1)

    def table(self) -> RawTable:
        options = self.options
        head = read_head(self.rows(), options)
        header = find_header(head, options, "line")
        body = {row: cells for row, cells in head.items() if row >= header.start}
        sample = ((f"line {row}", cell) for row in body for cell in body[row][:HEAD_COLUMNS])
        # Semicolons come from countries where 1.234 is a whole number.
        ambiguous = ",." if self.delimiter == ";" else ","
        decimal = options.decimal or infer_decimal_mark(sample, ambiguous)
        width = len(header.names) or len(next(iter(body.values()), []))
        if options.matrix and not header.names:  # A triangle's last row may be its longest.
            width = self.max_fields()

        try:
            # A spare column shows a row that is too long, also where pandas would cut it short.
            cells = self.parse(header, body, width + 1, decimal)
            is_regular = bool(cells[width].isna().all())
        except (pd.errors.ParserError, pd.errors.ParserWarning):
            cells, is_regular = self.parse(header, body, self.max_fields() + 1, decimal), False
        # The parser pads short rows, so only one with a blank last cell can be short.
        is_regular = is_regular and self.have_all_fields(cells[width - 1].isna(), width)
        short = [] if is_regular else self.check_lengths(header, width)
        table = RawTable.from_cells(cells, header, options, "line", decimal)
        table.short_rows = short
        return table

    def max_fields(self) -> int:
        return max(len(cells) for _, cells in self.rows())

    def have_all_fields(self, suspect: Series, width: int) -> bool:
        """Say quickly whether the suspect rows have every field. Each row must be one line."""
        if not (wanted := set(suspect.index[suspect])):
            return True
        self.file.seek(0)
        lines, number = [], 0
        for number, line in enumerate(self.file, 1):
            if number in wanted and line.strip():
                lines.append(line)
        is_complete = (len(cells) >= width for cells in _split(lines, self.delimiter))
        return number == suspect.index[-1] and all(is_complete)

    def check_lengths(self, header: Header, width: int) -> list[int]:
        """Refuse a row with too many fields, and list those with too few."""
        short, skipped = [], set(self.options.skip_rows)
        min_fields = max((j + 1 for j, name in enumerate(header.names) if name), default=width)
        for row, cells in self.rows():
            if len(cells) == width or row < header.start or row in skipped:
                continue
            if any(map(str.strip, cells[width:])):
                problem = f"line {row} has {len(cells)} fields, and the table {width}"
                raise InputError(f"{problem}; {_RAGGED_REMEDY}")
            if len(cells) < min_fields:
                short.append(row)
        return short

    def parse(self, header: Header, body: Head, width: int, decimal: str | None) -> pd.DataFrame:
        labels = self.label_columns(header, body)
        missing: Any = {j: [""] if j in labels else [*MISSING] for j in range(width)}
        for _ in islice(self.rows(), header.start - 1):
            pass
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Mixed types are read later.
            warnings.simplefilter("error", pd.errors.ParserWarning)
            cells = pd.read_csv(
                self.file,
                sep=r"\s+" if self.delimiter == " " else self.delimiter,
                header=None,
                names=range(width),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                decimal=decimal or ".",
                keep_default_na=False,
                na_values=missing,
                dtype=dict.fromkeys(labels, str),
            )
        cells.index += header.start
        # A copy consolidates the columns in memory. Without it, each step on a wide table is slow.
        return cells.copy() if width > HEAD_COLUMNS else cells

    def label_columns(self, header: Header, body: Head) -> list[int]:
        """Find the columns to keep as written, because a label can be NA or 007."""
        named = {name.casefold() for name in (self.options.labels, self.options.group) if name}
        names = header.names or [f"V{j + 1}" for j in range(HEAD_COLUMNS)]
        positions = [j for j, name in enumerate(names) if name.casefold() in named]
        filled = ((j, cell) for row in body.values() for j, cell in enumerate(row[:9]) if cell)
        first = min(cells := list(filled), default=(0, ""))[0]
        texts = (cell for j, cell in cells if j == first and cell not in MISSING)
        if any(not is_number(text) or re.match(r"0\d", text) for text in texts):
            positions.append(first)
        return positions
