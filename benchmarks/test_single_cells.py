"""Single cells against scanpy: in memory, with a mask, and from a file."""

from functools import cache

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

import loadstone.scanpy as lsc
from measure import best_time

anndata, scanpy = pytest.importorskip("anndata"), pytest.importorskip("scanpy")
pytestmark = [
    pytest.mark.benchmark(min_rounds=3, max_time=0.5),
    pytest.mark.filterwarnings("ignore"),
]

SHAPES = [(100_000, 2000, 0.10), (50_000, 20_000, 0.05), (73_001, 3001, 0.08)]


@cache
def log_counts(n, p, filled):
    """30 cell types of unequal size, and 100 gene programs of falling strength."""
    rng = np.random.default_rng(0)

    def effects(count, sd, share):
        return rng.normal(0, sd, (count, p)) * (rng.random((count, p)) < share)

    lineages = effects(6, 1.3, 0.25)[rng.integers(0, 6, 30)]
    types = effects(1, 1.6, 1) + lineages + effects(30, 1, 0.08)
    programs = effects(100, 0.7, 0.1) / np.arange(1, 101)[:, None] ** 0.6
    sizes = 1 / np.arange(1, 31)

    def rates(count):
        kinds = rng.choice(30, count, p=sizes / sizes.sum())
        shares = np.exp(types[kinds] + rng.standard_normal((count, 100)) @ programs)
        return shares * rng.lognormal(0, 0.4, (count, 1)) / shares.sum(axis=1, keepdims=True)

    sample, depth = rates(400), p * filled
    for _ in range(30):
        depth *= filled / -np.expm1(-depth * sample).mean()
    blocks = []
    for start in range(0, n, 500):
        counts = rng.poisson(depth * rates(min(500, n - start)))
        block = sp.csr_matrix(counts, dtype="f4")
        totals = np.repeat(counts.sum(axis=1), np.diff(block.indptr))
        block.data[:] = np.log1p(block.data * depth / totals)
        blocks.append(block)
    return sp.vstack(blocks, format="csr")


@pytest.mark.parametrize("form", ["csr", "csc", "masked"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_single_cells(shape, form, compare):
    x = log_counts(*shape)
    adata = anndata.AnnData(x.tocsc() if form == "csc" else x)
    if form == "masked":
        rank = np.random.default_rng(0).permutation(shape[1])
        adata.var["highly_variable"] = rank < min(2000, shape[1] // 2)
    theirs = best_time(lambda: scanpy.pp.pca(adata, 50, svd_solver="arpack"), hopeless=0)
    expected = adata.uns["pca"]["variance"]
    compare(lambda: lsc.pca(adata, 50), "scanpy", theirs, 10)
    assert_allclose(adata.uns["pca"]["variance"], expected, rtol=1e-3)


@pytest.mark.parametrize("shape", SHAPES[:2], ids=str)
def test_backed_cells(shape, compare, tmp_path):
    adata, path = anndata.AnnData(log_counts(*shape)), tmp_path / "cells.h5ad"
    adata.write_h5ad(path)
    backed = anndata.read_h5ad(path, backed="r")
    theirs = best_time(lambda: lsc.pca(adata, 50)) + best_time(backed.X.to_memory)
    compare(lambda: lsc.pca(backed, 50), "in memory, and one read", theirs, 0.8)
    assert_allclose(backed.uns["pca"]["variance"], adata.uns["pca"]["variance"], rtol=1e-4)
