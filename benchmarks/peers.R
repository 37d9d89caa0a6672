# Times one of R's functions on a CSV file, and prints the least time in seconds.
# Usage: Rscript peers.R factanal|oblimin|polychoric|fa FILE K
suppressPackageStartupMessages({library(psych); library(GPArotation)})
args <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.csv(args[2]))
k <- as.integer(args[3])
call <- switch(args[1],
  factanal = function() factanal(x, k, rotation = "none"),
  oblimin = function() oblimin(x, randomStarts = 100),
  polychoric = function() polychoric(x, progress = FALSE),
  fa = function() fa(x, k)
)
times <- c()
while (length(times) < 3 || sum(times) < 0.5) {
  start <- Sys.time()
  suppressWarnings(call())
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
cat(min(times))
