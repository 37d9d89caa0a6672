"""Every public call answers odd input, or refuses it with `InputError`."""

import contextlib
import signal
import time
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import loadstone as ls

X = np.random.default_rng(0).standard_normal((30, 6)) + np.arange(30)[:, np.newaxis] / 10
FIT, SOLUTION = ls.pca(X, 2), ls.fa(X, 1)


def with_cell(value):
    x = X.copy()
    x[3, 2] = value
    return x


ODD = {
    "None": None,
    "text": "data.csv",
    "a number": 3.5,
    "a dict": {"a": [1, 2, 3]},
    "a generator": (row for row in ()),
    "no rows": X[:0],
    "no columns": X[:, :0],
    "an empty frame": pd.DataFrame(),
    "an empty list": [],
    "ragged": [[1, 2], [3]],
    "a vector": X[:, 0],
    "a cube": X.reshape(5, 6, 6),
    "one cell": X[:1, :1],
    "one row": X[:1],
    "two rows": X[:2],
    "three rows": X[:3],
    "one column": X[:, :1],
    "two columns": X[:, :2],
    "zeros": 0 * X,
    "a constant column": np.column_stack([X[:, :5], np.ones(30)]),
    "one column six times": X[:, [0] * 6],
    "two rows fifteen times": X[[0, 1] * 15],
    "duplicate labels": pd.DataFrame(X, [0] * 30, list("aabbcc")),
    "a missing cell": with_cell(np.nan),
    "all missing": np.nan * X,
    "an infinity": with_cell(-np.inf),
    "the largest float": with_cell(np.finfo(float).max),
    "huge": 1e300 * X,
    "tiny": 1e-310 * X,
    "complex": X + 1j,
    "strings": X.astype(str),
    "dates": X.astype(int).astype("datetime64[D]"),
    "booleans": X > 1,
    "sparse zeros": sp.csr_array(X.shape),
    "sparse, no rows": sp.csr_array((0, 6)),
    "sparse, no columns": sp.csc_array((6, 0)),
    "sparse, complex": sp.csr_array(X + 1j),
    "a matrix of one": ls.Correlation([[1]], 10),
    "a singular matrix": ls.Correlation(np.ones((6, 6)), 10),
    "an indefinite matrix": ls.Correlation(1.9 * np.eye(6) - 0.9, 100),
    "no variance": ls.Covariance(np.zeros((6, 6)), 10),
    "two observations": ls.Correlation(np.corrcoef(X.T), 2),
    "a stream of one row": ls.Covariance.from_chunks([X[0]]),
}

CALLS = {
    "pca": ls.pca,
    "pca, unscaled": lambda x: ls.pca(x, 0.9, scale=False, missing="mean"),
    "pca, pairwise": lambda x: ls.pca(x, missing="pairwise"),
    "pca, iterative": lambda x: ls.pca(x, 1, missing="iterative"),
    "pca, supplementary": lambda x: (
        ls.pca(x, supplementary_rows=[0], supplementary_columns=[1]).supplementary
    ),
    "pca, rotated": lambda x: ls.pca(x, 2).rotate("oblimin"),
    "describe_dimension": lambda x: ls.pca(x).describe_dimension(),
    "own outliers": lambda x: ls.pca(x, 1).outliers(x),
    "corrected": lambda x: ls.pca(x).transform(x, correct_shrinkage=True, missing="available"),
    "fa": lambda x: ls.fa(x, 2),
    "fa, ml": lambda x: ls.fa(x, 1, extraction="ml", score_method="bartlett"),
    "rotate": ls.rotate,
    "correlation": ls.correlation,
    "mixed": lambda x: ls.correlation(x, "mixed"),
    "spearman": lambda x: ls.correlation(x, "spearman"),
    "covariance": ls.covariance,
    "Correlation": ls.Correlation,
    "Covariance": ls.Covariance,
    "from_chunks": ls.Covariance.from_chunks,
    "a chunk": lambda x: ls.Covariance.from_chunks([x, x]),
    "a later chunk": lambda x: ls.Covariance.from_chunks([X, x]),
    "parallel_analysis": lambda x: ls.parallel_analysis(x, iterations=5),
    "permutation": lambda x: ls.parallel_analysis(x, "factors", null="permutation", iterations=5),
    "vss": lambda x: ls.vss(x, 2),
    "retention": lambda x: ls.retention(x, iterations=5),
    "bootstrap": lambda x: ls.bootstrap(x, ls.pca(x, 1), iterations=5),
    "bootstrap of another fit": lambda x: ls.bootstrap(x, FIT, iterations=5),
    "kmo": ls.kmo,
    "sphericity": ls.sphericity,
    "describe": ls.describe,
    "congruence": lambda x: ls.congruence(x, x),
    "transform": FIT.transform,
    "factor scores": lambda x: SOLUTION.transform(x, missing="available"),
    "inverse_transform": ls.pca(X).inverse_transform,
    "outliers": FIT.outliers,
    "row_weights": lambda x: ls.pca(X, row_weights=x),
    "column_weights": lambda x: ls.pca(X, column_weights=x),
    "supplementary_rows": lambda x: ls.pca(X, supplementary_rows=x),
}


@pytest.mark.parametrize("name", CALLS)
def test_odd_input(name):
    failures = {}
    for kind, data in ODD.items():
        try:
            with (
                contextlib.suppress(ls.InputError),
                warnings.catch_warnings(action="ignore", category=ls.FitWarning),
            ):
                assert str(CALLS[name](data))
        except Exception as error:
            failures[kind] = repr(error)[:90]
    assert not failures


WIDE = np.random.default_rng(0).standard_normal((4, 1_000_000))
LONG, BROAD = np.broadcast_to(X[:1], (10**13, 6)), np.broadcast_to(X[:, :1], (30, 10**13))

TOO_LARGE = {
    "correlation": lambda: ls.correlation(WIDE),
    "covariance": lambda: ls.covariance(WIDE),
    "fa of many columns": lambda: ls.fa(BROAD, 1),
    "fa of many rows": lambda: ls.fa(LONG, 1),
    "reproduced": lambda: ls.pca(WIDE, 1).rotate(None).reproduced(),
    "residuals": lambda: ls.pca(WIDE, 1).rotate(None).residuals(WIDE),
    "vss": lambda: ls.vss(WIDE),
    "congruence": lambda: ls.congruence(WIDE, WIDE),
    "describe of many columns": lambda: ls.describe(BROAD),
    "describe of many rows": lambda: ls.describe(LONG),
    "roles": lambda: ls.pca(LONG, supplementary_rows=[0]),
    "labels": lambda: ls.pca(X, supplementary_rows=range(10**13)),
    "outliers": lambda: FIT.outliers(LONG),
    "inverse_transform": lambda: FIT.inverse_transform(LONG[:, :2]),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_what_cannot_fit_in_memory_is_refused(name):
    with pytest.raises(ls.InputError, match="GB of memory"):
        TOO_LARGE[name]()


def test_too_many_draws_for_the_memory(monkeypatch):
    monkeypatch.setattr("loadstone._base.memory.memory_limit", lambda: 3e8)
    with pytest.raises(ls.InputError, match="10,000,000 draws"):
        ls.parallel_analysis(X, iterations=10**7)


@pytest.mark.parametrize(
    ("call", "option"),
    [
        (ls.pca, "n_components"),
        (ls.fa, "n_factors"),
        (ls.rotate, "starts"),
        (ls.parallel_analysis, "iterations"),
        (ls.parallel_analysis, "seed"),
        (ls.vss, "max_factors"),
    ],
)
def test_enormous_options(call, option):
    with pytest.raises(ls.InputError, match=f"{option} must be at most"):
        call(X, **{option: 2**64})


def test_the_interval_of_rmsea_closes_in_with_enormous_n():
    found = ls.fa(ls.Correlation(np.corrcoef(X.T), 2**63 - 1), 1).statistics
    assert found["rmsea_low"] < found["rmsea"] < found["rmsea_high"] < found["rmsea_low"] + 1e-9


@pytest.mark.parametrize("code", [None, 0, 2])
@pytest.mark.parametrize("kind", [sp.csr_array, sp.csc_array])
def test_describing_sparse_data(kind, code):
    rng = np.random.default_rng(0)
    x = rng.integers(-3, 6, (40, 50)) * (rng.random((40, 50)) < np.linspace(0, 1, 50)) / 2
    x[:, -1], x[:, -2], x[::7, 20] = np.arange(1, 41), np.nan, np.nan
    found, expected = (ls.describe(ls.Observations(data, code)) for data in (kind(x), x))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-12, atol=1e-12)


def test_describing_sparse_data_takes_only_its_stored_cells():
    n = 2 * 10**9
    found = ls.describe(sp.csc_array(([3.0], [5], [0, 1, 1]), (n, 2)))
    expected = [[n, 3 / n, 3 / n**0.5, 0, 3], [n, 0, 0, 0, 0]]
    np.testing.assert_allclose(found[["n", "mean", "sd", "median", "max"]], expected)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")
@pytest.mark.parametrize(
    "call",
    [
        lambda x: ls.rotate(x[:50, :20], starts=10**6),
        lambda x: ls.rotate(x.T, "oblimin"),
        lambda x: ls.correlation(x.round().clip(-2, 2), "polychoric"),
        lambda x: ls.parallel_analysis(x[:, :60], iterations=10**6, threads=10**6),
    ],
    ids=["starts", "steps", "pairs", "draws"],
)
def test_a_signal_stops_a_long_loop(call):
    x = np.random.default_rng(0).standard_normal((300, 3000))
    before, start = signal.signal(signal.SIGALRM, signal.default_int_handler), time.monotonic()
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            call(x)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert time.monotonic() - start < 10
