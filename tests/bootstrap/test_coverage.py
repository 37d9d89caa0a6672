"""Quick runs of the simulations in bootstrap_levels.py, and the studentising errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import loadstone as ls
from bootstrap_levels import (
    DISTRIBUTIONS,
    SPECTRA,
    coverage,
    draw,
    eigenvalue_coverage,
    measure,
    population,
    true_correlations,
)
from loadstone._bootstrap.limits import Variances


@pytest.mark.parametrize("distribution", DISTRIBUTIONS[:-1])
def test_the_populations_are_those_of_the_draws(distribution):
    correlations = true_correlations(3, 1)
    x = draw(np.random.default_rng(0), distribution, 400_000, correlations)
    assert_allclose(np.cov(x.T), population(distribution, correlations), rtol=0.06)


@pytest.mark.parametrize("kind", ["scaled PCA", "unscaled PCA"])
@pytest.mark.parametrize("distribution", ["normal", "lognormal", "t5"])
def test_intervals_cover_and_are_not_wide(distribution, kind):
    values, loadings, width = measure(distribution, kind, 100, iterations=200)
    assert min(values, loadings) > 0.95 - 3 * np.sqrt(0.05 * 0.95 / 200)
    assert width < (1.25 if distribution == "normal" else 1.6)


@pytest.mark.parametrize("kind", ["pca", "fa"])
def test_intervals_cover_rotated_loadings(kind):
    assert 0.91 <= coverage(kind, 60, iterations=150) <= 0.98


@pytest.mark.parametrize("spectrum", SPECTRA)
def test_intervals_cover_close_eigenvalues(spectrum):
    covered = eigenvalue_coverage(*SPECTRA[spectrum], 60, iterations=150)
    assert (covered > 0.95 - 3 * np.sqrt(0.05 * 0.95 / 60)).all()


def test_a_skewed_variance_has_the_bootstrap_t_limit():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=200)

    def log_variance_and_error(x):
        squares = (x - x.mean(axis=-1, keepdims=True)) ** 2
        mean = squares.mean(axis=-1)
        return np.log(mean * 200 / 199), squares.std(axis=-1) / mean / np.sqrt(200)

    estimate, error = log_variance_and_error(x)
    replicates, errors = log_variance_and_error(rng.choice(x, (20_000, 200)))
    expected = np.exp(estimate - error * np.quantile((replicates - estimate) / errors, 0.025))
    found = ls.bootstrap(x[:, None], ls.pca(x[:, None], scale=False), iterations=20_000)
    assert found.eigenvalues.high.iloc[0] == pytest.approx(expected, rel=0.03)


def test_a_balanced_binary_variance_has_a_short_interval():
    x = np.arange(202.0)[:, None] % 2
    x[:4] = 1
    found = ls.bootstrap(x, ls.pca(x, scale=False)).eigenvalues
    assert 0.24 < found.low.iloc[0] < 0.25 < found.high.iloc[0] < 0.265


def test_equal_errors_leave_the_level_alone():
    replicates = np.random.default_rng(0).lognormal(size=(2, 100))
    variances = Variances(np.ones(2), np.ones(2), replicates, np.ones((2, 100)))
    assert_allclose(variances.expanded_levels(0.9), 0.9)
