"""The bootstrap beside a plain loop, and the engine that it shares with parallel analysis."""

import io
import pickle
import signal
import sys
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_info

import loadstone as ls

pytestmark = pytest.mark.filterwarnings("ignore:Heywood")

WINE = ls.datasets.wine().drop(columns="Class")
GAPPY = WINE.mask(np.random.default_rng(0).random(WINE.shape) < 0.02)

FITS = {
    "pca": (WINE, lambda data: ls.pca(data, 5).flip("PC2")),
    "unscaled": (GAPPY, lambda data: ls.pca(data, 2, scale=False, ddof=0, missing="pairwise")),
    "rotated": (GAPPY, lambda data: ls.pca(data, 3, missing="mean").rotate("promax")),
    "spearman": (WINE, lambda data: ls.pca(data, 2, correlation="spearman")),
    "fa": (GAPPY, lambda data: ls.fa(data, 3)),
    "ml": (
        GAPPY,
        lambda data: ls.fa(data, 2, extraction="ml", missing="listwise", rotation="varimax"),
    ),
}


@pytest.mark.parametrize("name", FITS)
def test_against_a_plain_loop(name):
    data, fit = FITS[name]
    result, rng, loop = fit(data), np.random.default_rng(1), []
    rows = data.dropna() if name == "ml" else data
    for _ in range(400):
        loadings = fit(rows.iloc[rng.integers(0, len(rows), len(rows))]).loadings.to_numpy()
        products = result.loadings.to_numpy().T @ loadings
        match = linear_sum_assignment(np.abs(products), maximize=True)
        loop.append(loadings[:, match[1]] * np.sign(products[match]))
    found = ls.bootstrap(data, result, iterations=2000, level=0.8)
    # The share of 400 draws beyond a 10% limit has a standard error of 0.0165, with ours.
    assert_allclose((loop < found.loadings.low.to_numpy()).mean(axis=0), 0.1, atol=0.07)
    assert_allclose((loop > found.loadings.high.to_numpy()).mean(axis=0), 0.1, atol=0.07)
    assert np.median(found.loadings.se / np.std(loop, axis=0)) == pytest.approx(1, abs=0.1)
    assert found.loadings.low.columns.equals(result.loadings.columns)
    for part in (found.eigenvalues, found.factor_correlations):
        assert np.all(part.low <= part.estimate + 1e-9)
        assert np.all(part.estimate <= part.high + 1e-9)


def test_an_eigenvalues_standard_error_is_andersons():
    x = np.random.default_rng(0).standard_normal((4000, 3)) * [3, 2, 1]
    found = ls.bootstrap(x, fit := ls.pca(x, scale=False))
    assert_allclose(found.eigenvalues.se, fit.eigenvalues * np.sqrt(2 / 4000), rtol=0.1)


def test_threads_pickles_and_matrices():
    one = ls.bootstrap(WINE, ls.fa(WINE, 3), iterations=80, threads=1)
    two = ls.bootstrap(WINE.iloc[:, ::-1], ls.fa(WINE, 3), iterations=80, threads=2)
    assert_frame_equal(one.loadings.se, two.loadings.se, check_exact=True)
    assert repr(pickle.loads(pickle.dumps(one))) == repr(one)
    of_matrix = ls.bootstrap(WINE, ls.fa(ls.Correlation(WINE.corr()), 3), iterations=80)
    assert_frame_equal(of_matrix.loadings.se, one.loadings.se)


def test_failed_replicates_are_counted():
    data = WINE.assign(rare=np.arange(178) < 2)  # which e⁻² of resamples lack
    with pytest.warns(ls.FitWarning, match="left out"):
        found = ls.bootstrap(data, ls.fa(data, 2), iterations=400)
    assert 30 < found.n_failed < 80
    assert f"{found.n_failed} of 400" in found.summary()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (ls.correlation(WINE), {}, "rows of data"),
        (WINE.iloc[:100], {}, "does not match"),
        (WINE.assign(Ash=WINE["Ash"].to_numpy()[::-1]), {}, "does not match"),
        (WINE.drop(columns="Ash"), {}, "lacks column 'Ash'"),
        (WINE.to_numpy()[:, :5], {}, "5 columns, not 13"),
        (WINE, {"level": 1}, "level"),
        (WINE, {"iterations": 1}, "iterations"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(ls.InputError, match=message):
        ls.bootstrap(data, ls.pca(WINE, 2), **options)


def test_other_data_is_refused_when_every_component_is_kept():
    noise = np.random.default_rng(0).standard_normal(WINE.shape)
    for data in (noise, np.vstack([WINE, WINE])):
        with pytest.raises(ls.InputError, match="does not match"):
            ls.bootstrap(data, ls.pca(WINE))


def test_too_many_replicates_are_refused():
    with pytest.raises(ls.InputError, match="27 GB"):
        ls.bootstrap(WINE, ls.pca(WINE), iterations=10**7)


def test_an_error_in_a_worker_reaches_the_caller():
    # Neighbouring items share two rows, in which half the draws of each are constant.
    before, items = threadpool_info(), np.full((40, 20), np.nan)
    for j in range(19):
        items[2 * j : 2 * j + 2, j : j + 2] = [[0, 0], [1, 1]]
    with pytest.raises(ls.InputError, match=r"drawn at random.*constant"):
        ls.parallel_analysis(items, correlation="polychoric", iterations=4)
    assert threadpool_info() == before


def test_ctrl_c_stops_it():
    before, sent = threadpool_info(), []

    def interrupt():
        sent.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    timer = threading.Timer(0.3, interrupt)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        ls.parallel_analysis(ls.Correlation(np.eye(300), 1000), iterations=50_000)  # a minute
    assert time.monotonic() - sent[0] < 1
    assert threadpool_info() == before


@pytest.mark.parametrize(("terminal", "progress"), [(True, True), (True, False), (False, True)])
def test_a_bar_shows_only_in_a_terminal(monkeypatch, terminal, progress):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr(sys, "stderr", Stream())
    monkeypatch.setattr("loadstone._base.progress._DELAY", 0)
    ls.parallel_analysis(
        ls.Correlation(np.eye(300), 1000), iterations=400, progress=progress, threads=1
    )
    assert ("Parallel analysis" in sys.stderr.getvalue()) == (terminal and progress)
