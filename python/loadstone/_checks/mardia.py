"""Mardia's (1970, 1974) tests of multivariate skewness and kurtosis."""

from typing import NamedTuple

import numpy as np
import scipy  # Its slow submodules are imported on use.

from loadstone._base import Floats

_BLOCK, _DRAWS = 2048, 999


class Mardia(NamedTuple):
    """Mardia's tests of normality, on `n_obs` complete rows that span `rank` dimensions.

    `skewness` and `kurtosis` are b₁ and b₂ as psych gives them, from covariances over n − 1.
    """

    n_obs: int
    rank: int
    skewness: float
    skewness_chi_square: float
    skewness_dof: int
    skewness_p_value: float
    kurtosis: float
    kurtosis_z: float
    kurtosis_p_value: float


def whiten(x: Floats) -> tuple[Floats, Floats]:
    """Return the rows with identity covariance (over n), and each column's part in dependencies."""
    z = x - x.mean(axis=0)
    z /= np.where(np.ptp(x, axis=0) > 0, z.std(axis=0), np.inf)
    variances, axes = np.linalg.eigh(z.T @ z / len(z))
    kept = variances > 1e-11 * variances[-1]
    return z @ (axes[:, kept] / np.sqrt(variances[kept])), (axes[:, ~kept] ** 2).sum(axis=1)


def mardia(z: Floats, rng: np.random.Generator) -> Mardia:
    """Test whitened rows."""
    n, p = z.shape
    b1, b2 = _moments(z)

    # This multiple of b₁ has exactly the mean of its χ².
    dof = p * (p + 1) * (p + 2) // 6
    chi_square = b1 * (p + 1) * (n + 1) * (n + 3) / (6 * ((n + 1) * (p + 1) - 6))

    # b₂ is standardised by its exact mean and variance. It is skewed in any usual sample, so its
    # tails are those of a gamma distribution with the same skewness, to order 1/√n. The 30
    # comes from the next term for one variable.
    mean = p * (p + 2) * (n - 1) / (n + 1)
    variance = 8 * p * (p + 2) * (n - 3) * (n - p - 1) * (n - p + 1)
    score = (b2 - mean) / (variance / ((n + 1) ** 2 * (n + 3) * (n + 5))) ** 0.5
    shape = (n + 30) * p * (p + 2) / (2 * (p + 8) ** 2)
    at = max(shape + score * shape**0.5, 0)
    tails = [scipy.special.chdtrc(dof, chi_square), scipy.special.gammaincc(shape, at)]
    tails.append(scipy.special.gammainc(shape, at))

    # Small samples need simulation. It is exact, as b₁ and b₂ ignore the means and covariances.
    if n <= 400 and n * n * p < 5e6 and max(tails[:2]) > 1e-6:
        null = np.array([_moments(whiten(rng.normal(size=(n, p)))[0]) for _ in range(_DRAWS)])
        counts = np.sum(null[:, 0] >= b1), np.sum(null[:, 1] >= b2), np.sum(null[:, 1] <= b2)
        simulated = (np.array(counts) + 1) / (_DRAWS + 1)
        tails = np.where(np.array(counts) > 0, simulated, np.minimum(tails, simulated)).tolist()

    shrink = (n - 1) / n
    return Mardia(
        n, p,
        b1 * shrink**3, chi_square, dof, float(tails[0]),
        b2 * shrink**2, score, float(min(2 * min(tails[1:]), 1)),
    )  # fmt: skip


def _moments(z: Floats) -> tuple[float, float]:
    """Return b₁ and b₂ of whitened rows."""
    return _sum_of_cubes(z) / len(z) ** 2, float(np.mean(np.einsum("ij,ij->i", z, z) ** 2))


def _sum_of_cubes(z: Floats) -> float:
    """Return Σᵢⱼ(zᵢᵀzⱼ)³. That is also the sum of the squared third moments, which takes n·p³/3."""
    n, p = z.shape
    blocks = [z[i : i + _BLOCK] for i in range(0, n, _BLOCK)]
    total = 0.0
    if 3 * n < p * p or n < 150:
        for i, left in enumerate(blocks):
            for j, right in enumerate(blocks[: i + 1]):
                products = left @ right.T
                total += (1 if i == j else 2) * float(np.vdot(products * products, products))
        return total
    for a in range(p):
        # These moments have a as their lowest index. The other orders of the indices repeat them.
        m = np.zeros((p - a, p - a))
        for block in blocks:
            m += (block[:, a:] * block[:, a, np.newaxis]).T @ block[:, a:]
        total += m[0, 0] ** 2 + 3 * np.sum(m[0, 1:] ** 2) + 3 * np.sum(m[1:, 1:] ** 2)
    return float(total)
