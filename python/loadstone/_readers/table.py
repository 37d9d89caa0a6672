"""A file's cells under their headings, whatever its format."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from loadstone._base import InputError, Series
from loadstone._readers.spelling import MISSING, decimal_mark, to_number, units

# What pandas and R's tibbles write over row labels that had no heading.
_FOR_NO_HEADING = ("Unnamed: 0", "rownames", "rowname", "...1")


@dataclass
class Table:
    """`cells` is indexed by each row's number in the file. A column may mix numbers and text."""

    cells: pd.DataFrame
    unnamed: list[str]
    """The columns whose heading is blank."""
    place: Callable[[int], str]
    """Names a row for a message."""
    decimal: str | None
    """The decimal mark, if it is known for the whole file."""
    notes: list[str]
    short_rows: Sequence[int] = ()
    """The rows of a text file that have too few fields."""

    @classmethod
    def under(
        cls,
        headings: Sequence[str],
        cells: pd.DataFrame,
        options: Namespace,
        place: Callable[[int], str],
        decimal: str | None,
        notes: list[str],
    ) -> "Table":
        """Give each column a name of its own, and drop the empty rows and unnamed empty columns."""
        if options.skip_rows:
            cells = cells.drop(index=options.skip_rows, errors="ignore")
        filled = cells.notna().to_numpy()
        rows, used = np.flatnonzero(filled.any(axis=1)), np.asarray(filled.any(axis=0))
        if not len(rows):
            raise InputError("the file has no rows of data")
        if empty := rows[-1] - rows[0] + 1 - len(rows):
            notes.append(f"Empty rows left out: {empty:,}.")
        given = [*headings, *[""] * (len(used) - len(headings))]
        if given[0] in _FOR_NO_HEADING:
            given[0] = ""
        kept = [j for j, heading in enumerate(given) if heading or used[j]]
        names, seen = [], Counter[str]()
        for j in kept:
            name = " ".join(given[j].split()) or f"V{j + 1}"
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        if len(seen) < len(names):
            notes.append(
                f"Repeated headings were numbered, as in '{seen.most_common(1)[0][0]} (2)'."
            )
        unnamed = [name for name, j in zip(names, kept, strict=True) if headings and not given[j]]
        cells = cells.iloc[rows if empty else slice(rows[0], rows[-1] + 1)]
        cells = cells[cells.columns[kept]].set_axis(names, axis="columns")
        return cls(cells, unnamed, place, decimal, notes)

    def text(self, name: str) -> Series:
        """Read a column as labels. A blank cell is an empty string."""
        column = self.cells[name]
        if column.dtype.kind == "f" and (column.dropna() % 1 == 0).all():  # blanks made it float
            column = column.map("{:.0f}".format, na_action="ignore")
        return column.astype("string").fillna("").str.strip().astype(str)

    def numbers(self, name: str, missing_words: Sequence[str], insist: bool) -> Series | None:
        """Read a column that is not plainly numeric. Return None for text, unless told to insist.

        A column that is mostly numbers must be so throughout.
        """
        column, blank = self.cells[name], MISSING | set(missing_words)
        codes, distinct = pd.factorize(column)  # each distinct cell is read once
        cells = distinct.tolist()
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        decimal = self.decimal or decimal_mark(((f"column {name!r}", t) for t in texts), ",") or "."

        def read(cell: object) -> float | None:
            if isinstance(cell, Real):
                return float(cell)
            text = str(cell).strip()
            return np.nan if text in blank else to_number(text, decimal)

        values = [read(cell) for cell in cells]
        # Code −1, an empty cell, takes the entry that is appended.
        is_word = np.array([value is None for value in values] + [False])
        numbers = np.array([*values, np.nan], np.float64)
        if not is_word.any():
            if len(signs := units(texts)) > 1:
                raise InputError(f"column {name!r} mixes the units {' and '.join(sorted(signs))}")
            return pd.Series(numbers[codes], column.index, name=name)
        found, words = ~np.isnan(numbers), is_word[codes]
        if not insist and found[codes].sum() < words.sum() and found.sum() <= is_word.sum():
            return None
        row = column.index[int(words.argmax())]
        word = str(column[row]).strip()
        remedy = f"pass --na {word!r} if it means missing"
        if to_number(word, other := "," if decimal == "." else ".") is not None:
            remedy = f"pass --decimal {other} if that is the file's decimal mark"
        raise InputError(
            f"{self.place(row)}, column {name!r}: {word!r:.60} is not a number; correct it, "
            f"{remedy}, or leave it out with --skip-rows {row} or --exclude {name!r}"
        )
