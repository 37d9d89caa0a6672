"""Components of small correlation matrices, as psych's `principal` reports them.

The second is of the shells of 24 female turtles, from Feng and Hancock's EDMS 657 tutorial.
"""

import pandas as pd
from output import save, show

import loadstone as ls

pair = ls.pca(ls.Correlation([[1], [0.724, 1]]))
show("Two variables have eigenvalues of 1 ± r", pair.variance)
show("Loadings", pair.loadings)
show("Both components together rebuild the matrix", pair.rotate(None).reproduced())

names = ["length", "width", "height"]
matrix = [
    [1, 0.9751657, 0.9713867],
    [0.9751657, 1, 0.9654016],
    [0.9713867, 0.9654016, 1],
]
shells = ls.Correlation(pd.DataFrame(matrix, names, names), n_obs=24)
fit = ls.pca(shells)
show("The shells differ in little but size", fit.variance)
save(fit.plot.scree(), "turtles-scree.png")
save(fit.plot.loadings(), "turtles-loadings.png")

size = ls.pca(shells, 1).rotate(None)
print(f"\n{size}")
show("The weights that turn standardised measurements into a score", size.weights, 4)
