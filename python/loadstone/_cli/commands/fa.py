"""`loadstone fa`."""

import warnings
from argparse import ArgumentParser, Namespace
from contextlib import suppress

import loadstone as ls
from loadstone._base.options import CorrelationMethod
from loadstone._cli.commands import shared
from loadstone._cli.commands.shared import COMMON, Outcome, pick
from loadstone._cli.data import Data
from loadstone._cli.values import count
from loadstone._factor.fit import EXTRACTIONS, SCORE_METHODS
from loadstone._report.numbers import format_number

PURPOSE = "exploratory factor analysis"

# KMO and Bartlett's test cost p³, so they are left out for more variables than this.
_MOST_CHECKED = 1000


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's own options."""
    add, how_many = parser.add_argument, "how many (default: the number that retention recommends)"
    add("-k", "--factors", type=count, metavar="K", help=how_many)
    add("--extraction", choices=list(EXTRACTIONS), help="default: minres")
    add("--max-iterations", type=count, metavar="N", help="of the extraction")
    score_methods = [*SCORE_METHODS, "none"]
    add("--scores", dest="score_method", choices=score_methods, help="default: regression")
    shared.add_rotation(parser, default="oblimin")
    shared.add_common(parser, missing="pairwise")


def run(data: Data, options: Namespace) -> Outcome:
    """Fit the factors, and check that the data suits them."""
    k, notes = options.factors, list[str]()
    if k is None:
        k, notes = shared.choose_number(data, options, "factors")
    names = "extraction max_iterations rotation normalize convention score_method"
    settings = pick(options, f"{names} {COMMON}")
    solution = ls.fa(data.active, k, **settings)
    if len(solution.loadings) <= _MOST_CHECKED:
        notes += _describe_suitability(data, options)
    return Outcome(solution, [solution._report(**pick(options, "sort cutoff"))], notes)


def _describe_suitability(data: Data, options: Namespace) -> list[str]:
    """Put KMO and Bartlett's test on one line, omitting what cannot be computed."""
    matrix, parts, threads = data.active, [], options.threads
    with suppress(ls.InputError):
        if not options.matrix:
            method: CorrelationMethod = options.correlation or "pearson"
            # The fit has already given this matrix's warnings.
            with warnings.catch_warnings(action="ignore", category=ls.FitWarning):
                matrix = ls.correlation(matrix, method, **pick(options, "missing threads"))
        parts.append(f"KMO: {format_number(ls.kmo(matrix, threads=threads).overall)}.")
        test = ls.sphericity(matrix, convention=options.convention, threads=threads)._report()
        parts += [f"{test.title}.", *test.notes]
    return [" ".join(parts)] if parts else []
