"""The maps of a PCA: its variables, its rows, and both."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from loadstone._base import InputError, Series
from loadstone._base.options import check_bool, real_number
from loadstone._data import RowData
from loadstone._drawing import canvas
from loadstone._drawing.coloring import Color, Coloring, parse_color
from loadstone._drawing.ellipses import EllipseKind
from loadstone._drawing.maps import Layer, Map, select_longest
from loadstone._drawing.matching import Items
from loadstone._drawing.selection import Components, Positions, check_components
from loadstone._pca.geometry import RowTables, VariableTables
from loadstone._pca.result import PCAResult


class PCAMaps:
    """The part of `PCAPlots` that draws on two or three components."""

    def __init__(self, fit: PCAResult) -> None:
        self._fit, self._loadings = fit, fit.loadings
        self._noun, self._descriptions = "component", fit._model.descriptions

    def variables(
        self,
        components: Components = (1, 2),
        *,
        color: Color = None,
        labels: int | None = None,
        min_cos2: float | None = None,
        top: int | None = None,
        supplementary: bool = True,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the loadings as arrows, within the correlation circle if the fit is standardised.

        Parameters
        ----------
        components : two names or numbers, default (1, 2)
        color : "cos2", "contribution", a colour, or a group or number for each variable
        labels : int, optional
            How many of the longest arrows to label. By default all of up to 60, and else 10.
        min_cos2 : float, optional
            Draw only the variables whose cos2 on these components sums to at least this.
        top : int, optional
            Draw only so many, which have the longest arrows.
        supplementary : bool, default True
            Add any supplementary variables, dashed.
        descriptions : bool, default True
            False labels the variables with their names alone.
        ax : Axes, optional
        """
        fit, names = self._fit, self._check_components(components, 2)
        colors = self._coloring(color, canvas.BLUE, fit.variables, names)
        chosen = self._select(names, min_cos2, top)
        plane = self._map(ax, names)
        sd = fit._model.fit.column_sd / fit._model.sqrt_column_weights
        if np.allclose(sd[sd > 0], 1):
            plane.unit_circle()
        arrows = Layer(fit.variables.coordinates[names], colors, labels)
        plane.variables(arrows.described(self._descriptions, descriptions), chosen)
        if check_bool("supplementary", supplementary) and hasattr(fit.supplementary, "variables"):
            extra = arrows._replace(table=fit.supplementary.variables.coordinates[names])
            extra = extra.described(self._descriptions, descriptions)
            plane.supplementary_variables(extra.table, labels)
        return plane.finish()

    def rows(
        self,
        components: Components = (1, 2),
        *,
        color: Color = None,
        ellipse: EllipseKind | None = None,
        level: float = 0.95,
        labels: int | None = None,
        supplementary: bool = True,
        projected: RowData | None = None,
        projected_color: Color = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the rows' scores.

        Parameters
        ----------
        components : two names or numbers, default (1, 2)
        color : "cos2", "contribution", a colour, or a group or number for each row
            Or the name of a supplementary categorical column. A Series is matched by its index.
        ellipse : {"concentration", "confidence"}, optional
            Around each group's rows, or its mean. A group of fewer than four rows gets none.
        level : float, default 0.95
        labels : int, optional
            How many of the outermost rows to label. By default all of up to 60, and else 10.
        supplementary : bool, default True
            Add any supplementary rows, and the centres of supplementary categories.
        projected : new rows, or a DataFrame of their scores, optional
            Drawn with an outline among the fitted rows. New rows are corrected for shrinkage, and
            scores, whose columns are the components' names, are drawn as they are.
        projected_color : a colour, or a group for each new row, optional
            A group that the fitted rows have too is drawn as theirs is.
        ax : Axes, optional
        """
        names = self._check_components(components, 2)
        colors = self._coloring(color, canvas.BLUE, self._fit.rows, names)
        plane, rows = self._map(ax, names), Layer(self._fit.rows.coordinates[names], colors, labels)
        plane.ellipses(rows, ellipse, level)
        has_supplement = check_bool("supplementary", supplementary) and any(
            hasattr(self._fit.supplementary, kind) for kind in ("rows", "categories")
        )
        plane.rows(rows, is_backdrop=has_supplement or projected is not None)
        if projected is not None:
            plane.projected_rows(self._projected(projected, projected_color, names, labels), colors)
        elif projected_color is not None:
            raise InputError("projected_color needs the rows to project, as projected=")
        if has_supplement:
            self._add_supplementary_points(plane, names, labels)
        return plane.finish()

    def rows_3d(
        self,
        components: Components = (1, 2, 3),
        *,
        color: Color = None,
        labels: int = 10,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the rows on three components, as `rows` does. `ax` must have projection="3d"."""
        names = self._check_components(components, 3)
        colors = self._coloring(color, canvas.BLUE, self._fit.rows, names)
        space = self._map(ax, names)
        space.rows(Layer(self._fit.rows.coordinates[names], colors, labels))
        return space.finish()

    def biplot(
        self,
        components: Components = (1, 2),
        *,
        scale: float | None = 1,
        color: Color = None,
        variable_color: Color = None,
        ellipse: EllipseKind | None = None,
        level: float = 0.95,
        labels: int | None = None,
        variable_labels: int | None = None,
        min_cos2: float | None = None,
        top: int | None = None,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw `rows`, and over them `variables`, which are read on the top and right axes.

        With s = (sd·√n)^scale, as in R's `biplot`, points are scores ÷ s and arrows are
        eigenvectors × s. So 0 keeps the rows' distances, and 1 the variables' covariances.
        None draws the scores and the loadings, as factoextra does.
        """
        fit, names = self._fit, self._check_components(components, 2)
        points, arrows, scaling = self._biplot_coordinates(names, scale)
        colors = self._coloring(color, canvas.GREY, fit.rows, names)
        ink = canvas.RED if color is None else canvas.INK
        arrow_colors = self._coloring(variable_color, ink, fit.variables, names)
        chosen = self._select(names, min_cos2, top)
        plane = self._map(ax, names)
        plane.notes.append(scaling)
        rows = Layer(points, colors, labels)
        plane.ellipses(rows, ellipse, level)
        variables = Layer(arrows, arrow_colors, variable_labels)
        plane.biplot(rows, variables.described(self._descriptions, descriptions), chosen)
        return plane.finish()

    def _projected(self, new: Any, color: Color, names: list[str], labels: int | None) -> Layer:
        fit = self._fit
        if not (isinstance(new, pd.DataFrame) and new.columns.equals(fit.eigenvalues.index)):
            if fit._model.regression:
                raise InputError(
                    "the fit regressed out covariates, so projected= takes a DataFrame of scores: "
                    "fit.transform(new, covariates=..., correct_shrinkage=True)"
                )
            new = fit.transform(new, correct_shrinkage=True)
        new = new.compute() if hasattr(type(new), "compute") else new
        index = new.index if isinstance(new, pd.DataFrame) else None
        scores = pd.DataFrame(np.atleast_2d(new), index, fit.eigenvalues.index)
        items = Items(scores.index, "projected row", index is not None)
        return Layer(scores[names], parse_color(color, canvas.RED, items, {}), labels)

    def _check_components(self, components: Components, count: int | None = None) -> list[str]:
        return check_components(components, self._fit.eigenvalues.index, count, self._noun)

    def _map(self, ax: Axes | None, names: list[str]) -> Map:
        return Map(ax, self._fit.variance["proportion"][names])

    def _coloring(
        self, color: Color, default: str, tables: RowTables | VariableTables, names: list[str]
    ) -> Coloring:
        measures: dict[Hashable, Callable[[], Series]] = {
            "cos2": lambda: sum_cos2(tables, names),
            "contribution": lambda: pool_contributions(tables, self._fit.eigenvalues[names]),
        }
        supplement = self._fit.supplementary
        if isinstance(tables, RowTables) and hasattr(supplement, "categories"):
            groups = supplement.categories.membership
            measures = {name: groups[name].copy for name in groups} | measures
        return parse_color(color, default, self._items(tables), measures)

    def _items(self, tables: RowTables | VariableTables) -> Items:
        if isinstance(tables, RowTables):
            noun, labels = "row", self._fit._computed.row_labels
        else:
            noun, labels = "variable", self._fit._model.column_labels
        return Items(tables.coordinates.index, noun, labels is not None)

    def _add_supplementary_points(self, plane: Map, names: list[str], labels: int | None) -> None:
        supplement = self._fit.supplementary
        if hasattr(supplement, "categories"):
            centers = supplement.categories.coordinates[names]
            categories = centers.index.get_level_values(1)
            if categories.is_unique and all(isinstance(name, str) for name in categories):
                centers.index = categories  # Unique names need no variable beside them.
            plane.supplementary_points(centers, "Category centre", "s", None)
        if hasattr(supplement, "rows"):
            rows = supplement.rows.coordinates[names]
            if self._fit._model.genotypes:  # There are always many more variants than samples.
                rows = supplement.rows.coordinates.div(self._fit._shrinkage())[names]
                plane.notes.append("Supplementary rows are corrected for shrinkage")
            plane.supplementary_points(rows, "Supplementary row", "o", labels)

    def _select(self, names: list[str], min_cos2: float | None, top: int | None) -> Positions:
        loadings = self._fit.variables.coordinates[names]
        if min_cos2 is None:
            return select_longest(loadings, top)
        cos2 = sum_cos2(self._fit.variables, names)
        allowed = cos2 >= real_number("min_cos2", min_cos2)
        if not allowed.any():
            raise InputError(f"no variable reaches {min_cos2=}: the largest is {cos2.max():.3f}")
        return select_longest(loadings, top, allowed)

    def _biplot_coordinates(
        self, names: list[str], scale: float | None
    ) -> tuple[pd.DataFrame, pd.DataFrame, str]:
        fit = self._fit
        scores = fit.rows.coordinates[names]
        if scale is None:
            return scores, fit.variables.coordinates[names], "Points: scores. Arrows: loadings"
        if not 0 <= (power := real_number("scale", scale)) <= 1:
            raise InputError(f"scale must be from 0 to 1, or None, not {scale!r}")
        s = (fit.variance["sd"][names] * np.sqrt(fit._model.n_obs)) ** power
        if not s.all():
            raise InputError(f"{s.idxmin()} has no variance to scale by; pass scale=0")
        by = "(sd·√n)" if power == 1 else f"(sd·√n)^{power:g}"
        divided, multiplied = (f" ÷ {by}", f" × {by}") if power else ("", "")
        note = f"Scale {power:g}. Points: scores{divided}. Arrows: eigenvectors{multiplied}"
        return scores / s, fit.eigenvectors[names] * s, note


def sum_cos2(tables: RowTables | VariableTables, names: list[str]) -> Series:
    """Sum cos2 over these components."""
    return (tables.cos2[names] @ np.ones(len(names))).rename("cos²")


def pool_contributions(tables: RowTables | VariableTables, eigenvalues: Series) -> Series:
    """Average the contributions to some components, weighted by their eigenvalues."""
    weights = eigenvalues[eigenvalues > 0]
    if weights.empty:
        names = join_names(eigenvalues.index.tolist())
        raise InputError(f"nothing contributes to {names}, which has no variance")
    shares = tables.contributions[weights.index] @ (weights / weights.sum())
    return shares.rename("Contribution (%)")


def join_names(names: list[str]) -> str:
    """Name several components as one."""
    return " + ".join(names) if len(names) <= 5 else f"{len(names)} components"
