"""The number of factors of designs in which each row answers only one form."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fit_levels
import loadstone as ls

pytestmark = pytest.mark.filterwarnings("ignore::loadstone.FitWarning")


@pytest.mark.parametrize("design", ["three forms", "two forms"])
@pytest.mark.parametrize("distribution", ["normal", "Likert"])
def test_the_rules_find_the_factors(design, distribution):
    (x,) = fit_levels.samples(distribution, 600, fit_levels.population(24, 3), design, 1)
    for model in ("components", "factors"):
        assert ls.parallel_analysis(x, model, iterations=100).n_retained == 3
    assert ls.fa(x).loadings.shape[1] == 3
    assert ls.fa(ls.correlation(x)).loadings.shape[1] == 3
    best = ls.vss(x, 4).best
    assert best["map"] == best["bic"] == 3


def test_retention_needs_no_correlation_of_pairs_that_are_never_seen_together():
    (x,) = fit_levels.samples("normal", 600, fit_levels.population(8, 1), "two forms", 1)
    result = ls.retention(x, iterations=100)
    assert result.n_factors == result.n_components == 1


def test_vss_under_the_r_convention_fits_the_correlations_that_fa_does():
    (x,) = fit_levels.samples("normal", 60, fit_levels.population(6, 1), 0, 1)
    items = (x > [1.2, -1.2, 0, 0, 0, 0]).astype(float)  # The first pair's table has an empty cell.
    options = {"correlation": "polychoric", "convention": "r"}
    expected = ls.fa(items, 1, **options).statistics["rmsr"]
    assert_allclose(ls.vss(items, 1, **options).table["rmsr"], expected)
    assert not np.isclose(ls.vss(items, 1, correlation="polychoric").table["rmsr"][1], expected)
