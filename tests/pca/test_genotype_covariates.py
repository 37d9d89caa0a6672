"""Covariates together with projection, outlier rounds and Tracy–Widom tests."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import loadstone as ls
from loadstone._cli.main import main
from plink_sets import simulate, standardized, write

N = 120
X = simulate(N, 600, missing=0.02)
TABLE = pd.DataFrame(
    {"batch": [f"b{i % 20}" for i in range(N)], "age": np.random.default_rng(1).normal(size=N)},
    [f"s{i}" for i in range(N)],
)
DESIGN = pd.get_dummies(TABLE).to_numpy(float)


def residuals(z, design):
    return z - design @ np.linalg.lstsq(design, z, rcond=None)[0]


def statistics(z, design, k):
    """Test the residuals in an orthonormal basis of their space, where rows are independent."""
    basis = np.linalg.svd(design)[0][:, design.shape[1] :]
    fit = ls.pca(basis.T @ z, center=False, scale=False)
    return ls.tracy_widom(fit).table["statistic"][:k]


@pytest.mark.parametrize("solver", ["gram", "lanczos"])
def test_tracy_widom_of_genotypes_is_that_of_the_residuals(tmp_path, solver):
    study = ls.Genotypes(write(tmp_path / "study", X))
    fit = ls.pca(study, 4, covariates=TABLE[::-1], solver=solver)
    fit.save(tmp_path / "model")
    loaded = ls.load(tmp_path / "model")
    for tests in ls.tracy_widom(fit), ls.tracy_widom(loaded, study, covariates=TABLE):
        assert_allclose(tests.table["statistic"], statistics(standardized(X), DESIGN, 4), atol=1e-6)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array, da.from_array])
def test_tracy_widom_leaves_out_the_rows_that_the_fit_did(kind):
    x, table = np.nan_to_num(X), TABLE.reset_index(drop=True)
    x[0, 0] = table.loc[1, "age"] = np.nan
    fit = ls.pca(kind(x), 4, covariates=table, missing="listwise", solver="lanczos")
    z = residuals(x[2:], DESIGN[2:])
    tests = ls.tracy_widom(fit, kind(x), covariates=table)
    assert_allclose(tests.table["statistic"], statistics(z / z.std(0), DESIGN[2:], 4), atol=1e-6)
    with pytest.raises(ls.InputError, match="pass their covariates too"):
        ls.tracy_widom(fit, kind(x))
    with pytest.raises(ls.InputError, match="or the covariates are not"):
        ls.tracy_widom(fit, kind(x), covariates=table.assign(age=table["age"] * 30))


def test_low_coverage_is_projected_by_least_squares_on_its_residuals(tmp_path):
    x, is_new = X.copy(), np.arange(N) >= 100
    x[100:, 100:] = np.nan
    study = ls.Genotypes(write(tmp_path / "study", x))
    fit = ls.pca(study, 2, covariates=TABLE, supplementary_rows=is_new)
    effects = np.linalg.lstsq(DESIGN[:100], standardized(x[:100]), rcond=None)[0]
    z = (x[100:] - fit.mean.to_numpy()) / fit.scale.to_numpy() - DESIGN[100:] @ effects
    v = fit.eigenvectors.to_numpy()
    expected = [np.linalg.lstsq(v[row == row], row[row == row], rcond=None)[0] for row in z]
    assert_allclose(fit.supplementary.rows.coordinates, expected, atol=1e-6)
    assert_allclose(fit.transform(study.subset(is_new), covariates=TABLE), expected, atol=1e-6)
    with pytest.raises(ls.InputError, match="takes a DataFrame of scores"):
        fit.plot.rows(projected=study)


def test_the_command_refuses_to_project_with_covariates(tmp_path, capsys):
    path = str(write(tmp_path / "study", X))
    assert main(["pca", path, "--batches", "family", "--project", path]) == 2
    assert "covariates" in capsys.readouterr().err


def test_outlier_rounds_may_remove_a_whole_batch(tmp_path):
    x, batch = np.random.default_rng(0).normal(size=(150, 400)), list("aa" + "bc" * 74)
    x[0] += 5
    x[7, :200] += 4 * (-1) ** np.arange(200)
    fit = ls.pca_without_outliers(x, 2, covariates=batch)
    assert sorted(fit.removed_outliers.index) == [0, 1, 7]
    assert fit.supplementary.rows.coordinates["PC1"].isna().tolist() == [True, True, False]
    rest = np.delete(x, [0, 1, 7], 0), np.delete(batch, [0, 1, 7])
    assert_allclose(fit.eigenvalues, ls.pca(rest[0], 2, covariates=rest[1]).eigenvalues)
    fit.plot.rows()
    fit.save(tmp_path / "model")
    assert len(ls.load(tmp_path / "model").removed_outliers) == 3


def test_shrinkage_allows_for_many_batches():
    rng, batch = np.random.default_rng(0), pd.Series(np.arange(2400) % 100, dtype="category")
    x = np.outer(rng.choice([-1, 1], 2400), rng.normal(0, 0.3, 1000))
    x += rng.normal(size=x.shape)
    fit = ls.pca(x[:400], 1, scale=False, covariates=batch[:400])
    scores = fit.transform(x[400:], covariates=batch[400:], correct_shrinkage=True)
    assert scores.std() == pytest.approx(fit.variance["sd"].iloc[0], rel=0.08)
