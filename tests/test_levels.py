"""A quick run of levels.py. Each range holds 99.8% of the outcomes of a true 5% level."""

import pytest
from scipy.stats import binom

from levels import rejections, sphericity_rejections


def assert_five_percent(rate, repeats):
    low, high = binom.interval(0.998, repeats, 0.05)
    assert low <= round(rate * repeats) <= high


@pytest.mark.parametrize("extraction", ["minres", "ml", "principal_axis"])
def test_complete_data(extraction):
    assert_five_percent(rejections("complete", extraction, 600), 600)


@pytest.mark.parametrize("condition", ["10% missing", "polychoric"])
def test_where_psychs_test_rejects_too_often(condition):
    small = {"n": 200, "p": 8, "k": 2}
    assert rejections(condition, "minres", 150, convention="r", **small) > 0.15
    assert_five_percent(rejections(condition, "minres", 150, **small), 150)


@pytest.mark.parametrize("condition", ["complete", "10% missing", "spearman"])
def test_sphericity(condition):
    assert_five_percent(sphericity_rejections(condition, 600), 600)
