"""A file's cells under their headings, whatever its format."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
import pandas as pd

from loadstone._base import InputError, Series
from loadstone._readers.header import Header
from loadstone._readers.spelling import MISSING, find_units, infer_decimal_mark, to_number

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
    short_rows: Sequence[int] = ()
    """The rows of a text file that have too few fields."""

    @classmethod
    def from_cells(
        cls, cells: pd.DataFrame, header: Header, options: Namespace, noun: str, decimal: str | None
    ) -> Self:
        """Give each column a unique name, and drop the empty rows and unnamed empty columns."""
        headings, _, notes = header
        if options.skip_rows:
            cells = cells.drop(index=options.skip_rows, errors="ignore")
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
        names, seen = [], Counter[str]()
        for j in kept:
            name = " ".join(padded[j].split()) or f"V{j + 1}"
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        if len(seen) < len(names):
            commonest = seen.most_common(1)[0][0]
            notes.append(f"Repeated headings were numbered, as in '{commonest} (2)'.")
        unnamed = [name for name, j in zip(names, kept, strict=True) if headings and not padded[j]]
        cells = cells.iloc[rows if empty else slice(rows[0], rows[-1] + 1)]
        cells = cells[cells.columns[kept]].set_axis(names, axis="columns")
        return cls(cells, unnamed, noun, decimal, notes)

    def text(self, name: str) -> Series:
        """Read a column as labels. A blank cell is an empty string."""
        column = self.cells[name]
        if column.dtype.kind == "f" and (column.dropna() % 1 == 0).all():  # Blanks made it float.
            column = column.map("{:.0f}".format, na_action="ignore")
        return column.astype("string").fillna("").str.strip().astype(str)

    def numbers(self, name: str, missing_words: Sequence[str], required: bool) -> Series | None:
        """Read a column that is not plainly numeric. Text gives None, or an error if `required`.

        Any text in a column that is mostly numbers is an error.
        """
        column, missing = self.cells[name], MISSING | set(missing_words)
        codes, distinct = pd.factorize(column)  # Each distinct cell is parsed only once.
        cells = distinct.tolist()
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        sample = ((f"column {name!r}", text) for text in texts)
        decimal = self.decimal or infer_decimal_mark(sample, ",") or "."

        def read(cell: object) -> float | None:
            if isinstance(cell, Real):
                return float(cell)
            text = str(cell).strip()
            return np.nan if text in missing else to_number(text, decimal)

        values = [read(cell) for cell in cells]
        # Code −1, an empty cell, takes the entry that is appended.
        is_word = np.array([value is None for value in values] + [False])
        numbers = np.array([*values, np.nan], np.float64)
        if not is_word.any():
            if len(signs := find_units(texts)) > 1:
                raise InputError(f"column {name!r} mixes the units {' and '.join(sorted(signs))}")
            return pd.Series(numbers[codes], column.index, name=name)
        parsed, words = ~np.isnan(numbers), is_word[codes]
        if not required and parsed[codes].sum() < words.sum() and parsed.sum() <= is_word.sum():
            return None
        row = column.index[int(words.argmax())]
        word = str(column[row]).strip()
        remedy = f"pass --na {word!r} if it means missing"
        if to_number(word, other := "," if decimal == "." else ".") is not None:
            remedy = f"pass --decimal {other} if that is the file's decimal mark"
        raise InputError(
            f"{self.row_noun} {row}, column {name!r}: {word!r:.60} is not a number; correct it, "
            f"{remedy}, or leave it out with --skip-rows {row} or --exclude {name!r}"
        )
