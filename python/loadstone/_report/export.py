"""Exports a report: it chooses a writer by suffix, and puts all the files in place together."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from loadstone._base import InputError, Message
from loadstone._base.files import blaming, checked_path, replacing
from loadstone._base.options import check_bool
from loadstone._base.version import VERSION
from loadstone._report.delimited import delimited_files
from loadstone._report.html import write_html
from loadstone._report.report import Report
from loadstone._report.workbook import MOST_CHARACTERS, write_workbook

# Each format names the files that it writes for a report, a path and a colour, with their writers.
_FORMATS: dict[str, Callable[[Report, Path, Any], dict[Path, Callable[[Path], None]]]] = {
    ".xlsx": lambda report, path, _: {path: partial(write_workbook, report)},
    ".html": lambda report, path, color: {path: partial(write_html, report, color)},
    ".csv": lambda report, path, _: delimited_files(report, path, ","),
    ".tsv": lambda report, path, _: delimited_files(report, path, "\t"),
}
ONNX = ".onnx"
SUFFIXES = (*_FORMATS, ONNX)


def export_report(
    report: Report,
    path: object,
    color: Any,
    notes: Iterable[str],
    keep: Iterable[object],
    individuals: bool | None,
) -> list[Path]:
    """Do the work of `Result.export`, for any format but ONNX."""
    path = checked_path(path)
    own = report.formats.get(path.suffix.lower())
    if path.suffix.lower() not in SUFFIXES and not own:
        suffixes = ", ".join([*SUFFIXES, *report.formats])
        raise InputError(f"cannot export to {path}: its suffix must be one of {suffixes}")
    if individuals is None:
        individuals = report.individuals_in_html or path.suffix.lower() != ".html"
    if not check_bool("individuals", individuals):
        if path.suffix.lower() == ".eigenvec":
            raise InputError(f"cannot export to {path} without the individuals, which it lists")
        report = report.without_individuals()
    settings = {**report.settings, "Software": f"loadstone {VERSION}"}
    user_notes = [Message(note, code="user") for note in _as_iterable(notes)]
    tables = report.described(report.tables, MOST_CHARACTERS, heading="description")
    report = replace(report, tables=tables, settings=settings, notes=[*user_notes, *report.notes])
    files = own(path) if own else _FORMATS[path.suffix.lower()](report, path, color)
    return _write_files(files, keep)


def export_graph(
    serialise: Callable[[list[str]], bytes],
    path: Path,
    notes: Iterable[str],
    keep: Iterable[object],
) -> list[Path]:
    """Write the ONNX file that `serialise` makes, given the user's notes."""
    content = serialise(list(map(str, _as_iterable(notes))))
    return _write_files({path: lambda temporary: temporary.write_bytes(content)}, keep)


def _write_files(
    files: Mapping[Path, Callable[[Path], object]], keep: Iterable[object]
) -> list[Path]:
    for kept in map(checked_path, _as_iterable(keep)):
        for file in files:
            if _is_same_file(file, kept):
                raise InputError(f"writing {file} would overwrite {kept}; choose another name")

    # Every file is complete before the first is renamed.
    with ExitStack() as stack:
        temporaries = [stack.enter_context(replacing(file)) for file in files]
        for (file, write), temporary in zip(files.items(), temporaries, strict=True):
            with blaming(file, temporary):
                write(temporary)
    return list(files)


def _as_iterable(values: Iterable[object]) -> Iterable[object]:
    """Take a lone string or path as one item, not as its characters."""
    return [values] if isinstance(values, (str, PathLike)) else values


def _is_same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()
