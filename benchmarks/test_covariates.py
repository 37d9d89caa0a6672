"""Covariates may add a quarter to the time of a sparse fit."""

import numpy as np
import pandas as pd
import pytest

import loadstone as ls
from measure import best_time
from problems import clustered_counts

pytestmark = pytest.mark.benchmark(min_rounds=3, max_time=0.5)


@pytest.mark.parametrize("batches", [12, 300])
@pytest.mark.parametrize(("n", "p", "per_row"), [(100_000, 2000, 200), (50_000, 20_000, 1000)])
def test_covariates(n, p, per_row, batches, compare):
    x = clustered_counts(n, p, per_row).astype(np.float32)
    batch = pd.Categorical(np.random.default_rng(0).integers(batches, size=n))
    known = pd.DataFrame({"depth": x.sum(axis=1), "batch": batch})
    plain = best_time(lambda: ls.pca(x, 50, scale=False), hopeless=0)
    fit = compare(lambda: ls.pca(x, 50, scale=False, covariates=known), "without", plain, 0.8)
    standardized = fit.standardized_scores
    assert standardized.groupby(batch, observed=True).mean().abs().max(axis=None) < 1e-4
    assert standardized.corrwith(known["depth"]).abs().max() < 1e-4
