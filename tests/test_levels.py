"""A quick run of fit_levels.py. Each range holds 99.8% of the outcomes of a true 5% level."""

import numpy as np
import pytest
from scipy.stats import binom

import loadstone as ls
from fit_levels import (
    fit_rejections,
    fit_statistics,
    population,
    rejected,
    rmsea_coverage,
    samples,
    sphericity_rejections,
)

SMALL = 400, 12, 3
CONDITIONS = [
    *((name, 0, "pearson") for name in ("normal", "Likert with a floor", "binary", "counts", "t5")),
    ("lognormal", 0.15, "pearson"),
    ("normal", "three forms", "pearson"),
    ("normal", "two forms", "pearson"),
    ("Likert with a floor", 0, "polychoric"),
    ("binary", 0.15, "polychoric"),
    ("extremely lognormal", 0, "spearman"),
]


def assert_five_percent(rate, repeats):
    low, high = binom.interval(0.998, repeats, 0.05)
    assert low <= round(rate * repeats) <= high


@pytest.mark.parametrize(("distribution", "missing", "method"), CONDITIONS)
def test_level_and_power_of_the_test_of_fit(distribution, missing, method):
    assert_five_percent(fit_rejections(distribution, SMALL, missing, 300, correlation=method), 300)
    assert fit_rejections(distribution, (5000, 12, 3), missing, 20, 0.45, correlation=method) == 1


@pytest.mark.parametrize(("distribution", "missing", "method"), CONDITIONS)
def test_level_and_power_of_sphericity(distribution, missing, method):
    def rate(repeats, minor):
        return sphericity_rejections(
            distribution, SMALL, missing, repeats, minor, correlation=method
        )

    assert_five_percent(rate(300, 0), 300)
    assert rate(20, 0.7) == 1


@pytest.mark.parametrize("missing", [0, 0.15])
def test_many_items_with_a_floor(missing):
    arguments = "Likert with a floor", (200, 60, 5), missing
    assert_five_percent(fit_rejections(*arguments, 100), 100)


def test_psychs_test_rejects_such_items():
    assert fit_rejections("Likert with a floor", (400, 30, 3), 0, 20, convention="r") > 0.8


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
@pytest.mark.parametrize("n", [35, 60])
def test_a_matrix_of_few_rows_for_its_variables(n):
    def matrices(k):
        data = samples("normal", n, population(30, k), 0, 400)
        return (ls.Correlation(np.corrcoef(x.T), n) for x in data)

    p_values = [ls.fa(r, 3, rotation=None).statistics["p_value"] for r in matrices(3)]
    assert_five_percent(rejected(p_values), 400)
    assert_five_percent(rejected([ls.sphericity(r).p_value for r in matrices(0)]), 400)


@pytest.mark.parametrize("shape", [(2000, 12, 3), (400, 30, 3)])
@pytest.mark.parametrize(
    ("distribution", "missing", "method"),
    [("t5", 0, "pearson"), ("normal", 0.3, "pearson"), ("binary", 0, "polychoric")],
)
def test_rmsea_estimates_the_populations(distribution, missing, method, shape):
    truth, mean, covered = rmsea_coverage(distribution, shape, missing, 40, correlation=method)
    assert mean == pytest.approx(truth, abs=0.01)
    assert covered >= binom.ppf(0.001, 40, 0.9) / 40


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
def test_extreme_tails_get_no_p_value_but_advice():
    x = next(samples("extremely lognormal", 200, population(30, 3), 0, 1))
    fit = ls.fa(x, 3)
    assert fit.statistics[["p_value", "rmsea_low", "rmsea_high"]].isna().all()
    assert 'correlation="spearman"' in fit.summary()


def test_sphericity_of_filled_in_means_has_no_p_value():
    x = np.random.default_rng(0).standard_normal((300, 12))
    x[:100, :8] = np.nan  # Shared gaps inflate χ² by a third.
    found = ls.sphericity(x, missing="mean")
    assert np.isnan(found.p_value)
    assert "filling in means" in found.summary()


@pytest.mark.parametrize("missing", [0, 0.1])
def test_the_interval_of_rmsea_agrees_with_the_test(missing):
    found = fit_statistics("normal", (100, 8, 2), missing, 40)
    assert (found["p_value"][found["rmsea_low"] > 0] < 0.05).all()


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
def test_a_true_model_with_no_unique_variance_in_one_variable():
    rng, p_values = np.random.default_rng(0), []
    for _ in range(40):
        x = rng.standard_normal((100_000, 8))
        p_values.append(ls.fa(x + x[:, :1], 1, score_method=None).statistics["p_value"])
    assert_five_percent(rejected(p_values), 40)
