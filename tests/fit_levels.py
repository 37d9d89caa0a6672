"""The level and power of the tests of fit and of sphericity, and the accuracy of RMSEA."""

import warnings

import numpy as np

import loadstone as ls

LIKERT = [-1.2, -0.4, 0.4, 1.2]
FLOOR = [0.674, 1.175, 1.645, 2.17]  # 75% of the answers are the lowest of five.

# Each turns normal variables into the data. Equal loadings keep the number of factors the same.
DISTRIBUTIONS = {
    "normal": lambda rng, z: z,
    "Likert": lambda rng, z: np.digitize(z, LIKERT),
    "Likert with a floor": lambda rng, z: np.digitize(z, FLOOR),
    "binary": lambda rng, z: z > 0.5,
    "counts": lambda rng, z: rng.poisson(np.exp(1 + 0.5 * z)),
    "t5": lambda rng, z: z / np.sqrt(rng.chisquare(5, (len(z), 1)) / 5),
    "lognormal": lambda rng, z: np.exp(0.5 * z),
    "extremely lognormal": lambda rng, z: np.exp(2 * z),
}

# Rows, variables and factors.
SHAPES = [(200, 12, 3), (1000, 12, 3), (400, 30, 3), (200, 60, 5)]


def population(p, k, minor=0.0):
    """k blocks of items that load 0.7, on factors that correlate 0.3.

    Every third item also loads `minor` on one more factor, which a fit of k leaves out.
    """
    loadings = 0.7 * np.repeat(np.eye(k), p // k, axis=0) if k else np.zeros((p, 0))
    extra = minor * (np.arange(p) % 3 == 0)
    correlations = loadings @ (0.7 * np.eye(k) + 0.3) @ loadings.T + np.outer(extra, extra)
    np.fill_diagonal(correlations, 1)
    return correlations


def samples(distribution, n, correlations, missing, repeats):
    """`missing` is the share of cells that are missing at random, or the name of a design."""
    rng, root = np.random.default_rng(0), np.linalg.cholesky(correlations).T
    forms, blocks = np.arange(n)[:, np.newaxis], np.arange(len(root)) % 4
    designs = {"three forms": blocks == forms % 3, "two forms": blocks == forms % 2}
    for _ in range(repeats):
        x = DISTRIBUTIONS[distribution](rng, rng.standard_normal((n, len(root))) @ root)
        is_missing = designs[missing] if missing in designs else rng.random(x.shape) < missing
        yield np.where(is_missing, np.nan, x)


def fit_statistics(distribution, shape, missing, repeats, minor=0.0, **options):
    """Each statistic of a fit of k factors, as an array over the samples."""
    n, p, k = shape
    with warnings.catch_warnings(action="ignore", category=ls.FitWarning):
        fits = [
            ls.fa(x, k, rotation=None, score_method=None, threads=1, **options).statistics
            for x in samples(distribution, n, population(p, k, minor), missing, repeats)
        ]
    return dict(zip(fits[0].index, np.transpose(fits), strict=True))


def rejected(p_values):
    """The share of p-values under 0.05. One that is withheld counts as a failure."""
    return 1 - np.mean(np.asarray(p_values) >= 0.05)


def fit_rejections(*arguments, **options):
    return rejected(fit_statistics(*arguments, **options)["p_value"])


def sphericity_rejections(distribution, shape, missing, repeats, minor=0.0, **options):
    n, p, _ = shape
    with warnings.catch_warnings(action="ignore", category=ls.FitWarning):
        data = samples(distribution, n, population(p, 0, minor), missing, repeats)
        return rejected([ls.sphericity(x, threads=1, **options).p_value for x in data])


def rmsea_coverage(distribution, shape, missing, repeats, **options):
    """The true RMSEA, its mean estimate, and how often the 90% interval holds it.

    The truth is that of the normal variables, so other data needs latent correlations.
    """
    _, p, k = shape
    exact = ls.Correlation(population(p, k, minor=0.45), n_obs=10**9)
    truth = ls.fa(exact, k, extraction="ml", convention="r").statistics["rmsea"]
    fits = fit_statistics(distribution, shape, missing, repeats, minor=0.45, **options)
    covered = (fits["rmsea_low"] <= truth) & (truth <= fits["rmsea_high"])
    return truth, fits["rmsea"].mean(), covered.mean()
