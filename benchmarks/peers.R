# Times one of R's functions on a CSV file, and prints the least time in seconds.
# Usage: Rscript peers.R FUNCTION FILE K
suppressPackageStartupMessages({library(psych); library(GPArotation)})
args <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.csv(args[2]))
k <- as.integer(args[3])

# The analysis of test_interpretation.py: the last three columns are a supplementary variable,
# a category and the row weights, and the first three rows are supplementary.
interpreted <- function() {
  p <- ncol(x) - 1
  table <- as.data.frame(x[, 1:p])
  table[[p]] <- factor(table[[p]])
  function() FactoMineR::PCA(table, ncp = k, ind.sup = 1:3, quanti.sup = p - 1, quali.sup = p,
                             row.w = x[-(1:3), p + 1], graph = FALSE)
}
on_fit <- function(use) {
  fit <- interpreted()()
  function() use(fit)
}
# Base graphics, which are quicker than the default, ggplot.
map_of <- function(choix) on_fit(function(fit) {
  png(tempfile(), width = 700, height = 600)
  plot(fit, choix = choix, graph.type = "classic")
  dev.off()
})

call <- switch(args[1],
  factanal = function() factanal(x, k, rotation = "none"),
  oblimin = function() oblimin(x, randomStarts = 100),
  polychoric = function() polychoric(x, progress = FALSE),
  fa = function() fa(x, k),
  fa.polychoric = function() fa(x, k, cor = "poly"),
  fa.parallel = function() fa.parallel(x, fa = "fa", n.iter = 100, plot = FALSE),
  retention = function() list(fa.parallel(x, n.iter = 100, plot = FALSE), VSS(x, n = k, plot = FALSE)),
  bootstrap = function() fa(x, k, n.iter = 100),
  PCA = interpreted(),
  dimdesc = on_fit(function(fit) FactoMineR::dimdesc(fit, axes = 1)),
  plot.variables = map_of("var"),
  plot.rows = map_of("ind")
)
times <- c()
while (length(times) < 3 || sum(times) < 0.5) {
  start <- Sys.time()
  capture.output(invisible(suppressWarnings(call())))
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
cat(min(times))
