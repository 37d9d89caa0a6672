"""The dense eigensolver, on matrices that are hard for bisection and inverse iteration."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_less
from scipy import linalg

import loadstone as ls


def rotated(eigenvalues, rng):
    q = np.linalg.qr(rng.standard_normal((len(eigenvalues),) * 2))[0]
    return (q * eigenvalues) @ q.T


def tridiagonal(diagonal, off_diagonal):
    return np.diag(diagonal) + np.diag(off_diagonal, 1) + np.diag(off_diagonal, -1)


def wilkinson(n, rng):
    """Its largest eigenvalues come in pairs that agree to many digits."""
    return tridiagonal(2 + np.abs(np.arange(n) - n // 2), np.ones(n - 1))


def glued_wilkinson(n, rng):
    return tridiagonal(2 + np.abs(np.arange(n) % 11 - 5), np.where(np.arange(1, n) % 11, 1, 1e-8))


def graded(n, rng):
    units = rng.permutation(np.logspace(0, -7, n))
    return np.cov(rng.standard_normal((3 * n, n)) * units, rowvar=False)


def close_pairs(n, rng):
    """With every gap from plain to none at all."""
    values = np.repeat(rng.uniform(0.1, 1, n), 2)[:n]
    return rotated(values * (1 + 10 ** rng.uniform(-17, -6, n)), rng)


MATRICES = {
    "Wishart": lambda n, rng: np.cov(rng.standard_normal((n + 2, n)), rowvar=False),
    "Wilkinson": wilkinson,
    "glued Wilkinson": glued_wilkinson,
    "Toeplitz": lambda n, rng: tridiagonal(np.full(n, 2.0), -np.ones(n - 1)),
    "Hilbert": lambda n, rng: linalg.hilbert(n),
    "diagonal": lambda n, rng: np.diag(rng.permutation(n) + 1.0),
    "identity": lambda n, rng: np.eye(n),
    "ones": lambda n, rng: np.ones((n, n)),
    "twin blocks": lambda n, rng: np.kron(np.eye(2), rotated(rng.uniform(1, 2, n // 2), rng)),
    "graded": graded,
    "geometric": lambda n, rng: rotated(np.logspace(0, -11, n), rng),
    "close pairs": close_pairs,
    "even gaps of 1e-11": lambda n, rng: rotated(1 + 1e-11 * np.arange(n), rng),
    "gaps of 1e-8": lambda n, rng: rotated(1 + 1e-8 * np.cumsum(rng.uniform(0.1, 1, n)), rng),
    "one giant": lambda n, rng: rotated(np.r_[1e7, rng.uniform(1, 2, n - 1)], rng),
}


@pytest.mark.parametrize("n", [2, 3, 8, 9, 21, 100, 333])
@pytest.mark.parametrize("kind", MATRICES)
def test_eigenpairs_are_exact_to_rounding(kind, n):
    matrix = MATRICES[kind](n, np.random.default_rng(n))
    matrix = (matrix + matrix.T) / 2
    exact = np.linalg.eigvalsh(matrix)[::-1]
    for k, threads in ((len(matrix), 3), (len(matrix) // 3 + 1, 1)):
        fit = ls.pca(ls.Covariance(matrix), k, threads=threads)
        values, vectors = fit.eigenvalues.to_numpy(), fit.eigenvectors.to_numpy()
        assert_allclose(values, exact[:k], rtol=1e-13, atol=1e-14 * exact[0])
        residuals = np.linalg.norm(matrix @ vectors - vectors * values, axis=0)
        assert_array_less(residuals, 1e-13 * exact[0])
        assert_allclose(vectors.T @ vectors, np.eye(k), rtol=0, atol=1e-11)


def test_a_count_that_cuts_through_a_tie():
    rng = np.random.default_rng(0)
    for _ in range(300):
        pair = rotated(np.ones(2), rng)  # the identity, but for rounding
        matrix = linalg.block_diag((pair + pair.T) / 2, 1 - 10 ** rng.uniform(-6, -2))
        assert_allclose(ls.pca(ls.Covariance(matrix), 1).eigenvalues, 1, rtol=1e-14)


def test_a_matrix_beyond_the_caches():
    """It is a diagonal matrix, turned by the reflection I − u·uᵀ."""
    n = 2601
    values, u = 1 / np.arange(1.0, n + 1), np.full(n, np.sqrt(2 / n))
    w = values * u - (u @ (values * u)) / 2 * u
    matrix = np.diag(values) - np.outer(u, w) - np.outer(w, u)
    fit = ls.pca(ls.Covariance(matrix), 600)
    assert_allclose(fit.eigenvalues, values[:600], rtol=1e-11)
    assert_allclose(np.abs(fit.eigenvectors), np.abs(np.eye(n, 600) - 2 / n), atol=1e-9)
