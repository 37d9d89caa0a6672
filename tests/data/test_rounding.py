"""A column that is constant but for rounding is treated as a constant one."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import loadstone as ls
from loadstone._data.rounding import constant_columns

pytestmark = pytest.mark.filterwarnings("ignore:The values are constant")


def with_total(dtype=np.float64, n=60, p=4, total=1):
    """Shares and their total, as it is computed and as it should be."""
    shares = np.random.default_rng(0).dirichlet(np.full(p, 2.0), n).astype(dtype)
    rounded = np.c_[shares, (shares * dtype(total)).cumsum(axis=1)[:, -1]]
    assert np.ptp(rounded[:, -1]) > 0
    return rounded, np.c_[shares, np.full(n, total, dtype)]


STORAGES = {
    "dense": lambda x: x,
    "widened": lambda x: np.asfortranarray(x, np.float64),
    "csr": sparse.csr_array,
    "csc": sparse.csc_array,
    "slabs of rows": lambda x: da.from_array(x, (13, -1)),
    "slabs of columns": lambda x: da.from_array(x, (-1, 2)),
}


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("shape", [(60, 4), (12, 40)])
def test_every_storage(storage, dtype, shape):
    rounded, exact = with_total(dtype, *shape)
    with pytest.warns(ls.FitWarning, match="constant"):
        fit = ls.pca(STORAGES[storage](rounded), 3)
    expected, tolerance = ls.pca(exact[:, :-1], 3), 1e-9 if dtype is np.float64 else 1e-4
    assert_allclose(fit.eigenvalues, expected.eigenvalues, rtol=tolerance)
    assert not fit.loadings.iloc[-1].any()
    assert_allclose(fit.transform(exact + np.eye(shape[1] + 1)[-1]), expected.scores, atol=1e-3)


@pytest.mark.parametrize("storage", ["dense", "widened", "csr"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "options",
    [
        {"row_weights": np.arange(60.0)},
        {"missing": "mean"},
        {"missing": "listwise"},
        {"missing": "iterative"},
        {"center": [0.25, 0.25, 0.25, 0.25, 1]},
        {"solver": "qr"},
    ],
)
def test_every_preparation(storage, dtype, options):
    pair = with_total(dtype)
    for x in pair if "missing" in options else ():
        x[3, 0] = x[5, 4] = np.nan
    found, expected = (ls.pca(STORAGES[storage](x), 2, **options) for x in pair)
    assert_allclose(found.loadings, expected.loadings, atol=1e-5)


def test_the_rounding_of_a_large_total_does_not_leak():
    rounded, exact = with_total(total=1e13)
    found, expected = (ls.pca(x, 3, scale=False) for x in (rounded, exact))
    assert_allclose(found.eigenvalues, expected.eigenvalues, rtol=1e-9)
    assert_allclose(found.scores, expected.scores, atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("storage", ["dense", "widened", "csr"])
def test_covariances(dtype, storage):
    x, store = with_total(dtype, 120_000)[0], STORAGES[storage]
    chunks = [store(part) for part in np.split(x, [55_000, 119_997])]
    for found in (ls.covariance(store(x)), ls.Covariance.from_chunks(chunks)):
        assert not found.matrix.iloc[-1].any()
        assert_allclose(found.matrix.iloc[:4, :4], np.cov(x[:, :4].T), rtol=1e-4)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_it_has_no_correlations(method):
    with pytest.raises(ls.InputError, match="constant"):
        ls.correlation(with_total()[0], method)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_supplementary_and_described(dtype):
    frames = [pd.DataFrame(x, columns=list("abcdt")) for x in with_total(dtype)]
    found, expected = (ls.pca(x, 2, supplementary_columns=["t"]) for x in frames)
    assert found.summary() == expected.summary()
    found, expected = (ls.describe(x).loc["t", ["sd", "mad", "skew", "se"]] for x in frames)
    assert_allclose(found, expected)


NOISE = np.random.default_rng(1).standard_normal(60)
VARIABLES = {
    "timestamps": 1.7e9 + 1e-4 * NOISE,
    "nanoseconds": 1.7e18 + 1e3 * NOISE,
    "one whole number near 2**53": 2.0**53 - (np.arange(60) == 7),
    "whole numbers near 2**24": np.float32(2**24 - (NOISE > 0)),
    "below the rounding of float32": 1 + 1e-9 * NOISE,
    "float32 but for the last rows": 1 + 1e-9 * NOISE * (np.arange(60) > 50),
    "tiny units": 1e-100 * NOISE,
    "steps between slabs": 1 + 2.0**-52 * np.arange(60),
}


@pytest.mark.parametrize("name", VARIABLES)
def test_real_variation_stays(name):
    x = np.c_[VARIABLES[name], np.float32(NOISE + np.arange(60) % 3)]
    r = np.corrcoef((x - x[0]).T)[0, 1]
    for data in (x, da.from_array(x, (5, -1)), ls.Covariance.from_chunks([x])):
        assert_allclose(ls.pca(data, scale=True).eigenvalues, [1 + abs(r), 1 - abs(r)])
    assert not constant_columns(x).any()
    assert ls.describe(x)["sd"].all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_python_and_the_core_draw_the_same_line(dtype):
    x = (1.5 + np.finfo(dtype).eps * np.outer(NOISE, np.arange(12))).astype(dtype)
    constant = np.diag(ls.covariance(x).matrix) == 0
    assert 4 < constant.sum() < 10
    assert (constant == constant_columns(x.astype(float))).all()


def test_a_matrix_with_means():
    x = with_total()[0]
    given = ls.Covariance(np.cov(x.T), 60, x.mean(axis=0))
    expected = ls.pca(x[:, :4], 3).eigenvalues
    assert_allclose(ls.pca(given, 3, scale=True).eigenvalues, expected)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_sum_of_covariances(dtype):
    parts = [ls.Covariance.from_chunks([part]) for part in np.split(with_total(dtype)[0], 30)]
    assert not sum(parts).matrix.iloc[-1].any()


@pytest.mark.parametrize("name", ["PCA", "FactorAnalysis"])
@pytest.mark.parametrize("columns", [[0, 1, 4], [0, 1, 2, 4], [4, 4], [4]])
def test_the_estimators(name, columns):
    estimator = getattr(pytest.importorskip("loadstone.sklearn"), name)
    found, expected = (estimator(1).fit(x[:, columns]) for x in with_total())
    assert_allclose(found.components_, expected.components_, atol=1e-9)
    assert_allclose(found.noise_variance_, expected.noise_variance_)
