"""The options that remove outliers before a PCA, for the commands that fit one."""

from argparse import ArgumentParser, Namespace
from typing import Any

import loadstone as ls
from loadstone._base import InputError
from loadstone._cli.commands.shared import pick
from loadstone._cli.values import count


# fmt: off
def add_arguments(parser: ArgumentParser) -> None:
    """Add --remove-outliers and its settings."""
    add = parser.add_argument
    add("--remove-outliers", action="store_true",
        help="remove rows that lie far out and fit again, in rounds, as smartpca does")
    add("--rounds", type=count, metavar="N", help="the most rounds of removal (default: 5)")
    add("--threshold", type=float, metavar="SD", help="how far out is too far (default: 6)")
    add("--outlier-components", type=count, metavar="K", help="how many are searched (default: 10)")
# fmt: on


def fit(options: Namespace, data: Any, k: float | None, **settings: Any) -> ls.PCAResult:
    """Call `pca`, or `pca_without_outliers` if that was asked for."""
    rule = pick(options, "rounds threshold outlier_components")
    if options.remove_outliers:
        return ls.pca_without_outliers(data, k, **settings, **rule)
    if rule:
        raise InputError(f"--{next(iter(rule)).replace('_', '-')} needs --remove-outliers")
    return ls.pca(data, k, **settings)
