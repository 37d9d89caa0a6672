"""Prints a report, as text and as a notebook's HTML."""

from collections.abc import Callable, Iterator
from html import escape
from typing import Any, Self

import pandas as pd

from loadstone._base.messages import Option, spell
from loadstone._report.excerpts import excerpt
from loadstone._report.numbers import format_table
from loadstone._report.report import Report

# A description is cut to this many characters. A notebook wraps it, and so has room for more.
_TEXT_WIDTH, _NOTEBOOK_WIDTH = 44, 200


class Summary(str):
    """Text that a notebook shows as tables. Long tables are cut, loadings to their leading rows."""

    _report: Report

    def __new__(cls, report: Report) -> Self:
        self = super().__new__(cls, as_text(report))
        self._report = report
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return as_notebook_html(self._report)


def as_text(report: Report, spell_option: Callable[[Option], str] = str) -> str:
    """Lay out the title, the tables and the notes."""
    printed = _printed_tables(report, _TEXT_WIDTH)
    tables = [f"{heading}\n{table.to_string()}" for heading, table in printed]
    notes = [spell(note, spell_option) for note in report.notes]
    return "\n\n".join(["\n".join([report.title, *report.subtitle]), *tables, *notes])


def as_notebook_html(report: Report) -> str:
    """Lay out the same parts as `as_text`, with all text escaped."""
    parts = [f"<p><strong>{escape(line)}</strong></p>" for line in (report.title, *report.subtitle)]
    for heading, table in _printed_tables(report, _NOTEBOOK_WIDTH):
        parts.append(f"<p>{escape(heading)}</p>{table.to_html(escape=True)}")
    parts += [f"<p>{escape(note)}</p>" for note in report.notes]
    # These classes keep a notebook from typesetting labels that contain dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _printed_tables(report: Report, text_width: int) -> Iterator[tuple[str, pd.DataFrame]]:
    height, width = report.summary_size
    tables = report.tables if report.summary_tables is None else report.summary_tables
    for table in report.described(tables, text_width, heading=None):
        shown, cut = excerpt(
            table, pd.DataFrame(table.source()), (table.summary_rows or height, width)
        )
        yield f"{table.name} {cut}".rstrip(), format_table(shown)
