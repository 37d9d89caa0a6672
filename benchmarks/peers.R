# Times one of R's functions on a CSV file, and prints the least time in seconds.
# Usage: Rscript peers.R FUNCTION FILE K
suppressPackageStartupMessages({library(psych); library(GPArotation)})
args <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.csv(args[2]))
k <- as.integer(args[3])
call <- switch(args[1],
  factanal = function() factanal(x, k, rotation = "none"),
  oblimin = function() oblimin(x, randomStarts = 100),
  polychoric = function() polychoric(x, progress = FALSE),
  fa = function() fa(x, k),
  fa.parallel = function() fa.parallel(x, fa = "fa", n.iter = 100, plot = FALSE),
  retention = function() list(fa.parallel(x, n.iter = 100, plot = FALSE), VSS(x, n = k, plot = FALSE)),
  bootstrap = function() fa(x, k, n.iter = 100)
)
times <- c()
while (length(times) < 3 || sum(times) < 0.5) {
  start <- Sys.time()
  capture.output(invisible(suppressWarnings(call())))
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
cat(min(times))
