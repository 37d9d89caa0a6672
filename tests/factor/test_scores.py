"""Score adequacy and the defining properties of scores, on rows whose factors are known."""

import numpy as np
import pandas as pd
import pytest

import loadstone as ls

METHODS = ["regression", "bartlett", "anderson", "tenberge"]
PATTERN = np.kron(np.eye(2), [[0.85], [0.8], [0.7], [0.6], [0.5]])
PHI = np.array([[1, 0.5], [0.5, 1]])


def mixed(y):
    return np.where(np.arange(10) % 2, y, y > 0.8)


KINDS = {
    "normal": ("pearson", lambda y: y),
    "binary": ("polychoric", lambda y: (y > 1).astype(int)),
    "uneven levels": ("polychoric", lambda y: np.digitize(y, [0, 0.7, 1.5]) ** 3),
    "mixed": ("mixed", mixed),
    "normal ranks": ("spearman", lambda y: y),
    "skewed ranks": ("spearman", lambda y: np.exp(0.8 * y)),
    "tied ranks": ("spearman", lambda y: np.digitize(y, [-1, -0.3, 0.3, 1])),
}


def sample(kind, n=30_000):
    rng = np.random.default_rng(0)
    factors = rng.multivariate_normal([0, 0], PHI, n)
    noise = rng.standard_normal((n, 10)) * np.sqrt(1 - (PATTERN**2).sum(axis=1))
    correlation, observe = KINDS[kind]
    return factors, observe(factors @ PATTERN.T + noise).astype(float), correlation


def assert_adequacy_is_true(fit, factors, scores):
    r = pd.DataFrame(np.c_[factors, scores]).corr().to_numpy()[:2, 2:]
    np.testing.assert_allclose(fit.score_adequacy, (r**2).max(axis=0), atol=0.025)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", METHODS)
def test_adequacy_is_the_squared_correlation_of_scores_and_factors(kind, method):
    factors, x, correlation = sample(kind)
    fit = ls.fa(x, 2, correlation=correlation, score_method=method)
    assert_adequacy_is_true(fit, factors, fit.scores)


@pytest.mark.parametrize(
    ("kind", "missing"),
    [("normal", "mean"), ("normal", "pairwise"), ("binary", "pairwise"), ("binary", "listwise")],
)
def test_adequacy_under_each_missing_rule(kind, missing):
    factors, x, correlation = sample(kind, 60_000)
    x[np.random.default_rng(1).random(x.shape) < 0.1] = np.nan
    fit = ls.fa(x, 2, correlation=correlation, missing=missing)
    assert_adequacy_is_true(fit, factors, fit.scores)


@pytest.mark.parametrize("kind", KINDS)
def test_scores_keep_their_defining_covariances(kind):
    _, x, correlation = sample(kind, 2000)
    anderson = ls.fa(x, 2, correlation=correlation, score_method="anderson")
    np.testing.assert_allclose(anderson.scores.cov(), np.eye(2), atol=1e-9)
    tenberge = ls.fa(x, 2, correlation=correlation, score_method="tenberge").rotate("geomin")
    np.testing.assert_allclose(tenberge.scores.cov(), tenberge.factor_correlations, atol=1e-9)


def test_adequacy_of_regression_scores_is_the_determinacy():
    _, x, _ = sample("normal", 500)
    fit = ls.fa(x, 2)
    s = fit.structure.to_numpy()
    expected = np.diag(s.T @ np.linalg.solve(np.corrcoef(x.T), s))
    np.testing.assert_allclose(fit.score_adequacy, expected)
    as_in_r = ls.fa(x, 2, score_method="bartlett", convention="r")
    np.testing.assert_allclose(as_in_r.score_adequacy, expected, atol=1e-4)


def test_only_components_of_the_values_themselves_equal_their_scores():
    _, x, _ = sample("binary", 2000)
    np.testing.assert_allclose(ls.pca(x, 2).rotate("oblimin").score_adequacy, 1)
    assert ls.pca(ls.correlation(x, "polychoric"), 2).rotate().score_adequacy.isna().all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_fit_of_a_matrix_scores_as_the_fit_of_its_rows(kind):
    factors, x, correlation = sample(kind)
    fit = ls.fa(ls.correlation(x, correlation), 2, score_method="anderson")
    np.testing.assert_allclose(np.cov(fit.transform(x).T), np.eye(2), atol=1e-9)
    assert_adequacy_is_true(fit, factors, fit.transform(x))
