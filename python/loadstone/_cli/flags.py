"""Spells the options that the library's messages name as the command line's flags."""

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
    value = option.value or ""
    joint = "=" if value.startswith("'-") else " "  # Otherwise the value would be taken for a flag.
    return f"--{option.name.replace('_', '-')}{joint}{value}".rstrip()
