"""The commands and their options. An option that is not given keeps the Python call's default."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from loadstone._base import InputError
from loadstone._base.messages import spell
from loadstone._base.version import VERSION
from loadstone._cli import commands
from loadstone._cli.flags import as_flag
from loadstone._cli.values import count, path, row_numbers
from loadstone._readers.genotype_files import names_genotypes
from loadstone._readers.options import MATRICES, ReadOptions


class UsageError(Exception):
    """The command was typed wrongly."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def parse(arguments: Sequence[str] | None) -> Namespace:
    """Read and check the command line."""
    parser = _Parser(prog="loadstone", description="PCA and factor analysis of a file.")
    parser.add_argument("--version", action="version", version=f"loadstone {VERSION}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name in commands.NAMES:
        module = import_module(f"{commands.__name__}.{name.replace('-', '_')}")
        command = subparsers.add_parser(
            name,
            help=module.PURPOSE,
            description=f"{module.PURPOSE.capitalize()}.",
            usage="%(prog)s FILE [--out PATH] [options]",
            allow_abbrev=False,
        )
        command.prog = f"loadstone {name}"
        command.set_defaults(run=module.run, weights=None, supplementary=None, project=None)
        _add_files(command)
        module.add_arguments(command.add_argument_group("analysis"))
        _add_columns(command)
        _add_expression(command)
        _add_genotypes(command)
        _add_layout(command)
    options = parser.parse_args(arguments)
    _check_together(options)
    return options


# fmt: off
def _add_files(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=path, metavar="FILE",
                        help="CSV, TSV, Excel, Parquet, SPSS, Stata, SAS, .npy, .h5ad or .bed")
    parser.add_argument("-o", "--out", type=path, action="append", default=[], metavar="PATH",
                        help="export to .html, .xlsx, .csv, .tsv, .onnx or .eigenvec (repeatable)")
    parser.add_argument("--individuals", action=BooleanOptionalAction,
                        help="export the rows' labels and scores (default: yes, but not in the "
                             "HTML report of factors or rotated components)")


def _add_columns(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns", "NAMES are a,b,c or a range a:c.").add_argument
    add("--columns", action="extend", nargs="+", metavar="NAMES", help="analyse only these")
    add("--exclude", action="extend", nargs="+", metavar="NAMES", help="leave these out")
    add("--labels", metavar="NAME", help="the row labels (default: a first column of unique text)")
    add("--group", metavar="NAME", help="each row's group, which is not analysed")
    add("--levels", action="append", nargs="+", metavar="WORD",
        help="answers saved as words, from lowest to highest; repeat it for several scales")


def _add_expression(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("expression tables").add_argument
    add("--transpose", action="store_true", help="the file's columns are the observations")
    add("--samples", type=path, metavar="FILE",
        help="a sample sheet, matched by name, whose columns --group and the like can name")
    add("--log", action="store_true", help="analyse log2(x + 1)")
    add("--most-variable", type=count, metavar="N", help="keep the N columns of largest variance")


def _add_genotypes(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("genotypes", "The lists are as PLINK takes them.").add_argument
    add("--keep", type=path, metavar="FILE", help="analyse only these samples")
    add("--remove", type=path, metavar="FILE", help="leave these samples out")
    add("--extract", type=path, metavar="FILE", help="analyse only these variants")
    add("--all-chromosomes", action="store_true", help="a PCA keeps X, Y and MT")


def _add_layout(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the file")
    add = group.add_argument
    add("--matrix", choices=list(MATRICES), help="it holds this matrix, full or one triangle")
    add("-n", "--n-obs", "--n", type=count, metavar="N", help="observations behind the matrix")
    add("--ignore-diagonal", action="store_true", help="put ones on the matrix's diagonal")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first)")
    add("--na", action="append", default=[], metavar="WORD",
        help="a word or number that means missing, besides blank and NA; repeat it for several")
    add("--delimiter", metavar="CHAR", help="a character, 'tab' or 'space'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding", metavar="NAME", help="default: UTF-8")
    header = group.add_mutually_exclusive_group().add_argument
    header("--header-row", type=count, metavar="N", help="the headings' row, counted from 1")
    header("--no-header", action="store_true", help="there are no headings: name them V1, V2, ...")
    add("--skip-rows", type=row_numbers, action="extend", default=[], metavar="N,N",
        help="leave out these rows of the file")
    add("--fill", action="store_true", help="a row with too few fields lacks its last cells")
    add("--keep-totals", action="store_true", help="a row that looks like a summary is data")
# fmt: on


def _check_together(options: Namespace) -> None:
    """Refuse options that would have no effect."""
    try:
        ReadOptions.checked(vars(options))
    except InputError as error:
        raise UsageError(spell(error.args[0], partial(as_flag, options=options))) from None
    writes_eigenvec = any(out.suffix.lower() == ".eigenvec" for out in options.out)
    if writes_eigenvec or options.project:
        is_plain_pca = options.command == "pca" and options.rotation == "none"
        if not (is_plain_pca and names_genotypes(options.file)):
            name = "--project" if options.project else "an .eigenvec file"
            raise UsageError(f"{name} is for the unrotated PCA of a .bed file")
    if options.project and (options.covariates or options.batches):
        raise UsageError(
            "--project cannot read the other samples' covariates; in Python, use "
            "fit.transform(other, covariates=...)"
        )
    if options.command == "pca" and options.rotation == "none":
        for name in ("normalize", "convention", "sort", "cutoff"):
            if getattr(options, name):
                raise UsageError(f"--{name} is for rotated components: add --rotation")
