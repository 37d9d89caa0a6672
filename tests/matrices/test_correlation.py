"""Correlations beside pandas, and beside a likelihood that SciPy maximises."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

import loadstone as ls


def sample(n=300, p=6, missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, p)) + rng.standard_normal((n, 1))
    return pd.DataFrame(np.where(rng.random((n, p)) < missing, np.nan, x)).add_prefix("x")


def likert(**options):
    return sample(**options).clip(-2, 2).round()


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize("make", [sample, likert])
@pytest.mark.parametrize("shape", [{}, {"n": 3000, "p": 70}], ids=["small", "threaded"])
def test_as_pandas(method, missing, make, shape):
    data = make(missing=missing, **shape)
    found = ls.correlation(data, method)
    assert_allclose(found.matrix, data.corr(method), atol=1e-12)
    assert (found.pair_counts == data.notna().T.astype(int) @ data.notna()).all(axis=None)
    assert (found.method, found.n_obs, found.thresholds) == (method, len(data), None)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_other_rules_for_missing_cells(method):
    data = sample(missing=0.1)
    assert_allclose(
        ls.correlation(data, method, missing="listwise").matrix, data.dropna().corr(method)
    )
    filled = data.fillna(data.mean())
    assert_allclose(ls.correlation(data, method, missing="mean").matrix, filled.corr(method))


def test_pairwise_with_extreme_means_and_units():
    data = likert(missing=0.2)
    assert_allclose(ls.correlation(data + 1e8).matrix, data.corr(), atol=1e-12)
    assert_allclose(ls.correlation(data * 1e160).matrix, data.corr(), atol=1e-12)


def negative_log_likelihood(x, y):
    def edges(item):
        return stats.norm.ppf(
            np.r_[0, item.value_counts(normalize=True).sort_index().cumsum().iloc[:-1], 1]
        ).clip(-9, 9)

    h, k, table = edges(x), edges(y), pd.crosstab(x, y).to_numpy()

    def cost(r):
        def band(t):
            z = (k - r * t) / np.sqrt(1 - r * r)  # each tail from its own side, to keep its digits
            inside = np.where(z[:-1] > 0, -np.diff(stats.norm.sf(z)), np.diff(stats.norm.cdf(z)))
            return stats.norm.pdf(t) * inside

        cells = np.array([integrate.quad_vec(band, *h[i : i + 2])[0] for i in range(len(h) - 1)])
        return -(table * np.log(np.maximum(cells, 1e-300))).sum()

    return cost


@pytest.mark.parametrize("r", [-0.97, -0.3, 0, 0.8, 0.995])
def test_polychoric_maximises_the_likelihood(r):
    latent = np.random.default_rng(1).multivariate_normal([0, 0], [[1, r], [r, 1]], 400)
    # Codes are skipped, the items' levels differ, and a strong correlation leaves empty cells.
    x = pd.Series(np.digitize(latent[:, 0], [-1, 0.2, 1.5]) ** 2)
    y = pd.Series(np.digitize(latent[:, 1], [-0.9, 0.3]) * 10.0)
    y[::7] = np.nan
    found = ls.correlation(pd.concat([x, y], axis=1), "polychoric")
    cost = negative_log_likelihood(x, y)
    best = optimize.minimize_scalar(cost, bounds=(-0.9999, 0.9999), options={"xatol": 1e-8})
    assert cost(found.matrix.iloc[0, 1]) <= best.fun + 1e-8
    assert_allclose(
        found.thresholds.iloc[1, :2], stats.norm.ppf([(y.dropna() <= c).mean() for c in (0, 10)])
    )


@pytest.mark.parametrize("r", [-0.95, 0.98])
def test_polychoric_with_one_careless_row(r):
    latent = np.random.default_rng(0).multivariate_normal([0, 0], [[1, r], [r, 1]], 3000)
    items = pd.DataFrame(np.digitize(latent, [-1.8, -0.6, 0.6, 1.8]))
    items.iloc[0] = [0, 4 * (r > 0)]
    cost = negative_log_likelihood(items[0], items[1])
    best = optimize.minimize_scalar(cost, bounds=(-0.99, 0.99), options={"xatol": 1e-8})
    assert ls.correlation(items, "polychoric").matrix.iloc[0, 1] == pytest.approx(best.x, abs=1e-6)


def test_an_item_with_itself():
    item = likert()["x0"]
    matrix = ls.correlation(pd.DataFrame({"a": item, "b": item, "c": -item}), "polychoric").matrix
    assert_allclose(matrix.iloc[0], [1, 1, -1], atol=2e-4)


def test_mixed_recovers_the_latent_correlations():
    data = sample(n=40_000, p=5, missing=0.05)
    data["x0"], data["x1"] = data["x0"].clip(-2, 2).round(), np.sign(data["x1"] - 0.5)
    found = ls.correlation(data, "mixed")
    assert_allclose(found.matrix, 0.5 + 0.5 * np.eye(5), atol=0.02)
    assert found.thresholds.count(axis=1).tolist() == [4, 1, 0, 0, 0]


def test_ordered_categoricals():
    numbers = likert(missing=0.05) + 3
    words = pd.CategoricalDtype(["never", "seldom", "sometimes", "often", "always"], ordered=True)
    data = numbers.apply(
        lambda item: pd.Categorical.from_codes(item.fillna(0).astype(int) - 1, dtype=words)
    )
    for method in ("pearson", "polychoric"):
        assert_allclose(ls.correlation(data, method).matrix, ls.correlation(numbers, method).matrix)
    solution = ls.fa(data, 1, correlation="polychoric")
    few = data.iloc[:2].apply(lambda item: item.cat.remove_unused_categories())
    assert_allclose(solution.transform(few), solution.scores.iloc[:2])
    assert_allclose(solution.transform(data.iloc[1]), solution.scores.iloc[1])
    with pytest.raises(ls.InputError, match="level that the fit did not, in column 'x2'"):
        solution.transform(data.assign(x2="hourly"))


@pytest.mark.parametrize("ddof", [0, 1])
@pytest.mark.parametrize("scale", [True, False, np.arange(1.0, 7)], ids=str)
def test_pca_with_pairwise_deletion(scale, ddof):
    data = sample(missing=0.05) * np.arange(1, 7)
    fit = ls.pca(data, 3, missing="pairwise", scale=scale, ddof=ddof)
    sd = data.std() * np.sqrt(299 / (300 - ddof))
    divisors = sd if scale is True else 1 if scale is False else scale
    z, spread = (data - data.mean()) / divisors, sd / divisors
    assert_allclose(
        fit.eigenvalues, np.linalg.eigvalsh(data.corr() * np.outer(spread, spread))[:2:-1]
    )
    assert_allclose(fit.scores, z.to_numpy() @ fit.eigenvectors.to_numpy(), atol=1e-12)
    assert_allclose(fit.rows.distance, np.linalg.norm(z, axis=1))
    assert_allclose(fit.transform(data), fit.scores)


@pytest.mark.parametrize("method", ["spearman", "polychoric"])
def test_pca_of_other_correlations(method):
    data = likert()
    fit, matrix = ls.pca(data, 2, correlation=method), ls.correlation(data, method)
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(matrix.matrix)[:3:-1])
    assert_allclose(ls.pca(matrix, 2).transform(data), fit.scores)
    assert method in fit.summary()


APART = pd.DataFrame(
    {"a": [1, 2, 3, None, None], "b": [None, None, None, 1, 2], "c": [1, 2, 2, 1, 3]}
)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: ls.correlation(sample(), "kendall"),
            "'pearson', 'spearman', 'polychoric', 'mixed'",
        ),
        (
            lambda: ls.correlation(likert().assign(x2=sample()["x2"]), "polychoric"),
            "continuous in column 'x2'",
        ),
        (lambda: ls.correlation(sample(n=8), "polychoric"), "continuous"),
        (lambda: ls.correlation(likert(missing=0.1), "polychoric", missing="mean"), "not a level"),
        (lambda: ls.correlation(sample(missing=0.1), missing="error"), "missing cells"),
        (lambda: ls.covariance(sample(missing=0.1), missing="pairwise"), "cannot delete"),
        (lambda: ls.pca(likert(), correlation="spearman", scale=False), "scale does not apply"),
        (lambda: ls.pca(ls.Correlation(np.eye(3)), correlation="spearman"), "need rows"),
        (lambda: ls.kmo(sample().eval("total = x1 + x4")), "columns 'x1', 'x4' and 'total' depend"),
        (lambda: ls.kmo(sample(n=5)), "more rows than variables"),
        (lambda: ls.sphericity(ls.Correlation(np.eye(3))), "n_obs"),
        (lambda: ls.describe(sample().assign(x1=np.inf)), "infinite values in column 'x1'"),
        (lambda: ls.congruence(np.eye(3), np.eye(4)), "same variables"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ls.InputError, match=message):
        call()


@pytest.mark.parametrize("method", ["pearson", "spearman", "polychoric", "mixed"])
def test_pairs_that_have_no_correlation(method):
    with pytest.raises(ls.InputError, match=r"never observed together.* in column 'a'"):
        ls.correlation(APART.drop(columns="c"), method)
    with pytest.raises(ls.InputError, match=r"constant in the rows that have both.* in column 'a'"):
        ls.correlation(APART.drop(columns="b").assign(c=[2, 2, 2, 1, 3]), method)
    with pytest.raises(ls.InputError, match="constant in column 'x3'"):
        ls.correlation(likert().assign(x3=0.1), method)


def test_describe_with_little_to_describe():
    table = ls.describe(pd.DataFrame({"none": np.nan, "one": [np.nan, 2, np.nan], "flat": 0.1}))
    assert table["n"].tolist() == [0, 1, 3]
    assert table.loc["none"].drop("n").isna().all()
    assert_allclose(
        table.loc[["one", "flat"], ["mean", "sd", "skew"]], [[2, np.nan, np.nan], [0.1, 0, np.nan]]
    )


def test_congruence_matches_variables_by_name():
    fit = ls.pca(sample(), 2)
    assert_allclose(ls.congruence(fit, -fit.loadings.iloc[::-1]), -np.eye(2), atol=1e-12)
