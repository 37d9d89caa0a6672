"""Sparse, streamed, on-disk and Dask data."""

import dask.array as da
import numpy as np
import pytest
from dask_ml.decomposition import PCA as DaskPCA  # noqa: N811
from distributed import Client, LocalCluster, wait
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA, IncrementalPCA

import loadstone as ls
from measure import best_time, peak_growth
from problems import clustered_counts, genotype_file, spiked

pytestmark = pytest.mark.benchmark(min_rounds=3, max_time=0.5)

SPARSE_FORMS = {"csr": lambda x: x, "csc": lambda x: x.tocsc(), "float32": lambda x: x.astype("f4")}


@pytest.mark.parametrize("form", SPARSE_FORMS)
@pytest.mark.parametrize(
    ("n", "p", "per_row", "k"),
    [(50_000, 10_000, 300, 50), (71_003, 8191, 170, 30), (9001, 40_009, 800, 20)],
)
def test_sparse(n, p, per_row, k, form, compare):
    x, peer = SPARSE_FORMS[form](clustered_counts(n, p, per_row)), PCA(k, svd_solver="arpack")
    theirs = best_time(lambda: peer.fit_transform(x), hopeless=0)
    fit = compare(lambda: ls.pca(x, k, scale=False), "arpack", theirs, 3)
    assert_allclose(
        fit.eigenvalues, peer.explained_variance_, rtol=1e-3 if form == "float32" else 1e-9
    )


@pytest.mark.parametrize(
    ("n", "p", "size"), [(200_000, 200, 10_000), (310_007, 131, 7001), (90_001, 433, 3000)]
)
def test_stream(n, p, size, compare):
    x = spiked(n, p)
    chunks = np.split(x, range(size, n, size))

    def incremental():
        peer = IncrementalPCA(10)
        for chunk in chunks:
            peer.partial_fit(chunk)

    theirs = best_time(incremental, hopeless=0)
    fit = compare(
        lambda: ls.pca(ls.Covariance.from_chunks(chunks), 10), "IncrementalPCA", theirs, 10
    )
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.cov(x.T))[:-11:-1], rtol=1e-9)


@pytest.mark.parametrize(
    ("n", "p", "k", "chunks"),
    [
        (1_000_000, 100, 10, (100_000, -1)),
        (100_000, 1000, 20, (10_000, -1)),
        (500, 100_000, 10, (-1, 10_000)),
        (10_000, 5000, 20, (1250, -1)),
    ],
    ids=str,
)
def test_dask(n, p, k, chunks, compare, tmp_path):
    x, options = (
        spiked(n, p),
        {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"},
    )
    da.to_npy_stack(tmp_path, da.from_array(x, chunks), axis=int(p > n))
    with LocalCluster(**options) as cluster, Client(cluster):
        wait(data := da.from_npy_stack(tmp_path, mmap_mode=None).persist())
        peer = DaskPCA(k, svd_solver="randomized", random_state=0)
        theirs = best_time(lambda: peer.fit(data))
        error = np.abs(peer.explained_variance_ / ls.pca(x, k, scale=False).eigenvalues - 1).max()
        fit = compare(lambda: ls.pca(data, k, scale=False), f"dask-ml, {error:.0%} off", theirs, 2)
    assert_allclose(fit.eigenvalues, ls.pca(x, k, scale=False).eigenvalues, rtol=1e-9)


@pytest.mark.parametrize("p", [100_000, 1_000_000])
def test_genotype_file(p, benchmark, report, tmp_path):
    cells = genotype_file(tmp_path / "genotypes.npy", 2500, p)
    cells.sum(dtype=np.int8)  # so that the file's own pages are mapped before

    def fit():
        return ls.pca(ls.Observations(cells, missing_value=-1), 10, missing="mean")

    found, growth = benchmark.pedantic(peak_growth, [fit])
    (tmp_path / "genotypes.npy").unlink()
    report(
        case=f"int8 file, 2500x{p}",
        route=found.solver,
        ms=1e3 * benchmark.stats.stats.min,
        MB=growth / 1e6,
    )
    assert not growth > 1e9
