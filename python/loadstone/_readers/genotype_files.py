"""Applies the options of reading to a PLINK file set, which stays on the disk."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from loadstone._base import InputError
from loadstone._data.genotypes import Genotypes
from loadstone._data.plink_files import PLINK2_SUFFIXES, SUFFIXES
from loadstone._readers.names import select_names
from loadstone._readers.options import ReadOptions
from loadstone._readers.passive import Data, Passive
from loadstone._readers.stored import OF_LAYOUT, OF_VALUES
from loadstone._readers.table import RawTable

FOR_GENOTYPES = "keep", "remove", "extract", "all_chromosomes"


def names_genotypes(path: Path) -> bool:
    """Recognise one of a set's files, or their stem."""
    if path.suffix in SUFFIXES + PLINK2_SUFFIXES:
        return True
    return not path.is_file() and any(Path(f"{path}{end}").is_file() for end in (".bed", ".pgen"))


def read_genotypes(path: Path, options: ReadOptions) -> Data:
    """Select samples and variants. The passive columns are the .fam file's, or a sample sheet's."""
    unsuited = *OF_LAYOUT, *OF_VALUES, "transpose", "na", "sheet", "keep_totals"
    options.refuse(
        [name for name in unsuited if name != "encoding"], " does not apply to genotypes"
    )
    whole = Genotypes(path, all_chromosomes=options.all_chromosomes)
    data = whole.subset(options.keep, options.extract)
    if options.remove:
        data = data.subset(~data._listed(options.remove))
    if options.given(["columns", "exclude"]):
        mask = data.columns.isin(select_names(data.columns.tolist(), options))
        if not np.any(mask):
            raise InputError("no variant is left to analyse")
        data = data.subset(variants=mask)
    notes = [
        f"Selected {kept:,} of {count:,} {noun}."
        for kept, count, noun in zip(data.shape, whole.shape, ("samples", "variants"), strict=True)
        if kept < count
    ]
    samples = data.samples
    samples["sex"] = samples["sex"].replace("0", "")
    samples["phenotype"] = samples["phenotype"].replace("-9", "")
    table = RawTable(samples, [], "row", ".", [])
    passive = Passive(table.names, options)
    if passive.sheet:  # A sheet's own "sex" or "phenotype" is the one that is meant.
        table = replace(table, cells=samples.drop(columns=passive.sheet.names, errors="ignore"))
    return passive.attach(Data(data, notes, []), table, data.index)
