"""Covariances of streams, and their sums."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import loadstone as ls
from reference import standardized, with_spectrum

from_chunks = ls.Covariance.from_chunks


@settings(max_examples=40, derandomize=True, deadline=None)
@given(cuts=st.lists(st.integers(0, 3000), max_size=12), mean=st.sampled_from([0, 1e8]))
def test_any_cuts_give_the_dense_answer(cuts, mean):
    x = with_spectrum(3000, 6, np.logspace(0, -5, 6)) + mean
    z, parts = standardized(x, False), np.split(x, sorted(cuts))
    exact = np.linalg.svd(z, compute_uv=False) ** 2 / 2999
    for found in from_chunks(parts), sum(from_chunks([part]) for part in parts if len(part)):
        fit = ls.pca(found)
        assert found.n_obs == 3000
        assert_allclose(fit.eigenvalues, exact, rtol=1e-9, atol=1e-14)
        assert_allclose(fit.transform(x), z @ fit.eigenvectors, atol=1e-11)


def test_single_rows_from_a_reused_buffer():
    cars, buffer = ls.datasets.mtcars(), np.empty(11)

    def rows():
        for row in cars.to_numpy():
            buffer[:] = row
            yield buffer

    assert_allclose(from_chunks(rows()).matrix, cars.cov(), rtol=1e-12)
    labelled = from_chunks(row for _, row in cars.iterrows())
    pd.testing.assert_frame_equal(labelled.matrix, cars.cov(), rtol=1e-12)


def test_chunks_of_every_kind_and_size():
    x = np.random.default_rng(0).integers(0, 3, (9000, 70))
    chunks = x[:4000].astype(np.int8), x[4000:4000], sp.csr_array(x[4000:8000]), x[8000], x[8001:]
    assert_allclose(from_chunks(chunks, ddof=0).matrix, np.cov(x.T, ddof=0), atol=1e-14)


def test_columns_are_matched_by_name():
    cars = ls.datasets.mtcars()
    first, second = cars[:10], cars.iloc[10:, ::-1]
    for found in from_chunks([first, second]), ls.covariance(first) + ls.covariance(second, ddof=0):
        pd.testing.assert_frame_equal(found.matrix, cars.cov())
        pd.testing.assert_series_equal(found.means, cars.mean())


def test_missing_cells():
    x = np.random.default_rng(0).standard_normal((50, 3))
    x[::7, 1] = np.nan
    found = from_chunks(iter(x), missing="listwise")
    assert_allclose(found.matrix, pd.DataFrame(x).dropna().cov())
    with pytest.raises(ls.InputError, match='missing cells in column 1; pass missing="listwise"'):
        from_chunks(iter(x))


@pytest.mark.parametrize(
    ("chunks", "message"),
    [
        ([], "stream is empty"),
        ([np.empty((0, 3))], "stream is empty"),
        ([np.ones((2, 3)), np.ones((2, 4))], "chunk 2 has 4 columns"),
        ([pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [1], "b": [2]})], "differ in column 'b'"),
        ([[[1, 2], [3, np.inf]]], "infinite"),
        ([[1, np.inf]], "infinite"),
        (pd.DataFrame({"a": [1, 2]}), "iterable of chunks"),
    ],
)
def test_bad_streams(chunks, message):
    with pytest.raises(ls.InputError, match=message):
        from_chunks(chunks)


def test_a_generators_error_arrives_unchanged():
    def chunks():
        yield np.eye(3)[:2]
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        from_chunks(chunks())


def test_bad_sums():
    some = from_chunks([np.eye(3)[:2]])
    with pytest.raises(ls.InputError, match="n_obs and its means"):
        some + ls.Covariance(np.eye(3))
    with pytest.raises(ls.InputError, match="3 and 4 columns"):
        some + from_chunks([np.eye(4)[:2]])


def test_a_sum_needs_categories_that_are_numbered_alike():
    def part(*levels):
        grade = pd.Categorical(levels, levels, ordered=True)
        return ls.Covariance.from_chunks([pd.DataFrame({"grade": grade})])

    assert (part(1, 2) + part(2, 7)).means.tolist() == [3]
    assert (part("low", "mid") + part("low", "mid", "high")).means.tolist() == pytest.approx([1.8])
    for other in (part("mid", "high"), part("low", "high")):
        with pytest.raises(ls.InputError, match="categories of column 'grade'"):
            part("low", "mid") + other
