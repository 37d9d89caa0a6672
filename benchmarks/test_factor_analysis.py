"""Factor analysis, rotation and polychoric correlations beside their peers, in one run.

Rows whose peer is in R need `Rscript` on the path, with psych and GPArotation.
"""

import numpy as np
import pytest
from factor_analyzer import Rotator
from sklearn.decomposition import FactorAnalysis

import loadstone as ls
from measure import best_time
from problems import FORMS, bfi_items, factored

pytestmark = pytest.mark.benchmark(min_rounds=3, max_time=0.5)


def assert_at_optimum(solution, data, extraction):
    """The normal equations: (R − Σ)·A = 0 for minres, and (R − Σ)·Ψ⁻¹A = 0 for ML."""
    z = np.array(data, dtype=float)
    z = (z - z.mean(axis=0)) / z.std(axis=0, ddof=1)
    a, psi = solution.loadings.to_numpy(), solution.uniquenesses.to_numpy()[:, np.newaxis]
    w = a / psi if extraction == "ml" else a
    modelled = a @ (a.T @ w) + psi * w
    assert solution.converged
    assert np.abs(z.T @ (z @ w) / (len(z) - 1) - modelled).max() <= 1e-6 * np.abs(modelled).max()


def unrotated(data, k, extraction):
    return lambda: ls.fa(data, k, extraction=extraction, rotation=None, score_method=None)


EXTRACTIONS = [
    (2800, 25, 5, "array", 100),
    (2000, 300, 10, "array", 20),
    (3000, 1000, 20, "array", 10),
    (200, 20_000, 10, "array", 4),
    # Neighbours.
    (2311, 31, 6, "DataFrame", 100),
    (1777, 353, 12, "float32", 20),
    (3511, 877, 17, "Fortran", 10),
    (241, 17_011, 8, "DataFrame", 4),
    (173, 23_003, 12, "float32", 4),
]


@pytest.mark.parametrize("extraction", ["ml", "minres"])
@pytest.mark.parametrize(("n", "p", "k", "form", "target"), EXTRACTIONS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_fa(compare, extraction, n, p, k, form, target):
    data = FORMS[form](factored(n, p, k))
    theirs = best_time(lambda: FactorAnalysis(k).fit(data))
    if p < 50:  # only here can the exact SVD be the faster
        theirs = min(theirs, best_time(lambda: FactorAnalysis(k, svd_method="lapack").fit(data)))
    assert_at_optimum(
        compare(unrotated(data, k, extraction), "scikit-learn", theirs, target), data, extraction
    )


@pytest.mark.parametrize("extraction", ["ml", "minres"])
@pytest.mark.parametrize(("n", "p", "k"), [(2800, 25, 5), (2311, 31, 6), (3203, 19, 4)])
def test_fa_beside_factanal(compare, in_r, extraction, n, p, k):
    data = factored(n, p, k)
    compare(unrotated(data, k, extraction), "factanal", in_r("factanal", data, k), 5)


@pytest.mark.parametrize("shape", ["bfi", (2000, 300, 10)], ids=str)
def test_default_fa(compare, in_r, shape):
    data, k = (bfi_items(), 5) if shape == "bfi" else (factored(*shape), shape[2])
    compare(lambda: ls.fa(data, k).scores, "psych", in_r("fa", data, k), np.nan)


@pytest.mark.parametrize(
    ("method", "peer", "target"), [("pearson", "fa", 15), ("polychoric", "fa.polychoric", 100)]
)
@pytest.mark.parametrize("shape", ["bfi", (1511, 37, 4)], ids=str)
def test_default_fa_with_statistics(compare, in_r, shape, method, peer, target):
    data = bfi_items() if shape == "bfi" else np.digitize(factored(*shape), [-1, -0.2, 0.4, 1.2])
    k = 5 if shape == "bfi" else shape[2]

    def fit():
        solution = ls.fa(data, k, correlation=method)
        return solution.scores, solution.statistics

    compare(fit, "psych", in_r(peer, data, k), target)


@pytest.mark.parametrize("method", ["varimax", "oblimin"])
@pytest.mark.parametrize(("p", "k"), [(1000, 20), (1409, 13), (701, 27)])
def test_rotation(compare, method, p, k):
    a = unrotated(factored(3000, p, k), k, "minres")().loadings.to_numpy()
    theirs = best_time(lambda: Rotator(method).fit_transform(a))
    assert compare(lambda: ls.rotate(a, method, starts=1), "factor_analyzer", theirs, 3).converged


@pytest.mark.parametrize(("p", "k"), [(25, 5), (31, 6)])
def test_100_starts(compare, in_r, p, k):
    a = unrotated(
        bfi_items() if p == 25 else factored(900, p, k), k, "minres"
    )().loadings.to_numpy()
    theirs = in_r("oblimin", a)
    assert compare(lambda: ls.rotate(a, "oblimin", starts=100), "GPArotation", theirs, 30).converged


@pytest.mark.parametrize("shape", ["bfi", (1511, 37, 4)], ids=str)
def test_polychoric(compare, in_r, shape):
    data = bfi_items() if shape == "bfi" else np.digitize(factored(*shape), [-1, -0.2, 0.4, 1.2])
    compare(lambda: ls.correlation(data, "polychoric"), "psych", in_r("polychoric", data), 200)
