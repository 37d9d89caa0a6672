"""What a summary or an HTML report shows of a table that is too large for it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from loadstone._base.leading import leading_variables, rank_largest
from loadstone._data.descriptions import shorten
from loadstone._report.report import Table

# A fit of more variables than the first number lists the second number of them for each component.
_WIDE, _LISTED = 100, 6
_NAME_WIDTH = 24


def excerpt(table: Table, frame: pd.DataFrame, size: tuple[int, int]) -> tuple[pd.DataFrame, str]:
    """Cut a built table to this many rows and columns. Also say how, or nothing if it fits."""
    height, width = size
    limits = zip(frame.shape, size, ("rows", "columns"), strict=True)
    cuts = [f"{limit} of {length:,} {noun}" for length, limit, noun in limits if length > limit]
    if table.ranked_by is None or len(frame) <= height:
        return frame.iloc[:height, :width], f"(first {' and '.join(cuts)})" if cuts else ""
    rows = leading_variables(table.ranked_by().to_numpy()[:, :width], height)
    cuts[0] = f"leading {height} of {len(frame):,} variables"
    return frame.iloc[rows, :width], f"({', first '.join(cuts)})"


def leading_names(loadings: Callable[[], pd.DataFrame], n_variables: int) -> list[Table]:
    """Make a table of the names that define each component, if the fit is wide."""
    if n_variables <= _WIDE:
        return []
    return [Table("Largest loadings, by sign", partial(_list_names, loadings))]


def _list_names(loadings: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    frame, lines = loadings(), []
    for column in frame.to_numpy().T:
        largest = rank_largest(np.abs(column), _LISTED)
        names = shorten({i: str(frame.index[i]) for i in largest}, _NAME_WIDTH)
        signs = column[largest] > 0, column[largest] < 0
        lines.append([", ".join(names[i] for i in largest[sign]) for sign in signs])
    return pd.DataFrame(lines, frame.columns, ["positive", "negative"], dtype="string")
