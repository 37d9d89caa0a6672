"""`transform` with `whiten=` and `dtype=`, and its paths for batches of every size."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import fractional_matrix_power

import loadstone as ls
import sklearn
from loadstone.sklearn import PCA
from storages import STORAGES, computed, counts

MODELS = {
    "pca": lambda x: ls.pca(x, 3),
    "unscaled": lambda x: ls.pca(x, 3, scale=False),
    "varimax": lambda x: ls.pca(x, 3).rotate(),
    "promax": lambda x: ls.pca(x, 3).rotate("promax"),
    "regression": lambda x: ls.fa(x, 3, rotation="oblimin"),
    "bartlett": lambda x: ls.fa(x, 3, rotation="oblimin", score_method="bartlett"),
}


def rows(n=500, p=20, seed=0):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(n, 3)) + rng.normal(size=(n, 1))
    return factors[:, np.arange(p) % 3] + rng.normal(size=(n, p))


def assert_single(scores, expected, tolerance=1e-5):
    assert scores.dtype == np.float32
    assert_allclose(scores, expected, rtol=0, atol=tolerance * np.nanstd(expected))


@pytest.mark.parametrize("kind", MODELS)
def test_whitening_is_the_symmetric_root_and_survives_saving(kind, tmp_path):
    model = MODELS[kind](x := rows())
    scores, white = model.transform(x), model.transform(x, whiten=True)
    assert_allclose(np.cov(white.T), np.eye(3), atol=1e-9)
    assert_allclose(white, scores @ fractional_matrix_power(np.cov(scores.T), -0.5), atol=1e-9)
    model.save(tmp_path / "model", rows=False)
    assert_single(ls.load(tmp_path / "model").transform(x, whiten=True, dtype="float32"), white)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_component_without_variance_whitens_to_zero(dtype):
    x = rows(p=4)
    fit = ls.pca(np.column_stack([x, x[:, 0] + x[:, 1]]), 5)
    white = fit.transform(rows(p=5, seed=1), whiten=True, dtype=dtype)
    assert np.isfinite(white).all()
    assert_array_equal(white[:, 4], 0)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_negative_eigenvalue_whitens_to_zero(dtype):
    x = rows(30, 8)
    gapped = np.where(np.random.default_rng(0).random(x.shape) < 0.4, np.nan, x)
    with pytest.warns(ls.FitWarning):
        fit = ls.pca(gapped, 8, missing="pairwise")
    assert fit.eigenvalues.iloc[-1] < 0
    white = fit.transform(x, whiten=True, dtype=dtype)
    assert np.isfinite(white).all()
    assert_array_equal(white[:, -1], 0)


def test_out_must_not_overlap_rows_that_have_covariates():
    x, depth = rows(), np.arange(500.0)
    fit = ls.pca(x, 3, covariates=depth)
    with pytest.raises(ls.InputError, match="overlap"):
        fit.transform(x, covariates=depth, out=x.ravel()[-1500:].reshape(500, 3))


@pytest.mark.parametrize("mean", [0, 1, 30, 1e6])
@pytest.mark.parametrize("cell", [np.float32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_float32_at_every_batch_size_and_mean(mean, cell, order):
    x = np.asarray(rows(900, 131) + mean, cell, order)
    fit = ls.pca(x, 67, scale=False)
    expected = (x - x.mean(axis=0, dtype=float)) @ fit.eigenvectors.to_numpy()
    assert_single(fit.transform(x[0], dtype="float32"), expected[0])
    for n in (1, 2, 3, 7, 8, 33, 900):
        assert_single(fit.transform(x[:n], dtype=np.float32), expected[:n])
    assert fit.transform(x[:0], dtype="float32").shape == (0, 67)
    assert fit.transform(x).dtype == np.float64


def test_small_components_keep_their_accuracy():
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(30, 30)))[0]
    x = rng.normal(size=(400, 30)) * np.logspace(0, -4.5, 30) @ axes
    expected = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)[0] * 399**0.5
    white = ls.pca(x, 30, scale=False).transform(x, whiten=True, dtype="float32")
    assert_single(abs(white), abs(expected))


@pytest.mark.parametrize("unit", [1e-60, 1e-41, 1e-30, 1e30, 1e60])
@pytest.mark.parametrize("scale", [True, False])
def test_extreme_units(unit, scale):
    x = (rows() * unit).astype(np.float32 if 1e-50 < unit < 1e50 else float)
    fit = ls.pca(x, 3, scale=scale)
    assert_single(fit.transform(x, whiten=True, dtype="float32"), fit.transform(x, whiten=True))


@pytest.mark.parametrize("storage", STORAGES)
def test_each_storage(storage, tmp_path):
    x = counts(300, 40)
    data = STORAGES[storage](x, tmp_path)
    fit = ls.pca(x, 4)
    scores = fit.transform(data, whiten=True, dtype="float32")
    if hasattr(scores, "compute"):
        assert np.all(getattr(scores, "dtypes", getattr(scores, "dtype", None)) == np.float32)
    assert_single(computed(scores), fit.transform(x, whiten=True))


@pytest.mark.parametrize("missing", ["listwise", "mean", "available"])
@pytest.mark.parametrize("n", [1, 500])
def test_each_rule_for_missing_values(missing, n):
    fit = ls.pca(x := rows().astype(np.float32), 3)
    x[::7, 2] = np.nan
    expected = fit.transform(x, missing=missing)
    scores = fit.transform(x[:n], missing=missing, dtype="float32")
    assert scores.dtype == np.float32
    assert_allclose(scores, expected[:n], atol=2e-5)
    with pytest.raises(ls.InputError, match="missing"):
        fit.transform(x[:n], dtype="float32")


def test_out_and_labelled_rows():
    fit = ls.pca(frame := pd.DataFrame(rows()).add_prefix("x"), 3)
    x, expected = np.ascontiguousarray(frame), fit.scores.to_numpy()
    for where, order in [(0, "C"), (slice(5), "C"), (slice(None), "C"), (slice(None), "F")]:
        out = np.empty_like(expected[where], np.float32, order)
        assert fit.transform(x[where], out=out) is out
        assert_single(out, expected[where])
        assert_single(fit.transform(frame.iloc[where], dtype="f4").to_numpy(), expected[where])


@pytest.mark.parametrize(
    ("options", "text"),
    [
        *(({"dtype": dtype}, "dtype must") for dtype in ("float16", "x", int, [1], ">f4")),
        ({"whiten": 1}, "whiten must"),
        ({"dtype": "float64", "out": np.empty((500, 3), "f4")}, "out must be a float64"),
        ({"dtype": "float32", "out": np.empty((500, 3))}, "out must be a float32"),
    ],
)
def test_bad_options(options, text):
    with pytest.raises(ls.InputError, match=text):
        ls.pca(rows(), 3).transform(rows(), **options)


@pytest.mark.parametrize("n", [1, 500])
@pytest.mark.parametrize(("value", "text"), [(1e60, "too large for float32"), (np.inf, "infinite")])
def test_scores_beyond_float32(n, value, text):
    fit = ls.pca(x := rows(), 3)
    x[n - 1, 0] = value
    with pytest.raises(ls.InputError, match=text):
        fit.transform(x[:n], dtype="float32")


@pytest.mark.parametrize("n", [1, 3, 32, 500])
@pytest.mark.parametrize("cell", [np.float32, np.float64])
def test_the_estimator_follows_its_attributes_at_every_batch_size(n, cell):
    x = (rows(p=150) + 0.5).astype(cell)
    pca = PCA(19).fit(x)
    for whiten in (False, True, True):
        pca.whiten = whiten
        sd = np.sqrt(pca.explained_variance_) if whiten else 1
        expected = (x[:n].astype(float) - pca.mean_) @ pca.components_.T / sd
        scores = pca.transform(x[:n])
        assert scores.dtype == cell
        assert_allclose(scores, expected, atol=200 * np.finfo(cell).eps)
        pca.components_[-1, -1] += 1
        pca.mean_[-1] += 1
        pca.explained_variance_[-1] *= 2
    with sklearn.config_context(transform_output="pandas"):
        assert isinstance(pca.transform(x[:n]), pd.DataFrame)
    assert isinstance(pca.set_output(transform="pandas").transform(x[:n]), pd.DataFrame)
