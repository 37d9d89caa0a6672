"""One PCA by prcomp's rules, by princomp's, and from NumPy's singular value decomposition.

The data is 32 cars from Motor Trend (1974), by way of Henderson and Velleman (1981).
"""

import numpy as np
import pandas as pd
from output import save, show

import loadstone as ls

cars = ls.datasets.mtcars()
measures = cars.drop(columns=["vs", "am"])  # these two are categories
fit = ls.pca(measures)
show("Two components hold 86% of the variance", fit.variance.head(3))

standardized = (measures - fit.mean) / fit.scale
u, d, vt = np.linalg.svd(standardized, full_matrices=False)
signs = np.sign(np.diag(vt @ fit.eigenvectors))  # an SVD's are arbitrary
first_car = {
    "prcomp": fit.scores.iloc[0],
    "U·D": (u * d * signs)[0],
    "Z·V": (standardized @ fit.eigenvectors).iloc[0],
    "princomp": ls.pca(measures, ddof=0).scores.iloc[0],  # larger by √(n/(n − 1))
}
show(f"Scores of the {cars.index[0]}", pd.DataFrame(first_car).head(3))
show("D²/(n − 1) gives the eigenvalues", (fit.singular_values**2 / (len(cars) - 1)).head(3))

first_axis = {
    "eigenvector": fit.eigenvectors["PC1"],
    "loading": fit.loadings["PC1"],  # eigenvector × √eigenvalue
    "cos2": fit.variables.cos2["PC1"],  # loading²
    "contribution": fit.variables.contributions["PC1"],  # 100 × eigenvector²
}
show("Four views of PC1", pd.DataFrame(first_axis))

save(fit.plot.loadings("PC1"), "mtcars-loadings.png")
save(fit.plot.cos2("PC1"), "mtcars-cos2.png")
gearbox = cars["am"].map({0: "automatic", 1: "manual"})
save(fit.plot.rows(color=gearbox, ellipse="concentration", labels=0), "mtcars-gearbox.png")
save(fit.plot.biplot(), "mtcars-biplot.png")
