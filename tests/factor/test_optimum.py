"""Hard fits reach their optimum within their bounds, and every extraction can be cut short."""

import numpy as np
import pytest
from scipy.optimize import minimize

import loadstone as ls

pytestmark = pytest.mark.filterwarnings("ignore::loadstone.FitWarning")


def small_sample(seed, n=60, p=12, k=2):
    rng = np.random.default_rng(seed)
    pattern = np.eye(k)[np.arange(p) % k] * rng.uniform(0.3, 0.8, (p, 1))
    noise = rng.standard_normal((n, p)) * np.sqrt(1 - (pattern**2).sum(axis=1))
    return rng.standard_normal((n, k)) @ pattern.T + noise


def off_diagonal_squares(cells, r):
    a = np.reshape(cells, (len(r), -1))
    residuals = r - a @ a.T
    np.fill_diagonal(residuals, 0)
    return (residuals**2).sum(), -4 * (residuals @ a).ravel()


def constrained_minimum(r, start):
    """Solve Harman and Fukuda's problem over the loadings themselves, with SciPy."""
    p, k = start.shape
    room = {
        "type": "ineq",
        "fun": lambda cells: 0.995 - (cells.reshape(p, k) ** 2).sum(axis=1),
        "jac": lambda cells: -2 * np.kron(np.eye(p), np.ones(k)) * cells,
    }
    settings = {"method": "SLSQP", "options": {"ftol": 1e-13, "maxiter": 1000}}
    return minimize(
        off_diagonal_squares, start.ravel(), r, jac=True, constraints=room, **settings
    ).fun


@pytest.mark.parametrize("seed", range(8))
def test_minres_of_too_many_factors_is_the_constrained_optimum(seed):
    x, rng = small_sample(seed), np.random.default_rng(0)
    fit, r = ls.fa(x, 4, rotation=None), np.corrcoef(x.T)
    starts = [fit.loadings.to_numpy(), *rng.uniform(-0.4, 0.4, (4, 12, 4))]
    best = min(constrained_minimum(r, start) for start in starts)
    assert fit.converged
    assert off_diagonal_squares(fit.loadings.to_numpy(), r)[0] <= best + 1e-6
    assert fit.uniquenesses.min() >= 0.005
    np.testing.assert_allclose((fit.loadings**2).sum(axis=1) + fit.uniquenesses, 1)
    assert fit.heywood == list(np.flatnonzero(fit.uniquenesses < 0.005 + 1e-9))


def test_minres_bounds_a_heywood_case_unless_it_follows_psych():
    # The exact fit has a communality of 0.8 × 0.8 / 0.5 = 1.28.
    matrix = ls.Correlation([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]], n_obs=100)
    fit = ls.fa(matrix, 1)
    assert fit.heywood == [0]
    assert fit.uniquenesses[0] == pytest.approx(0.005, abs=1e-12)
    # The other two loadings b minimise 2·(0.8 − √0.995·b)² + (0.5 − b²)².
    b = np.roots([1, 0, 0.995 - 0.5, -0.8 * 0.995**0.5]).real.max()
    np.testing.assert_allclose(fit.loadings.iloc[1:, 0], b, atol=1e-6)
    assert ls.fa(matrix, 1, convention="r").uniquenesses[0] < 0


@pytest.mark.parametrize("extraction", ["minres", "ml", "principal_axis"])
@pytest.mark.parametrize("convention", [None, "r", "spss"])
def test_every_extraction_honours_max_iterations(extraction, convention):
    x, options = small_sample(0, 500), {"extraction": extraction, "convention": convention}
    assert not ls.fa(x, 2, max_iterations=1, **options).converged
    assert ls.fa(x, 2, max_iterations=100, **options).converged


def test_a_saved_model_and_its_bootstrap_keep_max_iterations(tmp_path):
    x = small_sample(0, 500)
    ls.fa(x, 2, max_iterations=1).save(tmp_path / "model")
    with pytest.raises(ls.InputError, match="5 of the 5 replicates could not be fitted"):
        ls.bootstrap(x, ls.load(tmp_path / "model"), iterations=5)


def test_spss_principal_axis_gives_the_published_loadings():
    # SPSS 27's output, as stored in the R package EFAtools. It takes 60 rounds.
    lower = [
        [1],
        [0.3501130, 1],
        [0.1803444, 0.2589096, 1],
        [0.1773065, 0.2141761, 0.4173259, 1],
        [0.2840920, 0.2743377, 0.2952204, 0.2707792, 1],
        [0.2843780, 0.2692833, 0.2510050, 0.2240911, 0.3432070, 1],
    ]
    matrix = ls.Correlation(lower, n_obs=500)
    options = {"extraction": "principal_axis", "rotation": None, "convention": "spss"}
    assert not ls.fa(matrix, 3, **options).converged
    fit = ls.fa(matrix, 3, max_iterations=500, **options)
    np.testing.assert_allclose(fit.loadings.iloc[2], [0.6078, -0.4045, 0.0814], atol=5e-5)
