"""How numbers and missing cells are written as text."""

import re
from collections.abc import Collection, Iterable

from loadstone._base import InputError
from loadstone._readers.options import either

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})

_BOOLEANS = {"true": "1", "false": "0"}
_OTHER_MARK = {".": ",", ",": "."}
_UNIT = re.compile(r"[$€£¥%]")
_PRINTED = re.compile(r"[(\[]?([-+−–]?) ?([\d.,]+)[)\]]?(?: ?(?:[*∗⁎†‡+]|n\.?s\.?)|[a-cᵃᵇᶜ])*")
_DASHES = re.compile(r"[-−–—―_.]+")
_NUMBERED = re.compile(r"\(?(\d{1,4})(?:[.):]\s*(?!\d)|\s+|$)(.*)", re.DOTALL)


def _compile_pattern(decimal: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]}\s'’]\d{{3}})+"
    number = rf"(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"([-+−]?)(?:[$€£¥]\s?)?({number})\s?([$€£¥%]?)")


_NUMBER = {decimal: _compile_pattern(decimal) for decimal in _OTHER_MARK}
_ONLY_DIGITS = {
    decimal: str.maketrans(decimal, ".", f"{other} \xa0\u202f\u2009'’")
    for decimal, other in _OTHER_MARK.items()
}


def to_number(text: str, decimal: str) -> float | None:
    """Read a number as a spreadsheet shows it: 1,234.5, $12, 12% or TRUE. None if it is not one."""
    if not (match := _NUMBER[decimal].fullmatch(_BOOLEANS.get(text.lower(), text))):
        return None
    sign, digits, unit = match.groups()
    magnitude = float("".join(digits.translate(_ONLY_DIGITS[decimal]).split()))
    return (-magnitude if sign in ("-", "−") else magnitude) / (100 if unit == "%" else 1)


def is_number(text: str) -> bool:
    """Say whether the text is a number, with either decimal mark."""
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def strip_marks(text: str) -> str:
    """Take stars and brackets off a number as a journal prints it. A dash is a blank."""
    if match := _PRINTED.fullmatch(text):
        text = match[1].replace("–", "-") + match[2]
    return "" if _DASHES.fullmatch(text) else text


def split_numbering(text: str) -> tuple[int | None, str]:
    """Split "2. Anxiety" or "(2)" into its number and its name."""
    match = _NUMBERED.fullmatch(text)
    return (int(match[1]), match[2]) if match else (None, text)


def find_units(cells: Iterable[str]) -> set[str]:
    """Find the currency and percent signs."""
    return set(_UNIT.findall("".join(cells)))


def infer_decimal_mark(cells: Iterable[tuple[str, str]], ambiguous: Collection[str]) -> str | None:
    """Infer the decimal mark by a majority vote of cells, given as (location, text) pairs.

    1,234 and 1.234 can be read either way. Such a cell is refused if nothing else decides and its
    mark is listed in `ambiguous`.
    """
    votes, undecided = {".": 0, ",": 0}, []
    for location, text in cells:
        fitting = [mark for mark, number in _NUMBER.items() if number.fullmatch(text)]
        if len(fitting) == 1:
            votes[fitting[0]] += 1
        elif fitting and any(mark in text for mark in ambiguous):
            undecided.append((location, text))
    if undecided and not any(votes.values()):
        location, text = undecided[0]
        raise InputError(
            f"{location}: {text!r} could have decimals or thousands; name the decimal mark with ",
            *either("decimal", ".", ","),
        )
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None
