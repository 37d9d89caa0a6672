# R's side of compare_with_r.py. Reads the cases from one JSON file, and writes its answers to another.
# A call that fails answers null.
suppressPackageStartupMessages({library(psych); library(jsonlite); requireNamespace("GPArotation")})
files <- commandArgs(trailingOnly = TRUE)
plain <- function(x) unname(unclass(as.matrix(x))[, , drop = FALSE])
attempt <- function(x) {
  capture.output(value <- tryCatch(suppressWarnings(suppressMessages(x)), error = function(e) NULL))
  value
}
each <- function(choices, f) lapply(setNames(choices, names(choices) %||% choices), \(one) attempt(f(one)))

answer <- function(case) {
  set.seed(1)
  x <- case$x; k <- case$k; a <- case$unrotated; n <- nrow(x)
  colnames(x) <- paste0("V", seq_len(ncol(x)))
  complete <- na.omit(x)
  r <- case$analysed; dimnames(r) <- list(colnames(x), colnames(x))
  scores <- function(...) lapply(case$solutions, \(s) each(
    c(regression = "Thurstone", bartlett = "Bartlett", anderson = "Anderson", tenberge = "tenBerge"),
    \(method) plain(factor.scores(x, s$loadings, s$phi, method = method, ...)$scores)
  ))
  list(
    correlations = attempt(plain(
      if (!case$ordinal) cor(x, use = "pairwise")
      else if (diff(range(complete)) == 1) tetrachoric(x - min(complete), smooth = FALSE)$rho
      else polychoric(x, smooth = FALSE)$rho
    )),
    prcomp = each(c(scaled = TRUE, unscaled = FALSE), \(scale) {
      fit <- prcomp(complete, scale. = scale)
      list(sd = fit$sdev, scores = plain(fit$x[, 1:k]))
    }),
    factominer = attempt(plain(FactoMineR::PCA(complete, ncp = k, graph = FALSE)$var$contrib)),
    principal = attempt(plain(principal(complete, k)$loadings)),
    whole = each(c("varimax", "promax", "oblimin"), \(method) {
      fit <- fa(x, k, rotate = method, cor = if (case$ordinal) "poly" else "cor")
      lapply(fit[c("r", "loadings", "scores")], plain)
    }),
    # From here on R starts from loadstone's matrix or loadings, so that each stage is judged alone.
    smc = attempt(unname(smc(r))),
    extractions = c(
      each(c(minres = "minres", ml = "ml", principal_axis = "pa"), \(fm)
        plain(fa(r, k, n.obs = n, fm = fm, rotate = "none")$loadings)),
      list(factanal = attempt(plain(factanal(covmat = r, factors = k, rotation = "none")$loadings)))
    ),
    rotations = list(
      varimax = attempt(plain(varimax(a)$loadings)),
      promax = attempt(plain(promax(a)$loadings)),
      oblimin = attempt(plain(GPArotation::oblimin(a)$loadings))
    ),
    converged_promax = attempt(plain(promax(varimax(case$varimax, eps = 1e-15)$loadings)$loadings)),
    scores = scores(),
    scores_by_our_matrix = scores(rho = r),
    parallel = attempt(fa.parallel(case$correlations, n, n.iter = 2, plot = FALSE)[c("pc.values", "fa.values")]),
    one_factor = attempt(plain(fa(case$correlations, 1)$loadings)),
    map = attempt(VSS(case$correlations, k, n.obs = n, plot = FALSE)$map),
    vss = attempt(VSS(r, k, n.obs = n, plot = FALSE)[c("cfit.1", "cfit.2")]),
    vss_loadings = attempt(plain(fa(r, k, n.obs = n, rotate = "varimax")$loadings))
  )
}

options(mc.cores = 1)
pdf(NULL)
cases <- read_json(files[1], simplifyVector = TRUE)
write_json(lapply(cases, answer), files[2], digits = I(17), na = "null", null = "null")
