"""NEST, the recommended numbers, and the choice of a null, on data whose structure is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

import loadstone as ls
import retention_levels as levels

pytestmark = pytest.mark.filterwarnings("ignore::loadstone.FitWarning")


def items(*model, seed=0):
    return levels.items(np.random.default_rng(seed), *model)


def reduced_eigenvalues(r):
    values, vectors = np.linalg.eigh(r)
    communalities = (values[-1] - values[:-1].mean()) * vectors[:, -1] ** 2
    if values[0] > 1e-9:
        communalities = np.minimum(communalities, 1 - 1 / np.linalg.inv(r).diagonal())
    return np.linalg.eigvalsh(r + np.diag(communalities - 1))[::-1]


def assert_same_means(table, loop):
    loop = np.array(loop)[:, : len(table)]
    error = loop.std(axis=0) * np.sqrt(1.2 / len(loop))
    np.testing.assert_array_less(np.abs(table["mean"] - loop.mean(axis=0)), 4.5 * error)


@pytest.mark.parametrize("kind", levels.KINDS)
def test_level_and_power_of_nest(kind):
    # At a true 5%, more than 5 of 20 has a probability of 0.0003.
    assert levels.level(kind, 20, rules=["nest"], iterations=100)["nest"] <= 0.25
    assert levels.power(kind, 20, rules=["nest"], iterations=100)["nest"] >= 0.75


def test_the_grid():
    shares = levels.grid(1, rules=["nest"], iterations=100)["nest"]
    assert shares.xs(0.65, level="loading").mean() >= 0.85


def test_nothing_is_retained_from_very_skewed_noise():
    assert (levels.level("lognormal, sd 2", 60, rules=["factors", "components"]) <= 0.15).all()


@pytest.mark.parametrize(
    ("loadings", "n"), [(np.full(6, 0.35), 2000), (np.linspace(0.3, 0.8, 6), 100_000)]
)
def test_one_factor_that_is_weak_or_unequal(loadings, n):
    r = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    assert ls.parallel_analysis(ls.Correlation(r, n), "factors").n_retained == 1


@pytest.mark.parametrize(("n", "each"), [(200, 5), (20, 15), (30, 360)])
def test_reduced_eigenvalues_by_their_definition(n, each):
    x = items(n, 2, each, 0.6, 0.2)
    observed = ls.parallel_analysis(x, "factors", iterations=2).table["observed"]
    assert_allclose(observed, reduced_eigenvalues(np.corrcoef(x.T))[: len(observed)], rtol=1e-5)


def test_the_null_of_factors_against_a_loop():
    rng = np.random.default_rng(1)
    loop = [reduced_eigenvalues(np.corrcoef(rng.standard_normal((8, 100)))) for _ in range(1000)]
    found = ls.parallel_analysis(items(100, 2, 4, 0.6, 0), "factors", iterations=5000)
    assert_same_means(found.table, loop)


@pytest.mark.parametrize("scale", [True, False])
def test_a_sparse_permutation_against_a_loop(scale):
    rng = np.random.default_rng(1)
    x = rng.lognormal(size=(150, 8)) * (rng.random((150, 8)) < 0.06)
    product = np.corrcoef if scale else np.cov
    loop = [np.linalg.eigvalsh(product(rng.permuted(x, axis=0).T))[::-1] for _ in range(2000)]
    one, two = (
        ls.parallel_analysis(data, scale=scale, iterations=20_000, threads=threads)
        for data, threads in [(sparse.csr_array(x), 1), (x, 2)]
    )
    assert one.null == "permutation"
    assert_same_means(one.table, loop)
    assert_allclose(one.table, two.table, rtol=1e-5)


@pytest.mark.parametrize("null", ["normal", "permutation"])
@pytest.mark.parametrize("missing", ["mean", "pairwise"])
@pytest.mark.parametrize(("n", "p", "share"), [(40, 6, 0.05), (40, 10, 0.25), (15, 110, 0.1)])
def test_draws_with_gaps_against_a_loop(null, missing, n, p, share):
    rng = np.random.default_rng(1)
    x = levels.with_gaps(rng, rng.exponential(size=(n, p)), share)
    seen, loop = ~np.isnan(x), []
    for _ in range(300):
        draw = np.where(seen, rng.standard_normal(x.shape), np.nan)
        for j in range(p if null == "permutation" else 0):
            draw[seen[:, j], j] = rng.permutation(x[seen[:, j], j])
        if missing == "mean" or p > n:
            r = np.corrcoef(np.where(seen, draw, np.nanmean(draw, axis=0)).T)
        else:
            r = pd.DataFrame(draw).corr()
        loop.append(np.linalg.eigvalsh(r)[::-1])
    found = ls.parallel_analysis(x, null=null, missing=missing, iterations=2000)
    assert_same_means(found.table, loop)
    assert ("missing=mean" in found.summary()) == (missing == "mean" or p > n)


def test_the_result_states_its_null():
    x = items(300, 2, 5, 0.6, 0)
    skewed = np.exp(2 * x)
    assert ls.parallel_analysis(x, iterations=5).null == "normal"
    assert "of a permutation null" in ls.parallel_analysis(skewed, iterations=5).summary()
    assert ls.retention(skewed, iterations=5).null == "permutation"
    assert ls.parallel_analysis(skewed, iterations=5, convention="r").null == "normal"
    assert ls.parallel_analysis(ls.correlation(skewed), iterations=5).null == "normal"


def test_nest_of_two_variables_is_the_test_of_their_correlation():
    for p_value, expected in [(0.03, 1), (0.08, 0)]:
        t = stats.t.isf(p_value / 2, 48)
        matrix = ls.Correlation([[1], [t / np.sqrt(48 + t * t), 1]], 50)
        assert ls.retention(matrix, iterations=5000).n_factors == expected


X = items(600, 3, 5, 0.7, 0.3)
INPUTS = {
    "rows": lambda: X,
    "many rows": lambda: np.digitize(items(20_000, 3, 4, 0.7, 0.3), levels.FLOOR),
    "wide": lambda: items(40, 3, 30, 0.8, 0),
    "covariances": lambda: ls.covariance(X * np.arange(1, 16)),
    "polychoric": lambda: ls.correlation(np.digitize(X, [0, 1]), "polychoric"),
    "gaps": lambda: ls.correlation(levels.with_gaps(np.random.default_rng(1), X, 0.2)),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_fa_takes_the_recommended_number(kind):
    data = INPUTS[kind]()
    solution = ls.fa(data)
    assert solution.loadings.shape[1] == ls.retention(data).n_factors == 3
    rule = "parallel analysis" if kind == "wide" else "NEST"
    assert f"Number of factors: 3, chosen by {rule}" in solution.summary()


def test_the_summary_and_exports_lead_with_the_recommendation(tmp_path):
    result = ls.retention(X, iterations=100)
    assert result.summary().splitlines()[1:3] == [
        "Factors to retain: 3, by NEST",
        "Components to retain: 3, by parallel analysis",
    ]
    result.export(tmp_path / "out.csv")
    settings = pd.read_csv(tmp_path / "out-settings.csv")["setting"]
    assert settings[1:3].tolist() == ["Factors to retain", "Components to retain"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ls.fa(ls.Correlation(np.eye(6), 100)), "NEST finds no factors.*n_factors"),
        (lambda: ls.fa(ls.Correlation(np.eye(6))), "n_obs"),
        (lambda: ls.fa(X * np.arange(15)), "constant in column 0"),
        (lambda: ls.parallel_analysis(X, convention="spss"), "no parallel analysis"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ls.InputError, match=message):
        call()
