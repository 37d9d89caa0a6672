"""The estimators keep scikit-learn's contract, and give the answers of its exact solvers."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import loadstone as ls
from loadstone.sklearn import PCA, FactorAnalysis
from sklearn import config_context, decomposition

both = pytest.mark.parametrize("kind", [PCA, FactorAnalysis])


def rows(n=200, p=9, k=3, noise=0.6, seed=0):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(n, k)) @ rng.normal(size=(k, p)) + noise * rng.normal(size=(n, p))
    return cells * rng.uniform(0.5, 2, p) + rng.normal(size=p)


def named(cells):
    return pd.DataFrame(cells).add_prefix("x")


def assert_same(ours, theirs, tolerance=1e-9):
    assert np.shape(ours) == np.shape(theirs)
    assert np.asarray(ours).dtype == np.asarray(theirs).dtype
    assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.abs(theirs).max(initial=0))


def assert_same_attributes(ours, theirs, tolerance=1e-9):
    fitted = {name for name in vars(theirs) if name.endswith("_")}
    assert fitted == {name for name in vars(ours) if name.endswith("_")}
    for name in fitted:
        if name.startswith(("n_", "feature")):
            assert_array_equal(getattr(ours, name), getattr(theirs, name))
        elif name == "noise_variance_":
            assert ours.noise_variance_ == pytest.approx(theirs.noise_variance_, tolerance, 0)
        else:
            assert_same(getattr(ours, name), getattr(theirs, name), tolerance)


@pytest.mark.parametrize(
    "estimator",
    [
        PCA(),
        PCA(2, whiten=True),
        FactorAnalysis(),
        FactorAnalysis(2, rotation="varimax"),
        FactorAnalysis(2, extraction="minres", rotation="oblimin"),
    ],
    ids=repr,
)
def test_check_estimator(estimator):
    results = estimator_checks.check_estimator(estimator, on_skip=None)
    not_passed = {result["check_name"] for result in results if result["status"] != "passed"}
    assert not_passed <= {"check_array_api_input"}  # which needs SCIPY_ARRAY_API


@both
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_checks_that_check_estimator_leaves_out(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind(2))


@both
def test_parameters_and_defaults(kind):
    theirs = getattr(decomposition, kind.__name__)().get_params()
    assert theirs.items() <= kind().get_params().items()


FORMS = {
    "tall": rows,
    "wide": lambda: rows(20, 60),
    "square": lambda: rows(12, 12),
    "symmetric": lambda: np.cov(rows().T),
    "float32": lambda: rows().astype(np.float32),
    "wide float32": lambda: rows(20, 60).astype(np.float32),
    "integers": lambda: (10 * rows()).astype(np.int16),
    "lists": lambda: rows().tolist(),
    "frame": lambda: named(rows()),
    "float32 frame": lambda: named(rows().astype(np.float32)),
    "long mixed frame": lambda: named(10 * rows(5000)).astype({"x1": int, "x4": np.float32}),
    "nullable frame": lambda: named(rows()).astype("Float64"),
    "constant column": lambda: np.c_[rows(), np.full(200, 3.0)],
}


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("k", [1, 4, 0.8])
@pytest.mark.parametrize("form", FORMS)
def test_pca_matches_the_exact_solver(form, k, whiten):
    data, tolerance = FORMS[form](), 2e-4 if "float32" in form else 1e-9
    ours, theirs = PCA(k, whiten=whiten), decomposition.PCA(k, whiten=whiten, svd_solver="full")
    scores = theirs.fit_transform(data)
    assert_same(ours.fit_transform(data), scores, tolerance)
    assert_same_attributes(ours, theirs, tolerance)
    assert_same_attributes(clone(ours).fit(data), theirs, tolerance)
    for new in data, data[:1]:
        assert_same(ours.transform(new), theirs.transform(new), tolerance)
        assert ours.transform(new).flags.writeable
    assert_same(ours.inverse_transform(scores), theirs.inverse_transform(scores), tolerance)
    assert_same(ours.get_covariance(), theirs.get_covariance(), tolerance)
    assert_same(ours.get_precision(), theirs.get_precision(), 10 * tolerance)
    assert_allclose(ours.score_samples(data), theirs.score_samples(data), 10 * tolerance)
    assert ours.score(data) == pytest.approx(theirs.score(data), 10 * tolerance)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
@pytest.mark.parametrize("shape", [(200, 9), (20, 60)])
def test_sparse(shape, form, k):
    cells = rows(*shape)
    cells[np.abs(cells) < 2] = 0
    ours = PCA(k).fit(form(cells))
    assert ours.n_components_ == decomposition.PCA(k).fit(form(cells)).n_components_
    theirs = decomposition.PCA(ours.n_components_, svd_solver="full").fit(cells)
    assert_same(ours.components_, theirs.components_)
    assert_same(ours.transform(form(cells)), theirs.transform(cells))
    assert_same(clone(ours).fit_transform(form(cells)), theirs.transform(cells))
    if k:
        assert_same_attributes(ours, theirs)
        assert_same(ours.score_samples(form(cells)), theirs.score_samples(cells))


@pytest.mark.parametrize(("p", "k"), [(9, None), (1, None), (9, 0)])
def test_all_components_or_none(p, k):
    data = rows(p=p)
    ours, theirs = PCA(k).fit(data), decomposition.PCA(k, svd_solver="full").fit(data)
    assert_same_attributes(ours, theirs)
    assert_same(ours.transform(data), theirs.transform(data))
    assert_same(ours.get_precision(), theirs.get_precision())
    assert_same(ours.score_samples(data), theirs.score_samples(data))


@pytest.mark.parametrize("shape", [(8, 30), (8, 8), (2, 2)])
def test_the_last_component_of_wide_data_has_no_variance(shape):
    data, n = rows(*shape), shape[0]
    ours, theirs = PCA(whiten=True).fit(data), decomposition.PCA().fit(data)
    assert_same(ours.explained_variance_, theirs.explained_variance_)
    assert_same(ours.components_[:-1], theirs.components_[:-1])
    assert_same(ours.components_ @ ours.components_.T, np.eye(n))
    assert_same(ours.transform(data), clone(ours).fit_transform(data))
    assert_same(ours.inverse_transform(ours.transform(data)), data)
    assert ours.score(data) == -np.inf
    with pytest.raises(ls.InputError, match="singular"):
        ours.get_precision()


@pytest.mark.parametrize("seed", range(12))
def test_minka(seed):
    data = rows(30 + 20 * seed, 4 + seed, 1 + seed // 2, noise=0.3 * (seed % 4), seed=seed)
    ours, theirs = PCA("mle").fit(data), decomposition.PCA("mle", svd_solver="full").fit(data)
    assert_same(ours.components_, theirs.components_)


def test_faint_noise_keeps_its_digits():
    data = rows(noise=1e-7)
    theirs = decomposition.PCA(3, svd_solver="full").fit(data)
    assert PCA(3).fit(data).noise_variance_ == pytest.approx(theirs.noise_variance_, 1e-6, 0)


@both
@pytest.mark.parametrize("n", [1, 5])
def test_constant_data(kind, n):
    data = np.tile([1.0, 2.0, 3.0], (n, 1))
    fit = kind().fit(data)
    assert_array_equal(fit.mean_, [1, 2, 3])
    assert_array_equal(fit.transform(data), np.zeros((n, min(n, 3))))
    assert_allclose(fit.get_covariance(), 0, atol=1e-11)


def converged(k, **options):
    return decomposition.FactorAnalysis(
        k, tol=1e-11, max_iter=10**5, svd_method="lapack", **options
    )


@pytest.mark.parametrize("rotation", [None, "varimax", "quartimax"])
@pytest.mark.parametrize("shape", [(400, 12), (40, 60)])
def test_factors_are_where_scikit_learn_converges(shape, rotation):
    data = rows(*shape, noise=1)
    ours = FactorAnalysis(3, rotation=rotation).fit(data)
    theirs = converged(3, rotation=rotation).fit(data)
    assert_same(ours.mean_, theirs.mean_)
    assert_same(ours.noise_variance_, theirs.noise_variance_, 1e-5)
    assert_same(ours.get_covariance(), theirs.get_covariance(), 1e-5)
    assert_same(ours.get_precision(), theirs.get_precision(), 1e-5)
    assert_same(ours.score_samples(data), theirs.score_samples(data), 1e-5)
    assert ours.loglike_[-1] == pytest.approx(theirs.loglike_[-1], 1e-9)
    # Signs are arbitrary, and so is the order after scikit-learn's loosely stopped rotation.
    match = np.round(ours.components_ @ np.linalg.pinv(theirs.components_))
    assert_array_equal(np.abs(match) if rotation is None else match @ match.T, np.eye(3))
    tolerance = 5e-3 if rotation else 1e-5
    assert_same(ours.components_, match @ theirs.components_, tolerance)
    assert_same(ours.transform(data), theirs.transform(data) @ match.T, tolerance)


@pytest.mark.parametrize("extraction", ["ml", "minres", "principal_axis"])
@pytest.mark.parametrize(
    ("rotation", "options"), [("oblimin", {}), ("promax", {"power": 3}), ("equamax", {})]
)
def test_our_extractions_and_rotations(extraction, rotation, options):
    data = rows(400, 12, noise=1)
    settings = {"extraction": extraction, "rotation": rotation}
    fit = FactorAnalysis(3, **settings, rotation_options=options).fit(data)
    solution = ls.fa(data, 3, **settings, **options)
    assert_same(fit.components_ / data.std(axis=0), solution.loadings.to_numpy().T, 1e-5)
    assert_same(fit.factor_correlations_, solution.factor_correlations.to_numpy(), 1e-5)
    with_factors = fit.components_.T @ fit.factor_correlations_
    covariance = with_factors @ fit.components_ + np.diag(fit.noise_variance_)
    assert_same(fit.get_covariance(), covariance)
    assert_same(fit.transform(data), (data - fit.mean_) @ np.linalg.solve(covariance, with_factors))
    densities = stats.multivariate_normal(fit.mean_, covariance).logpdf(data)
    assert_same(fit.score_samples(data), densities)
    assert fit.loglike_ == [pytest.approx(densities.sum(), 1e-10)]


@pytest.mark.parametrize("rotation", [None, "varimax"])
@pytest.mark.parametrize("k", [None, 0, 20])
@pytest.mark.parametrize("shape", [(200, 6), (200, 1), (5, 9), (2, 3)])
def test_factor_counts_that_fa_refuses(shape, k, rotation):
    data = rows(*shape, noise=1)
    fit = FactorAnalysis(k, rotation=rotation).fit(data)
    assert fit.transform(data).shape == (shape[0], 0 if k == 0 else min(shape))
    assert fit.loglike_[-1] == pytest.approx(fit.score_samples(data).sum())
    covariance = np.atleast_2d(np.cov(data.T, ddof=0))
    assert_same(fit.get_covariance(), np.diag(data.var(axis=0)) if k == 0 else covariance, 1e-7)


@pytest.mark.parametrize("k", [3, 8, 9])
def test_constant_columns_have_no_part_in_the_factors(k):
    data = rows()
    padded = np.insert(data, 2, 7.0, axis=1)
    fit, without = FactorAnalysis(k).fit(padded), FactorAnalysis(k).fit(data)
    assert_same(fit.components_, np.insert(without.components_, 2, 0, axis=1), 1e-6)
    assert_same(fit.transform(padded), without.transform(data), 1e-6)
    assert fit.loglike_[-1] == pytest.approx(fit.score_samples(padded).sum())


@both
def test_pipeline_and_search(kind):
    data = named(rows(300, 12, noise=1))
    classes = data.x0 > data.x0.median()
    pipeline = make_pipeline(StandardScaler(), kind(), LogisticRegression())
    grid = {f"{kind.__name__.lower()}__n_components": [1, 3]}
    assert GridSearchCV(pipeline, grid, cv=3).fit(data, classes).best_score_ > 0.7
    search = GridSearchCV(kind(), {"n_components": [1, 2, 3]}, cv=3).fit(data)
    assert search.best_params_ == {"n_components": 3}
    with config_context(transform_output="pandas"):
        scores = search.transform(data[5:9])
    assert scores.index.tolist() == [5, 6, 7, 8]
    assert scores.columns[0] == f"{kind.__name__.lower()}0"


@both
def test_transform_follows_edited_attributes_and_pickles(kind):
    data = rows()
    fit = kind(2).fit(data)
    before = fit.transform(data)
    fit.components_[0] *= -1
    assert_same(fit.transform(data), before * [-1, 1])
    fit.mean_ = fit.mean_ + 1
    assert_same(fit.transform(data + 1), before * [-1, 1])
    assert_array_equal(pickle.loads(pickle.dumps(fit)).transform(data), fit.transform(data))


def test_a_pca_put_together_from_its_attributes():
    data, fit = rows(), PCA()
    theirs = decomposition.PCA(2).fit(data)
    fit.components_, fit.mean_ = theirs.components_, theirs.mean_
    assert_same(fit.transform(data), theirs.transform(data))


@both
@pytest.mark.parametrize("form", [np.asarray, lambda cells: named(cells).astype({"x3": int})])
def test_the_data_is_neither_copied_nor_changed(kind, form):
    data = form(rows(20_000, 50))
    original = data.copy()
    tracemalloc.start()
    kind(2, copy=False).fit_transform(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * data.size / 4
    assert_array_equal(data, original)


@both
@pytest.mark.parametrize("k", [0, 1])
@pytest.mark.parametrize(("cell", "words"), [(np.nan, "contains NaN"), (np.inf, "infinity")])
def test_cells_that_are_not_finite(kind, k, cell, words):
    data = rows()
    fit = kind(k).fit(data)
    data[0, 1] = cell
    for call in kind(k).fit, fit.transform, fit.score:
        for given in data, data[:1]:
            with pytest.raises(ls.InputError, match=words):
                call(given)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        *[(PCA, "n_components", value) for value in (-1, 10, 1.0, "all", [2])],
        (PCA, "svd_solver", "exact"),
        (PCA, "whiten", "yes"),
        (PCA, "tol", -1),
        (PCA, "iterated_power", "many"),
        (PCA, "n_oversamples", 0),
        (PCA, "power_iteration_normalizer", "qr"),
        (PCA, "random_state", "seed"),
        (FactorAnalysis, "n_components", 0.5),
        (FactorAnalysis, "max_iter", 0),
        (FactorAnalysis, "noise_variance_init", [1, 1]),
        (FactorAnalysis, "svd_method", "exact"),
        (FactorAnalysis, "rotation", "varimix"),
        (FactorAnalysis, "rotation_options", "normalize"),
        (FactorAnalysis, "extraction", "pca"),
    ],
)
def test_bad_options(kind, name, value):
    fit = kind(**{name: value})
    with pytest.raises(ls.InputError, match=name):
        fit.fit(rows())
    with pytest.raises(NotFittedError):
        fit.transform(rows())


def test_scikit_learn_is_an_extra():
    code = "import sys, loadstone; assert 'sklearn' not in sys.modules; "
    code += "sys.modules['sklearn'] = None; import loadstone.sklearn"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "loadstone[sklearn]; run: pip install scikit-learn" in run.stderr


def test_factor_attributes_can_be_set_or_cut_as_in_scikit_learn():
    x = ls.datasets.mtcars().to_numpy()
    theirs = decomposition.FactorAnalysis(2).fit(x)
    for ours in (FactorAnalysis(), FactorAnalysis(3, rotation="varimax").fit(x)):
        for name in ("components_", "mean_", "noise_variance_"):
            setattr(ours, name, getattr(theirs, name))
        np.testing.assert_allclose(ours.transform(x), theirs.transform(x), atol=1e-9)
        np.testing.assert_allclose(ours.score(x), theirs.score(x))
    oblique = FactorAnalysis(3, rotation="oblimin").fit(x)
    oblique.components_ = oblique.components_[:2]
    with pytest.raises(ls.InputError, match="factor_correlations_ has 3"):
        oblique.transform(x)


def test_attributes_of_different_widths_are_refused():
    x = ls.datasets.mtcars().to_numpy()
    pca = PCA(2).fit(x)
    pca.components_ = pca.components_[:, :5]
    with pytest.raises(ls.InputError, match="components_ has 5"):
        pca.transform(x)


def test_nearly_noiseless_data_keeps_its_small_noise():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2000, 3)) @ rng.standard_normal((3, 12)) + rng.normal(
        0, 0.01, (2000, 12)
    )
    np.testing.assert_allclose(FactorAnalysis(3).fit(x).noise_variance_, 1e-4, rtol=0.3)


@pytest.mark.parametrize(("k", "share"), [(3, 1e-7), (8, 1e-8)])
def test_the_least_noise_is_as_documented(k, share):
    x = rows(noise=1e-9)
    assert_allclose(FactorAnalysis(k).fit(x).noise_variance_ / x.var(axis=0), share, rtol=1e-3)


@pytest.mark.parametrize("shape", [(300, 64), (40, 200), (500, 300)])
@pytest.mark.parametrize("seed", range(4))
def test_nearly_noiseless_data_reaches_the_maximum(shape, seed):
    """A warning of no convergence would fail the test too."""
    x = rows(*shape, noise=0.01, seed=seed)
    fit = FactorAnalysis(3).fit(x)
    expected = decomposition.FactorAnalysis(3, svd_method="lapack", tol=1e-8).fit(x)
    assert_allclose(fit.noise_variance_, expected.noise_variance_, rtol=1e-4)


@pytest.mark.parametrize("least", [1, 1e-4])
def test_float32_scores_keep_their_small_components(least):
    x = np.random.default_rng(0).normal(size=(5000, 30))
    x = (x[:, :1] + least * x).astype(np.float32)
    fit = PCA(whiten=True).fit(x)
    exact = (x - fit.mean_.astype(float)) @ fit.components_.T / np.sqrt(fit.explained_variance_)
    assert_allclose(fit.transform(x), exact, atol=1e-5)
    assert fit.transform(x).dtype == np.float32
