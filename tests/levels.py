"""How often each p-value that loadstone shows rejects a true model.

Run this file for the full table.
"""

import warnings

import numpy as np

import loadstone as ls

CONDITIONS = {
    "complete": (0, "pearson"),
    "10% missing": (0.1, "pearson"),
    "polychoric": (0, "polychoric"),
    "polychoric, 10% missing": (0.1, "polychoric"),
    "spearman": (0, "spearman"),
}


def sample(rng, n, correlations, missing, method):
    x = rng.standard_normal((n, len(correlations))) @ np.linalg.cholesky(correlations).T
    if method == "polychoric":
        x = np.digitize(x + np.linspace(-0.4, 0.4, x.shape[1]), [-1, -0.3, 0.3, 1]).astype(float)
    return np.where(rng.random(x.shape) < missing, np.nan, x)


def true_correlations(p, k):
    loadings = np.eye(k)[np.arange(p) % k] * np.linspace(0.5, 0.85, p)[:, np.newaxis]
    correlations = loadings @ (0.7 * np.eye(k) + 0.3) @ loadings.T
    np.fill_diagonal(correlations, 1)
    return correlations


def rejections(condition, extraction, repeats, n=400, p=12, k=3, convention=None):
    """The share of p-values under 0.05. One that is withheld counts as a failure."""
    (missing, method), rng = CONDITIONS[condition], np.random.default_rng(0)
    options = {"extraction": extraction, "correlation": method, "convention": convention}
    p_values = []
    with warnings.catch_warnings(action="ignore", category=ls.FitWarning):
        for seed in range(repeats):
            x = sample(rng, n, true_correlations(p, k), missing, method)
            p_values.append(ls.fa(x, k, rotation=None, seed=seed, **options).statistics["p_value"])
    return 1 - np.mean(np.array(p_values) >= 0.05)


def sphericity_rejections(condition, repeats, n=400, p=12):
    (missing, method), rng = CONDITIONS[condition], np.random.default_rng(0)
    samples = (sample(rng, n, np.eye(p), missing, method) for _ in range(repeats))
    return np.mean([ls.sphericity(x, correlation=method).p_value < 0.05 for x in samples])


if __name__ == "__main__":
    for condition, (_, method) in CONDITIONS.items():
        rates = {name: rejections(condition, name, 1000) for name in ("minres", "ml")}
        rates["uncorrected minres"] = rejections(condition, "minres", 1000, convention="r")
        if method != "polychoric":
            rates["sphericity"] = sphericity_rejections(condition, 1000)
        print(
            f"{condition}:",
            ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items()),
            flush=True,
        )
