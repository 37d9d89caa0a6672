"""`read`: a file becomes the data that the analyses take."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from loadstone._base import warn_caller
from loadstone._base.files import checked_path
from loadstone._matrices.correlation import Correlation
from loadstone._matrices.covariance import Covariance
from loadstone._readers.files import naming_sheet, open_file
from loadstone._readers.genotype_files import FOR_GENOTYPES, names_genotypes, read_genotypes
from loadstone._readers.matrix import read_matrix
from loadstone._readers.options import ReadOptions
from loadstone._readers.passive import Data
from loadstone._readers.rows import read_rows
from loadstone._readers.stored import read_annotated, read_array
from loadstone._readers.table import RawTable


def read(
    path: str | PathLike[str],
    *,
    matrix: Literal["correlation", "covariance"] | None = None,
    n_obs: int | None = None,
    ignore_diagonal: bool = False,
    columns: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    labels: str | None = None,
    na: str | float | Iterable[str | float] | None = None,
    levels: Sequence[str] | Sequence[Sequence[str]] | None = None,
    transpose: bool = False,
    log: bool = False,
    most_variable: int | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    skip_rows: int | Iterable[int] | None = None,
    fill: bool = False,
    keep_totals: bool = False,
) -> Any:
    """Read a local file as the command line does.

    Parameters
    ----------
    path : str or Path
        Delimited text, a workbook, Parquet, a file of SPSS, Stata or SAS, ``.npy``, ``.h5ad``,
        or PLINK's ``.bed``.
    matrix : {"correlation", "covariance"}, optional
        The file holds this matrix: in full, as one triangle, or as a journal prints it.
    n_obs : int, optional
        The number of observations behind the matrix.
    ignore_diagonal : bool, default False
        Put ones on the diagonal of a correlation matrix, whatever the file has there.
    columns, exclude : names, optional
        Read only these, which must be numbers, or all but these. ``"a:c"`` is a range.
    labels : str, optional
        The column of row labels. By default, a first column with no heading or of unique text.
    na : words or numbers, optional
        These mean missing, besides a blank and NA.
    levels : list of str, or a list of those, optional
        Answers that are saved as words, from lowest to highest. They become 1, 2, 3, …
    transpose : bool, default False
        The file's columns are the observations, as in a table of genes by samples.
    log : bool, default False
        Replace each value x by log₂(x + 1).
    most_variable : int, optional
        Keep this many columns, those of the largest variance after any `transpose` and `log`.
    sheet : str, optional
        A workbook's sheet. By default the first.
    delimiter, decimal : str, optional
        By default, these are inferred from the first rows.
    encoding : str, optional
        By default UTF-8, or the one that the file declares.
    header_row : int, optional
        The row of the headings, counted from 1. By default it is inferred.
    no_header : bool, default False
        There are no headings, so name the columns V1, V2, …
    skip_rows : row numbers, optional
        Leave out these rows of the file, counted from 1.
    fill : bool, default False
        A row with too few fields lacks its last cells.
    keep_totals : bool, default False
        Keep the rows that look like totals, means or other statistics of the rest.

    Returns
    -------
    DataFrame, Correlation, Covariance, memory-mapped array, backed AnnData, or Genotypes
        A table is a DataFrame of its numbers and its text, indexed by its row labels. Its `attrs`
        hold the columns' ``"descriptions"`` and ``"value_labels"``, and ``"notes"`` on what was
        left out. An AnnData with `columns`, `exclude` or `na` is wrapped in `Observations`.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways.

    Warns
    -----
    FitWarning
        For summary rows that were left out, a diagonal that was replaced, and columns that look
        like identifiers or hold answers as words.
    """
    options = ReadOptions.checked(locals())
    data = read_file(checked_path(path), options, keep_text=True)
    notes = [*data.layout_notes, *data.notes]
    if isinstance(data.active, pd.DataFrame):
        data.active.attrs["notes"] = [str(note) for note in notes]
    warn_caller(note for note in notes if getattr(note, "code", "") == "check")
    return data.active


def read_file(path: Path, options: ReadOptions, keep_text: bool = False) -> Data:
    """Read the data, and the columns that go with its rows."""
    if names_genotypes(path):
        return read_genotypes(path, options)
    options.refuse(FOR_GENOTYPES, " is for the genotypes of a .bed file")
    contents = open_file(path, options)
    if isinstance(contents, np.ndarray) and isinstance(
        contents := read_array(contents, options), Data
    ):
        return contents
    if not isinstance(contents, RawTable):
        return read_annotated(contents, options)
    with naming_sheet(contents.notes):
        if not options.matrix:
            return read_rows(contents, options, keep_text)
        cells, notes = read_matrix(contents, options)
    kind = Correlation if options.matrix == "correlation" else Covariance
    return Data(kind(cells, options.n_obs), notes, contents.notes)
