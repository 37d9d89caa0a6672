"""pandas' DataFrame and Series. Their columns are matched by name."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from loadstone._base import Floats, InputError, Labels, MissingCodes
from loadstone._data.cells import Panel, array_cells, frame_panels, table_cells
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.labels import positions_of
from loadstone._data.rows import CategoryTypes, Descriptions, Rows


class FrameAdapter(Adapter):
    """A DataFrame is read in place, except for a small one."""

    def accepts(self, data: Any) -> bool:
        return isinstance(data, pd.DataFrame)

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        panels = tuple(frame_panels(data, positions))
        columns = data.columns.copy(deep=True) if positions is None else data.columns[positions]
        types = category_types(data, positions, panels)
        index, texts = data.index.copy(deep=True), descriptions_of(data, columns)
        return Rows(panels, len(data), missing_codes, index, columns, types, descriptions=texts)

    def read_new(
        self, data: Any, missing_codes: MissingCodes, columns: Labels | None, types: CategoryTypes
    ) -> tuple[Rows, bool]:
        order = None if columns is None else positions_of(columns, data.columns, "the new data")
        positions = None if isinstance(order, slice) else order
        panels = frame_panels(_with_categories(data, columns, types), positions)
        return Rows(tuple(panels), len(data), missing_codes, data.index.view()), False

    def wrap(self, data: Any, values: Floats, labels: Labels) -> Any:
        return pd.DataFrame(values, data.index.view(), labels.view(), copy=False)


FRAMES = FrameAdapter()


class SeriesAdapter(Adapter):
    """A Series is one column to a fit, and one row to a fitted model."""

    def accepts(self, data: Any) -> bool:
        return isinstance(data, pd.Series)

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        return FRAMES.read(data.to_frame(), missing_codes, positions)

    def read_new(
        self, data: Any, missing_codes: MissingCodes, columns: Labels | None, types: CategoryTypes
    ) -> tuple[Rows, bool]:
        if columns is not None:
            data = data.iloc[positions_of(columns, data.index, "the new row")]
        if data.dtype.kind in "biuf":
            panel = array_cells(data)[None]
        else:
            panel = table_cells(_with_categories(data.to_frame().T, None, types))
        label = None if data.name is None else pd.Index([data.name])
        return Rows((panel,), 1, missing_codes, label), True

    def wrap(self, data: Any, values: Floats, labels: Labels) -> Any:
        return pd.Series(values, labels.view(), name=data.name, copy=False)


def descriptions_of(frame: pd.DataFrame, columns: Labels) -> Descriptions:
    """Return the text that `attrs["descriptions"]` has for these columns."""
    texts = frame.attrs.get("descriptions")
    if not isinstance(texts, Mapping):
        return {}
    return {name: text for name in columns if isinstance(text := texts.get(name), str) and text}


def category_types(
    frame: pd.DataFrame, positions: Positions = None, panels: tuple[Panel, ...] = ()
) -> CategoryTypes:
    """Find the categorical columns. Each is its own panel, so there are none if all are wider."""
    if panels and all(panel.shape[1] > 1 for panel in panels):
        return {}
    chosen = slice(None) if positions is None else positions
    dtypes = frame.dtypes.to_numpy()[chosen]
    objects = [j for j, dtype in enumerate(dtypes) if dtype.kind == "O"]
    named = zip(frame.columns[chosen][objects], dtypes[objects], strict=True)
    return {name: dtype for name, dtype in named if isinstance(dtype, pd.CategoricalDtype)}


def _with_categories(
    new: pd.DataFrame, columns: Labels | None, types: CategoryTypes
) -> pd.DataFrame:
    """Give columns the fit's categories, so that each level keeps its numeric code."""
    for name, dtype in types.items():
        if not new[name].dropna().isin(dtype.categories).all():
            raise InputError(f"the new data has a level that the fit did not, in column {name!r}")
    to_decode = list(types)
    if columns is not None:  # Where the fit had plain numbers, a level counts as its own value.
        dtypes = zip(new.columns, new.dtypes.to_numpy(), strict=True)
        to_decode += [n for n, t in dtypes if isinstance(t, pd.CategoricalDtype) and n in columns]
    return new.astype(dict.fromkeys(to_decode, object)).astype(types) if to_decode else new
