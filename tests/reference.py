"""The accuracy and sign promises, checked against an SVD of twice-centred data."""

import numpy as np


def standardized(data, scale):
    z = np.array(data, dtype=np.float64)
    z -= z.mean(axis=0)
    z -= z.mean(axis=0)  # at means of 1e8, the first leaves 1e-8 behind
    if scale:
        largest = np.abs(z).max(axis=0)
        z /= np.where(largest > 0, largest, 1)  # so that huge units can be squared
        sd = z.std(axis=0, ddof=1)
        z /= np.where(sd > 0, sd, 1)
    return z


def with_spectrum(n, p, eigenvalues, seed=0):
    """Centred data whose covariance matrix has these eigenvalues, and zeros after them."""
    rng, rank = np.random.default_rng(seed), len(eigenvalues)
    left = rng.standard_normal((n, rank))
    left = np.linalg.qr(left - left.mean(axis=0))[0]
    right = np.linalg.qr(rng.standard_normal((p, rank)))[0]
    return (left * np.sqrt((n - 1) * np.asarray(eigenvalues))) @ right.T


def assert_signs(vectors):
    for v in np.asarray(vectors).T:
        if abs(v.sum()) > 1e-6 * np.abs(v).sum():
            assert v.sum() > 0
        else:
            assert v[np.abs(v) > 1e-3 * np.abs(v).max()][-1] > 0


def assert_keeps_promises(fit, z, single=False, eigenvalues=None):
    relative, absolute, floor = (1e-4, 1e-6, 1e-6) if single else (1e-9, 1e-13, 1e-10)
    values, vectors = fit.eigenvalues.to_numpy(), fit.eigenvectors.to_numpy()
    divisor, k = len(z) - 1, len(values)
    if eigenvalues is None:
        eigenvalues = np.linalg.svd(z, compute_uv=False) ** 2 / divisor
    exact = eigenvalues[:k]

    promised = exact >= floor * exact[0]
    np.testing.assert_allclose(values[promised], exact[promised], rtol=relative, atol=0)
    assert (values[~promised] <= 1.01 * floor * exact[0]).all()
    assert (np.diff(values) <= 0).all()

    scores = z @ vectors
    residuals = np.linalg.norm((z.T @ scores / divisor - vectors * values) / exact[0], axis=0)
    np.testing.assert_array_less(residuals, relative * values / exact[0] + absolute)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(k), rtol=0, atol=1e-10)
    assert_signs(vectors)

    errors = np.linalg.norm(fit.rows.coordinates.to_numpy() - scores, axis=0) / np.sqrt(divisor)
    allowed = relative * np.sqrt(values) + 10 * absolute * np.sqrt(exact[0])
    np.testing.assert_array_less(errors[promised], allowed[promised])
    total = np.einsum("ij,ij->", z, z) / divisor
    np.testing.assert_allclose(fit.total_variance, total, rtol=1e-11)
