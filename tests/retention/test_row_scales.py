"""Uncorrelated data whose rows have unequal scales has no factors, and gets few."""

import numpy as np
import pytest
from scipy import stats

import loadstone as ls
import retention_levels as levels

SAMPLES = 100
MOST_FALSE = stats.binom.ppf(0.999, SAMPLES, 0.05)


def t5(rng, n, p):
    return rng.standard_normal((n, p)) / rng.chisquare(5, (n, 1)) ** 0.5


def sparse_signs(rng):
    counts = rng.poisson(0.05 * np.exp(rng.standard_normal((1000, 1))), (1000, 30))
    return counts * rng.choice([-1.0, 1.0], counts.shape)


@pytest.mark.parametrize("rule", levels.RULES)
def test_each_rule_holds_its_level_and_its_power_on_multivariate_t(rule):
    options = {"rules": [rule], "iterations": 100}
    assert levels.level("multivariate t5", SAMPLES, **options)[rule] <= MOST_FALSE / SAMPLES
    assert levels.power("multivariate t5", 20, **options)[rule] >= 0.8


@pytest.mark.parametrize(
    ("draw", "correlation"),
    [
        (lambda rng: t5(rng, 40, 100), "pearson"),
        (lambda rng: levels.with_gaps(rng, t5(rng, 200, 12), 0.2), "pearson"),
        (lambda rng: t5(rng, 200, 12), "spearman"),
        (sparse_signs, "pearson"),
    ],
    ids=["wide", "incomplete", "ranks", "sparse"],
)
def test_every_sampler_flips_signs(draw, correlation):
    rng, options = np.random.default_rng(0), {"iterations": 100, "correlation": correlation}
    results = [ls.parallel_analysis(draw(rng), seed=seed, **options) for seed in range(SAMPLES)]
    assert results[0].null == "sign-flip"
    assert sum(result.n_retained > 0 for result in results) <= MOST_FALSE


@pytest.mark.parametrize("model", [(500, 1, 18, 0.9, 0), (20_000, 3, 6, 0.8, 0.3)])
def test_factors_and_skew_are_not_taken_for_row_scales(model):
    x = levels.items(np.random.default_rng(0), *model)
    assert ls.parallel_analysis(x, iterations=20).null == "normal"
    assert ls.parallel_analysis(np.exp(2 * x), iterations=20).null == "permutation"


def test_a_named_null_is_kept_and_threads_change_nothing():
    x = t5(np.random.default_rng(0), 2000, 20)
    for null in ("normal", "permutation"):
        assert ls.parallel_analysis(x, null=null, iterations=20).null == null
    one, two = (ls.parallel_analysis(x, iterations=200, threads=threads) for threads in (1, 2))
    assert one.table.equals(two.table)
