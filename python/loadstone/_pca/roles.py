"""Divides the rows and columns into active ones, which are fitted, and supplementary ones."""

from collections.abc import Hashable, Iterable, Mapping
from operator import length_hint
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Labels, Option, listing, require_memory
from loadstone._data.cells import holds_numbers
from loadstone._data.labels import per_label
from loadstone._data.read import as_pandas, lazy_rows, load, read_rows
from loadstone._data.rows import Observations, Rows, unwrap
from loadstone._matrices.correlation import SymmetricMatrix

Selection: TypeAlias = Hashable | Iterable[Hashable]
"""Labels, which for an array are positions, or a mask of True and False."""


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
        if np.ndim(values) != 1 or isinstance(values, pd.Series):
            return values
        return np.asarray(values)[self.is_active] if len(values) == len(self.columns) else values

    def for_supplementary(self, name: str, values: Any, default: float) -> Floats:
        """Select each supplementary variable's value of an option, or else the default."""
        assert self.variables is not None
        if not isinstance(values, (pd.Series, Mapping)):
            covers_all = np.ndim(values) == 1 and len(values) == len(self.columns)
            values = dict(zip(self.columns, values, strict=True)) if covers_all else {}
        labels = self.variables.columns
        assert labels is not None
        return per_label(name, [values.get(label, default) for label in labels], None)


def assign_roles(
    data: Any, row_weights: Any, rows: Selection | None, columns: Selection | None
) -> Roles:
    """Check the weights and the supplementary labels, and read the data."""
    if isinstance(data, SymmetricMatrix):
        raise InputError("row weights and supplementary data need rows of data, not a matrix")
    table, missing_codes = unwrap(data)
    # The row labels of a lazy data frame are not known until it is loaded.
    if columns is not None or ((lazy := lazy_rows(table)) and lazy.columns is not None):
        table = load(table, "this option")
    table = as_pandas(table)
    data = Observations(table, missing_codes) if isinstance(data, Observations) else table
    variables = groups = active = None
    labels: Labels
    if isinstance(table, pd.DataFrame):
        labels = table.columns
    else:
        active = read_rows(data)
        labels = pd.RangeIndex(active.n_columns)
        request = f"the roles of {active.n_rows:,} rows and {len(labels):,} columns"
        require_memory(64.0 * (active.n_rows + len(labels)), request, "select fewer")
    is_active = ~_selection_mask("supplementary_columns", columns, labels, "column")
    if not is_active.all():
        positions = np.flatnonzero(~is_active)
        if isinstance(table, pd.DataFrame):
            numeric = np.array([_is_numeric(table.iloc[:, j]) for j in positions.tolist()])
            groups = None if numeric.all() else table.iloc[:, positions[~numeric]]
            positions = positions[numeric]
        variables = read_rows(data, positions) if len(positions) else None
        active = read_rows(data, np.flatnonzero(is_active))
    elif active is None:
        active = read_rows(data)
    index = pd.RangeIndex(active.n_rows) if active.row_labels is None else active.row_labels
    is_supplementary = _selection_mask("supplementary_rows", rows, index, "row")
    weights = _check_row_weights(
        row_weights, index, active.row_labels is not None, is_supplementary
    )
    active = active._replace(lazy=None)
    return Roles(active, weights, is_supplementary, variables, groups, labels, is_active)


def _is_numeric(column: Any) -> bool:
    """Say whether a column is numeric. Ordered categories and booleans are categorical here."""
    discrete = isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b"
    if discrete or holds_numbers(column):
        return not discrete
    if column.dtype == object and any(isinstance(cell, float) for cell in column.dropna()):
        problem = f"column {column.name!r} mixes numbers with text"
        raise InputError(f"{problem}; mend it, or make it a category")
    return False


def _selection_mask(name: str, selection: Any, labels: Labels, noun: str) -> NDArray[np.bool_]:
    if selection is None:
        return np.zeros(len(labels), bool)
    is_multiindex_label = isinstance(selection, tuple) and labels.nlevels > 1
    is_one = is_multiindex_label or not pd.api.types.is_list_like(selection)
    count = 1 if is_one else length_hint(selection)
    require_memory(64.0 * count, f"the {count:,} labels of {name}", "name fewer")
    items = [selection] if is_one else list(selection)
    if not all(map(pd.api.types.is_hashable, items)):
        raise InputError(f"{name} needs labels or a mask, not {selection!r:.60}")
    requested = pd.Index(items, tupleize_cols=False)
    if requested.dtype.kind == "b" and labels.dtype.kind != "b":
        if isinstance(selection, pd.Series) and not selection.index.equals(labels):
            raise InputError(f"{name} is a mask whose labels are not those of the {noun}s")
        if len(requested) != len(labels):
            raise InputError(f"{name} as a mask needs an entry for each of {len(labels)} {noun}s")
        mask = requested.to_numpy(bool)
    else:
        labels = labels.to_flat_index()
        mask = requested.unique().get_indexer(labels) >= 0
        if unknown := requested[labels[mask].unique().get_indexer(requested) < 0].tolist():
            raise InputError(f"{name} names {listing(unknown, noun)}, which the data lacks")
    if mask.all():
        raise InputError(Option(name), f" leaves no {noun}s to analyse")
    return np.asarray(mask)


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
