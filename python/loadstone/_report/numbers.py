"""The one policy for showing numbers, in text, in HTML and in workbooks."""

from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


class NumberFormat(Enum):
    """A way to show numbers, as Python and as Excel specify it."""

    WHOLE = ".0f", "General"
    DECIMALS = "z.3f", "0.000"
    EXPONENT = "z.2e", "0.00E+00"

    def __init__(self, python: str, excel: str) -> None:
        self.python, self.excel = python, excel


def choose_format(numbers: ArrayLike, name: object = "") -> NumberFormat:
    """Choose three decimals, unless the numbers are whole by type, tiny, huge or small p-values."""
    column = pd.Series(numbers)
    if column.dtype.kind in "biu":
        return NumberFormat.WHOLE
    values = column.to_numpy(np.float64, na_value=np.nan)
    largest = np.abs(np.nan_to_num(values)).max(initial=0)
    is_small_p = str(name).endswith("p_value") and (values < 0.001).any()
    if is_small_p or not (largest == 0 or 0.005 <= largest < 1e9):
        return NumberFormat.EXPONENT
    return NumberFormat.DECIMALS


def format_number(number: Any, name: object = "") -> str:
    """Show one number."""
    return format(number, choose_format([number], name).python)


def format_chi_square(statistic: float, dof: float, p_value: float = np.nan) -> str:
    """Show a test as papers do."""
    text = f"χ²({dof:.0f}) = {statistic:.2f}"
    if np.isnan(p_value):
        return text
    return f"{text}, p < 0.001" if p_value < 0.001 else f"{text}, p = {p_value:.3f}"


def lists_statistics(table: pd.DataFrame) -> bool:
    """Recognise a single column of objects. Each row is a statistic with its own format."""
    return table.dtypes.tolist() == [object]


def format_table(table: pd.DataFrame) -> pd.DataFrame:
    """Turn a table of numbers into text. A missing value is blank, and strings are kept."""
    if lists_statistics(table):
        return _format_columns(table.T.infer_objects()).T
    return _format_columns(table)


def _format_columns(table: pd.DataFrame) -> pd.DataFrame:
    cells = np.empty(table.shape, dtype=object)
    for j, (name, column) in enumerate(table.items()):
        if isinstance(column.dtype, pd.StringDtype):
            cells[:, j] = column.fillna("")
            continue
        style = choose_format(column, name).python
        values = column.to_numpy(np.float64, na_value=np.nan)
        cells[:, j] = ["" if np.isnan(value) else format(value, style) for value in values]
    return pd.DataFrame(cells, table.index, table.columns)
