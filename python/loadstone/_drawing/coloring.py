"""What `color=` means: one colour, a colour for each group, or a scale of numbers."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, is_color_like, to_rgba, to_rgba_array
from numpy.typing import ArrayLike

from loadstone._base import Floats, InputError, Series
from loadstone._base.leading import rank_largest
from loadstone._drawing.canvas import GREY, PALETTE, format_label
from loadstone._drawing.matching import Items, one_per_item
from loadstone._drawing.selection import Positions

Color: TypeAlias = str | int | ArrayLike | Series | None
Measures: TypeAlias = Mapping[Hashable, Callable[[], Series]]
"""These are the quantities that `color=` may name. Only the named one is computed."""

# With ten markers and seven colours, no two of the `_MOST_GROUPS` groups share both.
_MARKERS = "os^DvPX<d>"
# The line style changes each time that the colours repeat.
_LINES = ("-", "--", ":", "-.", (0, (8, 2, 1, 2, 1, 2)))
_MOST_GROUPS = 30
_MOST_CODES = 10  # Up to this many distinct whole numbers are treated as group codes.
# The scale is viridis without its palest end, in which text cannot be read on white.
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
            if len(members := among[codes == code]):
                yield group, members

    def styled_like(self, other: "Coloring") -> "Coloring":
        """Draw the groups that another colouring has as it does, and the rest in further styles."""
        known = {group.name: group for group in other.groups if not group.is_remainder}
        numbers = count(len(known))
        groups = [
            group
            if group.is_remainder
            else known.get(group.name) or _styled(group.name, next(numbers))
            for group in self.groups
        ]
        return self._replace(groups=groups)

    def colors(self, items: Positions) -> Floats:
        """Return the RGBA colour of each of these items."""
        if self.scale is not None and self.values is not None:
            return np.asarray(self.scale.to_rgba(self.values[items]))
        return to_rgba_array([group.color for group in self.groups])[self.codes[items]]


def parse_color(color: Any, default: str, items: Items, measures: Measures) -> Coloring:
    """Read `color=` for these rows or variables."""
    one_group, noun = np.zeros(len(items.labels), np.intp), items.noun
    color = default if color is None else color
    is_named = isinstance(color, (str, int)) and color in measures
    if not is_named and isinstance(color, (str, tuple)) and is_color_like(color):
        return Coloring([Group("", to_rgba(color))], one_group)
    if not is_named and not pd.api.types.is_list_like(color):
        choices = [*map(repr, measures), "a matplotlib colour", f"or a value for each {noun}"]
        message = f"unknown color={color!r}; give {', '.join(choices)}"
        if noun == "row" and isinstance(color, str):
            message += f". For a column of the data, pass color=data[{color!r}]"
            if measures:  # Only a PCA's rows have measures.
                message += ", or name it in pca's supplementary_columns if it is categorical"
        raise InputError(message)
    values = measures[color]() if is_named else one_per_item(color, items)
    title = "" if values.name is None else format_label(values.name)
    if pd.api.types.is_any_real_numeric_dtype(values):
        numbers = values.to_numpy(float, na_value=np.nan)
        finite = numbers[np.isfinite(numbers)]
        are_codes = (finite == finite.round()).all() and len(pd.unique(finite)) <= _MOST_CODES
        if len(finite) and (is_named or not are_codes):
            scale = ScalarMappable(Normalize(finite.min(), finite.max()), _SCALE)
            return Coloring([Group("", default)], one_group, title, numbers, scale)
    return Coloring(*_style_groups(values), title)


def _styled(name: str, number: int) -> Group:
    cycle, hue = divmod(number, len(PALETTE))
    marker, line = _MARKERS[number % len(_MARKERS)], _LINES[cycle % len(_LINES)]
    return Group(name, PALETTE[hue], marker, line=line)


def _style_groups(values: Series) -> tuple[list[Group], Positions]:
    """Style the largest groups. The rest, and items with no group, are grey."""
    try:
        codes, names = values.factorize(sort=True)
    except TypeError as error:
        raise InputError(f"color's values cannot be groups: {error}") from None
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    kept = np.sort(rank_largest(sizes.astype(float), _MOST_GROUPS))
    groups = [_styled(format_label(name), i) for i, name in enumerate(names[kept])]
    rest = Group("(other)" if len(kept) < len(names) else "(missing)", GREY, ".", True)
    renumbered = np.zeros(len(names) + 1, np.intp)  # The last entry serves the missing code, −1.
    renumbered[kept] = np.arange(1, len(kept) + 1)
    return [rest, *groups], renumbered[codes]
