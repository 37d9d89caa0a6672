"""Numbers that R printed in public tutorials, to their printed digits.

prcomp's and eigen's signs are arbitrary, so their columns are compared up to sign.
"""

import numpy as np
import pandas as pd
import pytest

import loadstone as ls


def assert_printed(actual, printed, decimals, any_sign=False, slack=0.0):
    actual, printed = np.asarray(actual), np.asarray(printed, dtype=float)
    if any_sign:
        actual = actual * np.sign((actual * printed).sum(axis=0))
    np.testing.assert_allclose(actual, printed, rtol=0, atol=0.5001 * 10.0**-decimals + slack)


def test_usarrests_as_prcomp():
    fit = ls.pca(ls.datasets.usarrests())
    assert_printed(fit.mean, [7.788, 170.760, 65.540, 21.232], 3)
    assert_printed(fit.scale, [4.355510, 83.337661, 14.474763, 9.366385], 6)
    assert_printed(fit.variance["sd"], [1.5748783, 0.9948694, 0.5971291, 0.4164494], 7)
    assert_printed(fit.eigenvalues, [2.4802416, 0.9897652, 0.3565632, 0.1734301], 7)
    assert_printed(fit.variance["proportion"], [0.62006039, 0.24744129, 0.08914080, 0.04335752], 8)
    rotation = [
        [-0.5358995, 0.4181809, -0.3412327, 0.64922780],
        [-0.5831836, 0.1879856, -0.2681484, -0.74340748],
        [-0.2781909, -0.8728062, -0.3780158, 0.13387773],
        [-0.5434321, -0.1673186, 0.8177779, 0.08902432],
    ]
    scores = [
        [-0.9756604, 1.1220012, -0.43980366, 0.154696581],
        [-1.9305379, 1.0624269, 2.01950027, -0.434175454],
        [-1.7454429, -0.7384595, 0.05423025, -0.826264240],
        [0.1399989, 1.1085423, 0.11342217, -0.180973554],
        [-2.4986128, -1.5274267, 0.59254100, -0.338559240],
        [-1.4993407, -0.9776297, 1.08400162, 0.001450164],
    ]
    as_printed = fit.flip("PC1", "PC2", "PC3")
    assert_printed(as_printed.eigenvectors, rotation, 7)
    assert_printed(as_printed.scores.loc["Alabama":"Colorado"], scores, 7)
    variances = np.diag(ls.covariance(ls.datasets.usarrests()).matrix)
    assert_printed(variances, [18.97047, 6945.16571, 209.51878, 87.72916], 5)


def test_mtcars_as_prcomp():
    fit = ls.pca(ls.datasets.mtcars().drop(columns=["vs", "am"]))
    assert_printed(fit.variance["cumulative"].iloc[:2], [0.63, 0.86], 2)


FOUR_POINTS = pd.DataFrame({"Var1": [2, 1, -1, -2], "Var2": [2, -1, 1, -2]})


def test_four_points_as_factominer():
    fit = ls.pca(FOUR_POINTS, scale=False, ddof=0)
    assert_printed(ls.covariance(FOUR_POINTS, ddof=0).matrix, [[2.5, 1.5], [1.5, 2.5]], 12)
    assert_printed(fit.total_variance, 5, 12)
    assert_printed(fit.variance[["eigenvalue", "cumulative"]], [[4, 0.8], [1, 1]], 12)
    assert_printed(fit.eigenvectors, [[0.7071068, -0.7071068], [0.7071068, 0.7071068]], 7)
    variables, rows = fit.variables, fit.rows
    assert_printed(variables.coordinates, [[1.414214, -0.707107], [1.414214, 0.707107]], 6)
    assert_printed(variables.correlations, [[0.8944272, -0.4472136], [0.8944272, 0.4472136]], 7)
    assert_printed(variables.cos2, [[0.8, 0.2], [0.8, 0.2]], 12)
    assert_printed(variables.contributions, [[50, 50], [50, 50]], 12)
    far, near = 2.828427124746190, 1.414213562373095
    assert_printed(rows.coordinates, [[far, 0], [0, -near], [0, near], [-far, 0]], 13)
    assert_printed(rows.cos2, [[1, 0], [0, 1], [0, 1], [1, 0]], 13)
    assert_printed(rows.contributions, [[50, 0], [0, 50], [0, 50], [50, 0]], 12)
    assert_printed(rows.distance, [2.828427, 1.414214, 1.414214, 2.828427], 6)
    assert_printed(ls.pca(FOUR_POINTS).eigenvalues, [1.6, 0.4], 12)


@pytest.fixture
def grades():
    table = pd.DataFrame(
        [[9, 12, 10], [15, 9, 10], [5, 10, 8], [11, 13, 14], [11, 13, 8], [3, 15, 10]],
        index=["Alex", "Bea", "Claudio", "Damien", "Emilie", "Fran"],
        columns=["Biostatistics", "Economics", "English"],
    )
    return ls.pca(table, ddof=0)


def test_grades_variables_as_factominer(grades):
    assert_printed(grades.eigenvalues, [1.5, 1.1830127, 0.3169873], 7)
    assert_printed(100 * grades.variance["cumulative"], [50, 89.43376, 100], 5)
    coordinates = [
        [-0.8660254, 0.3535534, 0.3535534],
        [0.8660254, 0.3535534, 0.3535534],
        [0, 0.9659258, -0.2588190],
    ]
    assert_printed(grades.variables.coordinates, coordinates, 7)
    assert_printed(grades.variables.correlations, coordinates, 7)
    cos2 = [[0.75, 0.125, 0.125], [0.75, 0.125, 0.125], [0, 0.9330127, 0.0669873]]
    assert_printed(grades.variables.cos2, cos2, 7)
    contributions = [[50, 10.56624, 39.43376], [50, 10.56624, 39.43376], [0, 78.86751, 21.13249]]
    assert_printed(grades.variables.contributions, contributions, 5)


def test_grades_first_dimension_as_dimdesc(grades):
    found = grades.describe_dimension("PC1").variables
    assert list(found.index) == ["Economics", "Biostatistics"]
    assert_printed(found["correlation"], [0.8660254, -0.8660254], 7)
    assert_printed(found["p_value"], [0.02572142, 0.02572142], 8)


def test_grades_rows_as_factominer(grades):
    coordinates = [
        [0, 0, 0],
        [-2.121320343560, 0, 0],
        [0, -1.538189001321, -0.796225217018],
        [0, 2.101205251626, -0.291438656562],
        [0, -0.563016250305, 1.087663873581],
        [2.121320343560, 0, 0],
    ]
    assert_printed(grades.rows.coordinates, coordinates, 12)
    cos2 = [
        [np.nan] * 3,  # Alex is at the centroid, where FactoMineR prints rounding noise
        [1, 0, 0],
        [0, 0.788675134595, 0.211324865405],
        [0, 0.981125224325, 0.018874775675],
        [0, 0.211324865405, 0.788675134595],
        [1, 0, 0],
    ]
    assert_printed(grades.rows.cos2, cos2, 12)
    contributions = [
        [0, 0, 0],
        [50, 0, 0],
        [0, 33.3333333333, 33.3333333333],
        [0, 62.2008467928, 4.4658198739],
        [0, 4.4658198739, 62.2008467928],
        [50, 0, 0],
    ]
    assert_printed(grades.rows.contributions, contributions, 10)
    distances = [0, 2.121320343560, 1.732050807569, 2.121320343560, 1.224744871392, 2.121320343560]
    assert_printed(grades.rows.distance, distances, 12)


def test_two_variables_as_psych():
    fit = ls.pca(ls.Correlation([[1, 0.724], [0.724, 1]]))
    assert_printed(fit.variance[["eigenvalue", "proportion"]], [[1.724, 0.862], [0.276, 0.138]], 12)
    assert_printed(fit.loadings, [[0.9284396, -0.3714835], [0.9284396, 0.3714835]], 7)


def test_turtles_matrix_as_psych():
    # Entries printed to 7 decimals move an eigenvalue by up to (p − 1) × 5e-8.
    fit = ls.pca(ls.Correlation([[1], [0.9751657, 1], [0.9713867, 0.9654016, 1]], n_obs=24))
    assert_printed(fit.eigenvalues, [2.94130818, 0.03503198, 0.02365984], 8, slack=1e-7)
    loadings = [[0.99, -0.03, -0.12], [0.99, -0.11, 0.08], [0.99, 0.14, 0.04]]
    assert_printed(fit.loadings, loadings, 2)
    assert_printed(fit.variables.cos2["PC1"], [0.9839672, 0.9799463, 0.9773947], 7, slack=1e-7)


MEDICAL = [
    [1],
    [0.03470021, 1],
    [0.48135119, 0.22239077, 1],
    [0.63276481, 0.34172819, 0.5357973, 1],
    [0.19692041, 0.84252903, 0.3660219, 0.4524968, 1],
    [0.52491429, 0.39004934, 0.4661219, 0.5384566, 0.4639141, 1],
]


def test_medical_matrix_as_psych():
    fit = ls.pca(ls.Correlation(MEDICAL, n_obs=61))
    assert_printed(fit.eigenvalues, [3.19, 1.37, 0.55, 0.46, 0.30, 0.14], 2)
    assert_printed(fit.variance["cumulative"], [0.53, 0.76, 0.85, 0.93, 0.98, 1], 2)
    loadings = [
        [0.66, -0.60, -0.23, 0.15, 0.36, 0.05],
        [0.64, 0.72, -0.03, 0.06, 0.05, 0.26],
        [0.70, -0.29, 0.63, -0.15, 0.02, 0.03],
        [0.81, -0.25, -0.07, 0.38, -0.35, -0.01],
        [0.76, 0.57, 0.03, 0.08, 0.14, -0.26],
        [0.78, -0.11, -0.31, -0.51, -0.13, -0.02],
    ]
    assert_printed(fit.loadings, loadings, 2)
    communalities = [0.7933364, 0.9277259, 0.5801000, 0.7244654, 0.9043401, 0.6264004]
    assert_printed(fit.variables.cos2[["PC1", "PC2"]].sum(axis=1), communalities, 7, slack=1e-7)


def rotated_medical(method):
    return ls.pca(ls.Correlation(MEDICAL, n_obs=61), 2).rotate(method, convention="r")


def test_medical_varimax_as_psych():
    solution = rotated_medical("varimax")
    loadings = [[0.89, -0.09], [0.08, 0.96], [0.74, 0.19], [0.80, 0.28], [0.26, 0.91], [0.70, 0.38]]
    assert_printed(solution.loadings, loadings, 2)
    assert_printed(solution.complexity, [1.0, 1.0, 1.1, 1.2, 1.2, 1.5], 1)
    assert_printed(solution.uniquenesses, [0.207, 0.072, 0.420, 0.276, 0.096, 0.374], 3)
    variance = [
        [2.5363879, 0.4227313, 0.4227313, 0.5566688],
        [2.0199802, 0.3366634, 0.7593947, 0.4433312],
    ]
    assert_printed(solution.variance, variance, 7, slack=1e-7)
    weights = [0.4277975, -0.1524021, 0.3046716, 0.3148835, -0.0595218, 0.2467098]
    assert_printed(solution.weights["RC1"], weights, 7, slack=1e-7)
    assert_printed(solution.statistics[["rmsr", "off_diagonal_fit"]], [0.08, 0.97], 2)
    # The tutorial's psych counted each pair twice.
    assert_printed(2 * solution.statistics["empirical_chi_square"], 10.46, 2)
    assert_printed(
        solution.residuals().iloc[0, :3], [0.20666364, 0.04619811, -0.15658659], 8, slack=1e-7
    )
    converged = solution.rotate("varimax", convention=None)
    assert_printed(converged.variance["ss_loadings"], [2.5341, 2.0222], 4)


def test_medical_oblimin_as_psych():
    # GPArotation stopped once its gradient was below 1e-5, and left errors of that size.
    solution = rotated_medical("oblimin")
    loadings = [
        [0.93, -0.21],
        [-0.07, 0.98],
        [0.73, 0.09],
        [0.78, 0.18],
        [0.12, 0.91],
        [0.65, 0.29],
    ]
    assert_printed(solution.loadings, loadings, 2)
    assert_printed(solution.factor_correlations.iloc[0, 1], 0.2882117, 7, slack=1e-5)
    structure = [0.8666711, 0.2096111, 0.7566729, 0.8329763, 0.3828357, 0.7394213]
    assert_printed(solution.structure["RC1"], structure, 7, slack=1e-5)
    weights = [-0.157400417, 0.509435468, 0.009857899, 0.054742162, 0.462194564, 0.118795623]
    assert_printed(solution.weights["RC2"], weights, 9, slack=1e-5)
    assert_printed(solution.variance["ss_loadings"], [2.52228, 2.03409], 5)


def test_medical_promax_as_psych():
    solution = rotated_medical("promax")
    assert_printed(solution.loadings["RC1"], [0.97, -0.16, 0.75, 0.79, 0.05, 0.65], 2)
    assert_printed(solution.loadings["RC2"], [-0.29, 1.02, 0.04, 0.13, 0.93, 0.25], 2)
    assert_printed(solution.factor_correlations.iloc[0, 1], 0.42, 2)
    assert_printed(solution.variance["ss_loadings"], [2.5332441, 2.0231241], 7, slack=1e-7)


def test_how_many_for_the_medical_data():
    matrix = ls.Correlation(MEDICAL, n_obs=61)
    suggestions = ls.retention(matrix).suggestions
    rules = ["parallel_components", "map", "vss1", "vss2", "bic", "sabic", "cng"]
    assert suggestions[rules].tolist() == [2, 2, 1, 2, 2, 2, 3]
    table = ls.vss(matrix, convention="r").table
    assert_printed(table["map"], [0.15, 0.11, 0.23, 0.44, 1], 2)
    assert_printed(table[["vss1", "vss2"]].iloc[:2], [[0.78, 0], [0.77, 0.93]], 2)
    assert_printed(table[["bic", "sabic"]].loc[2], [-14.7, -2.1], 1)


def test_seven_variables_matrices_as_eigen():
    # The matrices themselves are printed to 3 decimals, which leaves the third one uncertain.
    covariances = [
        [1.344],
        [0.904, 1.284],
        [0.934, 1.180, 1.355],
        [0.985, 1.451, 1.522, 2.080],
        [0.355, -0.092, 0.060, -0.113, 0.456],
        [0.527, 0.580, 0.589, 0.795, 0.047, 0.382],
        [0.396, 0.177, 0.267, 0.243, 0.266, 0.158, 0.272],
    ]
    fit = ls.pca(ls.Covariance(covariances))
    assert_printed(
        fit.eigenvalues, [5.480, 1.077, 0.291, 0.164, 0.085, 0.045, 0.032], 3, slack=1e-3
    )
    first = [-0.786, -0.945, -0.958, -0.949, -0.068, -0.916, -0.473]
    assert_printed(fit.variables.correlations["PC1"], first, 3, any_sign=True, slack=1e-3)

    correlations = [
        [1],
        [0.688, 1],
        [0.692, 0.894, 1],
        [0.589, 0.888, 0.906, 1],
        [0.454, -0.120, 0.076, -0.116, 1],
        [0.735, 0.828, 0.819, 0.891, 0.114, 1],
        [0.655, 0.300, 0.441, 0.324, 0.756, 0.491, 1],
    ]
    fit = ls.pca(ls.Correlation(correlations))
    assert_printed(
        fit.eigenvalues, [4.502, 1.774, 0.283, 0.193, 0.146, 0.066, 0.035], 3, slack=1e-3
    )
    first = [-0.402, -0.423, -0.438, -0.423, -0.110, -0.439, -0.291]
    assert_printed(fit.eigenvectors["PC1"], first, 3, any_sign=True, slack=1e-3)
