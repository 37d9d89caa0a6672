"""The options of a fit, and what its result can do."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import loadstone as ls

ARRESTS = ls.datasets.usarrests()


@pytest.fixture
def fit():
    return ls.pca(ARRESTS, 3)


def test_labels(fit):
    for table in (fit.scores, fit.standardized_scores, fit.rows.cos2, fit.rows.distance):
        assert table.index.equals(ARRESTS.index)
    for table in (fit.loadings, fit.eigenvectors, fit.variables.cos2, fit.mean, fit.scale):
        assert table.index.equals(ARRESTS.columns)
    assert list(fit.scores) == list(fit.eigenvalues.index) == ["PC1", "PC2", "PC3"]
    assert list(fit.variance) == ["eigenvalue", "sd", "proportion", "cumulative"]


def test_truncation_changes_no_share(fit):
    full = ls.pca(ARRESTS)
    assert_frame_equal(fit.variance, full.variance.iloc[:3])
    assert_frame_equal(fit.rows.cos2, full.rows.cos2.iloc[:, :3])


@pytest.mark.parametrize(("share", "k"), [(0.1, 1), (0.62, 1), (0.63, 2), (0.9, 3), (0.999, 4)])
def test_a_share_of_variance(share, k):
    assert ls.pca(ARRESTS, share).n_components == k
    assert ls.pca(ls.Correlation(ARRESTS.corr()), share).n_components == k


def test_a_share_that_is_met_exactly():
    assert ls.pca([[2, 2], [1, -1], [-1, 1], [-2, -2]], 0.8).n_components == 1


@pytest.mark.parametrize("data", [ARRESTS, ARRESTS.T], ids=["tall", "wide"])
@pytest.mark.parametrize("center", [True, False, "median"])
@pytest.mark.parametrize("scale", [True, False, "max"])
@pytest.mark.parametrize("ddof", [0, 1])
def test_centres_scales_and_divisors(data, center, scale, ddof):
    divisor = len(data) - ddof
    centers = {True: data.mean(), False: 0, "median": data.median()}[center]
    root_mean_square = np.sqrt(((data - centers) ** 2).sum() / divisor)
    scales = {True: root_mean_square, False: 1, "max": data.max()}[scale]
    z = (data - centers) / scales
    fit = ls.pca(
        data,
        center=centers.iloc[::-1] if center == "median" else center,
        scale=scales.to_numpy() if scale == "max" else scale,
        ddof=ddof,
    )
    assert fit.n_components == (3 if center is True and len(data) == 4 else 4)
    assert_allclose(fit.singular_values, np.linalg.svd(z, compute_uv=False)[: fit.n_components])
    assert_allclose(fit.eigenvalues, fit.singular_values**2 / divisor)
    assert_allclose(fit.scores, z @ fit.eigenvectors, atol=1e-9)
    assert_allclose(fit.inverse_transform(fit.scores), data)


def test_unscaled_correlations_are_correlations():
    fit = ls.pca(ARRESTS, scale=False)
    assert_allclose(fit.variables.correlations, np.corrcoef(ARRESTS.T, fit.scores.T)[:4, 4:])


def test_without_scores(fit):
    lean = ls.pca(ARRESTS, 3, scores=False)
    assert_frame_equal(lean.transform(ARRESTS), fit.scores)
    for name in ("scores", "standardized_scores", "rows"):
        assert not hasattr(lean, name)
        with pytest.raises(ls.InputError, match="scores=False"):
            getattr(lean, name)


def test_transform_answers_in_kind(fit):
    x = ARRESTS.to_numpy()
    assert isinstance(fit.transform(x), np.ndarray)
    assert_allclose(fit.transform(x), fit.scores)
    assert fit.transform(x[7]).shape == (3,)
    assert_allclose(fit.transform(x[7]), fit.scores.iloc[7])
    assert fit.transform(x[:0]).shape == (0, 3)
    shuffled = ARRESTS.iloc[:, ::-1].assign(note="extra")
    assert_frame_equal(fit.transform(shuffled), fit.scores)
    assert_series_equal(fit.transform(shuffled.loc["Ohio"]), fit.scores.loc["Ohio"])
    assert_allclose(ls.pca(x, 3).transform(ARRESTS), fit.scores)


def test_transform_with_means_of_1e8():
    data = ARRESTS + 1e8
    fit = ls.pca(data)
    assert_allclose(fit.transform(data), fit.scores, rtol=0, atol=1e-13)


@pytest.mark.parametrize("order", "CF")
def test_transform_into_out(fit, order):
    out, row = np.empty((50, 3), order=order), np.empty(3)
    assert fit.transform(ARRESTS.to_numpy(), out=out) is out
    assert fit.transform(ARRESTS.to_numpy()[0], out=row) is row
    assert_allclose(out, fit.scores)
    assert_allclose(row, out[0])


def test_inverse_transform_leaves_the_dropped_variance(fit):
    rebuilt = fit.inverse_transform(fit.scores.iloc[:, ::-1])
    lost = (((rebuilt - ARRESTS) / fit.scale) ** 2).to_numpy().sum() / 49
    assert lost == pytest.approx(fit.total_variance - fit.eigenvalues.sum())
    assert_series_equal(fit.inverse_transform(fit.scores.loc["Ohio"]), rebuilt.loc["Ohio"])
    assert_allclose(fit.inverse_transform(np.zeros(3)), ARRESTS.mean())


X = np.array(ARRESTS, order="C")
TWINS = ARRESTS.set_axis(["a", "b", "b", "c"], axis=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.transform(ARRESTS.drop(columns="Rape")), "lacks column 'Rape'"),
        (lambda fit: fit.transform(ARRESTS.iloc[0, :3]), "lacks column 'Rape'"),
        (lambda fit: fit.transform(ARRESTS.iloc[:, [0, 1, 2, 3, 3]]), "duplicate label 'Rape'"),
        (lambda fit: ls.pca(TWINS).transform(TWINS), "duplicate label 'b'"),
        (lambda fit: fit.transform(ARRESTS.assign(Rape="x")), "text.*'Rape'"),
        (lambda fit: fit.transform(X[:, :3]), "fitted to 4 columns.*has 3"),
        (lambda fit: fit.transform(X[None]), "one row or a table"),
        (lambda fit: fit.transform([1, np.inf, 1, 1]), "infinite values in column 'Assault'"),
        (lambda fit: fit.transform([1, 1, np.nan, 1]), "missing cells in column 'UrbanPop'"),
        (lambda fit: fit.transform(X, missing="skip"), "unknown missing"),
        (lambda fit: fit.transform(X, out=np.empty((50, 4))), r"shape \(50, 3\)"),
        (lambda fit: fit.transform(X, out=np.empty((50, 3), np.float16)), "float64"),
        (lambda fit: fit.transform(X, out=np.broadcast_to(0.0, (50, 3))), "writeable"),
        (lambda fit: fit.transform(X[0], out=X[0, :3]), "overlap"),
        (lambda fit: fit.inverse_transform(np.zeros(4)), "3 components"),
        (lambda fit: fit.inverse_transform(fit.scores[["PC1", "PC2"]]), "lacks column 'PC3'"),
        (lambda fit: fit.inverse_transform([0, np.inf, 0]), "infinite in column 'PC2'"),
        (lambda fit: fit.flip("PC4"), "cannot flip component 'PC4'"),
    ],
)
def test_bad_calls(fit, call, message):
    with pytest.raises(ls.InputError, match=message):
        call(fit)


def test_flip_reflects_an_axis_everywhere(fit):
    before, flipped, signs = fit.scores.copy(), fit.flip("PC2"), [1, -1, 1]
    for name in ("eigenvectors", "loadings", "scores", "standardized_scores"):
        assert_frame_equal(getattr(flipped, name), getattr(fit, name) * signs)
    assert_frame_equal(flipped.variables.correlations, fit.variables.correlations * signs)
    assert_frame_equal(flipped.rows.cos2, fit.rows.cos2)
    assert_frame_equal(flipped.transform(ARRESTS), flipped.scores)
    assert_frame_equal(flipped.inverse_transform(flipped.scores), fit.inverse_transform(fit.scores))
    assert_frame_equal(fit.scores, before)


def test_changing_a_table_leaves_the_result_alone(fit):
    scores, eigenvectors = fit.scores, fit.eigenvectors
    scores["group"] = "a"
    scores.index.name = scores.columns.name = "renamed"
    eigenvectors.iloc[0, 0] = scores.iloc[0, 0] = 99
    assert_frame_equal(fit.transform(ARRESTS), fit.scores)
    assert fit.scores.index.name is fit.loadings.columns.name is None
    assert fit.eigenvectors.iloc[0, 0] < 1


def test_a_table_can_be_changed_after_its_result_is_gone():
    fit = ls.pca(ARRESTS)
    scores, coordinates, loadings = fit.scores, fit.rows.coordinates, fit.loadings
    del fit
    scores.iloc[0, 0] = 99
    loadings[loadings.abs() < 0.3] = 0
    assert coordinates.iloc[0, 0] < 1
    assert loadings.loc["Rape", "PC4"] == 0


def test_the_labels_are_the_results_own():
    x = np.array(ARRESTS)
    data = pd.DataFrame(x, copy=False).set_index(0)
    fit = ls.pca(data)
    x[:], data.index.name = 0, "renamed"
    assert fit.scores.index.name == 0
    assert fit.scores.index.tolist() == ARRESTS["Murder"].tolist()


def test_results_pickle(fit):
    fit.transform(ARRESTS)
    copy = pickle.loads(pickle.dumps(fit))
    assert_frame_equal(copy.rows.cos2, fit.rows.cos2, check_exact=True)
    assert_frame_equal(copy.transform(ARRESTS), fit.transform(ARRESTS), check_exact=True)
    for part in (fit.rows, fit.variables, ls.covariance(ARRESTS), fit.summary()):
        assert str(pickle.loads(pickle.dumps(part))) == str(part)


def test_summaries(fit):
    for text in (repr(fit), fit._repr_html_()):
        for expected in ("50 rows and 4 variables", "standardised", "2.480", "UrbanPop", "0.868"):
            assert expected in text
    wide = ls.pca(np.random.default_rng(0).standard_normal((40, 5000)))
    assert "leading 20 of 5,000 variables, first 8 of 39 columns" in repr(wide)
    assert len(repr(wide)) < 5000


def test_labels_stay_text_in_html():
    with pytest.warns(ls.FitWarning):
        fit = ls.pca(ARRESTS.assign(**{"<script>": 1}).rename_axis(columns="<script>"))
    for result in (fit, fit.variables):
        assert "&lt;script&gt;" in result._repr_html_()
        assert "<script>" not in result._repr_html_()


def test_columns_with_several_levels():
    data = ARRESTS.set_axis(pd.MultiIndex.from_product([["a", "b"], ["x", "y"]]), axis=1)
    fit = ls.pca(data)
    assert fit.loadings.index.equals(data.columns)
    assert_frame_equal(fit.transform(data.iloc[:, ::-1]), fit.scores)
