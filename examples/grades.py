"""Reading a PCA as FactoMineR's users do: six students' marks in three subjects."""

import pandas as pd
from output import path, save, show

import loadstone as ls

marks = pd.DataFrame(
    [[9, 12, 10], [15, 9, 10], [5, 10, 8], [11, 13, 14], [11, 13, 8], [3, 15, 10]],
    index=["Alex", "Bea", "Claudio", "Damien", "Emilie", "Fran"],
    columns=["Biostatistics", "Economics", "English"],
)
fit = ls.pca(marks, ddof=0)
show("Two eigenvalues are above 1", fit.variance)

show("PC1 sets economics against biostatistics; PC2 is English", fit.variables.correlations)
show("The share of each subject that an axis shows (cos2)", fit.variables.cos2)
show("The percentage of each axis that a subject supplies", fit.variables.contributions)
show("Subjects that go with PC1 at p ≤ 0.05", fit.describe_dimension("PC1").variables, 4)

show("Where the students lie", fit.rows.coordinates)
show("Their contributions", fit.rows.contributions)
show("Their distances from the centre", fit.rows.distance)
show("Their cos2. Alex has the mean mark in every subject, and so no direction", fit.rows.cos2)

save(fit.plot.variables(color="cos2"), "grades-subjects.pdf")
save(fit.plot.variables(color="contribution", min_cos2=0.6), "grades-well-shown.svg")
save(fit.plot.rows(color="cos2"), "grades-students.png")
save(fit.plot.biplot(scale=None, color="dimgrey", variable_color="steelblue"), "grades-biplot.png")
fit.export(path("grades.tsv"))
