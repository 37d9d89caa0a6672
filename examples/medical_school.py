"""Choosing and rotating components: 61 medical students' marks in six subjects.

The data is from Marascuilo and Levin (1983); its correlations, from Feng and Hancock's EDMS 657
tutorial.
"""

import pandas as pd
from output import save, show

import loadstone as ls

subjects = ["medicine", "psychiatry", "obstetrics", "paediatrics", "public health", "surgery"]
matrix = [
    [1, 0.03470021, 0.48135119, 0.63276481, 0.19692041, 0.52491429],
    [0.03470021, 1, 0.22239077, 0.34172819, 0.84252903, 0.39004934],
    [0.48135119, 0.22239077, 1, 0.5357973, 0.3660219, 0.4661219],
    [0.63276481, 0.34172819, 0.5357973, 1, 0.4524968, 0.5384566],
    [0.19692041, 0.84252903, 0.3660219, 0.4524968, 1, 0.4639141],
    [0.52491429, 0.39004934, 0.4661219, 0.5384566, 0.4639141, 1],
]
marks = ls.Correlation(pd.DataFrame(matrix, subjects, subjects), n_obs=61)

print(ls.retention(marks), ls.vss(marks), sep="\n\n")
parallel = ls.parallel_analysis(marks)
save(parallel.plot(), "medical-parallel.png")

fit = ls.pca(marks, parallel.n_retained)
unrotated = fit.rotate(None)
print(f"\n{unrotated}")
show("The correlations that two components imply", unrotated.reproduced())
show("What they leave over", unrotated.residuals())
save(unrotated.plot.variables(), "medical-unrotated.png")

# convention="r" stops where R stops, a little short of the optimum, to give its very digits.
for method in ["varimax", "oblimin", "promax"]:
    solution = fit.rotate(method, convention="r")
    show(f"Loadings after {method}", solution.loadings)
    show("Variance", solution.variance, 4)
    show("Score weights", solution.weights)
    save(solution.plot.variables(), f"medical-{method}.png")

# Once components correlate, their correlations with the subjects are no longer the loadings.
oblique = fit.rotate("oblimin")
show("Oblimin's components correlate", oblique.factor_correlations)
show("Their structure", oblique.structure)
show("Kaiser-normalised, as in SPSS", fit.rotate("oblimin", normalize=True).loadings)
