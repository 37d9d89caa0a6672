"""Rules that need only the eigenvalues, which come largest first."""

import numpy as np

from loadstone._base import Floats


def kaiser(eigenvalues: Floats, average: float) -> int:
    """Count those above the average variance of a variable, which is 1 for correlations."""
    return int((eigenvalues > average * (1 + 1e-12)).sum())


def variance(eigenvalues: Floats, target: float) -> int:
    """Count the fewest that sum to `target`."""
    return min(int((eigenvalues.cumsum() < target * (1 - 1e-12)).sum()) + 1, len(eigenvalues))


def cng(eigenvalues: Floats) -> int:
    """Find the scree's elbow (Cattell-Nelson-Gorsuch), by the slopes of adjacent sets of three."""
    slopes = (eigenvalues[2:] - eigenvalues[:-2]) / 2
    return int((slopes[3:] - slopes[:-3]).argmax()) + 3


def empirical_kaiser(eigenvalues: Floats, n: int, p: int) -> int:
    """Count the leading run above the Marchenko-Pastur upper edge for the remaining variance.

    Braeken and van Assen (2017).
    """
    remaining = (p - (eigenvalues.cumsum() - eigenvalues)) / (p - np.arange(len(eigenvalues)))
    passes = eigenvalues > np.maximum((1 + np.sqrt(p / n)) ** 2 * remaining, 1)
    return int(passes.cumprod().sum())


def gavish_donoho(eigenvalues: Floats, n: int, p: int) -> int:
    """Count those above the optimal hard threshold, with the noise taken from their median.

    Gavish and Donoho (2014), in squared singular values.
    """
    beta = min(n - 1, p) / max(n - 1, p)
    optimal = 2 * (beta + 1) + 8 * beta / (beta + 1 + np.sqrt(beta**2 + 14 * beta + 1))
    # At x = 1 + β − 2√β·cos θ, the Marchenko-Pastur density in θ is proportional to sin²θ/x.
    edges = np.linspace(0, np.pi, 2001)
    middles = (edges[1:] + edges[:-1]) / 2
    mass = (np.sin(middles) ** 2 / (1 + beta - 2 * np.sqrt(beta) * np.cos(middles))).cumsum()
    median = 1 + beta - 2 * np.sqrt(beta) * np.cos(np.interp(mass[-1] / 2, mass, edges[1:]))
    return int((eigenvalues > optimal / median * np.median(eigenvalues)).sum())
