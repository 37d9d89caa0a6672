"""Correlation and covariance matrices as input."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone as ls

CARS = ls.datasets.mtcars()
R = CARS.corr()
LOWER = np.tri(len(R), dtype=bool)


@pytest.mark.parametrize(
    "matrix",
    [
        R.where(LOWER),
        R.where(LOWER.T),
        R.where(~LOWER.T),
        np.tril(R),
        np.triu(R),
        R.iloc[::-1],
        [row[: i + 1] for i, row in enumerate(R.to_numpy().tolist())],
        [row[i:] for i, row in enumerate(R.to_numpy().tolist())],
    ],
)
def test_triangles_as_papers_print_them(matrix):
    assert_allclose(ls.Correlation(matrix).matrix, R, rtol=1e-15)


def test_a_correlation_matrix_gives_the_fit_of_its_rows():
    of_matrix, of_rows = ls.pca(ls.Correlation(R, n_obs=32)), ls.pca(CARS)
    for name in ("variance", "loadings", "singular_values"):
        assert_allclose(getattr(of_matrix, name), getattr(of_rows, name), atol=1e-12)
    assert of_matrix.loadings.index.equals(CARS.columns)


@pytest.mark.parametrize("scale", [None, True])
@pytest.mark.parametrize("ddof", [0, 1])
def test_a_computed_covariance_can_score_rows(scale, ddof):
    covariance = ls.covariance(CARS, ddof=ddof)
    assert_allclose(covariance.matrix, CARS.cov(ddof=ddof))
    assert_allclose(covariance.means, CARS.mean())
    of_matrix, of_rows = (
        ls.pca(covariance, 4, scale=scale),
        ls.pca(CARS, 4, scale=bool(scale), ddof=ddof),
    )
    assert_allclose(of_matrix.transform(CARS), of_rows.scores, atol=1e-9)
    assert_allclose(of_matrix.singular_values, of_rows.singular_values)


def test_covariance_with_means_of_1e8():
    assert_allclose(ls.covariance(CARS.round() + 1e8).matrix, CARS.round().cov(), rtol=1e-13)


def test_means_are_matched_by_name():
    fit = ls.pca(ls.Covariance(CARS.cov(), means=CARS.mean().iloc[::-1]), 2)
    assert_allclose(fit.transform(CARS), ls.pca(CARS, 2, scale=False).scores)


def test_the_matrix_is_copied():
    matrix = np.array(R)
    declared = ls.Correlation(matrix)
    matrix[:] = 0
    assert_allclose(declared.matrix, R)


def test_a_singular_matrix():
    few = CARS.iloc[:5, :7]
    assert ls.pca(ls.Correlation(few.corr(), n_obs=5)).n_components == 4
    assert (ls.pca(ls.Correlation(few.corr())).eigenvalues.iloc[4:] == 0).all()


def test_an_indefinite_matrix():
    matrix = np.array([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])
    with pytest.warns(ls.FitWarning, match="not positive semi-definite"):
        fit = ls.pca(ls.Correlation(matrix))
    assert_allclose(fit.eigenvalues, [1.9, 1.9, -0.8])
    assert (fit.loadings["PC3"] == 0).all()
    with pytest.warns(ls.FitWarning, match="not positive semi-definite"):
        ls.pca(ls.Correlation(matrix), 2)


def test_covariance_of_columns_with_extreme_units():
    units = np.resize([1e100, 1e-100], 11)
    assert_allclose(ls.covariance(CARS * units).matrix, CARS.cov() * np.outer(units, units))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ls.Correlation(R.replace(R.iloc[0, 1], 0.5).where(LOWER, R)), "not symmetric"),
        (lambda: ls.Covariance(pd.DataFrame({"a": [2, 1], "b": [0.5, 2]})), "columns 'a' and 'b'"),
        (lambda: ls.Covariance([[1e20, 0, 0], [0, 1, 0.2], [0, 0.3, 1]]), "columns 1 and 2"),
        (lambda: ls.Correlation(CARS.cov()), "ones on its diagonal"),
        (lambda: ls.Correlation([[1], [1.2, 1]]), "beyond ±1"),
        (lambda: ls.Covariance([[1], [5, 1]]), "beyond ±1"),
        (lambda: ls.Correlation(CARS), "square"),
        (lambda: ls.Correlation([]), "square"),
        (lambda: ls.Correlation(R.replace(R.iloc[0, 1], np.nan)), "missing or infinite.*'mpg'"),
        (lambda: ls.Correlation(R.reset_index()), "text"),
        (lambda: ls.Correlation(R, n_obs=1), "n_obs"),
        (lambda: ls.Covariance([[1, 0], [0, -1]]), "negative variances in column 1"),
        (lambda: ls.Covariance(CARS.cov(), means=[1, 2]), "each of the 11"),
        (lambda: ls.pca(ls.Correlation(R), 12), "only 11"),
        (lambda: ls.pca(ls.Correlation(R), center=False), "centred already"),
        (lambda: ls.pca(ls.Correlation(R), solver="qr"), "needs rows"),
        (lambda: ls.pca(ls.Correlation(R)).singular_values, "n_obs"),
        (lambda: ls.pca(ls.Correlation(R)).scores, "a matrix, not rows"),
        (lambda: ls.pca(ls.Correlation(R)).transform(CARS), "means"),
        (lambda: ls.pca(ls.Covariance(CARS.cov())).mean, "means"),
    ],
)
def test_bad_matrices(call, message):
    with pytest.raises(ls.InputError, match=message):
        call()
