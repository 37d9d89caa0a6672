"""`loadstone.scanpy` against scanpy itself, on simulated counts."""

import subprocess
import sys
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import loadstone as ls
import loadstone.scanpy as lsc
from loadstone._data.containers import disk

anndata = pytest.importorskip("anndata")
# The warnings of other libraries are theirs to mend.
pytestmark = pytest.mark.filterwarnings("ignore", "error::loadstone.FitWarning")


@pytest.fixture
def sc():
    pytest.importorskip("scanpy.preprocessing")  # This folder is itself a package named scanpy.
    return import_module("scanpy")


def cells(n=400, p=120):
    rng = np.random.default_rng(0)
    types = rng.choice(6, n, p=np.arange(1, 7) / 21)
    x = np.log1p(rng.poisson(rng.gamma(0.5, 2, (6, p))[types])).astype("f4")
    x[:, 7] = 0
    adata = anndata.AnnData(sp.csr_matrix(x))
    adata.obs_names, adata.var_names = [f"c{i}" for i in range(n)], [f"g{j}" for j in range(p)]
    adata.obs["type"] = pd.Categorical(types.astype(str))
    adata.var["highly_variable"], adata.var["odd"] = np.arange(p) % 4 > 0, np.arange(p) % 2 > 0
    adata.layers["root"] = adata.X.sqrt()
    return adata


def assert_same_fit(ours, theirs, keys=("X_pca", "PCs", "pca")):
    scores, loadings, info = keys
    assert ours.obsm[scores].dtype == theirs.obsm[scores].dtype
    assert_allclose(ours.obsm[scores], theirs.obsm[scores], atol=2e-3)
    assert_allclose(ours.varm[loadings], theirs.varm[loadings], atol=2e-4)
    for name in ("variance", "variance_ratio"):
        assert_allclose(ours.uns[info][name], theirs.uns[info][name], rtol=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"layer": "root", "dtype": "float64"},
        {"mask_var": None, "random_state": 3},
        {"mask_var": "odd"},
        {"mask_var": np.arange(120) < 70},
        {"use_highly_variable": True},
        {"zero_center": False, "svd_solver": "arpack"},
        {"key_added": "mine"},
    ],
    ids=lambda options: "-".join(options),
)
@pytest.mark.parametrize("form", ["csr", "csc", "dense"])
def test_anndata_equals_scanpy(sc, form, options):
    adata = cells()
    adata.X = adata.X.toarray() if form == "dense" else adata.X.asformat(form)
    ours, theirs = (pca(adata, 4, copy=True, **options) for pca in (lsc.pca, sc.pp.pca))
    assert not adata.obsm
    keys = ("mine",) * 3 if "key_added" in options else ("X_pca", "PCs", "pca")
    assert_same_fit(ours, theirs, keys)
    for name, value in theirs.uns[keys[2]]["params"].items():
        assert np.all(ours.uns[keys[2]]["params"][name] == value)


def test_anndata_arrays_and_defaults_equal_scanpy(sc):
    x = cells().X
    for ours, theirs in zip(
        *(f(x, 4, return_info=True) for f in (lsc.pca, sc.pp.pca)), strict=True
    ):
        assert_allclose(ours, theirs, atol=2e-3)
    for part in (x, x[:20], x[:, :9].toarray()):
        assert lsc.pca(part).shape == sc.pp.pca(part).shape
    assert_array_equal(lsc.pca(x, 3, chunked=True, zero_center=False), lsc.pca(x, 3))


@pytest.mark.parametrize("mask", ["highly_variable", None])
@pytest.mark.parametrize("place", ["backed", "streamed", "dask", "view"])
@pytest.mark.parametrize("form", ["csr", "csc", "dense"])
def test_anndata_in_any_storage(form, place, mask, tmp_path, monkeypatch):
    adata = cells()
    adata.X = adata.X.toarray() if form == "dense" else adata.X.asformat(form)
    expected, query = lsc.pca(adata, 4, mask_var=mask, copy=True), adata[:, 20:].copy()
    lsc.project(query, expected)
    monkeypatch.setattr(disk, "_MIN_SLAB_BYTES", 2**14)
    if place == "streamed":
        monkeypatch.setattr(disk, "_LOADED_SHARE", 0)

    def stored(data, name):
        if place == "view":
            return data[:, :]
        if place == "dask":
            data, chunks = data.copy(), (-1, 50) if form == "csc" else (150, -1)
            data.X = import_module("dask.array").from_array(data.X, chunks, asarray=False)
            return data
        data.write_h5ad(tmp_path / name)
        return anndata.read_h5ad(tmp_path / name, backed="r")

    reference, new = stored(adata, "reference.h5ad"), stored(query, "query.h5ad")
    lsc.pca(reference, 4, mask_var=mask)
    assert_same_fit(reference, expected)
    lsc.project(new, reference, key_added="again")
    assert_allclose(new.obsm["again"], query.obsm["X_pca"], atol=2e-3)


def test_anndata_file_is_read_once(tmp_path, monkeypatch):
    cells(2000, 400).write_h5ad(tmp_path / "cells.h5ad")
    backed, read, rows_read = (
        anndata.read_h5ad(tmp_path / "cells.h5ad", "r"),
        disk.DiskSlabs.read,
        [],
    )

    def counted(self, rows, cols):
        rows_read.append((block := read(self, rows, cols)).shape[0])
        return block

    monkeypatch.setattr(disk.DiskSlabs, "read", counted)
    data = ls.Observations(backed, select=backed.var["odd"])
    with pytest.warns(ls.FitWarning, match="g7"):
        ls.pca(data, 3, scale=False, solver="lanczos")
    assert sum(rows_read) == 2000


@pytest.mark.parametrize(
    "mask", ["highly_variable", None, np.arange(120) < 70], ids=lambda m: type(m)
)
def test_anndata_result_serves_scanpy(sc, mask, tmp_path):
    import_module("matplotlib").use("agg")
    adata = lsc.pca(cells(), 5, mask_var=mask, copy=True)
    adata.write_h5ad(tmp_path / "fit.h5ad")
    adata = anndata.read_h5ad(tmp_path / "fit.h5ad")
    sc.pl.pca(adata, color="type", annotate_var_explained=True, show=False)
    sc.pl.pca_loadings(adata, show=False)
    sc.pl.pca_variance_ratio(adata, n_pcs=5, show=False)
    import_module("matplotlib.pyplot").close("all")
    query = lsc.project(cells(), adata, copy=True)
    assert_allclose(query.obsm["X_pca"], adata.obsm["X_pca"], atol=1e-4)


def test_anndata_neighbours_and_ingest(sc, monkeypatch):
    # UMAP and the search index take minutes to compile, and mapping onto a PCA uses neither.
    monkeypatch.setattr(sc.tl.Ingest, "_init_pynndescent", lambda *_: None)
    adata, query = lsc.pca(cells(), 5, copy=True), cells()
    sc.pp.neighbors(adata, method="gauss")
    rows, cols = adata.obsp["distances"].nonzero()
    types = adata.obs["type"].to_numpy()
    assert (types[rows] == types[cols]).mean() > 0.95
    sc.tl.ingest(query, adata, embedding_method="pca")
    assert_allclose(query.obsm["X_pca"], adata.obsm["X_pca"], atol=1e-3)


def test_anndata_obsm():
    adata = cells()
    adata.obsm["latent"] = latent = adata.X[:, 10:30].toarray().astype(float)
    lsc.pca(adata, 3, obsm="latent")
    assert not adata.varm
    assert_allclose(adata.uns["pca"]["variance"], np.linalg.eigvalsh(np.cov(latent.T))[:-4:-1])
    expected = (latent - latent.mean(axis=0)) @ adata.uns["pca"]["components"]
    assert_allclose(adata.obsm["X_pca"], expected, atol=1e-5)
    assert_allclose(lsc.project(adata[:9], adata, copy=True).obsm["X_pca"], expected[:9], atol=1e-5)


@pytest.mark.parametrize("by_scanpy", [False, True])
def test_anndata_projection_is_least_squares(by_scanpy, request):
    pca = request.getfixturevalue("sc").pp.pca if by_scanpy else lsc.pca
    everyone, order = cells(), np.random.default_rng(1).permutation(120)
    reference = pca(everyone[:300], 4, layer="root", copy=True)
    query = everyone[300:][:, order[:70]].copy()
    query.var_names = ["unknown", *query.var_names[1:]]
    lsc.project(query, reference[:, ::-1])
    genes, x = order[1:70], everyone.layers["root"].toarray().astype(float)
    centered = (x[300:] - x[:300].mean(axis=0))[:, genes]
    expected = np.linalg.lstsq(reference.varm["PCs"][genes], centered.T, rcond=None)[0].T
    assert_allclose(query.obsm["X_pca"], expected, atol=1e-4)
    whole = lsc.project(everyone[300:], reference, copy=True).obsm["X_pca"]
    assert_allclose(query.obsm["X_pca"].std(axis=0), whole.std(axis=0), rtol=0.15)


def test_anndata_projection_names_a_lost_component():
    adata = cells()
    adata.X = adata.X.toarray()
    adata.X[::2, 1] += 40
    lsc.pca(adata, 3)
    with pytest.warns(ls.FitWarning, match="most of component 1,"):
        lsc.project(adata[:, 2:].copy(), adata)


def test_anndata_projection_refusals():
    reference = lsc.pca(cells(), 4, copy=True)
    with pytest.raises(ls.InputError, match="uns has no 'pca'"):
        lsc.project(cells(), cells())
    query = cells()
    query.var_names = query.var_names.str.upper()
    with pytest.raises(ls.InputError, match="has 0 of the 89 genes"):
        lsc.project(query, reference)
    query.var_names = ["g1", *reference.var_names[1:]]
    with pytest.raises(ls.InputError, match="query repeats gene 'g1'"):
        lsc.project(query, reference)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": "raw"}, "layers has no 'raw'"),
        ({"layer": "root", "obsm": "x"}, "not both"),
        ({"mask_var": "even"}, "var has no 'even'"),
        ({"mask_var": [True, False]}, "each of 120 genes"),
        ({"mask_var": np.arange(120)}, "True or False"),
        ({"mask_var": np.zeros(120, bool)}, "no genes"),
        ({"mask_var": "odd", "use_highly_variable": True}, "not both"),
        ({"n_comps": 91}, "only 90"),
        ({"svd_solver": "fast"}, "svd_solver"),
        ({"dtype": int}, "floating-point"),
        ({"covariates": ["batch"]}, "obs has no 'batch'"),
    ],
)
def test_anndata_bad_options(options, message):
    with pytest.raises(ls.InputError, match=message):
        lsc.pca(cells(), **options)


def test_anndata_needs_no_scanpy():
    code = "import sys, loadstone.scanpy; assert not {'scanpy', 'anndata'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
