"""Sparse matrices that are long enough for several bands, windows and workers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import loadstone as ls
from loadstone import _core
from reference import assert_keeps_promises, standardized


def thin(n, p, share):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, p)) + rng.standard_normal((n, 1)) * np.linspace(2, 0, p)
    x[x < np.quantile(x, 1 - share)] = 0
    return x


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("turned", [False, True], ids=["tall", "wide"])
@pytest.mark.parametrize(
    ("shape", "share", "k", "solver"),
    [
        ((90_001, 9), 0.05, 1, "auto"),
        ((40_001, 45), 0.04, 37, "auto"),
        ((80_003, 47), 0.1, 2, "lanczos"),
        ((9_001, 70), 0.3, 3, "lanczos"),
    ],
)
def test_the_dense_answer(shape, share, k, solver, turned, form):
    x = thin(*shape, share).T if turned else thin(*shape, share)
    x += np.eye(1, x.shape[1], 3) * 1e6 + (x.any(axis=0) == 0) * np.eye(len(x), 1)  # a full column
    fit = ls.pca(sparse.csr_array(x).asformat(form), k, scale=False, solver=solver, threads=3)
    z = standardized(x, scale=False)
    assert_keeps_promises(fit, z)
    assert_allclose(fit.rows.distance, np.linalg.norm(z, axis=1), rtol=1e-8)


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("solver", ["covariance", "lanczos"])
def test_weights_and_gaps(form, solver):
    x = thin(80_003, 47, 0.05)
    x.ravel()[::1009] = np.nan
    options = {"missing": "mean", "row_weights": 1 + np.arange(len(x)) % 5, "solver": solver}
    found = ls.pca(sparse.csr_array(x).asformat(form), 2, **options)
    expected = ls.pca(x, 2, **options)
    assert_allclose(found.scores, expected.scores, atol=1e-6)
    assert_allclose(found.rows.distance, expected.rows.distance, rtol=1e-9)


def test_canonical_as_scipy_has_it():
    rng = np.random.default_rng(0)
    for _ in range(500):
        sizes = rng.integers(0, 3, rng.choice([1, 5, 600]))
        indices = np.concatenate([np.sort(rng.choice(4, size, replace=False)) for size in sizes])
        if len(indices):
            indices[rng.integers(len(indices))] = rng.integers(4)
        parts = np.ones(len(indices)), indices, np.r_[0, np.cumsum(sizes)]
        matrix = sparse.csr_array(parts, (len(sizes), 4))
        assert _core.is_canonical(matrix) == matrix.has_canonical_format
