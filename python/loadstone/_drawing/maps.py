"""The layers of a map: rows as points, and variables as arrows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.patches import Circle

from loadstone._base.options import choice, probability, whole_number
from loadstone._drawing import canvas
from loadstone._drawing.coloring import Coloring
from loadstone._drawing.ellipses import SQUARED_RADII, EllipseKind, ellipse_of
from loadstone._drawing.plane import CROWD, MOST_VECTOR_POINTS, Plane
from loadstone._drawing.selection import Positions, leading, part

_FEW = 60
"""So many can all have a label, or an arrow."""
_LEADING = 10
_MOST_LABELS = 500


class Layer(NamedTuple):
    """The coordinates of rows or of variables, their colours, and how many to label."""

    table: pd.DataFrame
    colors: Coloring
    labels: int | None


class Map(Plane):
    """Chooses what of each layer is drawn and labelled."""

    def rows(self, layer: Layer, is_backdrop: bool = False) -> None:
        """Draw rows as points, and label those farthest out. A crowded backdrop is paler."""
        values = layer.table.to_numpy()
        lengths = (values**2).sum(axis=1)
        present = np.flatnonzero(~np.isnan(lengths))
        self._dots(
            values, present, layer.colors, 0.5 if is_backdrop and len(present) > CROWD else 1
        )
        labelled = leading(lengths, _label_count(layer.labels, len(present)))
        if len(present) > CROWD and len(labelled):  # again, large enough to find by their labels
            self._dots(values, labelled, layer.colors)
        for i in labelled:
            self._labeller.add(values[i], layer.table.index[i], canvas.INK, size=7.5)
        self._key(layer.colors, present, with_markers=True)

    def ellipses(self, layer: Layer, kind: EllipseKind | None, level: float) -> None:
        """Draw an ellipse for each group of rows."""
        level = probability("level", level)
        if kind is None:
            return
        rule, values = choice("ellipse", kind, SQUARED_RADII), layer.table.to_numpy()
        for group, members in layer.colors.members(np.flatnonzero(~np.isnan(values[:, 0]))):
            patch = ellipse_of(values[members], rule, level, group.color)
            if patch and not group.is_remainder:
                patch.set_linestyle(group.line)
                self.ax.add_patch(patch)
        self.notes.append(f"{100 * level:g}% {kind} ellipses")

    def variables(self, layer: Layer, chosen: Positions) -> None:
        """Draw the chosen variables, which come longest first. Of many, most are only dots."""
        table, colors, labels = layer
        values, drawn = table.to_numpy(), _with_arrows(chosen, labels)
        labelled = _label_count(labels, len(chosen))
        self._dots(values, chosen[len(drawn) :], colors, fade=0.5)
        for rank, (i, color) in enumerate(zip(drawn, colors.colors(drawn), strict=True)):
            self._arrow(values[i], color, "-")
            if rank < labelled:
                self._labeller.add(values[i], table.index[i], color, size=8.5)
        self._key(colors, chosen, with_markers=False)
        self.notes.append(part(len(chosen), len(table), "variables"))

    def biplot(self, rows: Layer, variables: Layer, chosen: Positions) -> None:
        """Draw both, with the arrows stretched as far out as the rows, on axes of their own."""
        chosen = _with_arrows(chosen, variables.labels)  # dots would be taken for rows
        reach = np.nanmax(np.abs(rows.table.to_numpy()))
        length = np.abs(variables.table.to_numpy()[chosen]).max()
        stretch = float(0.85 * reach / length) if reach and length else 1.0
        colors = variables.colors
        is_plain = len(colors.groups) == 1 and colors.scale is None
        ink = colors.groups[0].color if is_plain else canvas.INK
        canvas.second_scale(self.ax, "top", 1 / stretch, ink)
        canvas.second_scale(self.ax, "right", 1 / stretch, ink)
        self._bars_left = 1.14
        self.variables(variables._replace(table=variables.table * stretch), chosen)
        self.rows(rows, is_backdrop=True)

    def supplementary_variables(self, table: pd.DataFrame, labels: int | None) -> None:
        """Draw the longest as dashed arrows."""
        values, chosen = table.to_numpy(), longest(table, None)
        drawn = _with_arrows(chosen, labels)
        for i in drawn:
            self._arrow(values[i], canvas.INK, "--")
        self._label_supplementary(table, chosen[: _label_count(labels, len(chosen))])
        self._entry("Supplementary", color=canvas.INK, linestyle="--", linewidth=1)
        self.notes.append(part(len(drawn), len(chosen), "supplementary variables"))

    def supplementary_points(
        self, table: pd.DataFrame, name: str, marker: str, labels: int | None
    ) -> None:
        """Draw rows or the centres of categories with a hollow marker, which active rows lack."""
        chosen = longest(table, None)
        values = table.to_numpy()[chosen]
        look: dict[str, Any] = {"marker": marker, "mfc": "none", "ls": ""}
        self.ax.plot(
            *values.T,
            color=canvas.INK,
            markersize=7 if len(values) <= _FEW else 3,
            rasterized=len(values) > MOST_VECTOR_POINTS,
            **look,
        )
        self._labeller.avoid_points(values)
        self._label_supplementary(table, chosen[: _label_count(labels, len(chosen))])
        self._entry(name, color=canvas.INK, **look)

    def unit_circle(self) -> None:
        """Draw the bound on the arrows of standardised variables."""
        self.ax.add_patch(Circle((0, 0), 1, fill=False, color=canvas.GREY, linewidth=0.8))

    def _label_supplementary(self, table: pd.DataFrame, items: Positions) -> None:
        for label, anchor in zip(table.index[items], table.to_numpy()[items], strict=True):
            self._labeller.add(anchor, label, canvas.INK, size=8.5, stands_out=True)


def longest(table: pd.DataFrame, top: int | None, allowed: Any = True) -> Positions:
    """Choose the `top` allowed variables that have the longest arrows."""
    count = len(table) if top is None else whole_number("top", top, 1)
    return leading(np.where(allowed, (table.to_numpy() ** 2).sum(axis=1), np.nan), count)


def _label_count(labels: int | None, total: int) -> int:
    if labels is None:
        return total if total <= _FEW else _LEADING
    return whole_number("labels", labels, 0, _MOST_LABELS)


def _with_arrows(chosen: Positions, labels: int | None) -> Positions:
    if len(chosen) <= _FEW:
        return chosen
    return chosen[: max(_label_count(labels, len(chosen)), _LEADING)]
