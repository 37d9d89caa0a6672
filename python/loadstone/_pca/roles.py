"""Which rows and columns make the components, and which are only placed on them."""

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
    """The data of a PCA, divided up."""

    active: Rows
    """The active columns, of every row."""
    row_weights: Floats | None
    """For every row, and 0 for a supplementary one."""
    is_supplementary: NDArray[np.bool_]
    """For every row."""
    variables: Rows | None
    """The supplementary columns of numbers."""
    groups: pd.DataFrame | None
    """The supplementary columns of anything else."""
    columns: Labels
    is_active: NDArray[np.bool_]
    """For each of all those columns."""

    def of_active_columns(self, values: Any) -> Any:
        """Cut values that are given in order for all the columns down to the active ones."""
        if np.ndim(values) != 1 or isinstance(values, pd.Series):
            return values
        return np.asarray(values)[self.is_active] if len(values) == len(self.columns) else values

    def of_variables(self, name: str, values: Any, default: float) -> Floats:
        """Pick the supplementary variables' own from values for the columns, if they have any."""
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
    table, code = unwrap(data)
    # The row labels of a lazy data frame are not known until it is loaded.
    if columns is not None or ((lazy := lazy_rows(table)) and lazy.columns is not None):
        table = load(table, "this option")
    table = as_pandas(table)
    data = Observations(table, code) if isinstance(data, Observations) else table
    variables = groups = active = None
    labels: Labels
    if isinstance(table, pd.DataFrame):
        labels = table.columns
    else:
        active = read_rows(data)
        labels = pd.RangeIndex(active.n_columns)
        what = f"the roles of {active.n_rows:,} rows and {len(labels):,} columns"
        require_memory(64.0 * (active.n_rows + len(labels)), what, "select fewer")
    extra = _selected("supplementary_columns", columns, labels, "column")
    if extra.any():
        positions = np.flatnonzero(extra)
        if isinstance(table, pd.DataFrame):
            numeric = np.array([_is_measured(table.iloc[:, j]) for j in positions.tolist()])
            groups = None if numeric.all() else table.iloc[:, positions[~numeric]]
            positions = positions[numeric]
        variables = read_rows(data, positions) if len(positions) else None
        active = read_rows(data, np.flatnonzero(~extra))
    elif active is None:
        active = read_rows(data)
    index = pd.RangeIndex(active.n_rows) if active.row_labels is None else active.row_labels
    is_supplementary = _selected("supplementary_rows", rows, index, "row")
    weights = _row_weights(row_weights, index, active.row_labels is not None, is_supplementary)
    return Roles(
        active._replace(lazy=None), weights, is_supplementary, variables, groups, labels, ~extra
    )


def _is_measured(column: Any) -> bool:
    """Tell numbers from categories, which ordered levels and True and False count as here."""
    discrete = isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b"
    if discrete or holds_numbers(column):
        return not discrete
    if column.dtype == object and any(isinstance(cell, float) for cell in column.dropna()):
        raise InputError(
            f"column {column.name!r} mixes numbers with text; mend it, or make it a category"
        )
    return False


def _selected(name: str, wanted: Any, labels: Labels, noun: str) -> NDArray[np.bool_]:
    if wanted is None:
        return np.zeros(len(labels), bool)
    is_one = not pd.api.types.is_list_like(wanted) or (
        isinstance(wanted, tuple) and labels.nlevels > 1
    )
    count = 1 if is_one else length_hint(wanted)
    require_memory(64.0 * count, f"the {count:,} labels of {name}", "name fewer")
    items = [wanted] if is_one else list(wanted)
    if not all(map(pd.api.types.is_hashable, items)):
        raise InputError(f"{name} needs labels or a mask, not {wanted!r:.60}")
    given = pd.Index(items, tupleize_cols=False)
    if given.dtype.kind == "b" and labels.dtype.kind != "b":
        if isinstance(wanted, pd.Series) and not wanted.index.equals(labels):
            raise InputError(f"{name} is a mask whose labels are not those of the {noun}s")
        if len(given) != len(labels):
            raise InputError(f"{name} as a mask needs an entry for each of {len(labels)} {noun}s")
        chosen = given.to_numpy(bool)
    else:
        labels = labels.to_flat_index()
        chosen = given.unique().get_indexer(labels) >= 0
        if unknown := given[labels[chosen].unique().get_indexer(given) < 0].tolist():
            raise InputError(f"{name} names {listing(unknown, noun)}, which the data lacks")
    if chosen.all():
        raise InputError(Option(name), f" leaves no {noun}s to analyse")
    return np.asarray(chosen)


def _row_weights(
    given: Any, index: Labels, labelled: bool, is_supplementary: NDArray[np.bool_]
) -> Floats | None:
    """Take a weight for every row, or for the active ones alone."""
    is_active = ~is_supplementary
    if given is None:
        return is_active.astype(np.float64) if is_supplementary.any() else None
    in_order = isinstance(given, pd.Series) and given.index.equals(index)
    by_name = labelled and isinstance(given, (pd.Series, Mapping)) and not in_order
    values = per_label("row_weights", given, index[is_active] if by_name else None, "row")
    if len(values) == len(index):
        values = values[is_active]
    if len(values) != is_active.sum():
        raise InputError(
            f"row_weights needs one number for each of the {is_active.sum()} rows, "
            f"and has {len(values)}"
        )
    if bad := index[is_active][~(np.isfinite(values) & (values >= 0))].tolist():
        raise InputError(
            Option("row_weights"), f" is negative, infinite or missing in {listing(bad, 'row')}"
        )
    if np.count_nonzero(values) < 2:
        raise InputError(Option("row_weights"), " must be positive in at least two rows")
    weights = np.zeros(len(index))
    weights[is_active] = values
    return weights
