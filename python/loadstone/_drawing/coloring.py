"""What `color=` means: one colour, a colour for each group, or a scale of numbers."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, is_color_like, to_rgba, to_rgba_array
from numpy.typing import ArrayLike

from loadstone._base import Floats, InputError, Labels, Series, listing
from loadstone._drawing.canvas import GREY, PALETTE, shown
from loadstone._drawing.selection import Positions, leading

Color: TypeAlias = str | int | ArrayLike | Series | None
Measures: TypeAlias = Mapping[Hashable, Callable[[], Series]]
"""What `color=` may name, each computed only if it is named."""

# Ten markers against seven colours: no two of the groups that are told apart share both.
_MARKERS = "os^DvPX<d>"
# One for each round of the colours.
_LINES = ("-", "--", ":", "-.", (0, (8, 2, 1, 2, 1, 2)))
_MOST_GROUPS = 30
_MOST_CODES = 10
# Viridis without its palest end, in which text cannot be read on white.
_SCALE = ListedColormap(colormaps["viridis"](np.linspace(0.74, 0, 256))).with_extremes(bad=GREY)


class Group(NamedTuple):
    """How the members of a group are drawn."""

    name: str
    color: Any
    marker: str = "o"
    is_remainder: bool = False
    line: Any = "-"


class Coloring(NamedTuple):
    """Each item's group and, for a scale, its number. Without groups, all are in one."""

    groups: list[Group]
    codes: Positions
    title: str = ""
    values: Floats | None = None
    scale: ScalarMappable | None = None

    def members(self, among: Positions) -> Iterator[tuple[Group, Positions]]:
        """Split these items by group."""
        codes = self.codes[among]
        for code, group in enumerate(self.groups):
            if len(found := among[codes == code]):
                yield group, found

    def colors(self, items: Positions) -> Floats:
        """Return the RGBA colour of each of these items."""
        if self.scale is not None and self.values is not None:
            return np.asarray(self.scale.to_rgba(self.values[items]))
        return to_rgba_array([group.color for group in self.groups])[self.codes[items]]


def coloring(color: Any, default: str, index: Labels, measures: Measures, noun: str) -> Coloring:
    """Read `color=` for the rows or variables with these labels."""
    together = np.zeros(len(index), np.intp)
    color = default if color is None else color
    is_named = isinstance(color, (str, int)) and color in measures
    if not is_named and isinstance(color, (str, tuple)) and is_color_like(color):
        return Coloring([Group("", to_rgba(color))], together)
    if not is_named and not pd.api.types.is_list_like(color):
        choices = [*map(repr, measures), "a matplotlib colour", f"or a value for each {noun}"]
        message = f"unknown color={color!r}; give {', '.join(choices)}"
        if noun == "row" and isinstance(color, str):
            message += f". For a column of the data, pass color=data[{color!r}]"
            if measures:  # only a PCA's rows have any
                message += ", or name it in pca's supplementary_columns if it is categorical"
        raise InputError(message)
    values = measures[color]() if is_named else _aligned(color, index, noun)
    title = "" if values.name is None else shown(values.name)
    if pd.api.types.is_any_real_numeric_dtype(values):
        numbers = values.to_numpy(float, na_value=np.nan)
        known = numbers[np.isfinite(numbers)]
        are_codes = (known == known.round()).all() and len(pd.unique(known)) <= _MOST_CODES
        if len(known) and (is_named or not are_codes):
            scale = ScalarMappable(Normalize(known.min(), known.max()), _SCALE)
            return Coloring([Group("", default)], together, title, numbers, scale)
    return Coloring(*_grouped(values), title)


def _aligned(color: Any, index: Labels, noun: str) -> Series:
    """Match a Series or mapping by label, and anything else by position."""
    if isinstance(color, Mapping):
        color = pd.Series(color)
    if not isinstance(color, pd.Series):
        if getattr(color, "ndim", 1) != 1 or isinstance(color, set):
            raise InputError(f"color needs one value for each {noun}, in a sequence or a Series")
        values: Series = pd.Series(color).infer_objects()
        if len(values) != len(index):
            raise InputError(f"color has {len(values):,} values for {len(index):,} {noun}s")
        return values
    if color.index.equals(index):
        return color.infer_objects()
    if not color.index.is_unique:
        raise InputError("color cannot be matched by label, as its index has duplicates")
    found = color.index.get_indexer(index)
    if (found < 0).any():
        raise InputError(f"color lacks {listing(index[found < 0].tolist(), noun)}")
    return color.iloc[found].infer_objects()


def _grouped(values: Series) -> tuple[list[Group], Positions]:
    """Style the largest groups. The rest, and items with no group, are grey."""
    try:
        codes, names = values.factorize(sort=True)
    except TypeError as error:
        raise InputError(f"color's values cannot be groups: {error}") from None
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    kept = np.sort(leading(sizes.astype(float), _MOST_GROUPS))
    groups = [
        Group(
            shown(name),
            PALETTE[i % len(PALETTE)],
            _MARKERS[i % len(_MARKERS)],
            line=_LINES[i // len(PALETTE)],
        )
        for i, name in enumerate(names[kept])
    ]
    rest = Group("(other)" if len(kept) < len(names) else "(missing)", GREY, ".", True)
    renumbered = np.zeros(len(names) + 1, np.intp)  # the last is for the code −1, of no group
    renumbered[kept] = np.arange(1, len(kept) + 1)
    return [rest, *groups], renumbered[codes]
