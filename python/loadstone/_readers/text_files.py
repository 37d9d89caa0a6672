"""Reads delimited text. The layout is inferred from its first rows, and pandas parses it."""

import codecs
import csv
import io
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from loadstone._base import InputError
from loadstone._readers.header import HEAD_COLUMNS, HEAD_ROWS, Head, Header, find_header, read_head
from loadstone._readers.options import ReadOptions, advise
from loadstone._readers.spelling import MISSING, infer_decimal_mark, is_number, strip_marks
from loadstone._readers.table import RawTable

DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
"""The modules are imported on use, because Python can be built without them."""

_DELIMITERS = "\t;,|"
_BLOCK_CHARACTERS = 2**17
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")
# Before 3.1, pandas by default drops every digit after the 17th, and counts leading zeros.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_PRECISION: dict[str, Any] = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_text(path: Path, options: ReadOptions) -> RawTable:
    """Read a CSV, TSV or similar file, which may be compressed."""
    module = import_module(DECOMPRESSORS.get(path.suffix.lower(), "io"))
    encoding = options.encoding or "utf-8"
    try:
        with module.open(path, "rb") as file:
            _refuse_binary(file.read(2**16), path, encoding)
        with module.open(
            path, "rt", encoding={"utf-8": "utf-8-sig"}.get(encoding, encoding)
        ) as file:
            return _read_cells(file, options)
    except (OSError, EOFError, getattr(module, "LZMAError", zlib.error)) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    except UnicodeError:
        example = advise("encoding", "cp1252" if encoding == "utf-8" else "utf-8")
        problem = f"the file is not {encoding} text; name its encoding, such as "
        raise InputError(problem, example) from None
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"a quotation mark is not closed, or this is no table ({error})") from None


def _refuse_binary(start: bytes, path: Path, encoding: str) -> None:
    if encoding.startswith(("utf-16", "utf-32")):
        return
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"the file is not {encoding} text; pass ", advise("encoding", "utf-16"))
    if len(_CONTROL_BYTES.findall(start)) > 1:
        raise InputError(
            f"{path.name} is a binary file, and its suffix names no format that is read; give it "
            "its format's suffix, such as .xlsx, .sav or .gz, or save it as CSV"
        )


def _read_cells(file: TextIO, options: ReadOptions) -> RawTable:
    delimiter = options.delimiter or _infer_delimiter(file)

    def rows() -> Any:
        file.seek(0)
        return _split(file, delimiter)

    head = read_head(enumerate(rows(), 1), options)
    header = find_header(head, options, "line")
    body = {row: cells for row, cells in head.items() if row >= header.start}
    if not body:
        raise InputError("the file has no rows of data")
    sample = ((f"line {row}", cell) for row in body for cell in body[row][:HEAD_COLUMNS])
    if options.matrix:
        sample = ((place, strip_marks(cell)) for place, cell in sample)
    # Semicolons come from countries where 1.234 is a whole number.
    decimal = options.decimal or infer_decimal_mark(sample, ",." if delimiter == ";" else ",")
    width = len(header.names) or len(body[min(body)])
    if options.matrix and not header.names:  # A triangle's last row may be its longest.
        width = max(map(len, rows()))

    for _ in islice(rows(), header.start - 1):
        pass
    lines: Any = _EvenLines(file, delimiter, width, header, options.skip_rows)
    labels = _label_columns(header, body, options)
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        cells = pd.read_csv(
            lines,
            sep=delimiter,
            header=None,
            skip_blank_lines=False,
            skipinitialspace=True,
            decimal=decimal or ".",
            keep_default_na=False,
            na_values=[*MISSING],
            # A space, which is stripped later, keeps a label such as NA from being missing.
            converters=dict.fromkeys(labels, lambda text: f"{text} " if text.strip() else None),
            low_memory=width < 1000,  # Each chunk has a cost for every column.
            **_PRECISION,
        )
    cells.index += header.start
    # A copy consolidates the columns in memory. Without it, each step on a wide table is slow.
    cells = cells.copy() if width > HEAD_COLUMNS else cells
    table = RawTable.from_cells(cells, header, options, "line", decimal)
    table.ragged_rows, table.n_fields = lines.ragged, width
    return table


def _single_spaced(line: str) -> str:
    return " ".join(line.split()) + "\n"


def _split(lines: Iterable[str], delimiter: str) -> Any:
    lines = map(_single_spaced, lines) if delimiter == " " else lines
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _infer_delimiter(file: TextIO) -> str:
    """Choose the delimiter under which the most characters parse as numbers, or else spaces."""
    lines = list(islice(filter(str.strip, file), HEAD_ROWS))
    # Tabs are never part of a cell, whereas lists of numbers such as 11869;12613 can be.
    if len(tabs := {line.count("\t") for line in lines[len(lines) // 3 :]}) == 1 and max(tabs) > 1:
        return "\t"
    lines = [line[:1000] for line in lines]

    def score(delimiter: str) -> tuple[int, int]:
        rows = [cells for cells in _split(lines, delimiter) if len(cells) > 1]
        texts = (strip_marks(cell.strip()) for row in rows for cell in row)
        return sum(len(text) for text in texts if is_number(text)), len(rows)

    common = [mark for mark in _DELIMITERS if 3 * sum(mark in line for line in lines) > len(lines)]
    return max(common, key=score, default=" ")


class _EvenLines(io.TextIOBase):
    """The rest of a file, with every row padded or cut to `width` fields and skipped rows blank.

    pandas cannot say which rows were short, so they are noted here as it reads. Rows are numbered
    as in a spreadsheet: a quoted line break starts no new one.
    """

    def __init__(
        self, file: TextIO, delimiter: str, width: int, header: Header, skipped: Iterable[int]
    ) -> None:
        self.file, self.delimiter, self.width, self.row = file, delimiter, width, header.start
        self.skipped = set(skipped)
        self.min_fields = max((j + 1 for j, name in enumerate(header.names) if name), default=width)
        self.ragged: dict[int, int] = {}
        self.content_bytes = bytes(set(range(256)) - set(f'{delimiter}"\n'.encode()))

    def read(self, size: int | None = -1) -> str:
        block = self.file.read(_BLOCK_CHARACTERS) + self.file.readline()
        if "\0" in block:  # pandas would end the cell there.
            raise InputError("the file is damaged, or binary: it has a NUL byte")
        if self.delimiter == " ":
            block = "".join(map(_single_spaced, io.StringIO(block)))
        # Most blocks are even already, which shows in their delimiters and line ends alone.
        outline = re.sub(rb'"[^"\n]*"', b"", block.encode().translate(None, self.content_bytes))
        count = len(outline) // self.width
        is_even = outline == (self.delimiter * (self.width - 1) + "\n").encode() * count
        is_even = is_even and self.width > 1 and block.endswith("\n")
        if is_even and not any(self.row <= row < self.row + count for row in self.skipped):
            self.row += count
            return block
        return self._even_out(list(io.StringIO(block)))

    def _even_out(self, lines: list[str]) -> str:
        def continued() -> Iterator[str]:
            yield from lines
            while line := self.file.readline():
                yield line
            raise csv.Error(f"from line {self.row}")

        reader, out = _split(continued(), self.delimiter), io.StringIO()
        writer = csv.writer(out, delimiter=self.delimiter, quoting=csv.QUOTE_ALL)
        while reader.line_num < len(lines):
            cells = next(reader)
            if self.row in self.skipped or not any(map(str.strip, cells)):
                cells = []
            elif len(cells) < self.min_fields or any(map(str.strip, cells[self.width :])):
                self.ragged[self.row] = len(cells)
            writer.writerow(cells[: self.width] + [""] * (self.width - len(cells)))
            self.row += 1
        return out.getvalue()


def _label_columns(header: Header, body: Head, options: ReadOptions) -> list[int]:
    """Find the columns to keep as written, because a label can be NA or 007."""
    named = {name.casefold() for name in (options.labels, options.group) if name}
    names = header.names or [f"V{j + 1}" for j in range(min(map(len, body.values())))]
    positions = [j for j, name in enumerate(names) if name.casefold() in named]
    cells = [(j, cell) for row in body.values() for j, cell in enumerate(row[:9]) if cell]
    first = min(cells, default=(0, ""))[0]
    texts = (cell for j, cell in cells if j == first and cell not in MISSING)
    if any(not is_number(text) or re.match(r"0\d", text) for text in texts):
        positions.append(first)
    return positions
