"""Reads a table's columns as numbers, as ordered answers, or as categories."""

import re
from collections import Counter
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from loadstone._base import InputError, Message, Option, Series, listing
from loadstone._readers.names import quote
from loadstone._readers.options import ReadOptions, advise
from loadstone._readers.spelling import (
    MISSING,
    find_units,
    infer_decimal_mark,
    is_number,
    split_numbering,
    strip_marks,
    to_number,
)
from loadstone._readers.table import RawTable

_MOST_LEVELS = 12


class Parsed(NamedTuple):
    """Columns of numbers, with NaN for any word in them."""

    numbers: pd.DataFrame
    words: dict[str, Series]
    """The words in each of those columns that has any, by row."""


def parse_numbers(
    table: RawTable, names: list[str], options: ReadOptions, required: bool
) -> Parsed:
    """Read these columns as numbers. One that is mostly text is omitted, unless `required`."""
    frame = table.cells if names == table.names else table.cells[names]
    read, words = {}, {}
    others = [name for name, t in zip(names, frame.dtypes, strict=True) if t.kind not in "biuf"]
    for name in others:
        if parsed := _parse_column(table, name, options, required):
            read[name], words[name] = parsed
    if others:
        frame = pd.concat([frame.drop(columns=others), pd.DataFrame(read, frame.index)], axis=1)
        frame = frame[[name for name in names if name in frame.columns]]
    codes = [to_number(word, table.decimal or ".") or to_number(word, ".") for word in options.na]
    if codes := [code for code in codes if code is not None]:
        frame = frame.astype(np.float64).mask(frame.isin(codes))
    return Parsed(frame, {name: texts for name, texts in words.items() if len(texts)})


def read_numbers(
    table: RawTable, names: list[str], options: ReadOptions, required: bool
) -> pd.DataFrame:
    """Do as `parse_numbers`, but refuse a word among numbers."""
    parsed = parse_numbers(table, names, options, required)
    refuse_words(table, parsed, options)
    return parsed.numbers


def _parse_column(
    table: RawTable, name: str, options: ReadOptions, required: bool
) -> tuple[Series, Series] | None:
    column, missing = table.cells[name], MISSING | set(options.na)
    codes, distinct = pd.factorize(column)  # Each distinct cell is parsed only once.
    cells = distinct.tolist()
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    clean = strip_marks if options.matrix else str
    sample = ((f"column {name!r}", clean(text)) for text in texts)
    # A format that can store numbers has 1.234 as text only if it took it for no number.
    decimal = table.decimal or infer_decimal_mark(sample, "," if table.n_fields else ",.") or "."
    scale = _find_scale(texts, options)

    def read(cell: object) -> float | None:
        if isinstance(cell, Real) and not scale:
            return float(cell)
        text = clean(f"{cell:g}" if isinstance(cell, float) else str(cell).strip())
        if (level := scale.get(_level_key(text)) if scale else None) and text not in options.na:
            return level
        return np.nan if text in missing else None if scale else to_number(text, decimal)

    values = [read(cell) for cell in cells]
    # Code −1, an empty cell, takes the entry that is appended.
    is_word = np.array([value is None for value in values] + [False])
    numbers = np.array([*values, np.nan], np.float64)
    parsed, words = ~np.isnan(numbers), is_word[codes]
    # A stray answer does not make a column of comments a scale.
    is_answers = bool(scale) and len(cells) <= 2 * _MOST_LEVELS and parsed.sum() > 1
    is_text = parsed[codes].sum() < words.sum() and parsed.sum() <= is_word.sum()
    if is_text and not (required or is_answers or any(map(_is_starred, texts[:100]))):
        return None
    if not is_word.any() and not scale and len(signs := find_units(texts)) > 1:
        raise InputError(f"column {name!r} mixes the units {' and '.join(sorted(signs))}")
    return pd.Series(numbers[codes], column.index), column[words].astype(str).str.strip()


def _is_starred(text: str) -> bool:
    """Say whether this is a correlation with a mark of significance."""
    return bool(re.fullmatch(r"[-−–]?0?[.,]\d+ ?\*+", text))


def _level_key(text: str) -> str:
    return " ".join(text.casefold().split())


def _find_scale(texts: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """Find the scale of `levels` with the most of these words, and number its answers."""
    if not options.levels:
        return {}
    words = {_level_key(text) for text in texts if not is_number(text)}
    scale = max(options.levels, key=lambda scale: len(words.intersection(scale)))
    return {} if words.isdisjoint(scale) else {word: i for i, word in enumerate(scale, 1)}


def refuse_words(table: RawTable, parsed: Parsed, options: ReadOptions) -> None:
    """Refuse any word among numbers, in the rows that the table still has."""
    for name, all_words in parsed.words.items():
        if (words := all_words[all_words.index.isin(table.cells.index)]).empty:
            continue
        row, word = int(words.index[0]), words.iloc[0]
        start = f"{table.place(row, name)}: {word!r:.60} is not"
        na, exclude = advise("na", [word]), advise("exclude", [name])
        if _find_scale(table.text(name).unique().tolist(), options):
            remedy = "; put it in its place there, or pass ", na, " if it means missing"
            raise InputError(f"{start} among the ", Option("levels"), *remedy)
        if is_number(word):
            hint = ("; see ", Option("decimal")) if options.decimal else ("; correct it",)
            raise InputError(f"{start} written with the file's decimal mark", *hint)
        if not options.matrix and _is_starred(word):
            problem = f"{start} a number; correct it or, if this is a correlation table, pass "
            raise InputError(problem, advise("matrix", "correlation"))
        answers = find_answers(table, list(parsed.words), options, least=1)
        # Some scales have words only at their ends, as in "1 - Never", 2, 3, "4 - Always".
        is_numbered = all(split_numbering(text)[0] is not None for text in words.unique()[:100])
        are_many = words.nunique() > 1 and 3 * len(words) > len(table.cells)
        if name in answers and (are_many or (is_numbered and len(answers) > 1)):
            raise InputError(f"{start} a number. ", describe_answers(table, answers, options))
        if len(words) == table.cells[name].count():
            raise InputError(f"{start} a number, and nor is the rest; leave it out with ", exclude)
        skip = advise("skip_rows", [*options.skip_rows, row])
        in_row = {others[row] for others in parsed.words.values() if row in others.index}
        if (
            len(in_row) > 1
            and not options.matrix
            and parsed.numbers.loc[[row]].isna().all(axis=None)
        ):
            raise InputError(f"{start} a number, nor is the rest of its row; pass ", skip)
        if options.matrix:
            raise InputError(f"{start} a number; correct it")
        raise InputError(
            f"{start} a number; correct it, pass ", na, " if it means missing, or leave it ",
            "out with ", skip, " or ", exclude,
        )  # fmt: skip


def _distinct_words(table: RawTable, name: str, options: ReadOptions) -> list[str]:
    texts = (str(cell).strip() for cell in table.cells[name].dropna().unique()[: 3 * _MOST_LEVELS])
    return [text for text in texts if text not in MISSING and text not in options.na]


def find_answers(table: RawTable, names: list[str], options: ReadOptions, least: int) -> list[str]:
    """Find answers saved as words: at least `least` columns that share a few repeated words."""
    most = min(_MOST_LEVELS, len(table.cells) - 1)
    words = {name: _distinct_words(table, name, options) for name in names}
    words = {name: texts for name, texts in words.items() if 1 < len(texts) <= most}
    uses = Counter(word for texts in words.values() for word in texts)
    return [name for name, texts in words.items() if sum(uses[w] >= least for w in texts) > 1]


def describe_answers(table: RawTable, names: list[str], options: ReadOptions) -> Message:
    """Name the answers, and the way to give their order, which the file does not hold."""
    spellings = (word for name in names for word in _distinct_words(table, name, options))
    words = sorted({_level_key(word): word for word in sorted(spellings)}.values())
    return Message(
        f"The answers in {listing(names)} are words: {quote(words, 20)}. To analyse them, list "
        "each scale from lowest to highest with ",
        Option("levels", "LOWEST ... HIGHEST", python="levels=[lowest, ..., highest]"),
        ", and any that mean missing with ",
        Option("na"),
        ".",
        code="check",
    )


def read_categories(table: RawTable, name: str, options: ReadOptions) -> Series:
    """Read a column as groups. Value labels name them, in the order of their codes."""
    column, text = table.cells[name], table.text(name)
    groups = text.mask(text.isin(["", *options.na]))
    if not (labels := table.value_labels.get(name)):
        return groups.astype("category")
    groups = column.map(labels).astype(object).where(column.isin(labels) & groups.notna(), groups)
    order = groups[column.sort_values().index].dropna().unique().tolist()
    return groups.astype(pd.CategoricalDtype(order))
