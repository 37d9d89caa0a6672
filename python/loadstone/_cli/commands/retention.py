"""`loadstone retention`."""

from argparse import ArgumentParser, Namespace

import loadstone as ls
from loadstone._cli.commands import shared
from loadstone._cli.commands.shared import COMMON, Outcome, pick
from loadstone._cli.data import Data

PURPOSE = "how many components or factors to keep"


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's own options."""
    meaning = "the share to explain (default: 0.8)"
    parser.add_argument("--variance", type=float, metavar="SHARE", help=meaning)
    shared.add_scale(parser)
    shared.add_common(parser, missing="pairwise")


def run(data: Data, options: Namespace) -> Outcome:
    """Apply every rule."""
    result = ls.retention(data.active, **pick(options, f"variance iterations scale {COMMON}"))
    return Outcome(result, [result._report()], [])
