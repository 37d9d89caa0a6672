"""Printed summaries: one description gives both the text and the notebook's HTML."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from loadstone._types import Floats


class Summary(str):
    """Text that a notebook shows as tables. Long tables are cut to their first rows and columns."""

    # What it was made from, uncut. These names must not hide `str.title`.
    _title: str
    _tables: Mapping[str, pd.DataFrame]
    _notes: Sequence[str]
    _html: str

    def __new__(
        cls,
        title: str,
        tables: Mapping[str, pd.DataFrame],
        notes: Sequence[str] = (),
        most: tuple[int, int] = (20, 8),
    ) -> Self:
        text, html = (
            [title],
            [f"<p><strong>{escape(line)}</strong></p>" for line in title.splitlines()],
        )
        for name, table in tables.items():
            heading = " ".join(filter(None, (name, what_is_shown(table, most))))
            shown = formatted(table.iloc[: most[0], : most[1]])
            text.append(f"{heading}\n{shown.to_string()}".lstrip("\n"))
            html.append(f"<p>{escape(heading)}</p>{shown.to_html(escape=True)}")
        text += notes
        html += [f"<p>{escape(note)}</p>" for note in notes]
        self = super().__new__(cls, "\n\n".join(text))
        self._title, self._tables, self._notes = title, tables, notes
        # These classes keep a notebook from typesetting labels that contain dollar signs.
        self._html = f'<div class="tex2jax_ignore mathjax_ignore">{"".join(html)}</div>'
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self._html


class Printable:
    """A result that prints as its summary, and can be exported."""

    def summary(self) -> Summary:
        """Describe the result, for printing."""
        raise NotImplementedError

    def export(
        self,
        path: str | PathLike[str],
        *,
        color: Any = None,
        notes: Iterable[str] = (),
        keep: Iterable[str | PathLike[str]] = (),
    ) -> list[Path]:
        """Write the result to a file. If that fails, existing files stay as they were.

        Parameters
        ----------
        path : str or Path
            Its suffix chooses the format. ``.xlsx`` is a workbook with a sheet for each table.
            ``.csv`` and ``.tsv`` hold the main table, and the others go beside it, as
            ``<stem>-<table>.csv``. ``.html`` is a self-contained report with the plots.
        color : optional
            A group for each row, which colours the rows in the report's plots.
        notes : sequence of str, optional
            Lines to add to the settings, such as where the data came from.
        keep : sequence of paths, optional
            Files that must not be overwritten, such as the data's.

        Returns
        -------
        list of Path
            The files written, `path` first.
        """
        from loadstone._export.export import export  # which imports every kind of result

        return export(self, path, color, notes, keep)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def what_is_shown(table: pd.DataFrame, most: tuple[int, int]) -> str:
    """Say how a table is cut to the most rows and columns, or nothing if it fits."""
    limits = zip(table.shape, most, ("rows", "columns"), strict=True)
    cuts = [f"{limit} of {size:,} {noun}" for size, limit, noun in limits if size > limit]
    return f"(first {' and '.join(cuts)})" if cuts else ""


def formatted(table: pd.DataFrame) -> pd.DataFrame:
    """Three decimals, or exponents in a column that those would not suit. NaN is blank."""
    cells = np.empty(table.shape, dtype=object)
    for j, column in enumerate(table.to_numpy(np.float64, na_value=np.nan).T):
        style = "z.2e" if needs_exponents(column) else "z.3f"
        style = "z.2e" if table.columns[j] == "p_value" and (column < 0.001).any() else style
        style = ".0f" if table.dtypes.iloc[j].kind in "biu" else style
        cells[:, j] = ["" if np.isnan(value) else format(value, style) for value in column]
    return pd.DataFrame(cells, table.index, table.columns)


def needs_exponents(column: Floats) -> bool:
    """Tell whether three decimals would not suit these numbers."""
    largest = np.abs(np.nan_to_num(column)).max(initial=0)
    return not (largest == 0 or 0.005 <= largest < 1e9)
