"""Readers of the values that options take."""

import re
from argparse import ArgumentTypeError
from pathlib import Path


def path(text: str) -> Path:
    """Expand the home folder in a path."""
    return Path(text).expanduser()


def count(text: str) -> int:
    """Read a whole number of at least 1."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")
    return int(text)


def count_or_share(text: str) -> float:
    """Read a count, or a share such as 0.9."""
    return float(text) if re.fullmatch(r"0?\.\d+", text) else count(text)


def row_numbers(text: str) -> list[int]:
    """Read counts that are separated by commas."""
    return [count(part.strip()) for part in text.split(",")]
