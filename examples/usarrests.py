"""A PCA of arrest rates in the 50 US states."""

import loadstone as ls

fit = ls.pca(ls.datasets.usarrests())
print(fit)
print("\nThe states furthest along PC1, the overall rate of arrests")
print(fit.scores.nlargest(5, "PC1").round(3))
