"""How numbers and missing cells are written as text."""

import re
from collections.abc import Collection, Iterable

from loadstone._base import InputError

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})

_TRUTH = {"true": "1", "false": "0"}
_OTHER_MARK = {".": ",", ",": "."}
_UNIT = re.compile(r"[$€£¥%]")


def _pattern(decimal: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]}\s'’]\d{{3}})+"
    number = rf"(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"([-+−]?)(?:[$€£¥]\s?)?({number})\s?([$€£¥%]?)")


_NUMBER = {decimal: _pattern(decimal) for decimal in _OTHER_MARK}
_ONLY_DIGITS = {
    decimal: str.maketrans(decimal, ".", f"{other} \xa0\u202f\u2009'’")
    for decimal, other in _OTHER_MARK.items()
}


def to_number(text: str, decimal: str) -> float | None:
    """Read a number as a spreadsheet shows it: 1,234.5, $12, 12% or TRUE. None if it is not one."""
    if not (match := _NUMBER[decimal].fullmatch(_TRUTH.get(text.lower(), text))):
        return None
    sign, digits, unit = match.groups()
    size = float("".join(digits.translate(_ONLY_DIGITS[decimal]).split()))
    return (-size if sign in ("-", "−") else size) / (100 if unit == "%" else 1)


def is_number(text: str) -> bool:
    """Say whether the text is a number, with either decimal mark."""
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def units(cells: Iterable[str]) -> set[str]:
    """Find the currency and percent signs."""
    return set(_UNIT.findall("".join(cells)))


def decimal_mark(cells: Iterable[tuple[str, str]], doubtful: Collection[str]) -> str | None:
    """Take the mark that most cells need, if any does. Each cell comes after its place's name.

    1,234 and 1.234 can be read either way. Such a cell is refused if nothing else decides and its
    mark is among the `doubtful`.
    """
    votes, undecided = {".": 0, ",": 0}, []
    for place, text in cells:
        fitting = [mark for mark, number in _NUMBER.items() if number.fullmatch(text)]
        if len(fitting) == 1:
            votes[fitting[0]] += 1
        elif fitting and any(mark in text for mark in doubtful):
            undecided.append((place, text))
    if undecided and not any(votes.values()):
        place, text = undecided[0]
        raise InputError(
            f"{place}: {text!r} could have decimals or thousands; "
            "name the decimal mark with --decimal . or --decimal ,"
        )
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None
