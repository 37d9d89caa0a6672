"""Pairs of variables with empty cells, huge values, few rows or none."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

import loadstone as ls

pytestmark = pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
OFF_DIAGONAL = ~np.eye(18, dtype=bool)


def population(by_scale=False, loading=0.7):
    factor = np.arange(18) // 6 if by_scale else np.arange(18) % 3
    sigma = loading**2 * np.where(factor[:, None] == factor, 1, 0.3)
    np.fill_diagonal(sigma, 1)
    return sigma


def sample(n, **options):
    x = np.random.default_rng(0).multivariate_normal(np.zeros(18), population(**options), n)
    return pd.DataFrame(x).add_prefix("x")


def anchored(data, shared=0):
    """Six items are on both forms, and only `shared` rows have both of the other blocks."""
    data, half = data.copy(), len(data) // 2
    data.iloc[:half, 6:12] = data.iloc[half + shared :, 12:] = np.nan
    return data


def three_forms(data):
    data = data.copy()
    for form in range(3):
        data.iloc[form::3, 3 + 5 * form : 8 + 5 * form] = np.nan
    return data


def rows_of(table):
    return np.repeat(list(np.ndindex(np.shape(table))), np.ravel(table), axis=0)


@pytest.mark.parametrize("table", [[[490, 5], [5, 0]], [[480, 5, 5], [5, 0, 0], [5, 0, 0]]])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_cell_that_is_expected_to_be_empty_makes_no_correlation(table, sign):
    data = pd.DataFrame(rows_of(table) * [1, sign], columns=["a", "b"])
    with pytest.warns(ls.FitWarning, match=r"Empty cells .* \('a', 'b'\)"):
        assert abs(ls.correlation(data, "polychoric").matrix.iloc[0, 1]) < 0.06
    for fit in (ls.pca, ls.fa):
        with pytest.warns(ls.FitWarning) as caught:
            fit(data, 1, correlation="polychoric")
        assert "Empty cells" in str(caught[0].message)


@pytest.mark.parametrize("cuts", [[1.9], [1.7, 2.2]])
def test_a_strong_correlation_with_an_empty_corner_stays_strong(cuts):
    z = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.85], [0.85, 1]], 500)
    data = np.c_[np.digitize(z[:, 0], cuts), z[:, 1] > 0.3]
    assert not data[data[:, 1] == 0, 0].any()
    assert 0.65 < ls.correlation(data, "polychoric").matrix.iloc[0, 1] < 0.95


def test_the_r_convention_keeps_half_a_row():
    # Doubling a table turns its half row into a whole one, and barely moves the thresholds.
    fit = ls.fa(rows_of([[9900, 50], [50, 0]]), 1, correlation="polychoric", convention="r")
    doubled = ls.correlation(rows_of([[19801, 99], [99, 1]]), "polychoric").matrix.iloc[0, 1]
    assert fit.reproduced().iloc[0, 1] == pytest.approx(doubled, abs=0.005)


@pytest.mark.parametrize("huge", [1e4, 1e7, -1e15, 1e150])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_huge_value_whose_partner_is_missing(huge, order):
    x = np.array(sample(300).iloc[:, :4], order=order)
    expected = np.corrcoef(x[1:, :2].T)[0, 1]
    x[0, :2] = huge, np.nan
    assert ls.correlation(x).matrix.iloc[0, 1] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize(("shared", "warning"), [(0, "no correlation"), (5, "as few as 5")])
def test_users_see_the_plain_correlations(method, shared, warning):
    data = anchored(sample(400), shared)
    with pytest.warns(ls.FitWarning, match=rf"{warning}.*\('x6', 'x12'\).* and 31 more"):
        found = ls.correlation(data, method)
    assert_allclose(found.matrix, data.corr(method), atol=1e-12)
    for result in (found, ls.pca(found, 3), ls.pca(data, 3, missing="pairwise")):
        assert f"smallest pair count is {shared}," in result.summary()


def test_a_pair_that_is_constant_where_it_is_observed_has_no_correlation():
    data = sample(200)
    data.iloc[:100, 0], data.iloc[100:, 1] = 0.1, np.nan
    found = ls.correlation(data)
    assert np.isnan(found.matrix.iloc[0, 1])
    assert found.pair_counts.iloc[0, 1] == 0


@pytest.mark.parametrize("shared", [0, 5, 80])
def test_minres_minimises_the_weighted_squares(shared):
    data = anchored(sample(600), shared)
    seen = data.notna().to_numpy(float)
    weights = np.minimum(1, seen.T @ seen / (0.8 * 600)) * OFF_DIAGONAL
    r = data.corr().fillna(0).to_numpy()

    def cost(flat):
        a = flat.reshape(18, 3)
        residuals = r - a @ a.T
        return (weights * residuals**2).sum(), -4 * (weights * residuals @ a).ravel()

    best = optimize.minimize(cost, 0.7 * np.tile(np.eye(3), (6, 1)).ravel(), jac=True, tol=1e-10)
    a = best.x.reshape(18, 3)
    for source in (data, ls.correlation(data)):
        found = ls.fa(source, 3, rotation=None).loadings.to_numpy()
        assert_allclose(found @ found.T, a @ a.T, atol=1e-4)


@pytest.mark.parametrize("design", [anchored, three_forms])
@pytest.mark.parametrize("extraction", ["minres", "ml", "principal_axis"])
@pytest.mark.parametrize("method", ["pearson", "polychoric"])
def test_planned_designs_recover_the_model(design, extraction, method):
    data = sample(4000).clip(-2, 2).round() if method == "polychoric" else sample(4000)
    fit = ls.fa(design(data), 3, extraction=extraction, correlation=method)
    assert fit.converged
    assert np.abs(fit.reproduced().to_numpy() - population())[OFF_DIAGONAL].max() < 0.08


def test_other_analyses_of_an_anchor_design():
    whole = sample(2000)
    data = anchored(whole)
    found = ls.pca(data, 4, missing="pairwise").eigenvalues
    assert_allclose(found, ls.pca(whole, 4).eigenvalues, atol=0.25)
    assert ls.parallel_analysis(data, iterations=20).n_retained == 3


@pytest.mark.parametrize("design", [anchored, three_forms])
@pytest.mark.parametrize("loading", [0.4, 0.7, 0.85])
def test_kmo_estimates_that_of_the_complete_rows(design, loading):
    whole = sample(400, loading=loading)
    assert ls.kmo(design(whole)).overall == pytest.approx(ls.kmo(whole).overall, abs=0.06)


@pytest.mark.parametrize("by_scale", [False, True])
def test_factors_without_anchors_are_reported(by_scale):
    with pytest.warns(ls.FitWarning) as caught:
        ls.fa(anchored(sample(1000, by_scale=by_scale)), 3)
    assert any("does not determine" in str(warning.message) for warning in caught) == by_scale


def test_unconnected_groups():
    data = anchored(sample(100)).iloc[:, 6:14]
    with pytest.raises(ls.InputError, match=r"groups .* columns 'x12' and 'x13'"):
        ls.fa(data, 2)
