# Writes expected.json: what psych and GPArotation give when they are run to tight tolerances.
#
#   micromamba create -y -p renv -c conda-forge r-base r-psych r-gparotation r-jsonlite
#   renv/bin/Rscript tests/oracle/make_expected.R
suppressPackageStartupMessages({library(psych); library(jsonlite); requireNamespace("GPArotation")})
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
plain <- function(x) unname(unclass(as.matrix(x))[, , drop = FALSE])
quietly <- function(x) suppressWarnings(suppressMessages(x))

wine <- read.csv(file.path(here, "../../python/loadstone/datasets/wine.csv"))[, -1]
items <- bfi[, 1:25]
cases <- list(bfi = list(items, 5), wine = list(wine, 3), cars = list(mtcars, 2))

# Only the first rows' scores are kept.
solution <- function(f) list(
  loadings = plain(f$loadings), weights = plain(f$weights), scores = plain(head(f$scores, 12)),
  phi = if (is.null(f$Phi)) diag(ncol(f$loadings)) else plain(f$Phi),
  complexity = unname(f$complexity), ss_loadings = unname(f$Vaccounted[1, ])
)

statistics <- function(f) list(
  dof = f$dof, rmsr = f$rms, off_diagonal_fit = f$fit.off, empirical_chi_square = f$chi,
  empirical_p_value = f$EPVAL, chi_square = f$STATISTIC, p_value = f$PVAL, tli = f$TLI, cfi = f$CFI,
  rmsea = f$RMSEA[[1]], rmsea_low = f$RMSEA[[2]], rmsea_high = f$RMSEA[[3]], bic = f$BIC,
  sabic = f$SABIC, ebic = f$EBIC
)

factored <- function(x, k) {
  # fa's optimiser cannot be tightened, so maximum likelihood starts it at factanal's tight optimum.
  optimum <- factanal(covmat = cor(x, use = "pairwise"), factors = k, control = list(opt = list(factr = 1, maxit = 1e4)))
  tight <- function(fm, ...) quietly(fa(x, k, fm = fm, min.err = 1e-12, max.iter = 1e5,
                                        SMC = if (fm == "ml") 1 - optimum$uniquenesses else TRUE, ...))
  extractions <- lapply(c(minres = "minres", ml = "ml", principal_axis = "pa"), function(fm) {
    f <- tight(fm = fm, rotate = "none")
    list(loadings = plain(f$loadings), statistics = statistics(f))
  })
  methods <- c(regression = "regression", bartlett = "Bartlett", anderson = "Anderson", tenberge = "tenBerge")
  list(
    k = k, extractions = extractions,
    principal_axis_as_r = plain(quietly(fa(x, k, fm = "pa", rotate = "none"))$loadings),
    oblimin = lapply(methods, function(m) solution(tight(fm = "ml", scores = m, eps = 1e-10))),
    varimax = solution(tight(fm = "ml", rotate = "varimax")),
    promax = solution(tight(fm = "ml", rotate = "promax")),
    principal = lapply(c(varimax = "varimax", promax = "promax", oblimin = "oblimin"),
                       function(r) solution(quietly(principal(x, k, rotate = r)))),
    vss = quietly(VSS(x, n = 4, plot = FALSE))[c("map", "cfit.1", "cfit.2")],
    factor_eigenvalues = quietly(fa(x, 1))$values,
    kmo = list(overall = KMO(x)$MSA, per_variable = unname(KMO(x)$MSAi)),
    sphericity = quietly(cortest.bartlett(x))[c("chisq", "df", "p.value")]
  )
}

rotations <- function(a) {
  target <- ifelse(abs(GPArotation::Varimax(a)$loadings[, ]) < 0.15, 0, NA)
  target[cbind(apply(abs(a), 2, which.max), seq_len(ncol(a)))] <- 0.6
  run <- function(f, ...) {
    set.seed(1)
    r <- getExportedValue("GPArotation", f)(a, ..., eps = 1e-10, maxit = 1e5, randomStarts = 50)
    list(loadings = plain(r$loadings), phi = if (is.null(r$Phi)) diag(ncol(a)) else plain(r$Phi))
  }
  list(unrotated = a, target = unname(target), rotated = list(
    varimax = run("Varimax", normalize = TRUE), raw_varimax = run("Varimax"),
    quartimax = run("quartimax", normalize = TRUE), equamax = run("equamax", normalize = TRUE),
    parsimax = run("parsimax", normalize = TRUE), oblimin = run("oblimin"),
    normalized_oblimin = run("oblimin", normalize = TRUE), oblimin_gamma = run("oblimin", gam = -0.5),
    quartimin = run("quartimin"), geomin = run("geominQ"), orthogonal_geomin = run("geominT"),
    crawford_ferguson = run("cfQ", kappa = 0.3), orthogonal_crawford_ferguson = run("cfT", kappa = 0.3),
    bifactor = run("bifactorT"), oblique_bifactor = run("bifactorQ"),
    target = run("targetQ", Target = target), orthogonal_target = run("targetT", Target = target)
  ))
}

fits <- lapply(cases, function(case) factored(case[[1]], case[[2]]))
poly <- polychoric(items, progress = FALSE)
binary <- 1 * (items[, 1:8] > 3)
expected <- list(
  versions = list(psych = format(packageVersion("psych")), GPArotation = format(packageVersion("GPArotation"))),
  fits = fits,
  rotations = lapply(fits[c("bfi", "wine")], function(fit) rotations(fit$extractions$ml$loadings)),
  polychoric = list(matrix = plain(poly$rho), thresholds = plain(poly$tau)),
  polychoric_fa = solution(quietly(fa(items[, 1:10], 2, fm = "ml", cor = "poly"))),
  tetrachoric = plain(quietly(tetrachoric(binary))$rho),
  polyserial = plain(polyserial(na.omit(bfi[, c("age", "A1", "C1")])[, 1, drop = FALSE],
                                na.omit(bfi[, c("age", "A1", "C1")])[, 2:3])),
  describe = plain(describe(bfi[, 24:28])[, -1])
)
write_json(expected, file.path(here, "expected.json"), digits = I(10), auto_unbox = TRUE, na = "null")
