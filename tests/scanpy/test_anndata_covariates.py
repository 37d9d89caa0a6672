"""Covariates in `loadstone.scanpy`, and with absent columns, against dense least squares."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

import loadstone as ls
import loadstone.scanpy as lsc


def counts_and_covariates(n=300, p=40):
    rng = np.random.default_rng(0)
    batch, depth = rng.integers(0, 3, n), rng.lognormal(0, 0.3, n)
    rates = rng.gamma(1, 1, (5, p))[rng.integers(0, 5, n)] * rng.gamma(4, 0.25, (3, p))[batch]
    table = pd.DataFrame({"batch": pd.Categorical(np.array(list("abc"))[batch]), "depth": depth})
    return np.log1p(rng.poisson(rates * depth[:, None])), table, np.c_[np.eye(3)[batch], depth]


@pytest.mark.filterwarnings("ignore", "error::loadstone.FitWarning")
@pytest.mark.parametrize("given", ["names", "table", "one"])
def test_anndata_covariates(given, tmp_path):
    anndata = pytest.importorskip("anndata")
    x, table, design = counts_and_covariates()
    adata = anndata.AnnData(sp.csc_matrix(x), table.rename(index="c{}".format))
    reference, query = adata[:200].copy(), adata[200:, ::-1][:, 10:].copy()
    covariates = {"names": ["batch", "depth"], "table": reference.obs[::-1], "one": "batch"}[given]
    design = design[:, :3] if given == "one" else design
    lsc.pca(reference, 3, covariates=covariates, mask_var=np.arange(40) > 1, dtype="f8")
    residuals = x - design @ np.linalg.lstsq(design[:200], x[:200], rcond=None)[0]
    axes, exact = reference.varm["PCs"], np.linalg.eigvalsh(np.cov(residuals[:200, 2:].T))[::-1]
    assert_allclose(reference.uns["pca"]["variance_ratio"], exact[:3] / exact.sum())
    assert_allclose(reference.obsm["X_pca"], residuals[:200] @ axes, atol=1e-9)

    reference.write_h5ad(tmp_path / "reference.h5ad")
    lsc.project(query, anndata.read_h5ad(tmp_path / "reference.h5ad"), dtype="f8")
    expected = np.linalg.lstsq(axes[:30], residuals[200:, :30].T, rcond=None)[0].T
    assert_allclose(query.obsm["X_pca"], expected, atol=1e-9)


@pytest.mark.parametrize("rule", ["mean", "available"])
def test_absent_columns_with_covariates_score_as_missing_ones(rule):
    x, table, _ = counts_and_covariates()
    frame = pd.DataFrame(x).add_prefix("g")
    fit, new = ls.pca(frame, 3, covariates=table), frame.iloc[:, :9:-1]
    expected = fit.transform(new.reindex(columns=frame.columns), missing=rule, covariates=table)
    assert_allclose(fit.transform(new, missing=rule, covariates=table), expected, atol=1e-9)
