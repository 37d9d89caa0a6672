# Writes factominer.json: FactoMineR's weighted and supplementary results for mtcars.
#
#   micromamba create -y -p renv -c conda-forge r-base r-factominer r-jsonlite
#   renv/bin/Rscript tests/oracle/make_factominer.R
suppressPackageStartupMessages({library(FactoMineR); library(jsonlite)})
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
plain <- function(x) unname(as.matrix(x))
labelled <- function(x) list(labels = I(as.character(rownames(x))), values = if (is.null(x)) list() else plain(x))

cars <- mtcars
for (name in c("cyl", "am")) cars[[name]] <- factor(paste0(name, cars[[name]]))
extra <- c(3, 17, 31)
# FactoMineR counts weights as frequencies, so these have a mean of 1.
uneven <- 1 + (1:29 * 7) %% 5
uneven <- uneven / mean(uneven)

analysis <- function(scale, row_weights = NULL, column_weights = NULL) {
  f <- PCA(cars, scale.unit = scale, ncp = 3, ind.sup = extra, quanti.sup = c(1, 7), quali.sup = c(2, 9),
           row.w = row_weights, col.w = column_weights, graph = FALSE)
  list(
    scale = scale, row_weights = row_weights, column_weights = column_weights, eigenvalues = f$eig[1:3, 1],
    variables = lapply(f$var, plain), rows = lapply(f$ind, plain),
    supplementary_rows = lapply(f$ind.sup, plain), supplementary_variables = lapply(f$quanti.sup, plain),
    supplementary_categories = lapply(f$quali.sup, plain),
    descriptions = lapply(unname(dimdesc(f, 1:3, proba = 0.2)[1:3]), function(d)
      list(variables = labelled(d$quanti), groups = labelled(d$quali), categories = labelled(d$category)))
  )
}

columns <- c(1, 2, 0.5, 3, 1, 0.25, 1.5)
expected <- list(
  version = format(packageVersion("FactoMineR")),
  cases = list(
    scaled = analysis(TRUE), unscaled = analysis(FALSE), weighted = analysis(TRUE, uneven, columns),
    weighted_unscaled = analysis(FALSE, uneven, columns), counted = analysis(TRUE, 1 + 1:29 %% 3)
  )
)
write_json(expected, file.path(here, "factominer.json"), digits = I(13), auto_unbox = TRUE, null = "null")
