"""Maps of a few components: rows as points, and variables as arrows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrowPatch

from loadstone._options import choice, probability, whole_number
from loadstone._plots import canvas
from loadstone._plots.coloring import Coloring
from loadstone._plots.ellipses import SQUARED_RADII, EllipseKind, ellipse_of
from loadstone._plots.labels import Labeller
from loadstone._plots.selection import Positions, leading, one_per_cell, part
from loadstone._types import Floats, Series

_FEW = 60
"""So many can all have a label, or an arrow."""
_LEADING = 10
_MOST_LABELS = 500
_CROWD = 500
"""More points than this are paler."""
_MOST_VECTOR_POINTS = 2000
_MOST_POINTS = 50_000


class Layer(NamedTuple):
    """The coordinates of rows or of variables, their colours, and how many to label."""

    table: pd.DataFrame
    colors: Coloring
    labels: int | None


class Map:
    """Layers over the components whose shares of variance are given. `finish` draws the keys."""

    def __init__(self, ax: Axes | None, shares: Series) -> None:
        self._is_flat = len(shares) == 2
        self.ax = ax = canvas.axes(ax, (7, 5.8), None if self._is_flat else "3d")
        self.notes: list[str] = []
        self._labeller = Labeller(ax)
        self._entries: list[tuple[Artist, str]] = []
        self._colorings: list[Coloring] = []
        self._keys_left = 1.03 if self._is_flat else 1.08
        for side, (name, share) in zip("xyz", shares.items(), strict=False):
            ax.set(**{f"{side}label": f"{name} ({share:.1%})"})
        if self._is_flat:
            ax.axhline(0, color=canvas.FAINT, linewidth=0.8, zorder=0)
            ax.axvline(0, color=canvas.FAINT, linewidth=0.8, zorder=0)
        else:
            ax.locator_params(nbins=4)

    def rows(self, layer: Layer, is_backdrop: bool = False) -> None:
        """Draw rows as points, and label those farthest out. A crowded backdrop is paler."""
        values = layer.table.to_numpy()
        lengths = (values**2).sum(axis=1)
        present = np.flatnonzero(~np.isnan(lengths))
        self._dots(
            values, present, layer.colors, 0.5 if is_backdrop and len(present) > _CROWD else 1
        )
        labelled = leading(lengths, _label_count(layer.labels, len(present)))
        if len(present) > _CROWD and len(labelled):  # again, large enough to find by their labels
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
        self._keys_left = 1.14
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
            rasterized=len(values) > _MOST_VECTOR_POINTS,
            **look,
        )
        self._labeller.avoid_points(values)
        self._label_supplementary(table, chosen[: _label_count(labels, len(chosen))])
        self._entry(name, color=canvas.INK, **look)

    def unit_circle(self) -> None:
        """Draw the bound on the arrows of standardised variables."""
        self.ax.add_patch(Circle((0, 0), 1, fill=False, color=canvas.GREY, linewidth=0.8))

    def finish(self) -> Axes:
        """Give all axes one scale, and add the caption, legend and colour bars."""
        ax = self.ax
        if self._is_flat:
            ax.update_datalim([(0, 0)])
            ax.update_datalim(ax.dataLim.expanded(1.08, 1.08).get_points())  # room for labels
            ax.margins(0.02)
            ax.autoscale_view()
        else:
            ax.set_box_aspect((1, 1, 0.85), zoom=0.9)  # type: ignore[arg-type, call-arg]
        # Axes that share both limits can only change their shape.
        shared = ax.get_shared_x_axes().get_siblings(ax), ax.get_shared_y_axes().get_siblings(ax)
        ax.set_aspect("equal", adjustable="datalim" if min(map(len, shared)) == 1 else "box")
        if self._entries or any(colors.scale for colors in self._colorings):
            ax.set_anchor("E")  # else constrained layout leaves a square box's keys too little room
        canvas.caption(ax, *self.notes)
        left = self._keys_left
        if self._entries:
            titles = [colors.title for colors in self._colorings if len(colors.groups) > 1]
            canvas.legend(ax, self._entries, ", ".join(filter(None, titles)), left)
        for colors in self._colorings:
            if colors.scale is not None:
                canvas.color_bar(ax, colors.scale, colors.title, left, 0.4 if self._entries else 1)
                left += 0.2
        return ax

    def _dots(self, values: Floats, items: Positions, colors: Coloring, fade: float = 1) -> None:
        count = len(items)
        scatter: Any = self.ax.scatter  # it takes two coordinates, or three
        if count > _MOST_POINTS:
            items = items[one_per_cell(values[items])]
        for group, members in colors.members(items):
            scatter(
                *values[members].T,
                color=group.color if colors.scale is None else colors.colors(members),
                marker=group.marker,
                s=np.clip(400 / np.sqrt(count), 2, 30),
                alpha=fade * (0.9 if count <= _CROWD else 0.6),
                linewidths=0,
                rasterized=count > _MOST_VECTOR_POINTS,
                **{} if self._is_flat else {"depthshade": False},
            )
        self._labeller.avoid_points(values[items])

    def _arrow(self, tip: Floats, color: Any, style: Any) -> None:
        arrow = FancyArrowPatch(
            (0, 0),
            tuple(tip),
            arrowstyle="-|>",
            mutation_scale=9,
            shrinkA=0,
            shrinkB=0,
            color=color,
            linestyle=style,
            linewidth=1,
            zorder=2.4,
            in_layout=False,
        )
        self.ax.add_artist(arrow)
        self.ax.update_datalim([tuple(tip)])
        self._labeller.avoid_arrow(tip)

    def _label_supplementary(self, table: pd.DataFrame, items: Positions) -> None:
        for label, anchor in zip(table.index[items], table.to_numpy()[items], strict=True):
            self._labeller.add(anchor, label, canvas.INK, size=8.5, stands_out=True)

    def _key(self, colors: Coloring, items: Positions, with_markers: bool) -> None:
        self._colorings.append(colors)
        if len(colors.groups) > 1:
            groups = [group for group, _ in colors.members(items)]
            for group in sorted(groups, key=lambda group: group.is_remainder):
                look = {"marker": group.marker, "ls": "", "mew": 0} if with_markers else {}
                self._entry(group.name, color=group.color, **look)

    def _entry(self, name: str, **look: Any) -> None:
        self._entries.append((Line2D([], [], **look), name))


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
