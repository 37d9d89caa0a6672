"""`truncate`, against a fit of that many components."""

import pickle

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import loadstone as ls
import saved_models as saved
from saved_models import CARS, GAPPED, GRADED, Case

WIDE = np.random.default_rng(0).standard_normal((21, 200)) + np.arange(21)[:, np.newaxis] / 5
ROLES = {
    "missing": "listwise",
    "row_weights": np.arange(32) % 3 + 1,
    "supplementary_rows": ["Valiant"],
    "supplementary_columns": ["cyl", "mpg"],
}
SUPPLEMENTARY = *saved.KEPT["pca"].tables, *saved.KEPT["pca"].row_tables
CASES = {
    "plain": (CARS, {}, saved.PCA + saved.PCA_ROWS),
    "unscaled": (CARS, {"scale": False}, saved.PCA + saved.PCA_ROWS),
    "given centres": (CARS, {"center": CARS.median()}, ("loadings", "scores", "outliers")),
    "zero weights": (CARS, {"row_weights": np.arange(32) % 5}, saved.PCA + saved.PCA_ROWS),
    "wide": (WIDE, {}, saved.PCA + saved.PCA_ROWS),
    "pairwise": (GAPPED, {"missing": "pairwise"}, saved.PCA + saved.PCA_ROWS),
    "supplementary": (GRADED, ROLES, SUPPLEMENTARY),
    "imputed": (GRADED, ROLES | {"missing": "mean"}, SUPPLEMENTARY),
    "matrix": (ls.Correlation(CARS.corr(), 32), {}, saved.PCA_OF_A_MATRIX),
}


def assert_same_fit(ours, theirs, data, tables):
    case = Case(None, data, tables)
    expected = case.tables_of(theirs)
    for name, table in case.tables_of(ours).items():
        assert_frame_equal(table, expected[name], obj=name, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize(("fitted", "k"), [(None, 3), (5, 1), (0.9999, 2)])
@pytest.mark.parametrize("name", CASES)
def test_it_equals_the_smaller_fit(name, fitted, k, tmp_path):
    data, options, tables = CASES[name]
    whole, expected = ls.pca(data, fitted, **options), ls.pca(data, k, **options)
    whole.save(tmp_path / "whole")
    whole.truncate(k).save(tmp_path / "cut")
    for cut in (
        whole.truncate(k),
        ls.load(tmp_path / "whole").truncate(k),
        ls.load(tmp_path / "cut"),
    ):
        assert_same_fit(pickle.loads(pickle.dumps(cut)), expected, data, tables)
        assert str(cut) == str(expected)
        assert_allclose(cut.rotate().statistics, expected.rotate().statistics, 1e-7, 1e-9)
    assert whole.n_components > k


def test_bootstrap():
    fits = ls.pca(CARS, 0.99).truncate(2), ls.pca(CARS, 2)
    ours, theirs = (ls.bootstrap(CARS, fit, iterations=30, threads=1) for fit in fits)
    assert_frame_equal(ours.loadings.low, theirs.loadings.low)


def test_lazy_scores():
    rows = CARS.to_numpy()
    cut = ls.pca(da.from_array(rows, (16, -1)), 5).truncate(2)
    assert_allclose(cut.scores.compute(), ls.pca(rows, 2).scores, atol=1e-10)


def test_a_model_saved_without_rows(tmp_path):
    ls.pca(CARS, 5).save(tmp_path / "model", rows=False)
    cut = ls.load(tmp_path / "model").truncate(2)
    assert_same_fit(cut, ls.pca(CARS, 2), CARS, saved.PCA_WITHOUT_SCORES)
    assert "rows=False" in str(cut.rotate())
    assert np.isnan(cut.rotate().statistics["rmsr"])
    with pytest.raises(ls.InputError, match="truncate it before"):
        cut.outliers(CARS)
    cut.save(tmp_path / "cut", rows=False)
    assert ls.load(tmp_path / "cut").n_components == 2


def test_refusals():
    fit = ls.pca(CARS, 3)
    for cause, call in {
        "only 3 components": lambda: fit.truncate(4),
        "n_components": lambda: fit.truncate(0),
        "whole number": lambda: fit.truncate(0.5),
        "iterative imputation": lambda: ls.pca(GAPPED, 3, missing="iterative").truncate(2),
        "and then rotate": lambda: fit.rotate().truncate(2),
        "fewer factors": lambda: ls.fa(CARS, 2).truncate(1),
    }.items():
        with pytest.raises(ls.InputError, match=cause):
            call()
