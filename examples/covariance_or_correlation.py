"""How the choice of matrix changes a PCA, from seven variables' published covariances.

The matrix is printed to three decimals, so a result's third decimal is uncertain.
"""

import pandas as pd
from output import show

import loadstone as ls

names = [f"x{number}" for number in range(1, 8)]
matrix = [
    [1.344, 0.904, 0.934, 0.985, 0.355, 0.527, 0.396],
    [0.904, 1.284, 1.180, 1.451, -0.092, 0.580, 0.177],
    [0.934, 1.180, 1.355, 1.522, 0.060, 0.589, 0.267],
    [0.985, 1.451, 1.522, 2.080, -0.113, 0.795, 0.243],
    [0.355, -0.092, 0.060, -0.113, 0.456, 0.047, 0.266],
    [0.527, 0.580, 0.589, 0.795, 0.047, 0.382, 0.158],
    [0.396, 0.177, 0.267, 0.243, 0.266, 0.158, 0.272],
]
covariances = ls.Covariance(pd.DataFrame(matrix, names, names))
fits = {"covariance": ls.pca(covariances, 3), "correlation": ls.pca(covariances, 3, scale=True)}

show("Variances", pd.concat({name: fit.variance for name, fit in fits.items()}), 2)
show(
    "Eigenvectors. With covariances, variables that vary more weigh more",
    pd.concat({name: fit.eigenvectors for name, fit in fits.items()}, axis=1),
    2,
)
show(
    "Correlations of the variables with the components",
    pd.concat({name: fit.variables.correlations for name, fit in fits.items()}, axis=1),
    2,
)

# Scores need rows. A correlation matrix's eigenvectors apply to standardised ones, which is what
# `scores` and `transform` use. On raw rows they give "components" that are correlated.
arrests = ls.datasets.usarrests()
fit = ls.pca(arrests, 2)
show("Correlations of USArrests' scores", fit.scores.corr())
show("The same, had the rows not been standardised", (arrests @ fit.eigenvectors).corr())
