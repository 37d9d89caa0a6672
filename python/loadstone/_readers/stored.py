"""Applies the options to data that is analysed from the disk, without loading it."""

from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import InputError
from loadstone._data import Observations
from loadstone._readers.names import select_names
from loadstone._readers.options import PASSIVE, ReadOptions
from loadstone._readers.passive import Data, Passive
from loadstone._readers.spelling import to_number
from loadstone._readers.table import RawTable

OF_LAYOUT = "delimiter", "decimal", "encoding", "header_row", "no_header", "fill", "levels"
OF_VALUES = "matrix", "log", "most_variable", "labels", "skip_rows"
_OF_COLUMNS = "columns", "exclude", *PASSIVE, "na"


def read_array(array: Any, options: ReadOptions) -> Data | RawTable:
    """Leave an array on the disk, unless an option needs it as a table. Its names are positions."""
    options.refuse(OF_LAYOUT, " does not apply to an array")
    if not options.given((*OF_VALUES, *_OF_COLUMNS)):
        return Data(array.T if options.transpose else array, [], [])
    return RawTable.from_frame(
        pd.DataFrame(np.array(array, np.float64), np.arange(len(array))), options
    )


def read_annotated(data: Any, options: ReadOptions) -> Data:
    """Select the variables of an AnnData, and take the passive columns from its `obs`."""
    options.refuse((*OF_LAYOUT, *OF_VALUES, "transpose"), " does not apply to an .h5ad file")
    active, notes, names = data, [], data.var_names.tolist()
    codes = [code for word in options.na if (code := to_number(word, ".")) is not None]
    if len(codes) < len(options.na):
        options.refuse(["na"], " must be a number for an .h5ad file")
    if options.given(["columns", "exclude", "na"]):
        # A flag in `var`, such as highly_variable, stands for the variables that have it.
        flags = {name: data.var_names[flag] for name, flag in data.var.select_dtypes(bool).items()}
        expanded: dict[str, Any] = {
            option: [
                name for entry in getattr(options, option) for name in flags.get(entry, [entry])
            ]
            for option in ("columns", "exclude")
        }
        mask = data.var_names.isin(select_names(names, ReadOptions(**expanded)))
        if not mask.any() or (options.columns and not expanded["columns"]):
            raise InputError("no column is left to analyse")
        active = Observations(data, codes or None, select=mask)
        notes = [f"Selected {mask.sum():,} of {len(mask):,} columns."] * (not mask.all())
    obs = RawTable(data.obs.rename(columns=str), [], "row", ".", [])
    return Passive(obs.names, options).attach(Data(active, notes, []), obs, data.obs_names)
