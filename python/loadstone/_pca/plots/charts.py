"""`PCAResult.plot`: the charts of a PCA, beside its maps."""

from functools import partial
from typing import Any, Literal

from matplotlib.axes import Axes

from loadstone._base import Series
from loadstone._base.leading import rank_largest
from loadstone._base.options import choice, whole_number
from loadstone._drawing import canvas, charts
from loadstone._drawing.ellipses import default_ellipse
from loadstone._drawing.matching import match_values
from loadstone._drawing.selection import Components, note_subset
from loadstone._pca.geometry import RowTables, VariableTables
from loadstone._pca.plots.maps import PCAMaps, join_names, pool_contributions, sum_cos2
from loadstone._report.report import Figure, list_figure_size
from loadstone._rotation.plots import LoadingPlots


class PCAPlots(PCAMaps, LoadingPlots):
    """The plots of a PCA. Each takes `ax=` and returns the Axes; a call of this is `scree`.

    Components are given by name, or by number from 1.
    """

    def scree(self, *, top: int = 20, ax: Axes | None = None) -> Axes:
        """Draw the first `top` eigenvalues, their shares of the variance, and the mean of all."""
        fit = self._fit
        table = fit.variance.iloc[: whole_number("top", top, 1)]
        ax = charts.numbered_axes(ax, len(table), "Component", "Eigenvalue")
        values = table["eigenvalue"].to_numpy()
        ax.bar(range(1, len(table) + 1), values, 0.72, color=canvas.BLUE)
        mean = fit.total_variance / len(fit.scale)
        # The legend gives the value, because with many variables the line merges with the axis.
        line = ax.axhline(mean, **canvas.GUIDE, label=f"Mean eigenvalue: {mean:.4g}")
        ax.margins(y=0.1)
        width, height = canvas.cell_size(ax, len(table), 1)
        if (size := min(8.5, width / 3.8)) >= 6:
            label_height = (size + 4) / height * ax.get_ylim()[1]  # This is in data units.
            for x, (value, share) in enumerate(zip(values, table["proportion"], strict=True), 1):
                y = mean if value < mean < value + label_height else value  # It avoids the line.
                label = ax.annotate(f"{share:.1%}", (x, y), (0, 2), textcoords="offset points")
                label.set(ha="center", va="bottom", size=size)
        ax.legend(handles=[line], loc="upper right", frameon=False, fontsize=9)
        canvas.second_scale(ax, "right", 100 / fit.total_variance).set_ylabel("Variance (%)")
        canvas.caption(ax, note_subset(len(table), fit.n_components, "components"))
        return ax

    __call__ = scree  # type: ignore[assignment]

    def cumulative(self, *, ax: Axes | None = None) -> Axes:
        """Draw the share of the variance that the first 1, 2, … components explain."""
        shares = 100 * self._fit.variance["cumulative"].to_numpy()
        count = len(shares)
        ax = charts.numbered_axes(ax, count, "Number of components", "Cumulative variance (%)")
        marker = "o" if count <= 70 else ""
        ax.plot(range(1, count + 1), shares, color=canvas.BLUE, marker=marker, markersize=4)
        ax.set_ylim(0, max(100, shares.max()) + 4)
        ax.grid(axis="y", color=canvas.FAINT, linewidth=0.5)
        return ax

    def contributions(
        self,
        component: Components = 1,
        *,
        of: Literal["variables", "rows"] = "variables",
        top: int = 20,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the `top` contributions to a component, or to several weighted by eigenvalue."""
        names = self._check_components(component)
        values = pool_contributions(self._tables(of), self._fit.eigenvalues[names])
        xlabel = f"Contribution to {join_names(names)} (%)"
        note = f"Dashed: if all {of} contributed equally"
        ax = _draw_ranked(ax, self._described(values, of, descriptions), top, of, xlabel, note)
        ax.axvline(100 / values.count(), **canvas.GUIDE)
        return ax

    def cos2(
        self,
        component: Components = 1,
        *,
        of: Literal["variables", "rows"] = "variables",
        top: int = 20,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the `top` values of cos2 on a component, or summed over several."""
        names = self._check_components(component)
        values = self._described(sum_cos2(self._tables(of), names), of, descriptions)
        ax = _draw_ranked(ax, values, top, of, f"cos² on {join_names(names)}")
        ax.set_xlim(0, 1)
        return ax

    def _tables(self, of: str) -> RowTables | VariableTables:
        by_row = choice("of", of, {"variables": False, "rows": True})
        return self._fit.rows if by_row else self._fit.variables

    def _described(self, values: Series, of: str, wanted: bool) -> Series:
        texts = self._descriptions if of == "variables" else {}
        return values.set_axis(canvas.describe(values.index, texts, wanted))

    def _figures(self, color: Any) -> list[Figure]:
        """List the figures of the report."""
        fit, leading_two = self._fit, self._fit.eigenvalues.iloc[:2]
        names = leading_two.index[leading_two > 0].tolist()
        plane, loadings, square = " and ".join(names), fit.loadings, (6, 6)
        caption = "The share of the variance that the first components explain."
        figures = [
            Figure("Scree plot: the variance of each component.", self.scree, (6, 4)),
            Figure(caption, self.cumulative, (6, 4)),
        ]
        if len(names) == 2:
            figures.append(Figure(f"The variables' loadings on {plane}.", self.variables, square))
        if len(names) == 2 and hasattr(fit, "rows"):
            color = match_values(self._resolve_color(color), self._items(fit.rows))
            rows = partial(self.rows, color=color, ellipse=default_ellipse(color))
            biplot = partial(self.biplot, color=color)
            figures += [
                Figure(f"The rows' scores on {plane}.", rows, square, of_individuals=True),
                Figure(
                    f"Biplot of the rows and the variables on {plane}.",
                    biplot,
                    square,
                    of_individuals=True,
                ),
            ]
        figures.append(Figure("The loadings.", self.loadings, list_figure_size(loadings)))
        size = list_figure_size(loadings.iloc[:20])
        for name in names:
            caption = f"The variables' contributions to {name}."
            figures.append(Figure(caption, partial(self.contributions, name), size))
        caption = f"How well each variable is shown by {plane}."
        return [*figures, Figure(caption, partial(self.cos2, names), size)]

    def _resolve_color(self, color: Any) -> Any:
        """Look up the supplementary categorical column that `color` names, or else the first."""
        if not hasattr(self._fit.supplementary, "categories"):
            return color
        membership = self._fit.supplementary.categories.membership
        if color is None:
            return membership.iloc[:, 0]
        return membership[color] if isinstance(color, str) and color in membership else color


def _draw_ranked(
    ax: Axes | None, values: Series, top: int, noun: str, xlabel: str, note: str = ""
) -> Axes:
    largest = values.iloc[rank_largest(values.to_numpy(), whole_number("top", top, 1))]
    ax = charts.bars(ax, largest.to_numpy(), largest.index, xlabel)
    canvas.caption(ax, note_subset(len(largest), values.count(), noun), note)
    return ax
