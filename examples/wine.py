"""Does chemistry tell three cultivars apart? 178 Italian wines (Forina et al., UCI repository)."""

from output import path, save, show

import loadstone as ls

# The cultivar is coded 1, 2, 3. As a number it would join the fit, and give the answer away.
wine = ls.datasets.wine().astype({"Class": "category"})
keep = ls.parallel_analysis(wine.drop(columns="Class")).n_retained
fit = ls.pca(wine, keep, supplementary_columns=["Class"])
show(f"Parallel analysis keeps {keep} components", fit.variance)
show("The largest contributions to PC1", fit.variables.contributions.nlargest(5, "PC1"), 1)

cultivars = fit.supplementary.categories
show("The share of each component that lies between cultivars (η²)", cultivars.eta2, 2)
show("The cultivars' centres", cultivars.coordinates, 2)

save(fit.plot.contributions((1, 2)), "wine-contributions.png")
save(fit.plot.rows(color="Class", ellipse="concentration", labels=0), "wine-cultivars.png")
fit.export(path("wine.html"))
