"""Extraction and its solutions, by their mathematics."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import loadstone as ls

every_extraction = pytest.mark.parametrize("extraction", ["minres", "ml", "principal_axis"])
WINE = ls.datasets.wine().drop(columns="Class")


def factored(n, p, k, seed=0):
    """Rows, and their true standardised loadings on uncorrelated factors."""
    rng = np.random.default_rng(seed)
    loadings = np.eye(k)[np.arange(p) % k] * rng.uniform(0.45, 0.8, (p, 1))
    noise = rng.standard_normal((n, p)) * np.sqrt(1 - (loadings**2).sum(axis=1))
    return rng.standard_normal((n, k)) @ loadings.T + noise, loadings


@every_extraction
@pytest.mark.parametrize(("p", "k"), [(3, 1), (12, 3), (150, 4), (260, 30)])
@pytest.mark.filterwarnings("ignore:1 factors of 3")
def test_an_exact_model_is_recovered(extraction, p, k):
    loadings = factored(1, p, k)[1]
    matrix = loadings @ loadings.T
    np.fill_diagonal(matrix, 1)
    solution = ls.fa(ls.Correlation(matrix), k, extraction=extraction)
    assert_allclose(np.sort(solution.loadings), np.sort(loadings), atol=1e-6)


@pytest.mark.parametrize("extraction", ["minres", "ml"])
@pytest.mark.parametrize("k", [2, 4, 9])
def test_the_iterative_eigensolver_reaches_a_stationary_point(extraction, k):
    x = factored(500, 130, 4)[0]
    solution = ls.fa(x, k, extraction=extraction, rotation=None)
    r, psi = np.corrcoef(x.T), solution.uniquenesses.to_numpy()
    if extraction == "ml":
        values, vectors = np.linalg.eigh(r / np.sqrt(np.outer(psi, psi)))
        expected = np.sqrt(psi)[:, None] * vectors[:, -k:] * np.sqrt(values[-k:] - 1)
    else:
        values, vectors = np.linalg.eigh(r - np.diag(psi))
        expected = vectors[:, -k:] * np.sqrt(values[-k:])
    assert_allclose(solution.reproduced(), expected @ expected.T, atol=1e-6)


@every_extraction
@pytest.mark.parametrize("shape", [(20, 40), (60, 300)])
@pytest.mark.parametrize("score_method", ["regression", "anderson"])
def test_the_matrix_free_and_dense_paths_agree(extraction, shape, score_method):
    x = factored(*shape, 3)[0] * 3 + 50
    options = {"extraction": extraction, "score_method": score_method}
    free, dense = ls.fa(x, 3, **options), ls.fa(ls.correlation(x), 3, **options)
    assert_allclose(free.loadings, dense.loadings, atol=1e-6)
    assert_allclose(free.scores, dense.transform(x), atol=1e-5)
    assert_allclose(free.statistics, dense.statistics, rtol=1e-6)
    assert_allclose(free.residuals(x), dense.residuals(), atol=1e-6)
    assert np.isnan(free.statistics["chi_square"])
    assert "no more rows than variables" in free.summary()
    with pytest.raises(ls.InputError, match=r"residuals\(data\)"):
        free.residuals()
    with pytest.raises(ls.InputError, match="this data has 5"):
        free.residuals(x[:5])


@pytest.mark.parametrize("extraction", ["minres", "ml"])
def test_known_loadings_are_recovered_from_wide_data(extraction):
    x, loadings = factored(200, 20_000, 10)
    tracemalloc.start()
    solution = ls.fa(x, 10, extraction=extraction, starts=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes
    # Each of a factor's 18,000 zeros is estimated with a standard error of 0.8/√200.
    assert ls.congruence(solution, loadings).max().min() > 0.95
    assert (solution.score_adequacy > 0.99).all()


@pytest.mark.parametrize("rotation", [None, "varimax", "oblimin", "promax"])
@pytest.mark.parametrize("score_method", ["regression", "bartlett", "anderson", "tenberge"])
def test_a_solution_is_of_one_piece(rotation, score_method):
    first = ls.fa(WINE, 3, rotation="geomin", score_method=score_method)
    solution, direct = (
        first.rotate(rotation),
        ls.fa(WINE, 3, rotation=rotation, score_method=score_method),
    )
    assert_frame_equal(solution.scores, direct.scores)
    solution = solution.flip("F2")
    assert_allclose(solution.scores, direct.scores * [1, -1, 1], atol=1e-10)

    loadings, phi = solution.loadings.to_numpy(), solution.factor_correlations.to_numpy()
    structure, weights = solution.structure.to_numpy(), solution.weights.to_numpy()
    assert_allclose(first.rotate(None).loadings @ solution.rotation_matrix, loadings, atol=1e-12)
    assert_allclose(structure, loadings @ phi, atol=1e-12)
    assert_allclose(solution.reproduced(), structure @ loadings.T, atol=1e-12)
    assert_allclose(solution.communalities, np.diag(solution.reproduced()))
    assert_allclose(solution.reproduced() + solution.residuals(), WINE.corr())
    assert_allclose(solution.scores, (WINE - WINE.mean()) / WINE.std() @ weights, atol=1e-10)
    assert_frame_equal(solution.transform(WINE.iloc[:, ::-1]), solution.scores)
    adequacy = np.diag(weights.T @ structure) ** 2 / solution.scores.var()
    assert_allclose(solution.score_adequacy, adequacy)
    assert solution.variance["ss_loadings"].sum() == pytest.approx(solution.communalities.sum())
    defining = {
        "regression": (WINE.corr() @ weights, structure),
        "bartlett": (weights.T @ loadings, np.eye(3)),
        "anderson": (solution.scores.cov(), np.eye(3)),
        "tenberge": (solution.scores.cov(), phi),
    }
    assert_allclose(*defining[score_method], atol=1e-10)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("solver", ["covariance", "qr", "gram"])
def test_rotated_components(scale, solver):
    fit = ls.pca(WINE, 3, scale=scale, solver=solver).flip("PC2")
    unrotated, solution = fit.rotate(None), fit.rotate("oblimin")
    assert_frame_equal(unrotated.loadings, fit.loadings)
    assert_frame_equal(unrotated.scores, fit.standardized_scores)
    assert list(solution.loadings) == ["RC1", "RC2", "RC3"]
    assert_allclose(solution.scores.cov(), solution.factor_correlations, atol=1e-8)
    assert_allclose(solution.transform(WINE), solution.scores, atol=1e-8)
    residuals = solution.residuals(WINE if solver == "gram" else None)
    assert_allclose(
        solution.reproduced() + residuals, WINE.corr() if scale else WINE.cov(), atol=1e-9
    )
    assert_allclose(np.diag(residuals), solution.uniquenesses, atol=1e-9)
    assert np.isnan(solution.statistics["p_value"])


def test_the_residuals_of_wide_components_need_no_matrix():
    x = factored(30, 200, 3)[0]
    wide, dense = ls.pca(x, 3).rotate(), ls.pca(ls.correlation(x), 3).rotate()
    assert_allclose(wide.statistics, dense.statistics)
    assert wide.statistics["rmsr"] > 0


def test_a_covariance_matrix_is_analysed_as_correlations():
    assert_allclose(ls.fa(ls.covariance(WINE), 3).transform(WINE), ls.fa(WINE, 3).scores, atol=1e-6)


def test_a_matrix_without_n():
    solution = ls.fa(ls.Correlation(WINE.corr()), 3)
    assert list(solution.statistics.dropna().index) == ["dof", "rmsr", "off_diagonal_fit", "srmr"]
    assert "n_obs" in solution.summary()
    assert not hasattr(solution, "scores")
    with pytest.raises(ls.InputError, match="means"):
        solution.transform(WINE)


@pytest.mark.parametrize("shape", [(150, 10), (30, 90)])
def test_rules_for_missing_cells(shape):
    data = pd.DataFrame(factored(*shape, 2)[0])
    data.iloc[[1, 5, 9], 3] = np.nan
    listwise, mean = (ls.fa(data, 2, missing=rule) for rule in ("listwise", "mean"))
    assert_allclose(listwise.scores, ls.fa(data.dropna(), 2).scores.reindex(data.index), atol=1e-6)
    assert_allclose(mean.scores, ls.fa(data.fillna(data.mean()), 2).scores, atol=1e-6)
    assert np.isnan(mean.statistics["p_value"])


@pytest.mark.parametrize("extraction", ["minres", "ml"])
def test_a_heywood_case(extraction):
    matrix = [[1], [0.8, 1], [0.8, 0.4, 1], [0.6, 0.4, 0.4, 1]]
    with pytest.warns(ls.FitWarning, match="Heywood case.*column 0"):
        solution = ls.fa(ls.Correlation(matrix, 100), 1, extraction=extraction)
    assert (solution.heywood, solution.converged) == ([0], True)


def test_no_degrees_of_freedom():
    with pytest.warns(ls.FitWarning, match="leave 0 degrees of freedom"):
        solution = ls.fa(factored(200, 3, 1)[0], 1, extraction="ml")
    assert solution.statistics[["p_value", "rmsea", "bic"]].isna().all()


@pytest.mark.filterwarnings("ignore:Heywood")
@every_extraction
def test_a_singular_matrix_names_its_dependent_variables(extraction):
    with pytest.warns(ls.FitWarning, match="singular: columns 'Ash', 'Hue' and 'total'"):
        solution = ls.fa(WINE.eval("total = Ash + Hue"), 2, extraction=extraction)
    assert solution.dependent == ["Ash", "Hue", "total"]
    assert solution.scores.std().between(0.5, 1.5).all()


@pytest.mark.filterwarnings("ignore:Heywood")
def test_an_indefinite_matrix_is_smoothed():
    matrix = WINE.corr()
    matrix.loc["Phenols", "Flavanoids"] = matrix.loc["Flavanoids", "Phenols"] = -0.2
    with pytest.warns(ls.FitWarning, match="smoothed"):
        solution = ls.fa(ls.Correlation(matrix, 178), 2)
    assert solution.smoothed
    assert 0 < np.linalg.eigvalsh(solution.reproduced() + solution.residuals())[0] < 1e-9
    assert solution.weights.abs().max(axis=None) < 5


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
@pytest.mark.parametrize("n", [30, 31, 32, 40])
def test_scores_of_new_rows_when_n_is_just_above_p(n):
    x = factored(2000, 30, 3)[0]
    assert ls.fa(x[:n], 3).transform(x[n:]).var(axis=0).max() < 3


def test_an_impossible_score_adequacy_is_withheld():
    solution = ls.fa(ls.datasets.mtcars(), 1)
    assert solution.score_adequacy.isna().all()
    assert "too poorly" in solution.summary()


def test_uncorrelated_variables():
    assert (ls.fa(ls.Correlation(np.eye(6), 100), 1).loadings == 0).all(axis=None)


def test_no_convergence():
    x = factored(60, 8, 1, seed=3)[0]
    with pytest.warns(ls.FitWarning, match="principal_axis extraction did not converge"):
        assert not ls.fa(
            x, 4, extraction="principal_axis", rotation=None, convention="spss"
        ).converged


def test_the_summary():
    solution = ls.fa(WINE, 3, extraction="ml", rotation="varimax", score_method="bartlett")
    text = solution.summary(sort=True, cutoff=0.4)
    for setting in ("178 observations", "ml, on pearson", "varimax", "Kaiser", "Bartlett", "rmsea"):
        assert setting in text
    assert text.index("Flavanoids") < text.index("Alcohol")
    small = f"{solution.loadings.loc['Flavanoids'].abs().min():.3f}"
    assert small in repr(solution)
    assert small not in next(line for line in text.splitlines() if line.startswith("Flavanoids"))


def test_solutions_pickle():
    data = WINE.mask(np.random.default_rng(0).random(WINE.shape) < 0.02)
    for solution in (ls.fa(data, 3), ls.fa(WINE, 3), ls.pca(WINE, 3).rotate()):
        copy = pickle.loads(pickle.dumps(solution))
        assert repr(copy) == repr(solution)
        assert_frame_equal(copy.rotate("quartimax").scores, solution.rotate("quartimax").scores)


def wide_with_a_gap():
    x = factored(10, 3000, 2)[0]
    x[0, 0] = np.nan
    return x


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ls.fa(WINE, 13), "13 variables allow at most 12"),
        (lambda: ls.fa(WINE.iloc[:5], 4), "5 rows and 13 variables allow at most 3"),
        (lambda: ls.fa(WINE, 0), "n_factors"),
        (lambda: ls.fa(WINE, 2, extraction="pa"), "'minres', 'ml', 'principal_axis'"),
        (lambda: ls.fa(WINE, 2, rotation="oblimn"), "unknown rotation"),
        (lambda: ls.fa(WINE, 2, score_method="thurstone"), "'regression', 'bartlett'"),
        (lambda: ls.fa(WINE, 2, rotate="varimax"), "no option 'rotate'"),
        (lambda: ls.fa(WINE, 2, rotation=None, gamma=0), "no rotation to take"),
        (lambda: ls.fa(WINE.assign(flat=1), 2), "constant in column 'flat'"),
        (lambda: ls.fa(WINE.iloc[:9].assign(flat=1), 2), "constant in column 'flat'"),
        (lambda: ls.fa(WINE, 2, correlation="polychoric"), "continuous"),
        (lambda: ls.fa(WINE.corr(), 2), "symmetric square"),
        (lambda: ls.fa(wide_with_a_gap(), 2), "full matrix of 3,000 variables"),
        (lambda: ls.fa(WINE, 2, score_method=None).scores, "score_method=None"),
        (lambda: ls.fa(WINE, 2).flip("F3"), "cannot flip factor 'F3'"),
        (lambda: ls.pca(WINE.eval("total = Ash + Hue")).rotate(), "only 13 of the components"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ls.InputError, match=message):
        call()


@pytest.mark.parametrize("rotation", ["oblimin", None])
def test_an_unknown_keyword_is_not_blamed_on_the_rotation(rotation):
    with pytest.raises(ls.InputError, match=r"^unknown keyword: there is no option 'weight'$"):
        ls.fa(ls.datasets.mtcars(), 2, rotation=rotation, weight=np.ones(32))
