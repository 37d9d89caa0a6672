"""`loadstone pca`."""

from argparse import ArgumentParser, Namespace

import loadstone as ls
from loadstone._base import InputError
from loadstone._cli.commands import outlier_rounds, shared
from loadstone._cli.commands.shared import COMMON, Outcome, pick
from loadstone._cli.data import Data
from loadstone._cli.projection import Projected
from loadstone._cli.values import count_or_share, path

PURPOSE = "principal component analysis"

_FOR_GENOTYPES = 10  # This is the default number of components in plink2 and smartpca.


# fmt: off
def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's own options."""
    add = parser.add_argument
    add("-k", "--components", type=count_or_share, metavar="K",
        help="how many, or a share of variance such as 0.9 (default: all; 10 for genotypes)")
    add("--ddof", type=float, help="variances are divided by n - DDOF (default: 1)")
    add("--supplementary", action="extend", nargs="+", metavar="NAMES",
        help="place these columns on the components, without influence on them")
    add("--covariates", action="extend", nargs="+", metavar="NAMES",
        help="regress these columns out: numbers as numbers, and text as categories")
    add("--batches", action="extend", nargs="+", metavar="NAMES",
        help="regress these columns out as categories, even if they hold numbers")
    add("--weights", metavar="NAME", help="the column of each row's weight")
    add("--project", type=path, metavar="FILE",
        help="place the samples of another .bed file on the components")
    outlier_rounds.add_arguments(parser)
    shared.add_scale(parser)
    shared.add_rotation(parser, default="none")
    shared.add_common(parser, missing="error; mean for genotypes")
    parser.set_defaults(rotation="none")
# fmt: on


def run(data: Data, options: Namespace) -> Outcome:
    """Fit the components, and rotate them if that was asked for."""
    k, notes, rotates = options.components, list[str](), options.rotation != "none"
    other = ls.Genotypes(options.project) if options.project else None
    if k is None and isinstance(data.active, ls.Genotypes):
        n, p = data.active.shape
        k = max(1, min(_FOR_GENOTYPES, n - 1, p))
    if k is None and rotates:
        if data.covariates is not None:
            raise InputError("the number cannot be chosen with covariates, so give --components")
        k, notes = shared.choose_number(data, options, "components")
    settings, extra = pick(options, f"scale ddof {COMMON}"), data.supplementary
    if extra is not None and extra.shape[1]:
        settings["supplementary_columns"] = extra
    scores, settings["covariates"] = bool(options.out or other), data.covariates
    fit = outlier_rounds.fit(
        options, data.active, k, scores=scores, row_weights=data.weights, **settings
    )
    parts = (getattr(fit.supplementary, kind, None) for kind in ("variables", "categories"))
    supplementary = [part._report() for part in parts if part]
    if not rotates:
        result = Projected(fit, other, options.threads) if other else fit
        return Outcome(result, [result._report(), *supplementary], notes)
    if supplementary:
        notes.append("Supplementary columns are placed on the unrotated components.")
    solution = fit.rotate(options.rotation, **pick(options, "normalize convention seed threads"))
    report = solution._report(**pick(options, "sort cutoff"))
    return Outcome(solution, [report, *supplementary], notes)
