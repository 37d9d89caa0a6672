"""Whether bootstrap intervals cover the truth as often as they say, and how wide they are.

Run this file for the full table.
"""

import warnings
from functools import cache

import numpy as np
from scipy import stats

import loadstone as ls

DISTRIBUTIONS = ["normal", "lognormal", "very lognormal", "t5", "ordinal", "incomplete"]
_SIGMAS = {"lognormal": 0.6, "very lognormal": 1.0, "incomplete": 0.6}
_THRESHOLDS = np.array([0.0, 0.6, 1.1, 1.6])  # Half the answers are at the floor.

FITS = {
    "scaled PCA": lambda data, k, **options: ls.pca(data, k, scale=True, **options),
    "unscaled PCA": lambda data, k, **options: ls.pca(data, k, scale=False, **options),
    "varimax": lambda data, k, **options: ls.pca(data, k, scale=True, **options).rotate("varimax"),
    "factors": lambda data, k, **options: ls.fa(data, k, **options),
}


def normal_rows(rng, n, correlations, missing=0):
    x = rng.standard_normal((n, len(correlations))) @ np.linalg.cholesky(correlations).T
    return np.where(rng.random(x.shape) < missing, np.nan, x)


def true_correlations(p, k):
    loadings = np.eye(k)[np.arange(p) % k] * np.linspace(0.5, 0.85, p)[:, np.newaxis]
    correlations = loadings @ (0.7 * np.eye(k) + 0.3) @ loadings.T
    np.fill_diagonal(correlations, 1)
    return correlations


def draw(rng, distribution, n, correlations):
    """Rows with this latent correlation matrix. Incomplete ones are lognormal, less 15%."""
    x = normal_rows(rng, n, correlations, 0.15 * (distribution == "incomplete"))
    if distribution == "t5":
        return x / np.sqrt(rng.chisquare(5, (n, 1)) / 5)
    if distribution == "ordinal":
        return np.digitize(x, _THRESHOLDS).astype(float)
    return np.exp(_SIGMAS[distribution] * x) if distribution in _SIGMAS else x


@cache
def _ordinal_covariance(r):
    """Sum, over pairs of thresholds, the covariances of the indicators of lying below them."""
    a, b = (part.ravel() for part in np.meshgrid(_THRESHOLDS, _THRESHOLDS))
    if r == 1:
        both = stats.norm.cdf(np.minimum(a, b))
    else:
        both = stats.multivariate_normal(cov=[[1, r], [r, 1]]).cdf(np.c_[a, b])
    return (both - stats.norm.cdf(a) * stats.norm.cdf(b)).sum()


def population(distribution, correlations):
    """The covariance matrix of the rows that `draw` gives."""
    if distribution == "ordinal":
        return np.vectorize(_ordinal_covariance)(correlations.round(12))
    if distribution in _SIGMAS:
        variance = _SIGMAS[distribution] ** 2
        return np.exp(variance) * np.expm1(variance * correlations)
    return correlations * (5 / 3 if distribution == "t5" else 1)


def measure(distribution, kind, repeats, n=300, p=9, k=3, iterations=1000):
    """The coverage of 95% intervals for eigenvalues and for loadings, and the former's width.

    The width is the median, over that of the central 95% of the estimates themselves.
    """
    rng, fit = np.random.default_rng(0), FITS[kind]
    correlations = true_correlations(p, k)
    if kind.endswith("PCA"):  # Clusters of unequal size give components that are not tied.
        cluster = np.digitize(np.arange(p) / p, [0.5, 0.85])
        loadings = np.eye(3)[cluster] * np.linspace(0.85, 0.7, p)[:, np.newaxis]
        correlations, k = loadings @ (0.8 * np.eye(3) + 0.2) @ loadings.T, 2
        np.fill_diagonal(correlations, 1)
    options = {"missing": "pairwise"} if distribution == "incomplete" else {}
    truth = fit(ls.Covariance(population(distribution, correlations)), k)
    is_pca, true_loadings = kind.endswith("PCA"), truth.loadings.to_numpy()
    true_values = (truth.eigenvalues if is_pca else truth.variance["ss_loadings"]).to_numpy()
    values, loadings, widths, errors = [], [], [], []
    with warnings.catch_warnings(action="ignore", category=ls.FitWarning):
        for seed in range(repeats):
            x = draw(rng, distribution, n, correlations)
            result = fit(x, k, **options)
            found = ls.bootstrap(x, result, iterations=iterations, seed=seed, threads=1)
            products = true_loadings.T @ result.loadings.to_numpy()
            order = np.arange(k) if is_pca else np.abs(products).argmax(axis=0)
            aligned = true_loadings[:, order] * np.sign(products[order, np.arange(k)])
            estimate, low, high, _ = map(np.asarray, vars(found.eigenvalues).values())
            values.append((low <= true_values[order]) & (true_values[order] <= high))
            loadings.append((found.loadings.low <= aligned) & (aligned <= found.loadings.high))
            widths.append((high - low)[order.argsort()])
            errors.append((estimate - true_values[order])[order.argsort()])
    spread = np.ptp(np.quantile(errors, [0.025, 0.975], axis=0), axis=0)
    return np.mean(values), np.mean(loadings), np.mean(np.median(widths, axis=0) / spread)


def coverage(kind, repeats, n=400, p=9, k=3, iterations=1000):
    """The share of 95% intervals that hold the population's rotated loading."""
    correlations, rng = true_correlations(p, k), np.random.default_rng(0)

    def fit(data):
        return ls.fa(data, k) if kind == "fa" else ls.pca(data, k).rotate("varimax")

    truth, covered = fit(ls.Correlation(correlations)).loadings.to_numpy(), []
    with warnings.catch_warnings(action="ignore", category=ls.FitWarning):
        for seed in range(repeats):
            x = normal_rows(rng, n, correlations)
            found = ls.bootstrap(x, result := fit(x), iterations=iterations, seed=seed).loadings
            aligned = truth[:, ls.congruence(truth, result).to_numpy().argmax(axis=0)]
            covered.append((found.low <= aligned) & (aligned <= found.high))
    return np.mean(covered)


def eigenvalue_coverage(n, p, real, kept, repeats, iterations=1000):
    """For each component, the share of 95% intervals that hold the population's eigenvalue."""
    rng, correlations = np.random.default_rng(0), true_correlations(p, real) if real else np.eye(p)
    truth, covered = np.linalg.eigvalsh(correlations)[::-1][:kept], []
    for seed in range(repeats):
        x = normal_rows(rng, n, correlations)
        found = ls.bootstrap(x, ls.pca(x, kept), iterations=iterations, seed=seed).eigenvalues
        covered.append((found.low <= truth) & (truth <= found.high))
    return np.mean(covered, axis=0)


# Rows, columns, real components, and components kept.
SPECTRA = {
    "tall": (1000, 12, 3, 5),
    "noise": (100, 10, 0, 10),
    "nearly square": (30, 25, 2, 25),
    "wide": (40, 150, 3, 5),
}


if __name__ == "__main__":
    for kind in FITS:
        for distribution in DISTRIBUTIONS:
            values, loadings, width = measure(
                distribution, kind, 500 if "PCA" in kind else 150, iterations=500
            )
            found = f"eigenvalues {values:.1%} (width {width:.2f}), loadings {loadings:.1%}"
            print(f"{kind}, {distribution}: {found}", flush=True)
    for spectrum, shape in SPECTRA.items():
        covered = eigenvalue_coverage(*shape, 200, iterations=300)
        print(f"eigenvalues, {spectrum}: {covered.min():.1%} to {covered.max():.1%}", flush=True)
