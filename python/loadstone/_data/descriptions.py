"""The variables' descriptions as tables and plots show them: on one line, and cut to fit."""

import re
from itertools import pairwise
from os.path import commonprefix

from loadstone._data.rows import Descriptions

# These are white space, control characters, overrides of direction, and what UTF-8 or XML lacks.
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def shorten(descriptions: Descriptions, width: int) -> Descriptions:
    """Put each text on one line of at most `width` characters.

    A text loses its end, unless it shares a long opening with another, as the items of a grid
    question do. Then it loses that opening, so that what tells the two apart stays.
    """
    lines = {name: _BLANKS.sub(" ", text).strip() for name, text in descriptions.items()}
    shared = dict.fromkeys(lines.values(), 0)
    for pair in pairwise(sorted(shared)):  # The longest shared opening is with a neighbour.
        length = len(commonprefix(pair))  # noqa: RUF071 (these are not paths)
        shared.update({line: max(shared[line], length) for line in pair})
    return {name: _cut(line, shared[line], width) for name, line in lines.items() if line}


def _cut(line: str, shared: int, width: int) -> str:
    if len(line) > width and width // 2 < shared < len(line):
        # The text resumes at the first word from which the rest fits, or at the word that differs.
        differs = line.rfind(" ", 0, shared) + 1 or shared
        fits = line.find(" ", len(line) - width) + 1 or differs
        stem = line.rfind(" - ", 0, differs) + 3  # Qualtrics ends a question's stem so.
        start = stem if stem > width // 2 else min(fits, differs)
        line = f"…{line[start:]}"
    return line if len(line) <= width else f"{line[: width - 1].rstrip()}…"
