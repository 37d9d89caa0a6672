"""Every public call answers odd input, or refuses it with `InputError`."""

import contextlib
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
