"""Divides the rows and columns into active ones, which are fitted, and supplementary ones."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Labels, Option, listing, require_memory
from loadstone._data import Observations, Rows
from loadstone._data.cells import holds_numbers
from loadstone._data.labels import as_vector, per_label
from loadstone._data.read import adapter_for, as_pandas, load, read_rows, unwrap
from loadstone._data.row_table import aligned_to_rows
from loadstone._data.selection import Selection, selected_positions
from loadstone._matrices.correlation import SymmetricMatrix


class Roles(NamedTuple):
    """The data of a PCA, divided into its active and supplementary parts."""

    active: Rows
    """The active columns, with both the active and the supplementary rows."""
    row_weights: Floats | None
    """A weight for every row, which is 0 for a supplementary one."""
    is_supplementary: NDArray[np.bool_]
    """A mask over the rows."""
    variables: Rows | None
    """The supplementary numeric columns."""
    groups: pd.DataFrame | None
    """The supplementary categorical columns."""
    columns: Labels
    is_active: NDArray[np.bool_]
    """A mask over `columns`, which labels both the active and the supplementary columns."""

    def select_active(self, values: Any) -> Any:
        """Select the active columns' values, if values are given in order for all the columns."""
        if np.ndim(values := as_vector(values)) != 1 or isinstance(values, pd.Series):
            return values
        return np.asarray(values)[self.is_active] if len(values) == len(self.columns) else values

    def for_supplementary(self, name: str, values: Any, default: float) -> Floats:
        """Select each supplementary variable's value of an option, or else the default."""
        assert self.variables is not None
        if not isinstance(values := as_vector(values), (pd.Series, Mapping)):
            covers_all = np.ndim(values) == 1 and len(values) == len(self.columns)
            values = dict(zip(self.columns, values, strict=True)) if covers_all else {}
        labels = self.variables.columns
        assert labels is not None
        return per_label(name, [values.get(label, default) for label in labels], None)


def assign_roles(
    data: Any, row_weights: Any, rows: Selection | None, columns: Selection | None
) -> Roles:
    """Check the weights and the supplementary labels or table, and read the data."""
    if isinstance(data, SymmetricMatrix):
        raise InputError("row weights and supplementary data need rows of data, not a matrix")
    table, missing_codes = unwrap(data)
    if (adapter := adapter_for(table)).is_lazy and adapter.columns(table) is not None:
        table = load(table, "this option")  # The row labels of a lazy data frame are not known.
    table = as_pandas(table)
    data = Observations(table, missing_codes) if isinstance(data, Observations) else table
    adapter = adapter_for(table)
    own_labels, p = adapter.columns(table), adapter.width(table)
    labels = pd.RangeIndex(p) if own_labels is None else own_labels
    columns = as_vector(columns)
    separate = columns if _is_table(columns, labels) else None
    chosen = columns if separate is None else None
    is_active = ~_selection_mask("supplementary_columns", chosen, own_labels, p, "column")
    active = read_rows(data, None if is_active.all() else np.flatnonzero(is_active))
    n, variables, groups = active.n_rows, None, None
    if separate is not None:
        frame = aligned_to_rows(separate, active.row_labels, n, "supplementary_columns")
        variables, groups = _divide_by_type(frame, frame, np.arange(frame.shape[1]))
    elif isinstance(table, pd.DataFrame):
        variables, groups = _divide_by_type(table, data, np.flatnonzero(~is_active))
    elif not is_active.all():
        variables = read_rows(data, np.flatnonzero(~is_active))
    is_supplementary = _selection_mask("supplementary_rows", rows, active.row_labels, n, "row")
    index = pd.RangeIndex(n) if active.row_labels is None else active.row_labels
    weights = _check_row_weights(
        as_vector(row_weights), index, active.row_labels is not None, is_supplementary
    )
    active = active._replace(lazy=None)
    return Roles(active, weights, is_supplementary, variables, groups, labels, is_active)


def _is_table(option: Any, labels: Labels) -> bool:
    """Tell a table of its own, or one column of it, from labels or a mask of the data's columns."""
    if not isinstance(option, pd.Series):
        return isinstance(as_pandas(option), pd.DataFrame)
    # A table's row numbers, or its codes of groups, can equal numbered columns by chance.
    are_numbers = labels.dtype.kind in "iu"
    if option.dtype.kind == "b":
        return len(option) != len(labels) and (are_numbers or not labels.isin(option.index).all())
    if len(option) > len(labels) or (are_numbers and not option.is_unique):
        return True
    # A series of labels with a typing error is still labels.
    is_label = option.isin(labels)
    return not (is_label.all() or (option.is_unique and is_label.any()))


def _divide_by_type(
    frame: pd.DataFrame, data: Any, positions: NDArray[np.intp]
) -> tuple[Rows | None, pd.DataFrame | None]:
    """Return the numeric and the categorical ones of some columns. `data` may add missing codes."""
    numeric = np.array([_is_numeric(frame.iloc[:, j]) for j in positions.tolist()], bool)
    variables = read_rows(data, positions[numeric]) if numeric.any() else None
    return variables, None if numeric.all() else frame.iloc[:, positions[~numeric]]


def _is_numeric(column: Any) -> bool:
    """Say whether a column is numeric. Ordered categories and booleans are categorical here."""
    discrete = isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b"
    if discrete or holds_numbers(column):
        return not discrete
    if column.dtype == object and any(isinstance(cell, float) for cell in column.dropna()):
        problem = f"column {column.name!r} mixes numbers with text"
        raise InputError(f"{problem}; mend it, or make it a category")
    return False


def _selection_mask(
    name: str, selection: Any, labels: Labels | None, count: int, noun: str
) -> NDArray[np.bool_]:
    require_memory(64.0 * count, f"the roles of {count:,} {noun}s", "select fewer")
    mask = np.zeros(count, bool)
    if selection is not None:
        mask[selected_positions(name, selection, labels, count, noun)] = True
        if mask.all():
            raise InputError(Option(name), f" leaves no {noun}s to analyse")
    return mask


def _check_row_weights(
    option: Any, index: Labels, labelled: bool, is_supplementary: NDArray[np.bool_]
) -> Floats | None:
    """Return a weight for every row. The option may cover all the rows, or only the active ones."""
    is_active = ~is_supplementary
    if option is None:
        return is_active.astype(np.float64) if is_supplementary.any() else None
    in_order = isinstance(option, pd.Series) and option.index.equals(index)
    by_name = labelled and isinstance(option, (pd.Series, Mapping)) and not in_order
    values = per_label("row_weights", option, index[is_active] if by_name else None, "row")
    if len(values) == len(index):
        values = values[is_active]
    if len(values) != is_active.sum():
        expected = f"one number for each of the {is_active.sum()} rows"
        raise InputError(f"row_weights needs {expected}, and has {len(values)}")
    if invalid := index[is_active][~(np.isfinite(values) & (values >= 0))].tolist():
        rows = listing(invalid, "row")
        raise InputError(Option("row_weights"), f" is negative, infinite or missing in {rows}")
    if np.count_nonzero(values) < 2:
        raise InputError(Option("row_weights"), " must be positive in at least two rows")
    weights = np.zeros(len(index))
    weights[is_active] = values
    return weights
