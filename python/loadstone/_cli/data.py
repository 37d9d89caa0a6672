"""Reads the file that a command names."""

from argparse import Namespace

from loadstone._read import read_file
from loadstone._readers.options import ReadOptions
from loadstone._readers.passive import Data

__all__ = ["Data", "read_data"]


def read_data(options: Namespace) -> Data:
    """Read the file with the command's options."""
    return read_file(options.file, ReadOptions.checked(vars(options)))
