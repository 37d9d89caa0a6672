"""A PCA as prcomp's users do it: arrests in the 50 US states (McNeil, 1977)."""

import matplotlib.pyplot as plt
from output import save, show

import loadstone as ls

arrests = ls.datasets.usarrests()
show("The columns' spreads are far apart", ls.describe(arrests)[["mean", "sd"]])
show("So unscaled, PC1 is little but Assault", ls.pca(arrests, 1, scale=False).eigenvectors)

fit = ls.pca(arrests)
show("Standardised", fit.variance)
show("Eigenvectors, which prcomp calls the rotation", fit.eigenvectors)
show("The states furthest along PC1, the overall rate of arrests", fit.scores.nlargest(5, "PC1"))

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
fit.plot.scree(ax=left)
fit.plot.cumulative(ax=right)
save(left, "usarrests-variance.png")

# An axis may point either way. Here high rates of arrest go to the left.
mirrored = fit.flip("PC1", "PC2")
show("Scores on the mirrored axes", mirrored.scores.head(3))
save(mirrored.plot.biplot(scale=0), "usarrests-biplot.png")
