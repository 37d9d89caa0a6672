"""`PCA.partial_fit`, against scikit-learn's full SVD of all the rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA as TheirPCA  # noqa: N811
from sklearn.exceptions import NotFittedError

import loadstone as ls
from loadstone.sklearn import PCA

ROWS = np.random.default_rng(0).standard_normal((700, 12)) * 0.7 ** np.arange(12) + np.arange(12)
ATTRIBUTES = (
    "components_", "mean_", "explained_variance_", "explained_variance_ratio_", "singular_values_",
    "noise_variance_", "n_components_", "n_samples_", "n_features_in_",
)  # fmt: skip


def streamed(model, chunks):
    for chunk in chunks:
        assert model.partial_fit(chunk) is model
    return model


def assert_fits(model, rows, tolerance=1e-9):
    expected = TheirPCA(model.n_components, whiten=model.whiten, svd_solver="full")
    expected.fit(rows)
    for name in ATTRIBUTES:
        ours, theirs = getattr(model, name), getattr(expected, name)
        assert_allclose(ours, theirs, tolerance, tolerance, err_msg=name)
    assert_allclose(model.transform(rows), expected.transform(rows), atol=100 * tolerance)


@pytest.mark.parametrize("k", [None, 0, 5, 0.9, "mle"])
@pytest.mark.parametrize("cuts", [[], [1, 2, 4, 650], range(1, 700)], ids=["one", "uneven", "rows"])
def test_any_chunks_give_the_fit_of_all_rows(cuts, k):
    assert_fits(streamed(PCA(k, whiten=True), np.split(ROWS, cuts)), ROWS)


def test_large_and_small_chunks_mix():
    rows = np.random.default_rng(1).standard_normal((1800, 520)) * np.linspace(1, 3, 520)
    assert_fits(streamed(PCA(3), np.split(rows, [3, 600, 900, 1200, 1790])), rows)


def test_a_first_chunk_may_be_too_small():
    model = PCA(5).partial_fit(ROWS[:3])
    with pytest.raises(NotFittedError, match=r"needs more rows.*n_samples=3"):
        model.transform(ROWS)
    assert_fits(model.partial_fit(ROWS[3:]), ROWS)


@pytest.mark.parametrize("n", [1, 2, 6])
def test_few_rows_give_what_fit_does(n):
    ours, theirs = streamed(PCA(), np.split(ROWS[:n], n)), PCA().fit(ROWS[:n])
    assert_allclose(ours.explained_variance_, theirs.explained_variance_, atol=1e-13)
    assert_allclose(ours.components_ @ ours.components_.T, np.eye(n), atol=1e-12)


@pytest.mark.parametrize("first", ["fit", "partial_fit"])
def test_large_means(first):
    shifted = ROWS + 1e8
    model = streamed(getattr(PCA(4), first)(shifted[:100]), np.split(shifted[100:], 6))
    expected = np.linalg.eigvalsh(np.cov((shifted - 1e8).T))[:-5:-1]
    assert_allclose(model.explained_variance_, expected, rtol=1e-11)


def test_sparse_chunks():
    rows = sparse.random(1500, 520, 0.05, "csr", random_state=0)
    assert_fits(streamed(PCA(3), [rows[:1], rows[1:700].tocsc(), rows[700:]]), rows.toarray())


def test_float32():
    rows = ROWS.astype(np.float32)
    model = streamed(PCA(3), np.split(rows, 7))
    assert model.components_.dtype == model.transform(rows).dtype == np.float32
    assert_fits(model, rows.astype(float), 1e-6)
    assert model.partial_fit(ROWS).components_.dtype == np.float64


def test_feature_names():
    frame = pd.DataFrame(ROWS, columns=list("abcdefghijkl"))
    model = streamed(PCA(2), [frame[:1], frame[1:]])
    assert model.feature_names_in_.tolist() == frame.columns.tolist()
    with pytest.raises(ls.InputError, match="same order"):
        model.partial_fit(frame.iloc[:, ::-1])
    assert_fits(model, frame)


def test_reading_pickling_and_a_reused_buffer_change_nothing():
    model, buffer = PCA(4), np.empty((100, 12))
    for number, chunk in enumerate(np.split(ROWS, 7), 1):
        buffer[:] = chunk
        model = (
            pickle.loads(pickle.dumps(model.partial_fit(buffer)))
            if number % 2
            else model.partial_fit(buffer)
        )
        if number % 3 == 0:
            assert_fits(model, ROWS[: 100 * number])
    assert_fits(model, ROWS)
    assert model.n_samples_seen_ == 700
    assert not hasattr(clone(model), "components_")


@pytest.mark.parametrize(("k", "n"), [(3, 300), (None, 300), (None, 5), (None, 1)])
def test_it_goes_on_after_fit_and_fit_starts_again(k, n):
    model = pickle.loads(pickle.dumps(PCA(k).fit(ROWS[:n])))
    assert_fits(model.partial_fit(ROWS[n:]), ROWS)
    assert_fits(model.fit(ROWS[:50]), ROWS[:50])
    assert_fits(model.partial_fit(ROWS[50:90]), ROWS[:90])


def test_a_fit_without_a_covariance_matrix_cannot_go_on():
    model = PCA(2).fit(wide := ROWS.T)
    with pytest.raises(ls.InputError, match="no exact covariance matrix"):
        model.partial_fit(wide)
    assert_fits(model, wide)


def test_a_pickle_of_a_fit_has_no_large_matrix():
    model = PCA(2).fit(np.random.default_rng(0).standard_normal((700, 300)))
    assert len(pickle.dumps(model)) < 30_000


def test_a_refused_chunk_leaves_no_trace():
    model = PCA(3).partial_fit(ROWS[:300])
    for cause, chunk in {
        "NaN": ROWS[:2] * np.nan,
        "infinity": ROWS[:2] * np.inf,
        "5 features": ROWS[:2, :5],
        "0 sample": ROWS[:0],
        "large": ROWS[:2] * 1e200,
    }.items():
        with pytest.raises(ls.InputError, match=cause):
            model.partial_fit(chunk)
    assert_fits(model.partial_fit(ROWS[300:]), ROWS)
    with pytest.raises(ls.InputError, match="n_features=12"):
        PCA(13).partial_fit(ROWS)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("count", [1, 20, 200])
def test_transform_follows_every_chunk(count, dtype):
    model, rows = PCA(3, whiten=True), ROWS.astype(dtype)
    for end in (100, 200, 300):
        model.partial_fit(rows[end - 100 : end])
        theirs = TheirPCA(3, whiten=True, svd_solver="full").fit(rows[:end].astype(float))
        for _ in range(2):  # The first call computes the attributes, and the second finds them.
            assert_allclose(
                model.transform(rows[:count]), theirs.transform(rows[:count]), atol=1e-5
            )


def test_set_params_waits_for_the_next_call():
    model = PCA(3).partial_fit(ROWS[:300]).set_params(n_components=5)
    assert model.n_components_ == 3
    assert_fits(model.partial_fit(ROWS[300:]), ROWS)
