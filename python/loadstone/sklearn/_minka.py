"""Minka's choice of the number of components (Automatic choice of dimensionality for PCA, 2000)."""

import numpy as np
from scipy.special import gammaln

from loadstone._base import Floats


def likeliest_rank(eigenvalues: Floats, n: int) -> int:
    """Return the k in 1 … p − 1 with the most evidence, by Laplace's approximation, or else 0."""
    p = len(eigenvalues)
    if not eigenvalues[0]:
        return 0
    floor = 1e-15 * min(eigenvalues[0], 1)  # Anything smaller is rounding error.
    evidence = np.full(p, -np.inf)
    tails = np.cumsum(eigenvalues[::-1])[::-1]
    prior = log_gaps = 0.0
    for k in range(1, min(p - 1, int((eigenvalues >= floor).sum())) + 1):
        kept, last = eigenvalues[:k], eigenvalues[k - 1]
        noise = max(tails[k] / (p - k), floor)
        if last <= max(eigenvalues[k], noise):  # With a tie, the approximation is undefined.
            break
        half = (p - k + 1) / 2
        prior += gammaln(half) - half * np.log(np.pi) - np.log(2)
        # The Hessian's determinant is the product of n·(λi − λj)·(1/λ̂j − 1/λ̂i) over i ≤ k, j > i,
        # where λ̂ is the noise beyond k. `log_gaps` sums the terms that do not involve the noise.
        log_gaps += np.log(last - eigenvalues[k:]).sum()
        log_gaps += np.log((kept[:-1] - last) / kept[:-1] / last).sum()
        angles = p * k - k * (k + 1) / 2
        noise_terms = (p - k) * np.log((kept - noise) / kept / noise).sum()
        hessian = log_gaps + noise_terms + angles * np.log(n)
        likelihood = -n / 2 * (np.log(kept).sum() + (p - k) * np.log(noise))
        volume = (angles + k) * np.log(2 * np.pi) - hessian - k * np.log(n)
        evidence[k] = prior + likelihood + volume / 2
    return int(evidence.argmax())
