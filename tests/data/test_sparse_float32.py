"""float32 sparse data is multiplied in float32, and its columns are selected in the core."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import loadstone as ls
from loadstone._data.sparse_cells import select_columns
from reference import assert_keeps_promises, standardized


def log_counts(n, p, seed=0):
    """Cells in order of type, with genes that range from rare to always expressed."""
    rng = np.random.default_rng(seed)
    rates = rng.lognormal(-2, 1.8, p) * rng.lognormal(0, 0.6, (12, p))
    return np.log1p(rng.poisson(rates[np.sort(rng.integers(0, 12, n))])).astype("f4")


def repeated_rows(n, p):
    """Equal terms round in the same direction, which is the worst case for a long sum."""
    rng = np.random.default_rng(1)
    kinds = (rng.random((40, p)) < 0.2) * np.geomspace(1, 0.05, 40)[:, None] * 1.1
    return kinds[np.sort(rng.integers(0, 40, n))].astype("f4")


def with_large_mean(n, p):
    x = log_counts(n, p)
    x[1:, 0] += 3000
    return x


def assert_accurate(x, matrix, k=10, scale=False, **options):
    fit = ls.pca(matrix, k, scale=scale, solver="lanczos", **options)
    z = standardized(x, scale)
    exact = np.linalg.eigvalsh(z.T @ z if len(z) > z.shape[1] else z @ z.T)[::-1] / (len(z) - 1)
    assert fit.solver == "lanczos"
    assert_keeps_promises(fit, z, single=True, eigenvalues=exact)
    assert_allclose(fit.rows.distance, np.linalg.norm(z, axis=1), rtol=1e-5)


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("shape", [(20_011, 151), (157, 9001)], ids=str)
@pytest.mark.parametrize("make", [log_counts, repeated_rows, with_large_mean])
def test_float32_products_keep_the_promise(make, shape, form):
    x = make(*shape)
    assert_accurate(x, sp.csr_array(x).asformat(form), threads=2)


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize(("k", "scale", "unit"), [(3, True, 1), (70, False, 1), (9, False, 1e-25)])
def test_long_indices_scales_and_many_components(k, scale, unit, form):
    x = log_counts(3001, 301) * np.float32(unit)
    matrix = sp.csr_array(x).asformat(form)
    matrix.indices, matrix.indptr = matrix.indices.astype("i8"), matrix.indptr.astype("i8")
    assert_accurate(x, matrix, k, scale)


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_weighted_rows_equal_repeated_ones(form):
    x, weights = log_counts(3000, 200), np.arange(3000) % 3 + 1
    options = {"scale": False, "ddof": 0}
    fit = ls.pca(
        sp.csr_array(x).asformat(form), 5, row_weights=weights, solver="lanczos", **options
    )
    repeated = np.cov(np.repeat(x.astype(float), weights, axis=0).T, ddof=0)
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(repeated)[:-6:-1], rtol=1e-4)


@pytest.mark.parametrize("dtype", ["?", "i2", "f4", "f8"])
@pytest.mark.parametrize("positions", [[0], [1, 2, 17, 59], [5, 3, 4]], ids=str)
def test_selected_columns(dtype, positions):
    x = (3 * log_counts(9000, 60)).astype(dtype)
    selected = select_columns(sp.csr_array(x), np.array(positions), threads=3)
    assert selected.dtype == x.dtype
    assert_array_equal(selected.toarray(), x[:, positions])


@pytest.mark.parametrize("index", [-1, 60])
def test_selection_refuses_a_corrupt_matrix(index):
    matrix = sp.csr_array(log_counts(50, 60))
    matrix.indices[7] = index
    with pytest.raises(ls.InputError, match="corrupt"):
        ls.pca(ls.Observations(matrix, select=[1, 2, 3]))


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("rule", ["mean", "available"])
def test_absent_columns_score_as_missing_ones(rule, center):
    rng = np.random.default_rng(2)
    x = rng.poisson(rng.gamma(0.5, 2, (4, 30))[rng.integers(0, 4, 300)] + 0.1).astype(float)
    frame = pd.DataFrame(x).add_prefix("g")
    fit, kept = ls.pca(frame, 3, center=center), rng.permutation(30)[:18]
    new = frame.iloc[:40, kept].assign(other=1.0)
    new.iloc[3, 2] = np.nan
    expected = fit.transform(new.reindex(columns=frame.columns), missing=rule)
    sparse = ls.Observations(sp.csr_array(new.to_numpy()), columns=new.columns)
    assert_allclose(fit.transform(sparse, missing=rule), expected, atol=1e-9)
    assert_allclose(fit.transform(new, missing=rule), expected, atol=1e-9)


@pytest.mark.parametrize("form", ["csr", "csc", "dense"])
@pytest.mark.parametrize("mean", [1.1, 3.1, 12.1])
@pytest.mark.parametrize("batches", [0, 5])
def test_small_components_beside_long_means(form, mean, batches):
    rng = np.random.default_rng(0)
    n, p = 6000, 400
    x = mean + 0.006 * (rng.random((8, p)) < 0.5)[np.sort(rng.integers(0, 8, n))]
    x += 0.01 * (rng.random((n, p)) < 0.02)
    x[:, 0] = 1.1 * rng.normal(size=n)
    x, batch = x.astype("f4"), rng.integers(0, max(batches, 1), n)
    matrix = x if form == "dense" else sp.csr_array(x).asformat(form)
    covariates = pd.Categorical(batch) if batches else None
    fit = ls.pca(matrix, 7, scale=False, solver="lanczos", covariates=covariates)
    z = x - pd.DataFrame(x.astype(float)).groupby(batch).transform("mean").to_numpy()
    exact = np.linalg.eigvalsh(np.cov(z.T))[::-1]
    assert_keeps_promises(fit, z, single=True, eigenvalues=exact)
