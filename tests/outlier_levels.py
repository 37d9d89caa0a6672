"""Whether the limits of T² and Q hold their levels. Run this file for the table."""

import warnings

import numpy as np

import loadstone as ls

# Rows, columns, real components, components kept, and the noise.
POPULATIONS = {
    "tall": (200, 10, 2, 2, "normal"),
    "tall, heavy tails": (4000, 10, 2, 3, "t"),
    "square, too many kept": (100, 100, 2, 6, "normal"),
    "wide": (50, 2000, 3, 3, "normal"),
    "wide, too many kept": (50, 2000, 2, 6, "normal"),
    "wide, heavy tails": (50, 2000, 3, 3, "t"),
    "genotypes": (80, 4000, 2, 2, "alleles"),
}


def false_alarms(population, scale, repeats, alpha=0.05, **options):
    """For each of some fits, the shares of new rows beyond the limits of T² and of Q."""
    (n, p, real, k, noise), rng = POPULATIONS[population], np.random.default_rng(0)
    rates, size = [], (n + 200, p)
    for _ in range(repeats):
        if noise == "alleles":
            common = rng.uniform(0.01, 0.5, p)
            frequencies = rng.beta(30 * common, 30 * (1 - common), (real + 1, p))
            x = rng.binomial(2, frequencies[rng.integers(real + 1, size=size[0])])
        else:
            x = rng.standard_t(5, size) if noise == "t" else rng.standard_normal(size)
            x += rng.standard_normal((size[0], real)) @ rng.normal(0, 0.5, (real, p))
        with warnings.catch_warnings(action="ignore", category=ls.FitWarning):
            found = ls.pca(x[:n], k, scale=scale, **options).outliers(x[n:], alpha)
        rates.append(found[["t2_outlier", "q_outlier"]].mean())
    return np.array(rates)


if __name__ == "__main__":
    for population in POPULATIONS:
        for scale in (False, True):
            t2, q = false_alarms(population, scale, 300).mean(axis=0)
            print(f"outliers, {population}, {scale=}: T² {t2:.1%}, Q {q:.1%}", flush=True)
