"""What the commands share: their outcome, some options, and the choice of how many to keep."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any, NamedTuple, get_args

from loadstone._base import InputError, Option
from loadstone._base.draws import Simulation
from loadstone._base.options import CORRELATION_METHODS, MISSING_RULES
from loadstone._cli.data import Data
from loadstone._cli.values import count
from loadstone._report import Report, Result
from loadstone._retention.input import RetentionInput
from loadstone._retention.parallel import RetentionModel, compare_with_null
from loadstone._rotation.options import Method
from loadstone._simulation.factors import DRAWS, Recommendation, recommend_factors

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
    add("--iterations", type=count, metavar="N", help="draws that choose how many (default: 1000)")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--threads", type=count, metavar="N", help="default: every CPU")


def choose_number(data: Data, options: Namespace, model: RetentionModel) -> tuple[int, list[str]]:
    """Take the number of components or factors that `retention` recommends, and say so."""
    if options.matrix and not options.n_obs:
        raise InputError(f"give --{model}, or --n-obs so that the number can be chosen")
    if options.weights:
        raise InputError(f"the number cannot be chosen with weights, so give --{model}")
    method, missing = options.correlation or "pearson", options.missing or "pairwise"
    scale, threads = getattr(options, "scale", None), options.threads
    checked = RetentionInput(data.active, scale, method, missing, threads)
    simulation = Simulation.checked(options.iterations or DRAWS, options.seed or 0, threads, True)
    if model == "factors":
        chosen = recommend_factors(checked.source, checked.method, checked.missing, simulation)
    else:
        result = compare_with_null(checked, model, "auto", 0.95, simulation)
        low, high = result.plausible
        chosen = Recommendation(result.n_retained, "parallel analysis", low < high, result.notes)
    notes = chosen.explain(model, Option(model, python=f"--{model}"))
    return chosen.number, [str(note) for note in notes]
