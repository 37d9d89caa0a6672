"""Reads the covariates that a caller gives, as a table with a row for each row of the data."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from loadstone._base import Floats, InputError, Labels, Option, Series, listing
from loadstone._data.cells import holds_numbers
from loadstone._data.labels import positions_of
from loadstone._data.new_rows import NewRows
from loadstone._data.read import as_pandas, load
from loadstone._data.row_table import aligned_to_rows
from loadstone._data.rows import Rows

Covariates: TypeAlias = pd.DataFrame | ArrayLike | Mapping[Any, Any]


def with_row_labels(rows: Rows) -> Rows:
    """Give the rows of a lazy data frame their labels, by which covariates are matched."""
    if rows.row_labels is None and rows.slabs and hasattr(rows.slabs.table, "iloc"):
        return rows._replace(row_labels=rows.slabs.table.index.compute())
    return rows


def read_covariates(covariates: Any, rows: Rows) -> pd.DataFrame:
    """Match covariates to the rows. Those that came without names are numbered from 0."""
    if isinstance(covariates, str):
        raise InputError(
            f"covariates takes values, such as table[{covariates!r}], and not a column's name"
        )
    table, labels = load(covariates, "covariates"), rows.row_labels
    if isinstance(table, Mapping):
        has_index = any(isinstance(column, pd.Series) for column in table.values())
        table, labels = _as_frame(dict(table)), labels if has_index else None
    elif not isinstance(table, pd.Series) and not isinstance(as_pandas(table), pd.DataFrame):
        table, labels = _as_frame(table), None
    if labels is not None and not labels.is_unique and _is_numbered(table, rows.n_rows):
        raise InputError(
            "the data's row labels repeat, so the covariates cannot be matched by name; "
            "give them the data's index, or pass them as an array"
        )
    frame = aligned_to_rows(table, labels, rows.n_rows, "covariates").infer_objects()
    if not frame.shape[1]:
        raise InputError(Option("covariates"), " has no columns")
    if repeated := frame.columns[frame.columns.duplicated()].tolist():
        raise InputError(Option("covariates"), f" repeats {listing(repeated, 'column')}")
    return frame if rows.row_labels is None else frame.set_axis(rows.row_labels)


def read_new_covariates(covariates: Any, new: NewRows, names: Labels) -> pd.DataFrame:
    """Match new rows' covariates to the rows, and to a fit's: by name if both have names."""
    rows = new.rows
    if new.is_one_row:
        covariates, label = _as_one_row(covariates, names), getattr(new.container, "name", None)
        is_named = label is not None and len(covariates) > 1
        rows = rows._replace(row_labels=pd.Index([label]) if is_named else None)
    return in_fitted_order(read_covariates(covariates, rows), names)


def in_fitted_order(frame: pd.DataFrame, names: Labels) -> pd.DataFrame:
    """Select a fit's covariates, which have these names."""
    if _are_names(names) and _are_names(frame.columns):
        return frame.iloc[:, positions_of(names, frame.columns, "the table of covariates")]
    if frame.shape[1] != len(names):
        raise InputError(f"the fit has {len(names)} covariates, and the new rows {frame.shape[1]}")
    return frame.set_axis(names, axis=1)


def is_categorical(column: Series) -> bool:
    """Say whether a covariate holds categories. Booleans and integers are numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if column.dtype.kind in "mMc":
        raise InputError(
            f"covariate {column.name!r} has the type {column.dtype}; "
            "make it a real number or a category"
        )
    if holds_numbers(column):
        return False
    if column.dtype == object and not all(isinstance(x, (str, bytes)) for x in column.dropna()):
        raise InputError(
            f"covariate {column.name!r} is neither all numbers nor all text; "
            "mend it, or make it a category"
        )
    return True


def numbers_of(column: Series) -> Floats:
    """Return the values of a numeric covariate that has none missing."""
    try:
        values = column.to_numpy(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"covariate {column.name!r} must hold numbers, as in the fit") from None
    if np.isinf(values).any():
        raise InputError(f"covariate {column.name!r} has infinite values")
    return values


def refuse_missing(frame: pd.DataFrame, *remedy: object) -> None:
    """Raise an error that names the covariates and the rows that have missing values."""
    if (is_missing := frame.isna().to_numpy()).any():
        names = listing(frame.columns[np.flatnonzero(is_missing.any(axis=0))].tolist(), "covariate")
        rows = listing(frame.index[np.flatnonzero(is_missing.any(axis=1))].tolist(), "row")
        raise InputError(f"values are missing in {names}, in {rows}; ", *remedy)


def _as_one_row(covariates: Any, names: Labels) -> Any:
    """Make a table of a single row's covariates. A table, or a named column of one, stays."""
    is_a_column = isinstance(covariates, pd.Series) and covariates.name in names
    if is_a_column or isinstance(as_pandas(covariates), pd.DataFrame):
        return covariates
    if isinstance(covariates, (pd.Series, Mapping)):
        return _as_frame({name: np.ravel(np.array(v, object)) for name, v in covariates.items()})
    return np.array(covariates, object).reshape(1, -1)


def _as_frame(values: Any) -> pd.DataFrame:
    if not isinstance(values, (dict, list, tuple, pd.Index, pd.api.extensions.ExtensionArray)):
        values = values.toarray() if hasattr(values, "toarray") else np.asanyarray(values)
    try:
        return pd.DataFrame(values)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"covariates must be a table or a column, with a row for each observation: {error}"
        ) from None


def _is_numbered(table: Any, n_rows: int) -> bool:
    return isinstance(table, (pd.Series, pd.DataFrame)) and table.index.equals(
        pd.RangeIndex(n_rows)
    )


def _are_names(labels: Labels) -> bool:
    return not labels.equals(pd.RangeIndex(len(labels)))
