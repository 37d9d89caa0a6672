"""The columns that go with the rows but are not analysed: groups, weights and the like."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from loadstone._base import InputError, Labels, Option, Series, listing
from loadstone._readers.columns import read_categories, read_numbers
from loadstone._readers.files import open_file
from loadstone._readers.margins import drop_notes, refuse_ragged_rows
from loadstone._readers.names import find_names
from loadstone._readers.options import ReadOptions, advise
from loadstone._readers.table import RawTable


class Data(NamedTuple):
    """What to analyse, what goes with its rows, and what became of the rest of the file."""

    active: Any
    notes: list[str]
    """These are on the columns."""
    layout_notes: list[str]
    """These are on the rows and sheets that were passed over."""
    group: Series | None = None
    weights: Series | None = None
    supplementary: pd.DataFrame | None = None
    """The group is one of these columns."""
    covariates: pd.DataFrame | None = None


class Passive:
    """Finds the passive columns in the data's own table, or else in a sample sheet."""

    def __init__(self, own: list[str], options: ReadOptions) -> None:
        self.options = options
        self.sheet = _read_sheet(options.samples, options) if options.samples else None
        known = [*own, *(self.sheet.names if self.sheet else ())]
        self.group = find_names("group", options.group, known)
        self.weights = find_names("weights", options.weights, known)
        self.extra = find_names("supplementary", options.supplementary, known)
        self.batches = find_names("batches", options.batches, known)
        covariates = find_names("covariates", options.covariates, known)
        self.covariates = list(dict.fromkeys([*covariates, *self.batches]))
        names = *self.extra, *self.group, *self.weights, *self.covariates
        self.names = list(dict.fromkeys(names))

    def attach(self, data: Data, table: RawTable | None, index: Labels) -> Data:
        """Add the columns to the data. `table` has the same rows as it, which `index` labels."""
        options, notes = self.options, [*data.notes]
        sheet = _match(self.sheet, index, options, notes) if self.sheet else None
        columns, descriptions = {}, {}
        for name in self.names:
            source = table if table and name in table.cells.columns else sheet
            assert source
            column = None
            is_batch = name in self.batches or (
                name in self.covariates and source.cells[name].dtype == "category"
            )
            if name in self.weights or not (name in self.group or is_batch):
                column = read_numbers(source, [name], options, name in self.weights).get(name)
            column = read_categories(source, name, options) if column is None else column
            columns[name] = column.array
            descriptions[name] = source.descriptions.get(name, "")
        frame = pd.DataFrame(columns, index)
        group, weights = (
            frame[names[0]] if names else None for names in (self.group, self.weights)
        )
        notes += [f"Groups: column {name!r}." for name in self.group]
        notes += [f"Weights: column {name!r}." for name in self.weights]
        if self.covariates:
            data = data._replace(covariates=frame[self.covariates])
        frame = frame[list(dict.fromkeys([*self.extra, *self.group]))]
        frame.attrs["descriptions"] = descriptions
        return data._replace(notes=notes, group=group, weights=weights, supplementary=frame)


def _read_sheet(path: Path, options: ReadOptions) -> RawTable:
    own = ReadOptions(group=options.group, encoding=options.encoding)
    try:
        if not isinstance(sheet := open_file(path, own), RawTable):
            raise InputError("it is not a table")
        drop_notes(sheet)
        refuse_ragged_rows(sheet, own)
    except InputError as error:
        # The options that the error advises would apply to the data's file, and not to this one.
        cause = str(error).partition("; ")[0]
        raise InputError(
            f"the sample sheet {path.name}: {cause}; it must be a plain table under a row of "
            "headings, in the data's encoding or the first sheet of a workbook"
        ) from None
    sheet.row_noun = f"the sample sheet's {sheet.row_noun}"
    return sheet


def _match(sheet: RawTable, index: Labels, options: ReadOptions, notes: list[str]) -> RawTable:
    """Put the sheet's rows in the data's order, by the column that has the most of its labels."""
    labels = index.astype(str)
    keys = {name: pd.Index(sheet.text(name)) for name in sheet.names}
    # featureCounts names each sample by its file, such as bam/S1.sorted.bam.
    stems = labels.str.replace(
        r"^(?:.*[/\\])?(.+?)(?:_?Aligned)?(?:\.\w+)*\.[bs]am$", r"\1", regex=True
    )
    if stems.is_unique and not any(labels.isin(names).all() for names in keys.values()):
        labels = stems if any(stems.isin(names).all() for names in keys.values()) else labels
    key = max(keys, key=lambda name: (labels.isin(keys[name]).sum(), keys[name].nunique()))
    names, is_used = keys[key], keys[key].isin(labels)
    if isinstance(index, pd.RangeIndex):
        raise InputError(
            Option("samples"), " is matched by name, and the rows have no ", Option("labels")
        )
    if repeated := names[names.duplicated() & is_used].unique().tolist():
        raise InputError(f"the sample sheet repeats {listing(repeated, 'sample')}")
    unused = names[~is_used].tolist()
    if absent := labels[~labels.isin(names)].tolist():
        parts: list[object] = [f"the sample sheet lacks {listing(absent, 'sample')}"]
        parts += [f", and the data lacks its {listing(unused, 'sample')}"] if unused else []
        if not is_used.any():
            parts += ["" if options.transpose else "; if the samples are the file's columns, pass "]
            parts += [] if options.transpose else [advise("transpose", True)]
        elif options.transpose:
            remedy = advise("exclude", absent) if len(absent) < 6 else Option("exclude")
            parts += ["; correct the names, or leave columns out with ", remedy]
        raise InputError(*parts)
    if unused:
        notes.append(f"The data lacks the sample sheet's {listing(unused, 'sample')}.")
    return replace(sheet, cells=sheet.cells[is_used].iloc[names[is_used].get_indexer(labels)])
