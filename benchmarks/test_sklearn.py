"""The estimators of `loadstone.sklearn` beside scikit-learn's, with the same arguments."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from loadstone.sklearn import PCA, FactorAnalysis
from measure import best_time
from problems import factored
from sklearn import decomposition

pytestmark = [
    pytest.mark.benchmark(min_rounds=3, max_time=0.5),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]

KINDS = {"PCA": PCA, "FactorAnalysis": FactorAnalysis}
FORMS = {
    "array": np.asarray,
    "float32": lambda cells: cells.astype(np.float32),
    "DataFrame": lambda cells: pd.DataFrame(cells).add_prefix("x"),
    "sparse": lambda cells: sparse.csr_array(np.where(cells > np.quantile(cells, 0.97), cells, 0)),
}


@pytest.mark.parametrize("method", ["fit", "fit_transform"])
@pytest.mark.parametrize(
    ("kind", "n", "p", "k", "form"),
    [
        ("PCA", 150, 4, 2, "array"),
        ("PCA", 150, 4, 2, "DataFrame"),
        ("PCA", 1797, 64, None, "array"),
        ("PCA", 200_000, 100, 10, "array"),
        ("PCA", 200_000, 100, 10, "float32"),
        ("PCA", 300, 30_000, 10, "array"),
        ("PCA", 5000, 2000, 20, "sparse"),
        ("FactorAnalysis", 150, 8, 2, "array"),
        ("FactorAnalysis", 2800, 25, 5, "array"),
        ("FactorAnalysis", 2800, 25, None, "array"),
        ("FactorAnalysis", 2000, 300, 10, "array"),
        ("FactorAnalysis", 200, 20_000, 10, "array"),
    ],
)
def test_fitting(compare, kind, n, p, k, form, method):
    data = FORMS[form](factored(n, p, k or 5))
    ours, theirs = KINDS[kind](k), getattr(decomposition, kind)(k, random_state=0)
    peer = best_time(lambda: getattr(theirs, method)(data), hopeless=0)
    compare(lambda: getattr(ours, method)(data), "scikit-learn", peer, 1)
    if kind == "PCA":
        assert ours.explained_variance_[0] == pytest.approx(theirs.explained_variance_[0], 1e-3)
    else:
        assert ours.loglike_[-1] >= theirs.loglike_[-1] - 1e-6 * abs(theirs.loglike_[-1])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("m", "form"),
    [
        *[(m, "array") for m in (1, 100, 10_000, 1_000_000)],
        (1, "DataFrame"),
        (100_000, "float32"),
    ],
)
def test_transform(compare, kind, m, form):
    cells = factored(2000, 100, 10)
    data, new = FORMS[form](cells), FORMS[form](np.resize(cells, (m, 100)))
    ours, theirs = KINDS[kind](10).fit(data), getattr(decomposition, kind)(10).fit(data)
    peer = best_time(lambda: theirs.transform(new))
    scores = compare(lambda: ours.transform(new), "scikit-learn", peer, 1)
    np.testing.assert_allclose(scores[:2000], ours.transform(data)[:m], atol=1e-4)
