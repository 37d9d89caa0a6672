"""References that were changed after their fit, or whose data has names of its own."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone as ls
import loadstone.scanpy as lsc


@pytest.fixture
def cells():
    rng = np.random.default_rng(0)
    x = rng.poisson(rng.gamma(1, 2, (4, 30))[np.arange(200) % 4]).astype(float)
    return pytest.importorskip("anndata").AnnData(x)


def fit_as_scanpy(cells):
    centered = cells.X - cells.X.mean(axis=0)
    cells.varm["PCs"] = axes = np.linalg.svd(centered, full_matrices=False)[2][:3].T
    cells.obsm["X_pca"], cells.uns["pca"] = centered @ axes, {"params": {"zero_center": True}}


def test_anndata_fitted_by_scanpy_and_then_subset(cells):
    fit_as_scanpy(cells)
    projected = lsc.project(cells, cells[::4].copy(), copy=True, dtype="f8")
    assert_allclose(projected.obsm["X_pca"], cells.obsm["X_pca"], atol=1e-9)


def test_anndata_fitted_by_scanpy_and_then_rescaled(cells):
    fit_as_scanpy(cells)
    cells.X = np.log1p(cells.X)
    with pytest.raises(ls.InputError, match="no longer gives"):
        lsc.project(cells.copy(), cells)


def test_anndata_frame_in_obsm_is_matched_by_name(cells, tmp_path):
    cells.obsm["proteins"] = pd.DataFrame(cells.X, cells.obs_names).add_prefix("CD")
    lsc.pca(cells, 3, obsm="proteins", dtype="f8")
    query = cells.copy()
    query.obsm["proteins"] = query.obsm["proteins"].iloc[:, ::-1]
    cells.write_h5ad(tmp_path / "cells.h5ad")
    lsc.project(
        query, pytest.importorskip("anndata").read_h5ad(tmp_path / "cells.h5ad"), dtype="f8"
    )
    assert_allclose(query.obsm["X_pca"], cells.obsm["X_pca"], atol=1e-9)


def test_anndata_covariates_without_names(cells):
    depth = cells.X.sum(axis=1)
    lsc.pca(cells, 3, covariates=depth, dtype="f8")
    with pytest.raises(ls.InputError, match="had no names"):
        lsc.project(cells.copy(), cells)
    projected = lsc.project(cells, cells, covariates=depth, copy=True, dtype="f8")
    assert_allclose(projected.obsm["X_pca"], cells.obsm["X_pca"], atol=1e-9)
    lsc.pca(cells, 3)
    assert set(cells.varm) == {"PCs", "PCs_mean"}
