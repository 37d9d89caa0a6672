"""Prints the manual's table of the level and power of every verdict. It takes some minutes.

The parts are in fit_levels.py, retention_levels.py and bootstrap_levels.py.
"""

import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import bootstrap_levels
import loadstone as ls
from fit_levels import SHAPES, fit_rejections, population, samples, sphericity_rejections
from retention_levels import RULES

# The distribution, the share of missing cells, the correlations, and the bootstrap's like of it.
ROWS = [
    ("normal", 0, "pearson", "normal"),
    ("normal", 0.15, "pearson", None),
    ("Likert with a floor", 0, "pearson", "ordinal"),
    ("Likert with a floor", 0.15, "pearson", None),
    ("binary", 0, "pearson", None),
    ("binary", 0.15, "pearson", None),
    ("counts", 0, "pearson", None),
    ("counts", 0.15, "pearson", None),
    ("t5", 0, "pearson", "t5"),
    ("t5", 0.15, "pearson", None),
    ("lognormal", 0, "pearson", "lognormal"),
    ("lognormal", 0.15, "pearson", "incomplete"),
    ("Likert with a floor", 0, "polychoric", None),
    ("extremely lognormal", 0, "spearman", None),
]
TYPICAL = 400, 30, 3
HEADINGS = "Data", "Fit", "Sphericity", "Components", "Factors", "NEST", "Intervals"


def share_right(rule, distribution, missing, k, repeats):
    """How often a rule finds the k factors of 18 variables and 300 rows."""
    data = samples(distribution, 300, population(18, k), missing, repeats)
    with warnings.catch_warnings(action="ignore", category=ls.FitWarning):
        return np.mean([RULES[rule](x, 200, seed) == k for seed, x in enumerate(data)])


def measure(row):
    distribution, missing, method, resampled = row
    levels = [
        fit_rejections(
            distribution, shape, missing, 500 if shape[1] > 30 else 1000, correlation=method
        )
        for shape in SHAPES
    ]
    power = fit_rejections(distribution, TYPICAL, missing, 100, 0.35, correlation=method)
    noise, weak = (
        sphericity_rejections(distribution, TYPICAL, missing, repeats, minor, correlation=method)
        for repeats, minor in ((1000, 0), (100, 0.35))
    )
    name = distribution + f", {method}" * (method != "pearson") + ", incomplete" * (missing > 0)
    cells = [name, f"{100 * min(levels):.0f}–{100 * max(levels):.0f} / {100 * power:.0f}"]
    cells.append(f"{100 * noise:.0f} / {100 * weak:.0f}")
    for rule in ("components", "factors", "nest") if method == "pearson" else ():
        level = 1 - share_right(rule, distribution, missing, 0, 400)
        cells.append(
            f"{100 * level:.0f} / {100 * share_right(rule, distribution, missing, 3, 100):.0f}"
        )
    if resampled:
        eigenvalues, loadings, _ = bootstrap_levels.measure(
            resampled, "scaled PCA", 200, iterations=500
        )
        cells.append(f"{100 * eigenvalues:.0f}, {100 * loadings:.0f}")
    return cells + [""] * (len(HEADINGS) - len(cells))


if __name__ == "__main__":
    print("|", " | ".join(HEADINGS), "|\n|" + "---|" * len(HEADINGS))
    with ProcessPoolExecutor() as pool:
        for cells in pool.map(measure, ROWS):
            print("|", " | ".join(cells), "|", flush=True)
