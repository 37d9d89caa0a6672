"""The one-call path for a few rows."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone as ls
from reference import standardized


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("p", "k"), [(1, 1), (3, 1), (7, 7), (100, 10), (513, 2), (1500, 33)])
def test_a_rows_score_does_not_depend_on_its_batch(p, k, dtype):
    x = (np.random.default_rng(0).standard_normal((300, p)) + 1000).astype(dtype)
    fit = ls.pca(x.astype(float), k)
    expected = standardized(x, True) @ fit.eigenvectors.to_numpy()
    assert_allclose(fit.transform(x[7]), expected[7], atol=1e-11)
    for size in (0, 1, 2, 9, 300):
        assert_allclose(fit.transform(x[:size]), expected[:size], atol=1e-11)


@pytest.fixture(params=["pca", "fa"])
def model(request):
    return getattr(ls, request.param)(ls.datasets.mtcars(), 2)


@pytest.fixture
def row():
    return ls.datasets.mtcars().to_numpy()[0].copy()


def test_nothing_is_allocated_with_out(model, row):
    out = np.empty(2)
    assert model.transform(row, out=out) is out
    assert_allclose(out, model.scores.iloc[0])
    tracemalloc.start()
    model.transform(row, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak == 0


def test_what_is_refused(model, row):
    read_only = np.empty(2)
    read_only.flags.writeable = False
    outs = (
        np.empty(3),
        np.empty((1, 2)),
        np.empty(2, "f2"),
        np.empty(2, ">f8"),
        read_only,
        row[9:],
        [0, 0],
    )
    for out in outs:
        with pytest.raises(ls.InputError, match="out must"):
            model.transform(row, out=out)
    assert row[9] == 4
    with pytest.raises(ls.InputError, match="11 columns, and the new data has 10"):
        model.transform(row[1:])
    for cell, message in (np.inf, "infinite"), (np.nan, "missing"):
        row[3] = cell
        with pytest.raises(ls.InputError, match=f"{message}.* column 'hp'"):
            model.transform(row, missing="error" if message == "missing" else None)


def test_gaps_of_every_spelling(row):
    fit = ls.pca(ls.Observations(ls.datasets.mtcars(), -1), 2, missing="mean")
    is_gap = np.arange(11) == 3
    expected = fit.transform(np.where(is_gap, fit.mean, row))
    for gapped in (
        np.where(is_gap, np.nan, row),
        np.where(is_gap, -1, row),
        np.ma.array(row, mask=is_gap),
    ):
        assert_allclose(fit.transform(gapped), expected)


def test_labelled_rows_from_many_threads(model):
    cars = ls.datasets.mtcars().astype(float).assign(extra=1.0)

    def score(seed):
        shuffled = cars.iloc[[seed % 32], np.random.default_rng(seed % 3).permutation(12)]
        pd.testing.assert_series_equal(
            model.transform(shuffled.iloc[0]), model.scores.iloc[seed % 32]
        )
        return model.transform(shuffled)

    with ThreadPoolExecutor(8) as pool:
        found = pd.concat(pool.map(score, range(128)))
    pd.testing.assert_frame_equal(found, pd.concat([model.scores] * 4))


def test_errors_name_the_easy_fix(model):
    car = ls.datasets.mtcars().iloc[0]
    with pytest.raises(ls.InputError, match=r"pd\.Series\(row\)"):
        model.transform(car.to_dict())
    with pytest.raises(ls.InputError, match="'hp'; pass missing=\"available\""):
        model.transform(car.mask(car.index == "hp"), missing="error")
