"""A PCA small enough to check on paper: four points in a plane."""

import pandas as pd
from output import show

import loadstone as ls

points = pd.DataFrame({"x": [2, 1, -1, -2], "y": [2, -1, 1, -2]}, index=list("ABCD"))

# ddof=0 divides by n, as FactoMineR does.
show("Covariances", ls.covariance(points, ddof=0).matrix)
fit = ls.pca(points, scale=False, ddof=0)
print(f"\nThe total variance, or inertia, is {fit.total_variance:g}")
show("Its split between the axes", fit.variance)
show("The axes, which are the plane's diagonals", fit.eigenvectors)
print(f"\n{fit.variables}\n\n{fit.rows}")

show("Correlations", ls.correlation(points).matrix)
show("Standardised, the eigenvalues are 1 ± r", ls.pca(points).eigenvalues)
