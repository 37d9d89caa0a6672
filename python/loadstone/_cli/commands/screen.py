"""`loadstone screen`."""

from argparse import ArgumentParser, Namespace

import loadstone as ls
from loadstone._cli.commands.shared import Outcome, pick
from loadstone._cli.data import Data
from loadstone._cli.values import count

PURPOSE = "what to check before an analysis"


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's own options."""
    parser.add_argument("--seed", type=int, metavar="N", help="default: 0")
    parser.add_argument("--threads", type=count, metavar="N", help="default: every CPU")


def run(data: Data, options: Namespace) -> Outcome:
    """Screen the rows and columns."""
    result = ls.screen(data.active, **pick(options, "seed threads"))
    return Outcome(result, [result._report()], [])
