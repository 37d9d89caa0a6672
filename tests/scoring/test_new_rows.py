"""Iterative imputation, scores from the available cells, and the correction of shrinkage."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone as ls


def low_rank(n, p, k, noise, missing, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.standard_normal((n, k)) @ rng.standard_normal((k, p)) + rng.normal(0, 5, p)
    x = signal + noise * rng.standard_normal((n, p))
    return signal, np.where(rng.random((n, p)) < missing, np.nan, x)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(300, 20), (40, 300), (100, 100)])
def test_imputation_beats_the_mean(shape, scale):
    signal, x = low_rank(*shape, 3, 0.5, 0.25)

    def error(missing):
        fit = ls.pca(x, 3, scale=scale, missing=missing)
        assert fit.converged
        return np.sqrt(np.mean((fit.inverse_transform(fit.scores).to_numpy() - signal) ** 2))

    assert error("iterative") < 0.6 * error("mean")


def test_exact_low_rank_is_recovered(tmp_path):
    signal, x = low_rank(200, 15, 2, 0, 0.15)
    fit = ls.pca(x, 2, missing="iterative")
    assert_allclose(fit.inverse_transform(fit.scores), signal, atol=1e-4)
    assert f"converged in {fit.iterations} rounds" in str(fit)
    fit.export(tmp_path / "fit.html")
    assert "imputed from the components" in (tmp_path / "fit.html").read_text("utf-8")


@pytest.mark.parametrize("shape", [(80, 12), (20, 50)])
def test_the_fixed_point_of_the_published_algorithm(shape):
    (n, p), k = shape, 2
    _, x = low_rank(n, p, k, 1, 0.2)
    filled = np.where(np.isnan(x), np.nanmean(x, axis=0), x)
    for _ in range(500):
        mean, sd = filled.mean(axis=0), filled.std(axis=0, ddof=1)
        u, s, vt = np.linalg.svd((filled - mean) / sd, full_matrices=False)
        noise = n * p / min(n - 1, p) * (s[k:] ** 2).sum() / ((n - 1 - k) * (p - k))
        fitted = u[:, :k] * (s[:k] - noise / s[:k]) @ vt[:k]
        filled = np.where(np.isnan(x), mean + sd * fitted, x)
    fit = ls.pca(x, k, missing="iterative")
    assert_allclose(fit.scores, ls.pca(filled, k).scores, atol=1e-4)
    assert_allclose(fit.transform(x), fit.scores, atol=1e-4)


@pytest.mark.parametrize("value", [0, 1, 0.1])
def test_a_constant_column_with_gaps_stays_constant(value):
    _, x = low_rank(100, 6, 2, 1, 0.1)
    constant = np.where(np.arange(100) < 10, np.nan, value)
    with pytest.warns(ls.FitWarning, match="constant in column 6"):
        fit = ls.pca(np.column_stack([x, constant]), 2, missing="iterative")
    assert (fit.loadings.loc[6] == 0).all()


@pytest.mark.parametrize("name", ["mtcars", "wine"])
def test_imputation_converges_where_a_few_columns_dominate(name):
    data = getattr(ls.datasets, name)()
    data = data.mask(np.random.default_rng(0).random(data.shape) < 0.1)
    fit = ls.pca(data, 2, scale=False, missing="iterative")
    assert fit.converged
    assert_allclose(fit.transform(data) / fit.variance["sd"], fit.standardized_scores, atol=1e-4)


def test_what_imputation_needs():
    _, x = low_rank(30, 5, 2, 1, 0.1)
    for k in (None, 0.8, 5):
        with pytest.raises(ls.InputError, match="number of components, from 1 to 4"):
            ls.pca(x, k, missing="iterative")
    with pytest.raises(ls.InputError, match="unknown missing='iterative'"):
        ls.fa(x, 1, missing="iterative")


@pytest.mark.parametrize("missing", [0.1, 0.7])
def test_available_cells_give_least_squares_scores(missing):
    signal, x = low_rank(60, 30, 3, 0.5, missing)
    fit = ls.pca(signal + np.random.default_rng(1).normal(0, 0.5, x.shape), 3)
    x = x[(~np.isnan(x)).sum(axis=1) > 3]
    z, v = (x - fit.mean.to_numpy()) / fit.scale.to_numpy(), fit.eigenvectors.to_numpy()
    expected = [np.linalg.lstsq(v[~np.isnan(row)], row[~np.isnan(row)], None)[0] for row in z]
    assert_allclose(fit.transform(x, missing="available"), expected, rtol=1e-5, atol=1e-6)
    assert np.isnan(fit.transform(np.full(30, np.nan), missing="available")).all()


def test_with_every_component_a_gap_gets_its_regression():
    arrests = ls.datasets.usarrests()
    fit, row = ls.pca(arrests), arrests.iloc[0].mask([True, False, False, False])
    others = np.column_stack([np.ones(50), arrests.iloc[:, 1:]])
    predicted = others[0] @ np.linalg.lstsq(others, arrests["Murder"], None)[0]
    rebuilt = fit.inverse_transform(fit.transform(row, missing="available"))
    assert_allclose(rebuilt, row.fillna(predicted), rtol=1e-5)


def test_factor_scores_from_the_available_cells():
    cars = ls.datasets.mtcars()
    solution = ls.fa(cars, 2, extraction="ml")
    row, has = cars.iloc[3].mask(np.arange(11) < 3), slice(3, None)
    model = solution.reproduced().to_numpy() + np.diag(solution.uniquenesses)
    z = ((row - cars.mean()) / cars.std()).to_numpy()[has]
    expected = z @ np.linalg.solve(model[has, has], solution.structure.to_numpy()[has])
    assert_allclose(solution.transform(row, missing="available"), expected, atol=1e-5)


@pytest.mark.parametrize("k", [2, 5, None])
@pytest.mark.parametrize("scale", [False, True])
def test_corrected_projections_have_the_fitted_spread(scale, k):
    rng, plain, corrected = np.random.default_rng(0), [], []
    for _ in range(15):
        loadings = rng.standard_normal((2, 3000)) * [[0.25], [0.16]]
        x = rng.standard_normal((360, 2)) @ loadings + rng.standard_normal((360, 3000))
        fit = ls.pca(x[:60], k, scale=scale)
        for spreads, correct in (plain, False), (corrected, True):
            scores = fit.transform(x[60:], correct_shrinkage=correct)
            spreads.append((np.sqrt((scores**2).mean(axis=0)) / fit.variance["sd"])[:2])
    assert (np.mean(plain, axis=0) < 0.85).all()
    assert_allclose(np.mean(corrected, axis=0), 1, atol=0.07)


def test_tall_data_needs_no_correction():
    _, x = low_rank(5000, 8, 2, 0.3, 0)
    fit = ls.pca(x, 2)
    assert_allclose(fit.transform(x, correct_shrinkage=True), fit.scores, rtol=0.005)
    with pytest.raises(ls.InputError, match="before rotation"):
        fit.rotate().transform(x, correct_shrinkage=True)


def test_categories_count_as_their_values_where_the_fit_had_numbers():
    cars = ls.datasets.mtcars()
    fit = ls.pca(cars, 2)
    falling = cars.assign(cyl=pd.Categorical(cars["cyl"], [8, 6, 4], ordered=True))
    np.testing.assert_allclose(fit.transform(falling), fit.scores, atol=1e-12)
    words = falling.assign(cyl=falling["cyl"].cat.rename_categories(["many", "some", "few"]))
    with pytest.raises(ls.InputError, match="cyl"):
        fit.transform(words)


@pytest.mark.parametrize("missing", ["pairwise", "listwise", "mean"])
def test_the_summary_counts_the_rows_without_scores(missing):
    wine = ls.datasets.wine().drop(columns="Class").astype(float)
    wine.iloc[:3, :2] = np.nan
    summary = ls.fa(wine, 3, missing=missing, convention="r").summary()
    note = 'rows, 3 of 178; transform(data, missing="available")'
    assert (note in summary) == (missing != "mean")
