"""Spells the options that the library's messages name as the command line's flags."""

import re
from argparse import Namespace

from loadstone._base import Option

# These have other names on the command line, or are advice that it leaves out.
_SPELLINGS = {
    "n_components": "--components",
    "n_factors": "--factors",
    "row_weights": "--weights",
    "supplementary_columns": "--supplementary",
    "scale": "--no-scale",
    "drop_columns": "leave them out with --exclude",
    "ls.Observations": "",
    "ls.correlation": "",
}


def as_flag(option: Option, options: Namespace) -> str:
    """Spell an option as it is typed. One that this command lacks is said to be Python's."""
    if option.name in _SPELLINGS:
        return _SPELLINGS[option.name]
    if option.name not in options:
        return f"in Python, {option}"
    # A leading space, which the reader strips, keeps a word such as -- from being taken for a flag.
    value = re.sub(r"^'(?=-[^\d'])", "' ", option.value or "")
    return f"--{option.name.replace('_', '-')} {value}".rstrip()
