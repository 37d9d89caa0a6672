"""Printed summaries: one description gives both the text and the notebook's HTML."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd


class Summary(str):
    """Text that a notebook shows as tables. Long tables are cut to their first rows and columns."""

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
            heading = " ".join(filter(None, (name, _what_is_shown(table, most))))
            shown = _formatted(table.iloc[: most[0], : most[1]])
            text.append(f"{heading}\n{shown.to_string()}".lstrip("\n"))
            html.append(f"<p>{escape(heading)}</p>{shown.to_html(escape=True)}")
        text += notes
        html += [f"<p>{escape(note)}</p>" for note in notes]
        self = super().__new__(cls, "\n\n".join(text))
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
    """A result that prints as its summary."""

    def summary(self) -> Summary:
        """Describe the result, for printing."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def _what_is_shown(table: pd.DataFrame, most: tuple[int, int]) -> str:
    limits = zip(table.shape, most, ("rows", "columns"), strict=True)
    cuts = [f"{limit} of {size:,} {noun}" for size, limit, noun in limits if size > limit]
    return f"(first {' and '.join(cuts)})" if cuts else ""


def _formatted(table: pd.DataFrame) -> pd.DataFrame:
    """Three decimals, or exponents in a column that those would not suit. NaN is blank."""
    cells = np.empty(table.shape, dtype=object)
    for j, column in enumerate(table.to_numpy(np.float64, na_value=np.nan).T):
        largest = np.abs(np.nan_to_num(column)).max()
        style = "z.3f" if largest == 0 or 0.005 <= largest < 1e9 else "z.2e"
        style = ".0f" if table.dtypes.iloc[j].kind in "iu" else style
        cells[:, j] = ["" if np.isnan(value) else format(value, style) for value in column]
    return pd.DataFrame(cells, table.index, table.columns)
