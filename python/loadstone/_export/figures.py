"""Which plots each kind of result has in its report, with their captions."""

from collections.abc import Sized
from functools import partial
from typing import Any, Literal

import pandas as pd

from loadstone._export.parts import Plot
from loadstone._factor.solution import Solution
from loadstone._input.matrices import SymmetricMatrix
from loadstone._pca.result import PCAResult
from loadstone._resampling.bootstrap import Bootstrap
from loadstone._retention.parallel import ParallelAnalysis
from loadstone._retention.retention import Retention
from loadstone._retention.vss import VSS
from loadstone._rotation.rotate import Rotation
from loadstone._summary import Printable

_SQUARE = 6, 6
_MOST_INTERVAL_PLOTS = 5
_MOST_ELLIPSES = 7
_MOST_LISTED = 40
"""The variables that a plot of loadings shows by default."""


def plots_of(result: Printable, color: Any) -> list[Plot]:
    """List the plots that this result has the parts for. This imports matplotlib."""
    match result:
        case PCAResult():
            return _of_pca(result, color)
        case Solution():
            return _of_solution(result, color)
        case Rotation():
            return [Plot("The rotated loadings.", result.plot.loadings, _listing(result.loadings))]
        case ParallelAnalysis():
            caption = "The eigenvalues, against those of data that has no structure."
            return [Plot(caption, result.plot.scree)]
        case VSS():
            return [Plot("VSS and MAP for each number of factors.", result.plot.criteria)]
        case Retention():
            return [Plot("How many each rule would keep.", result.plot.suggestions)]
        case Bootstrap():
            estimate = result.loadings.estimate
            return [
                Plot("The variances, with their intervals.", result.plot.eigenvalues),
                *(
                    Plot(
                        f"The loadings on {name}, with their intervals.",
                        partial(result.plot.loadings, name),
                        _listing(estimate),
                    )
                    for name in estimate.columns[:_MOST_INTERVAL_PLOTS]
                ),
            ]
        case SymmetricMatrix():
            return [Plot("The matrix, as a heat map.", result.plot.heatmap, _SQUARE)]
    return []


def _of_pca(fit: PCAResult, color: Any) -> list[Plot]:
    plot, variance = fit.plot, fit.eigenvalues.iloc[:2]
    names = variance.index[variance > 0].tolist()
    plane = " and ".join(names)
    plots = [
        Plot("Scree plot: the variance of each component.", plot.scree, (6, 4)),
        Plot(
            "The share of the variance that the first components explain.", plot.cumulative, (6, 4)
        ),
    ]
    if len(names) == 2:
        plots.append(Plot(f"The variables' loadings on {plane}.", plot.variables, _SQUARE))
        if hasattr(fit, "rows"):
            color = _groups(fit, color)
            rows = partial(plot.rows, color=color, ellipse=_ellipse(color))
            biplot = partial(plot.biplot, color=color)
            plots += [
                Plot(f"The rows' scores on {plane}.", rows, _SQUARE),
                Plot(f"Biplot of the rows and the variables on {plane}.", biplot, _SQUARE),
            ]
    ranked = _listing(fit.loadings.iloc[:20])
    return [
        *plots,
        _loadings(fit),
        *(
            Plot(
                f"The variables' contributions to {name}.",
                partial(plot.contributions, name),
                ranked,
            )
            for name in names
        ),
        Plot(f"How well each variable is shown by {plane}.", partial(plot.cos2, names), ranked),
    ]


def _of_solution(solution: Solution, color: Any) -> list[Plot]:
    plot, loadings = solution.plot, solution.loadings
    plots = [
        _loadings(solution),
        Plot("Path diagram. Negative loadings are dashed.", plot.diagram, _listing(loadings, 0.22)),
    ]
    if loadings.shape[1] > 1:
        plane = " and ".join(loadings.columns[:2])
        plots.append(Plot(f"The variables' loadings on {plane}.", plot.variables, _SQUARE))
        if hasattr(solution, "scores"):
            biplot = partial(plot.biplot, color=color, ellipse=_ellipse(color))
            plots.append(Plot(f"Biplot of scores and loadings on {plane}.", biplot, _SQUARE))
    return plots


def _loadings(result: PCAResult | Solution) -> Plot:
    """Group the variables by component if only some are shown, when their order says little."""
    draw = partial(result.plot.loadings, sort=len(result.loadings) > _MOST_LISTED)
    return Plot("The loadings.", draw, _listing(result.loadings))


def _groups(fit: PCAResult, color: Any) -> Any:
    """Look up the supplementary categorical column that `color` names; by default, the first."""
    if not hasattr(fit.supplementary, "categories"):
        return color
    membership = fit.supplementary.categories.membership
    if color is None:
        return membership.iloc[:, 0]
    return membership[color] if isinstance(color, str) and color in membership else color


def _listing(variables: Sized, line: float = 0.16) -> tuple[float, float]:
    """Size a figure that gives a line to each variable that it shows."""
    return 6, max(3, 1.2 + line * min(len(variables), _MOST_LISTED))


def _ellipse(color: Any) -> Literal["concentration"] | None:
    """Outline the groups, unless they are so many that the outlines would hide the rows."""
    try:
        return (
            "concentration"
            if 1 < pd.Series(color, dtype=object).nunique() <= _MOST_ELLIPSES
            else None
        )
    except (TypeError, ValueError):  # these are no groups, and the plot will say why
        return None
