"""A file's cells under their headings, whatever its format."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from loadstone._base import InputError, Series
from loadstone._readers.header import Header
from loadstone._readers.options import ReadOptions

# pandas and R's tibbles write these headings over row labels that had none.
_PLACEHOLDER_HEADINGS = ("Unnamed: 0", "rownames", "rowname", "...1")


@dataclass
class RawTable:
    """`cells` is indexed by each row's number in the file. A column may mix numbers and text."""

    cells: pd.DataFrame
    unnamed: list[str]
    """The columns whose heading is blank."""
    row_noun: str
    """Messages call a row by this word: "line" or "row", as the format has it."""
    decimal: str | None
    """The decimal mark, if it is known for the whole file."""
    notes: list[str]
    descriptions: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    ragged_rows: Mapping[int, int] = field(default_factory=dict)
    """The number of fields in each row of a text file that does not have `n_fields`."""
    n_fields: int = 0

    @classmethod
    def from_cells(
        cls,
        cells: pd.DataFrame,
        header: Header,
        options: ReadOptions,
        noun: str,
        decimal: str | None,
    ) -> Self:
        """Give each column a unique name, and drop the empty rows and unnamed empty columns."""
        headings, notes = header.names, header.notes
        if options.skip_rows:
            cells = cells.drop(index=list(options.skip_rows), errors="ignore")
        filled = cells.notna().to_numpy()
        rows, used = np.flatnonzero(filled.any(axis=1)), np.asarray(filled.any(axis=0))
        if not len(rows):
            raise InputError("the file has no rows of data")
        if empty := rows[-1] - rows[0] + 1 - len(rows):
            notes.append(f"Empty rows left out: {empty:,}.")
        padded = [*headings, *[""] * (len(used) - len(headings))]
        if padded[0] in _PLACEHOLDER_HEADINGS:
            padded[0] = ""
        kept = [j for j, heading in enumerate(padded) if heading or used[j]]
        taken = set(padded)  # R writes V1, V2, … beside row labels that have no heading.
        stand_ins = [
            f"V{j}{' (no heading)' * (f'V{j}' in taken)}" for j in range(1, len(padded) + 1)
        ]
        names = unique_names((padded[j] or stand_ins[j] for j in kept), notes)
        unnamed = [name for name, j in zip(names, kept, strict=True) if headings and not padded[j]]
        cells = cells.iloc[rows if empty else slice(rows[0], rows[-1] + 1)]
        if len(kept) < len(padded):
            cells = cells[cells.columns[kept]]
        cells.columns = pd.Index(names)
        texts = {j: " ".join(text.split()) for j, text in enumerate(header.descriptions) if text}
        descriptions = {
            n: texts[j] for n, j in zip(names, kept, strict=True) if texts.get(j, n) != n
        }
        return cls(cells, unnamed, noun, decimal, notes, descriptions)

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, options: ReadOptions, descriptions: Iterable[str | None] = ()
    ) -> Self:
        """Take a frame whose columns already have names. A stored index holds the row labels."""
        headings, texts = [str(name) for name in frame.columns], [t or "" for t in descriptions]
        if not isinstance(frame.index, pd.RangeIndex):
            headings, texts = ["", *headings], ["", *texts]
            labels = frame.index.to_flat_index().to_series(index=frame.index)
            frame = pd.concat([labels, frame], axis=1)
        frame.index, frame.columns = pd.RangeIndex(1, len(frame) + 1), pd.RangeIndex(len(headings))
        return cls.from_cells(
            frame, Header(headings, 1, [], texts), options, "row", options.decimal
        )

    @property
    def names(self) -> list[str]:
        """The columns' names."""
        return self.cells.columns.tolist()

    def text(self, name: str) -> Series:
        """Read a column as labels. A blank cell is an empty string."""
        column = self.cells[name]
        if column.dtype.kind == "f" and (column.dropna() % 1 == 0).all():  # Blanks made it float.
            column = column.map("{:.0f}".format, na_action="ignore")
        return column.astype("string").fillna("").str.strip().astype(str)

    def place(self, row: object, name: str) -> str:
        """Say where a cell is."""
        return f"{self.row_noun} {row}, column {name!r}"


def unique_names(headings: Iterable[str], notes: list[str]) -> list[str]:
    """Tidy the spaces in names and number any repeats, which is added to `notes`."""
    names, seen = [], Counter[str]()
    for heading in headings:
        name = stem = " ".join(heading.split())
        while seen[name]:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] = 1
        names.append(name)
    if repeated := [name for name, count in seen.items() if count > 1]:
        notes.append(f"Repeated names were numbered, as in '{repeated[0]} (2)'.")
    return names
