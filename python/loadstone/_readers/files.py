"""Reads a local file by its suffix. pandas gets open files, because it would fetch a URL."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import InputError, Message, Option, listing, needing
from loadstone._readers.header import find_header, read_head
from loadstone._readers.options import ReadOptions
from loadstone._readers.table import RawTable
from loadstone._readers.text_files import DECOMPRESSORS, read_text

_ARCHIVES = (".zip", ".7z", ".rar", ".zst", ".tar", ".tgz")
# Each suffix has the program that writes it, and pyreadstat's name for the format.
_STATISTICAL = {
    ".sav": ("SPSS", "sav"),
    ".zsav": ("SPSS", "sav"),
    ".por": ("SPSS", "por"),
    ".dta": ("Stata", "dta"),
    ".sas7bdat": ("SAS", "sas7bdat"),
    ".xpt": ("SAS", "xport"),
}


def open_file(path: Path, options: ReadOptions) -> Any:
    """Return a `RawTable`, or the container of a format that is analysed from the disk."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"there is no file {path}")
    inner = path.with_suffix("").suffix.lower() if suffix in DECOMPRESSORS else ""
    if suffix in _ARCHIVES or inner in (*_ARCHIVES, *_READERS):
        raise InputError(f"{path.name} is compressed or an archive; unpack it first")
    reader = _READERS.get(suffix, read_text)
    if reader is not _read_sheet:
        options.refuse(["sheet"], f" is for workbooks, and {path.name} is not one")
    return reader(path, options)


def _read_sheet(path: Path, options: ReadOptions) -> RawTable:
    with needing("files"):
        from python_calamine import CalamineError
    try:
        with path.open("rb") as file, pd.ExcelFile(file, engine="calamine") as book:
            sheets = [str(name) for name in book.sheet_names]
            sheet, among = options.sheet or sheets[0], listing(sheets, "sheet")
            if sheet not in sheets:
                raise InputError(Option("sheet"), f" {sheet!r} is not among the {among}")
            cells = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}") from None
    cells.index += 1
    first = Message(f"Read the first of the {among}; see ", Option("sheet"), ".", code="sheet")
    notes = [first] * (len(sheets) > 1 and not options.sheet)
    with naming_sheet(notes):
        header = find_header(read_head(enumerate(cells.to_numpy(), 1), options), options, "row")
        header.notes.extend(notes)
        cells = cells.loc[header.start :]
        cells = cells.mask(cells == "").infer_objects()
        return RawTable.from_cells(cells, header, options, "row", options.decimal)


@contextmanager
def naming_sheet(notes: Sequence[str]) -> Iterator[None]:
    """Add to an error that the workbook has other sheets, as this may be the wrong one."""
    try:
        yield
    except InputError as error:
        stop = " " if str(error).endswith(".") else ". "
        hints = (Message(stop, note) for note in notes if getattr(note, "code", "") == "sheet")
        raise InputError(error.args[0], *hints) from None


def _read_parquet(path: Path, options: ReadOptions) -> RawTable:
    with needing("files"):
        from pyarrow import ArrowException  # type: ignore[import-untyped]
    try:
        with path.open("rb") as file:
            frame = pd.read_parquet(file, engine="pyarrow")
    except ArrowException as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {error}") from None
    return RawTable.from_frame(frame, options)


def _read_statistical(path: Path, options: ReadOptions) -> RawTable:
    """Read SPSS, Stata or SAS. pyreadstat makes declared and tagged missing values NaN."""
    with needing("files"):
        import pyreadstat
    program, kind = _STATISTICAL[path.suffix.lower()]
    settings = {"encoding": options.encoding} if options.encoding and kind != "por" else {}
    try:
        frame, metadata = getattr(pyreadstat, f"read_{kind}")(str(path), **settings)
    except MemoryError:
        raise
    except Exception as error:  # A damaged file raises errors of many kinds.
        raise InputError(f"{path.name} cannot be read as a file of {program}: {error}") from None
    table = RawTable.from_frame(frame.mask(frame == ""), options, metadata.column_labels)
    table.value_labels = dict(metadata.variable_value_labels)
    return table


def _read_npy(path: Path, options: ReadOptions) -> Any:
    try:
        array = np.lib.format.open_memmap(path, "r")
    except Exception as error:  # A damaged header raises errors of many kinds.
        raise InputError(f"{path.name} cannot be read as an array of numbers: {error}") from None
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        found = f"shape {array.shape} and dtype {array.dtype}"
        raise InputError(f"{path.name} is not a table of real numbers: it has {found}")
    return array


def _read_h5ad(path: Path, options: ReadOptions) -> Any:
    with needing("anndata"):
        import anndata
    try:
        return anndata.read_h5ad(path, backed="r")
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as AnnData: {error}") from None


# A file with any other suffix is read as text.
_READERS: dict[str, Callable[[Path, ReadOptions], Any]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], _read_sheet),
    **dict.fromkeys([".parquet", ".pq"], _read_parquet),
    **dict.fromkeys(_STATISTICAL, _read_statistical),
    ".npy": _read_npy,
    ".h5ad": _read_h5ad,
}
