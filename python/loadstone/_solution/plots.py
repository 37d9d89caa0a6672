"""`Solution.plot`."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from loadstone._base.options import real_number
from loadstone._drawing import canvas
from loadstone._drawing.coloring import Color, parse_color
from loadstone._drawing.diagram import path_diagram
from loadstone._drawing.ellipses import EllipseKind, default_ellipse
from loadstone._drawing.maps import Layer, Map, select_longest
from loadstone._drawing.matching import Items, match_values
from loadstone._drawing.selection import Components, check_components, note_subset, select_variables
from loadstone._report.report import Figure, list_figure_size
from loadstone._rotation.plots import LoadingPlots
from loadstone._solution.solution import Solution


class SolutionPlots(LoadingPlots):
    """The plots of a solution. Each takes `ax=` and returns the Axes; a call of this is `loadings`.

    Factors are given by name, or by number from 1. The options are those of a PCA's plots.
    """

    def __init__(self, solution: Solution) -> None:
        super().__init__(solution.loadings, solution._unrotated.noun, solution._descriptions)
        self._solution = solution

    def variables(
        self,
        components: Components = (1, 2),
        *,
        color: Color = None,
        labels: int | None = None,
        top: int | None = None,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the loading plot: each variable's loadings on two factors, as an arrow."""
        solution, names = (
            self._solution,
            check_components(components, self._loadings.columns, 2, self._noun),
        )
        loadings = self._loadings[names]
        colors = parse_color(color, canvas.BLUE, self._variables, {})
        plane = self._map(ax, names)
        variances = solution._unrotated.variances
        # Oblique pattern loadings are not correlations, so they can lie outside the circle.
        if solution._rotated.orthogonal and np.allclose(variances[variances > 0], 1):
            plane.unit_circle()
        arrows = Layer(loadings, colors, labels).described(self._descriptions, descriptions)
        plane.variables(arrows, select_longest(loadings, top))
        return plane.finish()

    def biplot(
        self,
        components: Components = (1, 2),
        *,
        color: Color = None,
        variable_color: Color = None,
        ellipse: EllipseKind | None = None,
        level: float = 0.95,
        labels: int | None = None,
        variable_labels: int | None = None,
        top: int | None = None,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the scores, and over them the loadings, which are read on the top and right axes."""
        names = check_components(components, self._loadings.columns, 2, self._noun)
        scores, loadings = self._solution._computed_scores[names], self._loadings[names]
        colors = parse_color(color, canvas.GREY, self._rows, {})
        ink = canvas.RED if color is None else canvas.INK
        arrow_colors = parse_color(variable_color, ink, self._variables, {})
        plane = self._map(ax, names)
        plane.notes.append("Points: scores. Arrows: loadings")
        rows = Layer(scores, colors, labels)
        plane.ellipses(rows, ellipse, level)
        arrows = Layer(loadings, arrow_colors, variable_labels)
        arrows = arrows.described(self._descriptions, descriptions)
        plane.biplot(rows, arrows, select_longest(loadings, top))
        return plane.finish()

    def diagram(
        self,
        *,
        cutoff: float | None = None,
        min_correlation: float = 0.2,
        top: int = 40,
        descriptions: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the path diagram of the `top` variables with the largest loadings.

        A loading gets an arrow if its magnitude reaches `cutoff`, and a correlation between factors
        gets an arc if it reaches `min_correlation`. Negative ones are red and dashed. The
        default `cutoff` is 0.3, or less if `top` cuts the list and a factor would get no arrow.
        """
        min_correlation = real_number("min_correlation", min_correlation)
        loadings = select_variables(self._loadings, top, sort=True)
        if cutoff is None:
            # Among thousands of variables, a clear factor can have only small loadings.
            weakest = loadings.abs().max().min() if len(loadings) < len(self._loadings) else 1
            cutoff = float(f"{weakest / 2:.1g}") if 0 < weakest < 0.3 else 0.3
        cutoff = real_number("cutoff", cutoff)
        phi = self._solution.factor_correlations
        paths = loadings.where(loadings.abs() >= cutoff, 0)
        paths.index = canvas.describe(paths.index, self._descriptions, descriptions)
        arcs = phi.where(phi.abs() >= min_correlation, 0).to_numpy()
        ax = path_diagram(ax, paths, arcs, are_causes=self._solution._unrotated.kind == "factors")
        limits = f"Shown: |loading| ≥ {cutoff:g}"
        if not self._solution._rotated.orthogonal:
            limits += f", |correlation| ≥ {min_correlation:g}"
        canvas.caption(ax, limits, note_subset(len(loadings), len(self._loadings), "variables"))
        return ax

    def _figures(self, color: Any) -> list[Figure]:
        """List the figures of the report."""
        loadings, plane = self._loadings, " and ".join(self._loadings.columns[:2])
        caption = "Path diagram. Negative loadings are dashed."
        figures = [
            Figure("The loadings.", self.loadings, list_figure_size(loadings)),
            Figure(caption, self.diagram, list_figure_size(loadings, line_height=0.22)),
        ]
        if loadings.shape[1] > 1:
            figures.append(Figure(f"The variables' loadings on {plane}.", self.variables, (6, 6)))
            if hasattr(self._solution, "scores"):
                color = match_values(color, self._rows)
                biplot = partial(self.biplot, color=color, ellipse=default_ellipse(color))
                caption = f"Biplot of scores and loadings on {plane}."
                figures.append(Figure(caption, biplot, (6, 6), of_individuals=True))
        return figures

    @property
    def _rows(self) -> Items:
        solution = self._solution
        has_labels = solution._with_scores.row_labels is not None
        return Items(solution._computed_scores.index, "row", has_labels)

    @property
    def _variables(self) -> Items:
        return Items(self._loadings.index, "variable", self._solution._variables is not None)

    def _map(self, ax: Axes | None, names: list[str]) -> Map:
        plane = Map(ax, self._solution.variance["proportion"][names])
        if not self._solution._rotated.orthogonal:
            r = self._solution.factor_correlations[names[0]][names[1]]
            plane.notes.append(f"Oblique axes, drawn at right angles: r = {canvas.format_value(r)}")
        return plane
