"""Parallel analysis beside a plain NumPy loop, and the other rules by their definitions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats
from scipy.sparse import linalg

import loadstone as ls
from loadstone._retention import rules

SHAPES = {"n > p": (40, 9), "n = p": (12, 12), "n < p": (8, 30), "larger": (150, 110)}


def structured(n, p, k=2, seed=0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((n, k))[:, np.arange(p) % k] + rng.standard_normal((n, p))


def plain_loop(x, null, scale, draws, rng):
    """Each draw has the data's gaps and variances."""
    gaps, found = np.isnan(x), []
    sd = np.ones(x.shape[1]) if scale else np.nanstd(x, axis=0, ddof=1)
    for _ in range(draws):
        draw = np.where(gaps, np.nan, rng.standard_normal(x.shape))
        for j in range(x.shape[1] if null == "permutation" else 0):
            draw[~gaps[:, j], j] = rng.permutation(x[~gaps[:, j], j])
        r = pd.DataFrame(draw).corr().to_numpy() if gaps.any() else np.corrcoef(draw.T)
        found.append(np.linalg.eigvalsh(r * np.outer(sd, sd))[::-1])
    return np.array(found)[:, : min(len(x) - 1, x.shape[1])]


def assert_same_distribution(table, loop):
    """Within 4.5 standard errors of the loop, and of our own ten times as many draws."""
    error = 4.5 * np.sqrt(1.1 / len(loop))
    np.testing.assert_array_less(
        np.abs(table["mean"] - loop.mean(axis=0)), error * loop.std(axis=0)
    )
    below = (loop < table["threshold"].to_numpy()).mean(axis=0)
    np.testing.assert_array_less(np.abs(below - 0.95), error * np.sqrt(0.95 * 0.05))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("null", ["normal", "permutation"])
@pytest.mark.parametrize("scale", [True, False])
def test_each_null_against_a_loop(shape, null, scale):
    x, draws = (
        np.exp(structured(*shape) / 2) * np.arange(1, shape[1] + 1),
        400 if shape[1] > 99 else 2000,
    )
    found = ls.parallel_analysis(x, null=null, scale=scale, iterations=10 * draws)
    assert_allclose(found.table["observed"], ls.pca(x, scale=scale).eigenvalues)
    assert_same_distribution(
        found.table, plain_loop(x, null, scale, draws, np.random.default_rng(1))
    )


@pytest.mark.parametrize("null", ["normal", "permutation"])
def test_draws_have_the_datas_gaps(null):
    x = structured(60, 6)
    x[np.random.default_rng(2).random(x.shape) < 0.25] = np.nan
    found = ls.parallel_analysis(x, null=null, iterations=10_000)
    assert_same_distribution(found.table, plain_loop(x, null, True, 1000, np.random.default_rng(1)))


def test_the_null_of_two_variables_is_students():
    found = ls.parallel_analysis(ls.Correlation(np.eye(2), 5), iterations=400_000, quantile=0.9)
    t = stats.t.ppf(0.95, 3)
    assert found.table.loc[1, "threshold"] == pytest.approx(1 + t / np.sqrt(3 + t * t), abs=2e-3)


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
def test_the_null_of_factors_against_a_loop():
    rng, loop = np.random.default_rng(1), []
    for _ in range(400):
        r = np.corrcoef(rng.standard_normal((20, 200)))
        np.fill_diagonal(r, ls.fa(ls.Correlation(r), 1, rotation=None).communalities)
        loop.append(np.linalg.eigvalsh(r)[::-1])
    found = ls.parallel_analysis(structured(200, 20), "factors", iterations=4000, convention="r")
    assert_same_distribution(found.table, np.array(loop))
    assert found.n_retained == 2


@pytest.mark.parametrize("null", ["normal", "permutation"])
def test_factors_of_wide_data_need_no_matrix(null):
    x = structured(40, 720, k=14)
    found = ls.parallel_analysis(x, "factors", null=null, iterations=8, convention="r")
    reduced = np.corrcoef(x.T)
    np.fill_diagonal(reduced, ls.fa(x, 1).communalities)
    assert_allclose(
        found.table["observed"], np.linalg.eigvalsh(reduced)[::-1][: len(found.table)], rtol=1e-5
    )
    components = ls.parallel_analysis(x, iterations=50).table["mean"].iloc[: len(found.table)]
    assert_allclose(found.table["mean"], components - 1, rtol=0.03)
    assert 9 <= found.n_retained <= 14


@pytest.mark.parametrize("n", [4, 30, 200])
def test_wide_factors_are_drawn_as_by_the_full_matrix(n):
    """Of ranks, Spearman's correlations are Pearson's. They take the same shuffles, but p × p."""
    x = stats.rankdata(structured(n, 701), axis=0)
    short, full = (
        ls.parallel_analysis(
            x, "factors", null="permutation", correlation=method, iterations=6
        ).table
        for method in ("pearson", "spearman")
    )
    assert_allclose(short, full.iloc[: len(short)], rtol=1e-4)


@pytest.mark.parametrize("density", [1, 0.05])
def test_the_null_of_wide_factors_against_a_loop(density):
    """Sparse columns repeat one another, so that their communalities are far from small."""
    rng, loop = np.random.default_rng(1), []
    x = rng.standard_normal((20, 701)) * (rng.random((20, 701)) < density) + np.eye(20)[:, :1]
    for _ in range(100):
        z = stats.zscore(rng.permuted(x, axis=0)) / np.sqrt(20)
        h = np.zeros(701)
        for ranks in (1, 1, 1, 12):  # principal axis's rounds
            reduced = linalg.LinearOperator(
                (701, 701), lambda v, z=z, h=h: v @ z.T @ z + (h - 1) * v
            )
            values, vectors = linalg.eigsh(reduced, ranks, which="LA", v0=z[0], tol=1e-4)
            h = values[-1] * vectors[:, -1] ** 2
        loop.append(values[::-1])
    found = ls.parallel_analysis(x, "factors", null="permutation", iterations=1000, convention="r")
    assert_same_distribution(found.table, np.array(loop))


@pytest.mark.parametrize(
    "options",
    [{}, {"null": "permutation"}, {"model": "factors"}, {"correlation": "polychoric"}],
    ids=str,
)
@pytest.mark.parametrize("shape", [(200, 12), (15, 40), (9000, 30)])
def test_any_number_of_threads_gives_the_same_bits(options, shape):
    x = structured(*shape).round().clip(-1, 1)
    one, two, other = (
        ls.parallel_analysis(
            x, iterations=20 if "correlation" in options else 100, **options, **more
        ).table
        for more in ({"threads": 1}, {"threads": 2}, {"seed": 1})
    )
    assert_frame_equal(one, two, check_exact=True)
    assert not one.equals(other)


@pytest.mark.parametrize(
    ("method", "missing"),
    [
        ("pearson", "pairwise"),
        ("pearson", "mean"),
        ("pearson", "listwise"),
        ("polychoric", "pairwise"),
    ],
)
def test_a_computed_matrix_remembers_its_rows(method, missing):
    x = structured(200, 6).round().clip(-1, 1)
    x[::7, 2] = np.nan
    of_rows = ls.parallel_analysis(x, correlation=method, missing=missing, iterations=50)
    of_matrix = ls.parallel_analysis(ls.correlation(x, method, missing=missing), iterations=50)
    assert_frame_equal(of_rows.table, of_matrix.table)


@pytest.mark.parametrize("n", [500, 30])
def test_one_variance_that_dwarfs_the_rest(n):
    x = structured(n, 40, k=1) * np.r_[1e5, np.ones(39)]
    assert ls.parallel_analysis(x, scale=False).n_retained >= 1


def test_items_with_rare_levels():
    items = np.eye(100, 30) + np.eye(100, 30, -50)
    assert (
        ls.parallel_analysis(items, correlation="polychoric", iterations=20)
        .table.notna()
        .all(axis=None)
    )


def test_a_close_verdict_is_flagged():
    threshold = ls.parallel_analysis(ls.Correlation(np.eye(2), 100)).table.loc[1, "threshold"]
    close = ls.parallel_analysis(ls.Correlation([[1], [threshold - 1, 1]], 100))
    assert close.plausible == (0, 1)
    assert "within simulation error" in close.summary()
    clear = repr(ls.parallel_analysis(structured(300, 8)))
    assert "1,000 draws of a normal null, quantile 0.95, seed 0\nRetain 2" in clear
    assert "simulation error" not in clear


def test_rules_by_their_definitions():
    values = np.array([4, 2, 1.5, 1.05, 0.5, 0.35, 0.3, 0.2, 0.06, 0.04])
    assert rules.kaiser(values, 1) == 4
    assert rules.variance(values, 7.5) == 3
    assert rules.cng(np.array([9, 8, 7, 6, 1.2, 1.1, 1, 0.9, 0.8])) == 5
    # The references are 2.5, 1.67, 1.25 and then 1; for n = 10 the first is 4.
    assert rules.empirical_kaiser(values, 30, 10) == 4
    assert rules.empirical_kaiser(values, 10, 10) == 0
    # Gavish and Donoho's threshold for a square matrix is 2.858 times the median singular value.
    singular = np.array([2.859, 2.857, *np.ones(9)])
    assert rules.gavish_donoho(singular**2, 12, 11) == 1


def test_retention_of_clear_structure():
    found = ls.retention(structured(1000, 24, k=4))
    assert (found.suggestions.drop(["variance", "cng", "vss1", "vss2"]) == 4).all()
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)


@pytest.mark.parametrize(
    ("shape", "options", "rule", "reason"),
    [
        ((80, 5), {}, "cng", "six variables"),
        ((80, 8), {"scale": False}, "empirical_kaiser", "for correlations"),
        ((15, 40), {}, "bic", "singular"),
        ((15, 40), {}, "empirical_kaiser", "more rows"),
        ((15, 900), {}, "map", "slow"),
        ((80, 1), {}, "vss1", "two variables"),
    ],
)
def test_a_rule_that_does_not_apply(shape, options, rule, reason):
    found = ls.retention(structured(*shape), iterations=50, **options)
    assert found.suggestions[rule] is pd.NA
    assert any(note.startswith(f"{rule} is missing") and reason in note for note in found.notes)
    assert reason in found.summary()


X = structured(50, 6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        *[
            (lambda f=f: f(ls.Correlation(np.eye(4))), "n_obs")
            for f in (ls.parallel_analysis, ls.vss, ls.retention)
        ],
        (lambda: ls.parallel_analysis(ls.correlation(X), null="permutation"), "needs rows"),
        (lambda: ls.parallel_analysis(X, "pc"), "'components', 'factors'"),
        (lambda: ls.parallel_analysis(X, null="uniform"), "'normal', 'permutation'"),
        (lambda: ls.parallel_analysis(X, quantile=95), "quantile"),
        (lambda: ls.parallel_analysis(X, iterations=0), "iterations"),
        (lambda: ls.parallel_analysis(X * [1, 0, 1, 1, 1, 1]), "constant in column 1"),
        (lambda: ls.vss(X, 0), "max_factors"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ls.InputError, match=message):
        call()


def test_a_rule_at_the_cap_points_to_vss():
    # Twelve factors, of which ten are too weak for parallel analysis of components.
    loadings = np.kron(np.diag([0.8] * 2 + [0.2] * 10), np.ones((4, 1)))
    loadings = np.column_stack([loadings, np.full(48, 0.5)])
    r = loadings @ loadings.T
    np.fill_diagonal(r, 1)
    notes = ls.retention(ls.Correlation(r, 100_000), iterations=20).notes
    assert (
        "sabic is at the most factors that were tried; call vss(max_factors=) with more than 8."
        in notes
    )
