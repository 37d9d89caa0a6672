"""Maps on two or three components: rows as points, and variables as arrows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrowPatch

from loadstone._base import Floats, Series
from loadstone._base.leading import rank_largest
from loadstone._base.options import choice, probability, whole_number
from loadstone._data.rows import Descriptions
from loadstone._drawing import canvas
from loadstone._drawing.coloring import Coloring
from loadstone._drawing.ellipses import SQUARED_RADII, EllipseKind, make_ellipse
from loadstone._drawing.labels import Labeller
from loadstone._drawing.selection import Positions, leading_first, note_subset, thin_points

_CROWD = 500
"""Above this many points, they are drawn more transparent."""
_MOST_VECTOR_POINTS = 2000
"""Above this many points, they are rasterised, which keeps vector files small."""
_MOST_POINTS = 50_000
"""Above this many points, those that would be hidden are not drawn."""
_FEW = 60
"""Up to this many items, each gets a label or an arrow."""
_LEADING = 10
"""Beyond `_FEW` items, this many get one by default."""
_MOST_LABELS = 500


class Layer(NamedTuple):
    """The coordinates of rows or of variables, their colours, and how many to label."""

    table: pd.DataFrame
    colors: Coloring
    labels: int | None

    def described(self, descriptions: Descriptions, wanted: bool) -> "Layer":
        """Add the descriptions of the longest arrows. With more, a map could not be read."""
        names = self.table.index
        leading = (
            names[self.ordered(select_longest(self.table, None))[:_LEADING]] if descriptions else ()
        )
        names = canvas.describe(names, descriptions, wanted, on_map=set(leading))
        return self._replace(table=self.table.set_axis(names))

    def ordered(self, chosen: Positions) -> Positions:
        """Put first the variables that get arrows. The longest might all lie along one axis."""
        if len(chosen) <= _FEW or self.labels is not None:
            return chosen
        return leading_first(self.table.to_numpy(), chosen, _LEADING)


class Map:
    """Axes for two or three components, each labelled with its share of the variance."""

    def __init__(self, ax: Axes | None, shares: Series) -> None:
        self._is_2d = len(shares) == 2
        self.ax = ax = canvas.axes(ax, (7, 6.2), None if self._is_2d else "3d")
        self.notes: list[str] = []
        self._labeller = Labeller(ax)
        self._legend_entries: list[tuple[Artist, str]] = []
        self._colorings: list[Coloring] = []
        self._bars_left = 1.03 if self._is_2d else 1.08
        for side, (name, share) in zip("xyz", shares.items(), strict=False):
            label = f"{canvas.format_label(name)} ({share:.1%})"
            getattr(ax, f"set_{side}label")(label, **canvas.LITERAL)
        if self._is_2d:
            ax.axhline(0, color=canvas.FAINT, linewidth=0.8, zorder=0)
            ax.axvline(0, color=canvas.FAINT, linewidth=0.8, zorder=0)
        else:
            ax.locator_params(nbins=4)

    def finish(self) -> Axes:
        """Give all axes one scale, and add the caption, legend and colour bars."""
        ax = self.ax
        if self._is_2d:
            ax.update_datalim([(0, 0)])
            ax.update_datalim(ax.dataLim.expanded(1.08, 1.08).get_points())  # Labels need room.
            ax.margins(0.02)
            ax.autoscale_view()
        else:
            ax.set_box_aspect((1, 1, 0.85), zoom=0.9)  # type: ignore[arg-type, call-arg]
        # Axes that share both limits can only change their shape.
        shared = ax.get_shared_x_axes().get_siblings(ax), ax.get_shared_y_axes().get_siblings(ax)
        ax.set_aspect("equal", adjustable="datalim" if min(map(len, shared)) == 1 else "box")
        if any(colors.scale for colors in self._colorings):
            ax.set_anchor("E")  # Otherwise constrained layout squeezes a square box's colour bars.
        canvas.caption(ax, *self.notes)
        if self._legend_entries:
            titles = [colors.title for colors in self._colorings if len(colors.groups) > 1]
            canvas.legend(ax, self._legend_entries, ", ".join(filter(None, titles)))
        left = self._bars_left
        for colors in self._colorings:
            if colors.scale is not None:
                canvas.color_bar(ax, colors.scale, colors.title, left)
                left += 0.2
        return ax

    def rows(self, layer: Layer, is_backdrop: bool = False) -> None:
        """Draw rows as points, and label those farthest out. A crowded backdrop is paler."""
        values = layer.table.to_numpy()
        squared_lengths = (values**2).sum(axis=1)
        observed = np.flatnonzero(~np.isnan(squared_lengths))
        is_crowded = len(observed) > _CROWD
        self._scatter(values, observed, layer.colors, 0.5 if is_backdrop and is_crowded else 1)
        labelled = rank_largest(squared_lengths, _label_count(layer.labels, len(observed)))
        if is_crowded and len(labelled):  # Labelled points are redrawn larger, to be found easily.
            self._scatter(values, labelled, layer.colors)
        for i in labelled:
            self._labeller.add(values[i], layer.table.index[i], canvas.INK, size=7.5)
        self._add_legend(layer.colors, observed, with_markers=True)

    def projected_rows(self, layer: Layer, fitted: Coloring) -> None:
        """Draw new rows with an outline. A group that is among the `fitted` keeps its style."""
        values, colors = layer.table.to_numpy(), layer.colors
        chosen = select_longest(layer.table, None)
        has_groups = len(colors.groups) > 1
        if has_groups:
            colors = colors.styled_like(fitted)
        outline: dict[str, Any] = {"edgecolors": canvas.INK, "linewidths": 0.6, "zorder": 2.2}
        for group, members in colors.members(chosen):
            self.ax.scatter(
                values[members, 0],
                values[members, 1],
                color=colors.colors(members),
                marker=group.marker,
                s=np.clip(400 / np.sqrt(len(chosen)), 8, 40),
                rasterized=len(chosen) > _MOST_VECTOR_POINTS,
                **outline,
            )
            if has_groups and group not in fitted.groups:
                self._add_entry(
                    group.name, color=group.color, marker=group.marker, ls="", mec=canvas.INK
                )
        face = "none" if has_groups or colors.scale else colors.groups[0].color
        self._add_entry("Projected", marker="o", ls="", mfc=face, mec=canvas.INK)
        if colors.scale:
            self._colorings.append(colors)
        self._labeller.avoid_points(values[chosen])
        self._label_supplementary(layer.table, chosen[: _label_count(layer.labels, len(chosen))])

    def ellipses(self, layer: Layer, kind: EllipseKind | None, level: float) -> None:
        """Draw an ellipse for each group of rows."""
        level = probability("level", level)
        if kind is None:
            return
        squared_radius, values = choice("ellipse", kind, SQUARED_RADII), layer.table.to_numpy()
        for group, members in layer.colors.members(np.flatnonzero(~np.isnan(values[:, 0]))):
            patch = make_ellipse(values[members], squared_radius, level, group.color)
            if patch and not group.is_remainder:
                patch.set_linestyle(group.line)
                self.ax.add_patch(patch)
        self.notes.append(f"{100 * level:g}% {kind} ellipses")

    def variables(self, layer: Layer, chosen: Positions) -> None:
        """Draw the chosen variables, which come longest first. Those without an arrow are dots."""
        (table, colors, labels), chosen = layer, layer.ordered(chosen)
        values, drawn = table.to_numpy(), _select_arrows(chosen, labels)
        labelled = _label_count(labels, len(chosen))
        self._scatter(values, chosen[len(drawn) :], colors, fade=0.5)
        for rank, (i, color) in enumerate(zip(drawn, colors.colors(drawn), strict=True)):
            self._draw_arrow(values[i], color, "-")
            if rank < labelled:
                self._labeller.add(values[i], table.index[i], color, size=8.5)
        self._add_legend(colors, chosen, with_markers=False)
        self.notes.append(note_subset(len(chosen), len(table), "variables"))

    def biplot(self, rows: Layer, variables: Layer, chosen: Positions) -> None:
        """Draw both, with the arrows stretched as far out as the rows, on axes of their own."""
        # Dots would be mistaken for rows.
        chosen = _select_arrows(variables.ordered(chosen), variables.labels)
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
        """Draw the longest supplementary variables as dashed arrows."""
        values, chosen = table.to_numpy(), select_longest(table, None)
        drawn = _select_arrows(chosen, labels)
        for i in drawn:
            self._draw_arrow(values[i], canvas.INK, "--")
        self._label_supplementary(table, chosen[: _label_count(labels, len(chosen))])
        self._add_entry("Supplementary", color=canvas.INK, linestyle="--", linewidth=1)
        self.notes.append(note_subset(len(drawn), len(chosen), "supplementary variables"))

    def supplementary_points(
        self, table: pd.DataFrame, name: str, marker: str, labels: int | None
    ) -> None:
        """Draw rows or the centres of categories with a hollow marker, which active rows lack."""
        chosen = select_longest(table, None)
        values = table.to_numpy()[chosen]
        style: dict[str, Any] = {"marker": marker, "mfc": "none", "ls": ""}
        self.ax.plot(
            *values.T,
            color=canvas.INK,
            markersize=7 if len(values) <= _FEW else 3,
            rasterized=len(values) > _MOST_VECTOR_POINTS,
            **style,
        )
        self._labeller.avoid_points(values)
        self._label_supplementary(table, chosen[: _label_count(labels, len(chosen))])
        self._add_entry(name, color=canvas.INK, **style)

    def unit_circle(self) -> None:
        """Draw the bound on the arrows of standardised variables."""
        self.ax.add_patch(Circle((0, 0), 1, fill=False, color=canvas.GREY, linewidth=0.8))

    def _scatter(self, values: Floats, items: Positions, colors: Coloring, fade: float = 1) -> None:
        count = len(items)
        scatter: Any = self.ax.scatter  # It takes two or three coordinates.
        if count > _MOST_POINTS:
            items = items[thin_points(values[items])]
        for group, members in colors.members(items):
            scatter(
                *values[members].T,
                color=group.color if colors.scale is None else colors.colors(members),
                marker=group.marker,
                s=np.clip(400 / np.sqrt(count), 2, 30),
                alpha=fade * (0.9 if count <= _CROWD else 0.6),
                linewidths=0,
                rasterized=count > _MOST_VECTOR_POINTS,
                **{} if self._is_2d else {"depthshade": False},
            )
        self._labeller.avoid_points(values[items])

    def _draw_arrow(self, tip: Floats, color: Any, style: Any) -> None:
        head: Any = {"arrowstyle": "-|>", "mutation_scale": 9, "shrinkA": 0, "shrinkB": 0}
        arrow = FancyArrowPatch((0, 0), tuple(tip), color=color, linestyle=style, **head)
        self.ax.add_artist(arrow).set(linewidth=1, zorder=2.4, in_layout=False)
        self.ax.update_datalim([tuple(tip)])
        self._labeller.avoid_arrow(tip)

    def _add_legend(self, colors: Coloring, items: Positions, with_markers: bool) -> None:
        self._colorings.append(colors)
        if len(colors.groups) > 1:
            groups = [group for group, _ in colors.members(items)]
            for group in sorted(groups, key=lambda group: group.is_remainder):
                style = {"marker": group.marker, "ls": "", "mew": 0} if with_markers else {}
                self._add_entry(group.name, color=group.color, **style)

    def _add_entry(self, name: str, **style: Any) -> None:
        self._legend_entries.append((Line2D([], [], **style), name))

    def _label_supplementary(self, table: pd.DataFrame, items: Positions) -> None:
        for label, anchor in zip(table.index[items], table.to_numpy()[items], strict=True):
            self._labeller.add(anchor, label, canvas.INK, size=8.5, emphasize=True)


def select_longest(table: pd.DataFrame, top: int | None, allowed: Any = True) -> Positions:
    """Choose the `top` allowed variables that have the longest arrows."""
    count = len(table) if top is None else whole_number("top", top, 1)
    return rank_largest(np.where(allowed, (table.to_numpy() ** 2).sum(axis=1), np.nan), count)


def _label_count(labels: int | None, total: int) -> int:
    if labels is None:
        return total if total <= _FEW else _LEADING
    return whole_number("labels", labels, 0, _MOST_LABELS)


def _select_arrows(chosen: Positions, labels: int | None) -> Positions:
    if len(chosen) <= _FEW:
        return chosen
    return chosen[: max(_label_count(labels, len(chosen)), _LEADING)]
