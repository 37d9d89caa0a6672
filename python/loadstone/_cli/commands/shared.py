"""What the commands share: their outcome, some options, and the choice of how many to keep."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any, NamedTuple, get_args

from loadstone._base import InputError
from loadstone._base.options import CORRELATION_METHODS, MISSING_RULES
from loadstone._cli.data import Data
from loadstone._cli.values import count
from loadstone._report import Report, Result
from loadstone._retention.parallel import RetentionModel, parallel_analysis
from loadstone._rotation.options import Method

COMMON = "correlation missing seed threads"
_ROTATIONS = [*(name for name in get_args(Method) if name != "target"), "none"]


class Outcome(NamedTuple):
    """The result to export, the reports to print, and notes on what was decided for the user."""

    result: Result
    reports: list[Report]
    notes: list[str]


def pick(options: Namespace, names: str) -> dict[str, Any]:
    """Collect the options that were given, so that the others keep the library's defaults."""
    values = {name: getattr(options, name, None) for name in names.split()}
    return {name: None if v == "none" else v for name, v in values.items() if v is not None}


# fmt: off
def add_scale(parser: ArgumentParser) -> None:
    """Add --scale and --no-scale."""
    parser.add_argument("--scale", action=BooleanOptionalAction,
                        help="standardise the columns (default: yes, but not a covariance matrix)")


def add_rotation(parser: ArgumentParser, default: str) -> None:
    """Add the options of a rotation, and of how its loadings are printed."""
    add = parser.add_argument
    add("--rotation", choices=_ROTATIONS, metavar="NAME",
        help=f"{', '.join(_ROTATIONS)} (default: {default})")
    add("--normalize", action=BooleanOptionalAction, help="Kaiser's normalisation in rotating")
    add("--convention", choices=["r", "spss"], help="reproduce that program's numbers")
    add("--sort", action="store_true", help="print rotated loadings grouped by factor")
    add("--cutoff", type=float, help="leave smaller rotated loadings blank in print")
# fmt: on


def add_common(parser: ArgumentParser, missing: str) -> None:
    """Add the options that every analysis has. `missing` is its default rule."""
    add = parser.add_argument
    add("--missing", choices=list(MISSING_RULES), help=f"default: {missing}")
    add("--correlation", choices=list(CORRELATION_METHODS), help="default: pearson")
    add("--iterations", type=count, metavar="N", help="of parallel analysis (default: 1000)")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--threads", type=count, metavar="N", help="default: every CPU")


def choose_number(data: Data, options: Namespace, model: RetentionModel) -> tuple[int, list[str]]:
    """Choose the number of components or factors by parallel analysis, and say so in a note."""
    if options.matrix and not options.n_obs:
        raise InputError(f"give --{model}, or --n-obs so that parallel analysis can choose")
    if options.weights:
        raise InputError(f"parallel analysis takes no weights, so give --{model}")
    result = parallel_analysis(data.active, model, **pick(options, f"iterations scale {COMMON}"))
    if not result.n_retained:
        raise InputError(
            f"parallel analysis finds no {model}: the first eigenvalue is no larger than chance "
            f"would make it; pass --{model} 1 to fit one all the same"
        )
    low, high = result.plausible
    caveat = f"; another seed could give {low} to {high}" if low < high else ""
    note = (
        f"Number of {model}: {result.n_retained}, chosen by parallel analysis "
        f"({result._draws_in_words}){caveat}. Set it with --{model}."
    )
    return result.n_retained, [note]
