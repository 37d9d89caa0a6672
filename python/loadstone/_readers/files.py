"""Reads a local file by its suffix. pandas gets open files, because it would fetch a URL."""

from argparse import Namespace

import pandas as pd

from loadstone._base import InputError, listing, needing
from loadstone._readers.header import Header, find_header, read_head
from loadstone._readers.table import RawTable
from loadstone._readers.text_files import DECOMPRESSORS, read_text

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_ARCHIVES = (".zip", ".7z", ".rar", ".zst", ".tar", ".tgz")


def read_table(options: Namespace) -> RawTable:
    """Read a workbook or a Parquet file, and anything else as text."""
    path, suffix = options.file, options.file.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"there is no file {path}")
    inner = path.with_suffix("").suffix.lower() if suffix in DECOMPRESSORS else ""
    if suffix in _ARCHIVES or inner in (*_ARCHIVES, *_WORKBOOKS, *_PARQUET):
        raise InputError(f"{path.name} is compressed or an archive; unpack it first")
    if suffix in _WORKBOOKS:
        return _read_sheet(options)
    if options.sheet:
        raise InputError(f"--sheet is for workbooks, and {path.name} is not one")
    return _read_parquet(options) if suffix in _PARQUET else read_text(options)


def _read_sheet(options: Namespace) -> RawTable:
    with needing("files"):
        from python_calamine import CalamineError
    try:
        with options.file.open("rb") as file, pd.ExcelFile(file, engine="calamine") as book:
            sheets = [str(name) for name in book.sheet_names]
            sheet = options.sheet or sheets[0]
            if sheet not in sheets:
                raise InputError(f"--sheet {sheet!r} is not among the {listing(sheets, 'sheet')}")
            cells = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    except CalamineError as error:
        raise InputError(f"{options.file.name} cannot be read as a workbook: {error}") from None
    cells.index += 1
    head = read_head(enumerate(cells.to_numpy(), 1), options)
    try:
        header = find_header(head, options, "row")
    except InputError as error:
        if len(sheets) == 1:
            raise
        raise InputError(f"{sheet!r}, of the {listing(sheets, 'sheet')}: {error}") from None
    if len(sheets) > 1 and not options.sheet:
        header.notes.append(f"Read the first of the {listing(sheets, 'sheet')}; see --sheet.")
    cells = cells.loc[header.start :]
    cells = cells.mask(cells == "").infer_objects()
    return RawTable.from_cells(cells, header, options, "row", options.decimal)


def _read_parquet(options: Namespace) -> RawTable:
    with needing("files"):
        from pyarrow import ArrowException  # type: ignore[import-untyped]
    try:
        with options.file.open("rb") as file:
            cells = pd.read_parquet(file, engine="pyarrow")
    except ArrowException as error:
        raise InputError(f"{options.file.name} cannot be read as Parquet: {error}") from None
    headings = [str(name) for name in cells.columns]
    if not isinstance(cells.index, pd.RangeIndex):  # A stored index holds the row labels.
        headings = ["", *headings]
        cells = pd.concat([cells.index.to_flat_index().to_series(index=cells.index), cells], axis=1)
    cells.index, cells.columns = pd.RangeIndex(1, len(cells) + 1), pd.RangeIndex(len(headings))
    return RawTable.from_cells(cells, Header(headings, 1, []), options, "row", options.decimal)
