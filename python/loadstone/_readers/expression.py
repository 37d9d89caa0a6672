"""The steps that prepare a table of counts: a logarithm, and the most variable columns."""

import numpy as np
import pandas as pd

from loadstone._base import InputError, Option, listing
from loadstone._readers.options import ReadOptions


def prepare(numbers: pd.DataFrame, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """Apply `log`, and then `most_variable`."""
    if options.log:
        values = numbers.to_numpy(np.float64, na_value=np.nan)
        if negative := numbers.columns[np.flatnonzero((values < 0).any(axis=0))].tolist():
            problem = f" is for counts, and there are negative values in {listing(negative)}"
            raise InputError(Option("log"), problem, "; they may be logarithms already")
        numbers = pd.DataFrame(np.log1p(values) / np.log(2), numbers.index, numbers.columns)
        notes.append("Values are log2(x + 1).")
    if (count := options.most_variable) and count < numbers.shape[1]:
        with np.errstate(all="ignore"):
            variances = numbers.var().to_numpy(np.float64, na_value=np.nan, copy=True)
        variances[(numbers.abs() == np.inf).any().to_numpy(bool)] = np.inf  # The fit names these.
        notes.append(f"Kept the {count:,} most variable of {numbers.shape[1]:,} columns.")
        numbers = numbers.iloc[:, np.sort(np.argsort(-variances, kind="stable")[:count])]
    return numbers
