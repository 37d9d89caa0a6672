"""`loadstone tracy-widom`."""

from argparse import ArgumentParser, Namespace

import loadstone as ls
from loadstone._cli.commands import outlier_rounds, shared
from loadstone._cli.commands.shared import Outcome, pick
from loadstone._cli.data import Data
from loadstone._cli.values import count
from loadstone._matrices.compute import read_input
from loadstone._matrices.data import MatrixData

PURPOSE = "which principal components are significant"

_TESTED = 50


# fmt: off
def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's own options."""
    add = parser.add_argument
    add("-k", "--components", type=count, metavar="K",
        help=f"how many to test (default: {_TESTED}, or all of small data)")
    add("--alpha", type=float, metavar="LEVEL", help="default: 0.05")
    outlier_rounds.add_arguments(parser)
    shared.add_scale(parser)
    add("--missing", choices=["error", "listwise", "mean"],
        help="default: error; mean for genotypes")
    add("--threads", type=count, metavar="N", help="default: every CPU")
# fmt: on


def run(data: Data, options: Namespace) -> Outcome:
    """Fit the components, and test them."""
    k, source = options.components, read_input(data.active)
    # Small data gets all its components, so that rows or variants left out cannot make too few.
    is_small = isinstance(source, MatrixData) or min(source.n_rows, source.n_columns) <= 4 * _TESTED
    if k is None and not is_small:
        k = _TESTED
    fit = outlier_rounds.fit(options, data.active, k, **pick(options, "scale missing threads"))
    rows = None if isinstance(data.active, ls.Genotypes) else data.active
    result = ls.tracy_widom(fit, rows, **pick(options, "alpha threads"))
    return Outcome(result, [result._report()], [])
