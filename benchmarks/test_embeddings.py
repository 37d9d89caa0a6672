"""Shortening float32 embeddings, beside NumPy and faiss."""

import timeit

import numpy as np
import pytest

import loadstone as ls
from loadstone.sklearn import PCA
from measure import best_time, rest


def embeddings(n, p):
    """Unit vectors about a common direction, with variances that fall as 1/j."""
    rng = np.random.default_rng(3)
    variances = 1 / np.arange(4, p + 4)
    axes = np.linalg.qr(rng.normal(size=(p, p)))[0] * np.sqrt(variances / variances.sum())
    x = rng.standard_normal((n, p), np.float32) @ axes.T.astype(np.float32)
    x += rng.standard_normal(p, np.float32) * np.float32(0.7 / p**0.5)
    x /= np.sqrt(np.einsum("ij,ij->i", x, x))[:, np.newaxis]
    return x


@pytest.fixture(scope="module", params=[(768, 128), (384, 64), (1536, 256)], ids=str)
def case(request):
    p, k = request.param
    x = embeddings(384_000_000 // p, p)
    return x, ls.pca(x[:20_000], k, scale=False, scores=False), PCA(k).fit(x[:20_000])


def time_per_call(call):
    """The least mean time over runs of a few milliseconds, which the clock can resolve."""
    rest()
    number = max(1, int(2e-3 / min(timeit.repeat(call, number=1, repeat=2))))
    return min(timeit.repeat(call, number=number, repeat=30 if number > 1 else 5)) / number


def test_fit(case, compare):
    x, k = case[0], case[1].n_components

    def by_numpy():
        centered = x - x.mean(axis=0)
        return np.linalg.eigh(centered.T @ centered / (len(x) - 1))

    fit = compare(
        lambda: ls.pca(x, k, scale=False, scores=False), "NumPy", best_time(by_numpy), 1.2
    )
    mean = x.mean(axis=0, dtype=float)
    blocks = (block - mean for block in np.array_split(x, 50))
    exact = np.linalg.eigvalsh(sum(block.T @ block for block in blocks) / (len(x) - 1))
    np.testing.assert_allclose(fit.eigenvalues, exact[::-1][:k], rtol=1e-4)


@pytest.mark.benchmark(min_rounds=1, max_time=0.01)
@pytest.mark.parametrize("through", ["transform", "estimator"])
@pytest.mark.parametrize("n", [1, 8, 32, 200, 1000, 100_000])
def test_transform(n, through, case, benchmark, report):
    faiss = pytest.importorskip("faiss")
    x, fit, estimator = case
    rows, mean = x[:n], estimator.mean_
    axes = estimator.components_.T if through == "estimator" else fit.eigenvectors
    weights = np.ascontiguousarray(axes, np.float32)
    linear = faiss.LinearTransform(*weights.shape, True)
    faiss.copy_array_to_vector(weights.T.ravel(), linear.A)
    faiss.copy_array_to_vector(-mean @ weights, linear.b)
    linear.is_trained = True
    ours = {
        "transform": lambda: fit.transform(rows, dtype="float32"),
        "estimator": lambda: estimator.transform(rows),
    }[through]
    np.testing.assert_allclose(benchmark(ours), (rows - mean.astype(float)) @ weights, atol=1e-6)
    peers = {"NumPy": lambda: (rows - mean) @ weights, "faiss": lambda: linear.apply(rows)}
    theirs, peer = min((time_per_call(call), name) for name, call in peers.items())
    seconds, target = time_per_call(ours), 1.2 if n in (1, 32) else 1.1 if n >= 1000 else 1
    report(
        case=f"{through}, {n:,} × {len(weights)}",
        ms=1e3 * seconds,
        peer=peer,
        peer_ms=1e3 * theirs,
        ratio=round(theirs / seconds, 2),
        target=target,
        missed="speed" * (theirs / seconds < target),
    )
