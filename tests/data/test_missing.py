"""The rules for missing cells, against the same steps done in pandas."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone as ls


def with_gaps(n, p, order="C"):
    rng = np.random.default_rng(0)
    x = rng.normal(50, 1, (n, p)) + 3 * rng.standard_normal((n, 2)) @ rng.standard_normal((2, p))
    rows = np.r_[0, 1, rng.choice(n, n // 3)]
    x[rows, rng.integers(0, p, len(rows))] = np.nan
    return pd.DataFrame(np.asarray(x, order=order), index=np.arange(n)[::-1], copy=False)


@pytest.fixture(params=[(40, 5, "C"), (6000, 70, "C"), (6000, 70, "F"), (90, 900, "C")], ids=str)
def gappy(request):
    return with_gaps(*request.param)


@pytest.mark.parametrize("solver", ["auto", "lanczos", "qr"])
def test_listwise(gappy, solver):
    fit = ls.pca(gappy, 2, missing="listwise", solver=solver)
    complete = ls.pca(gappy.dropna(), 2)
    assert fit.n_obs == len(gappy.dropna())
    assert fit.scores.index.equals(gappy.index)
    assert_allclose(fit.scores, complete.scores.reindex(gappy.index), atol=1e-7)
    assert_allclose(fit.rows.cos2, complete.rows.cos2.reindex(gappy.index), atol=1e-7)
    assert_allclose(fit.rows.contributions.sum(), 100)
    assert_allclose(fit.transform(gappy), fit.scores, atol=1e-7)
    assert f"left out: {len(gappy) - fit.n_obs:,}" in fit.summary()


@pytest.mark.parametrize("solver", ["auto", "lanczos", "qr"])
@pytest.mark.parametrize("center", [True, False])
def test_mean(gappy, solver, center):
    fit = ls.pca(gappy, 2, missing="mean", solver=solver, center=center)
    assert_allclose(
        fit.scores, ls.pca(gappy.fillna(gappy.mean()), 2, center=center).scores, atol=1e-7
    )
    assert_allclose(fit.transform(gappy), fit.scores, atol=1e-7)


@pytest.mark.parametrize("rule", ["listwise", "mean"])
def test_covariance(rule):
    gappy = with_gaps(40, 5)
    complete = gappy.dropna() if rule == "listwise" else gappy.fillna(gappy.mean())
    covariance = ls.covariance(gappy, missing=rule)
    assert_allclose(covariance.matrix, complete.cov())
    assert covariance.n_obs == len(complete)


def test_ways_to_mark_a_cell_as_missing():
    gappy = with_gaps(40, 5).round()
    expected = ls.pca(gappy, missing="mean").scores
    coded = gappy.fillna(-1).to_numpy(np.int8)
    for data in (
        gappy.astype("Int64"),
        gappy.astype(object).where(gappy.notna(), None),
        np.ma.masked_equal(coded, -1),
        ls.Observations(coded, missing_value=-1),
        ls.Observations(gappy.fillna(-9.99).astype(np.float32), missing_value=-9.99),
        ls.Observations(gappy.fillna(-9.99).astype({1: "float32", 2: "Float32"}), -9.99),
        ls.Observations(gappy.fillna(-9.99).to_numpy(np.float16), missing_value=-9.99),
    ):
        assert_allclose(ls.pca(data, missing="mean").scores, expected, atol=1e-9)


def test_new_rows_have_the_code_of_the_fit():
    coded = with_gaps(40, 5).fillna(-1)
    fit = ls.pca(ls.Observations(coded, missing_value=-1), missing="mean")
    covariance = ls.covariance(ls.Observations(coded, missing_value=-1), missing="mean")
    assert_allclose(fit.transform(coded), fit.scores, atol=1e-12)
    assert_allclose(fit.transform(ls.Observations(coded)), fit.scores, atol=1e-12)
    assert_allclose(ls.pca(covariance, scale=True).transform(coded), fit.scores, atol=1e-12)


def test_transform_can_take_another_rule():
    gappy = with_gaps(40, 5)
    fit = ls.pca(gappy.dropna())
    with pytest.raises(ls.InputError, match="missing cells in columns"):
        fit.transform(gappy)
    assert_allclose(fit.transform(gappy, missing="mean"), fit.transform(gappy.fillna(fit.mean)))


@pytest.mark.parametrize("rule", ["listwise", "mean"])
def test_what_no_rule_can_mend(rule):
    gappy = with_gaps(40, 5)
    with pytest.raises(ls.InputError, match="every cell is missing in column 'empty'"):
        ls.pca(gappy.assign(empty=np.nan), missing=rule)
    infinite = gappy.copy()
    infinite.iloc[0, 2] = np.inf
    with pytest.raises(ls.InputError, match="infinite values in column 2"):
        ls.pca(infinite, missing=rule)
    with pytest.raises(ls.InputError, match="infinite values in column 2"):
        ls.pca(gappy, missing=rule).transform(infinite)


def test_listwise_with_no_complete_rows():
    with pytest.raises(ls.InputError, match="fewer than two rows are complete"):
        ls.pca([[1, np.nan], [np.nan, 2], [3, 4]], missing="listwise")
