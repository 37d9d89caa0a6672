"""Ellipses around a group of g points: (x − mean)ᵀ C⁻¹ (x − mean) = ρ², with C their covariance."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke
from scipy.special import fdtri

from loadstone._base import Floats

EllipseKind: TypeAlias = Literal["concentration", "confidence"]
SquaredRadius: TypeAlias = Callable[[int, float], float]

SQUARED_RADII: dict[str, SquaredRadius] = {
    # This ellipse covers the group's observations.
    "concentration": lambda g, level: 2 * float(fdtri(2, g - 1, level)),
    # This one is the confidence region of the group's mean, by Hotelling's T².
    "confidence": lambda g, level: 2 * (g - 1) * float(fdtri(2, g - 2, level)) / (g * (g - 2)),
}

# Three points leave one degree of freedom, and a 95% ellipse of 16 standard deviations.
_FEWEST_POINTS = 4


def make_ellipse(points: Floats, rule: SquaredRadius, level: float, color: Any) -> Ellipse | None:
    """Make a group's ellipse, with ρ² from `rule`, unless the group has too few points."""
    if len(points) < _FEWEST_POINTS:
        return None
    variances, directions = np.linalg.eigh(np.cov(points.T))
    minor, major = 2 * np.sqrt(np.maximum(variances, 0) * rule(len(points), level))
    needs_halo = len(points) > 1000  # The outline would be lost among points of its own colour.
    return Ellipse(
        tuple(points.mean(axis=0)),
        major,
        minor,
        angle=np.degrees(np.arctan2(directions[1, 1], directions[0, 1])),
        edgecolor=color,
        facecolor=to_rgba(color, 0.05),
        linewidth=1.1,
        path_effects=[withStroke(linewidth=3, foreground="white")] * needs_halo,
        zorder=2.2,
    )


def default_ellipse(color: Any) -> EllipseKind | None:
    """Outline the groups in a report, unless so many outlines would hide the rows."""
    try:
        return "concentration" if 1 < pd.Series(color, dtype=object).nunique() <= 7 else None
    except (TypeError, ValueError):  # These are not groups, and the plot will say why.
        return None
