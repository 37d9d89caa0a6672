"""`export`: checks the call, chooses a writer by suffix, and puts its files in place together."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from loadstone._errors import InputError
from loadstone._export.contents import contents_of
from loadstone._export.delimited import delimited_files
from loadstone._export.parts import Contents
from loadstone._export.report import write_report
from loadstone._export.workbook import write_workbook
from loadstone._files import checked_path, replacing
from loadstone._summary import Printable

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_WRITERS = {".xlsx": write_workbook, ".html": write_report}
SUFFIXES = (*_WRITERS, *_SEPARATORS)


def export(
    result: Printable,
    path: str | PathLike[str],
    color: Any,
    notes: Iterable[str],
    keep: Iterable[str | PathLike[str]],
) -> list[Path]:
    """Do the work of `Printable.export`."""
    path = checked_path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"cannot export to {path}: its suffix must be one of {', '.join(SUFFIXES)}"
        )
    contents = contents_of(result, color)
    contents.notes = [*map(str, _several(notes)), *contents.notes]
    files = _files(contents, path)
    for kept in map(checked_path, _several(keep)):
        for file in files:
            if _is_same_file(file, kept):
                raise InputError(f"writing {file} would overwrite {kept}; choose another name")

    # Every file is complete before the first is renamed.
    with ExitStack() as stack:
        temporaries = [stack.enter_context(replacing(file)) for file in files]
        for write, temporary in zip(files.values(), temporaries, strict=True):
            write(temporary)
    return list(files)


def _files(contents: Contents, path: Path) -> dict[Path, Callable[[Path], None]]:
    """Name each file of the export, with what writes it."""
    suffix = path.suffix.lower()
    if suffix in _SEPARATORS:
        return delimited_files(contents, path, _SEPARATORS[suffix])
    return {path: partial(_WRITERS[suffix], contents)}


def _several(values: Iterable[object]) -> Iterable[object]:
    """Take a lone string or path as one item, not as its characters."""
    return [values] if isinstance(values, (str, PathLike)) else values


def _is_same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()
