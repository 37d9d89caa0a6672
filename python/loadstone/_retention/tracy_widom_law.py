"""The Tracy–Widom distribution TW₁, of the largest eigenvalue of a real Wishart matrix.

Its distribution function is the Fredholm determinant det(I − K) on (0, ∞), for the kernel
K(x, y) = Ai(x + y + s) (Ferrari and Spohn 2005). Gauss–Legendre quadrature turns that into the
determinant of a small matrix, with an error that falls exponentially (Bornemann 2010).
"""

from functools import cache, lru_cache

import numpy as np
import scipy  # Its slow submodules are imported on use.

from loadstone._base import Floats

# Below the first statistic the upper tail rounds to 1, and above the second it underflows.
_CERTAIN, _IMPOSSIBLE = -10.0, 108.0


def upper_tail(statistic: float) -> float:
    """Return P(TW₁ > statistic), to about 12 significant digits however small it is."""
    if not _CERTAIN < statistic < _IMPOSSIBLE:
        return np.nan if np.isnan(statistic) else float(statistic < 0)
    # Ai(t) falls as exp(−⅔·t^1.5), so the interval ends where it has fallen by e⁻⁴⁰.
    length = (max(statistic, 0) ** 1.5 + 60) ** (2 / 3) - statistic
    nodes, root_weights = _quadrature()
    rows, columns = np.tril_indices(len(nodes))
    kernel = np.zeros((len(nodes), len(nodes)))
    kernel[rows, columns] = scipy.special.airy(statistic + length * (nodes[rows] + nodes[columns]))[
        0
    ]
    values = np.linalg.eigvalsh(length * kernel * np.outer(root_weights, root_weights))
    if values[-1] >= 1:
        return 1.0
    # This is 1 − Π(1 − value), without the cancellation.
    return float(-np.expm1(np.log1p(-values).sum())) + 0.0


@lru_cache(16)
def critical_value(alpha: float) -> float:
    """Return the statistic whose upper tail is `alpha`."""
    return float(scipy.optimize.brentq(lambda s: upper_tail(s) - alpha, _CERTAIN, _IMPOSSIBLE))


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Return the nodes on (0, 1), and the square roots of their weights."""
    nodes, weights = np.polynomial.legendre.leggauss(48)
    return (nodes + 1) / 2, np.sqrt(weights / 2)
