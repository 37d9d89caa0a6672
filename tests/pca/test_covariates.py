"""A fit with covariates is that of explicit least-squares residuals, on every route and storage."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import loadstone as ls
from reference import assert_keeps_promises, standardized, with_spectrum
from storages import STORAGES, counts

SOLVERS = ["auto", "covariance", "gram", "lanczos", "qr"]
KINDS = {
    "dense": lambda x: x,
    "Fortran": np.asfortranarray,
    "csr": sp.csr_array,
    "csc": sp.csc_array,
    "dask": lambda x: da.from_array(x, (130, -1)),
}


def sheet(n, batches=7, seed=1):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "depth": rng.normal(size=n),
            "batch": [f"b{g}" for g in rng.permutation(n) % batches],
            "site": pd.Categorical(rng.integers(3, size=n)),
        }
    )


def design_of(table):
    return np.column_stack([np.ones(len(table)), pd.get_dummies(table).to_numpy(float)])


def residuals(x, table, weights=None, fitted=slice(None)):
    """Refine the least-squares solution with residuals in extended precision."""
    design, r = design_of(table), np.asarray(x, np.longdouble)
    root = np.sqrt(np.ones(len(x)) if weights is None else weights)[fitted, np.newaxis]
    inverse = np.linalg.pinv(design[fitted] * root, 1e-11)
    for _ in range(3):
        r = r - design.astype(np.longdouble) @ (inverse @ (r[fitted].astype(float) * root))
    return r.astype(float)


def assert_same(fit, expected, tolerance=1e-8):
    np.testing.assert_allclose(fit.eigenvalues, expected.eigenvalues, rtol=1e-9)
    np.testing.assert_allclose(fit.scale, expected.scale, rtol=1e-10)
    np.testing.assert_allclose(fit.scores, expected.scores, atol=tolerance)
    np.testing.assert_allclose(fit.rows.distance, expected.rows.distance, atol=tolerance)


@pytest.mark.parametrize("storage", STORAGES)
def test_every_storage_gives_the_fit_of_explicit_residuals(storage, tmp_path):
    x, table = counts(300, 70), sheet(300)
    data, given = STORAGES[storage](x, tmp_path), {name: table[name].array for name in table}
    fit = ls.pca(data, 4, covariates=given, threads=1)
    assert_same(fit, ls.pca(residuals(x, table), 4))
    np.testing.assert_allclose(fit.transform(data, covariates=given), fit.scores, atol=1e-9)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(300, 90), (90, 260)])
@pytest.mark.parametrize("case", ["mild", "one column", "all columns", "float32", "float32, all"])
def test_every_route_keeps_the_promise(case, shape, kind, solver):
    (n, p), single = shape, "float32" in case
    x, table = counts(n, p), sheet(n)
    if case == "one column":
        x[:, 5] += 1e5 * table["depth"]
    if "all" in case:
        x += design_of(table) @ np.random.default_rng(2).normal(0, 1e3, (12, p))
    x = x.astype(np.float32) if single else x
    for scale in False, True:
        fit = ls.pca(KINDS[kind](x), 4, covariates=table, scale=scale, solver=solver, threads=1)
        z = standardized(residuals(x, table), scale)
        assert_keeps_promises(fit, z, single)
        np.testing.assert_allclose(fit.rows.distance, np.linalg.norm(z, axis=1), rtol=1e-5)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("kind", ["dense", "csr", "dask"])
def test_small_eigenvalues_are_resolved(kind, solver):
    table = sheet(300)
    x = with_spectrum(300, 80, np.geomspace(1, 1e-9, 6))
    x += design_of(table) @ np.random.default_rng(2).normal(0, 0.1, (12, 80))
    fit = ls.pca(KINDS[kind](x), 6, covariates=table, scale=False, solver=solver, threads=1)
    assert_keeps_promises(fit, residuals(x, table))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_column_that_the_covariates_determine_is_constant(kind, dtype):
    x, table = counts(300, 40), sheet(300)
    x[:, 1], x[:, 2] = 1e3 + 0.3 * table["depth"], table["batch"] == "b2"
    with pytest.warns(ls.FitWarning, match="given the covariates, in columns 1 and 2"):
        fit = ls.pca(KINDS[kind](x.astype(dtype)), 3, covariates=table)
    r = residuals(x, table)
    r[:, 1:3] = 0
    assert_keeps_promises(fit, standardized(r, True), dtype is np.float32)
    assert not fit.loadings.iloc[1:3].any(axis=None)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("missing", ["mean", "listwise"])
@pytest.mark.parametrize("shape", [(300, 40), (60, 90)])
def test_weights_scales_and_missing_values(kind, missing, shape):
    (n, p), rng = shape, np.random.default_rng(3)
    x, table = counts(n, p) + rng.normal(size=shape) * (rng.random(shape) < 0.3), sheet(n, 4)
    x[rng.integers(n, size=9), rng.integers(p, size=9)] = np.nan
    weights, is_missing = rng.uniform(0.2, 3, n), np.isnan(x)
    weights[:3] = 0
    means = np.nansum(x * weights[:, None], axis=0) / (weights @ ~is_missing)
    used = weights * (~is_missing.any(axis=1) if missing == "listwise" else 1)
    r = residuals(np.where(is_missing, means, x), table, used)
    r[is_missing & (missing == "listwise")] = np.nan
    for scale in True, rng.uniform(1, 2, p):
        options = {"row_weights": weights, "missing": missing, "scale": scale}
        options["column_weights"] = np.linspace(1, 2, p)
        fit = ls.pca(KINDS[kind](x), 3, covariates=table, **options)
        assert_same(fit, ls.pca(r, 3, **options))
        np.testing.assert_allclose(
            fit.transform(KINDS[kind](x), covariates=table), fit.scores, atol=1e-9
        )


def test_listwise_deletion_covers_the_covariates():
    x, table = counts(200, 20), sheet(200)
    table.loc[4, "depth"], table.loc[9, "batch"] = np.nan, None
    with pytest.raises(ls.InputError, match="covariates 'depth' and 'batch', in rows 4 and 9"):
        ls.pca(x, 3, covariates=table)
    fit, kept = ls.pca(x, 3, covariates=table, missing="listwise"), table.notna().all(axis=1)
    expected = ls.pca(residuals(x[kept], table[kept]), 3)
    np.testing.assert_allclose(fit.scores[kept], expected.scores, atol=1e-9)
    assert fit.scores[~kept].isna().all(axis=None)


@pytest.mark.parametrize("kind", KINDS)
def test_hundreds_of_batches_and_collinear_covariates(kind):
    x, table = counts(900, 30) + (np.arange(900)[:, None] % np.arange(2, 32) == 0), sheet(900, 300)
    table.loc[0, "batch"] = "alone"
    expected = ls.pca(residuals(x, table), 3)
    table = table.assign(twice=2 * table["depth"] + 5, one=1.0, donor=table["batch"].str[:2])
    fit = ls.pca(KINDS[kind](x), 3, covariates=table)
    assert_same(fit, expected, 1e-6)
    assert fit.rows.distance[0] == 0
    with pytest.raises(ls.InputError, match="collinear"):
        fit.transform(x, covariates=table.assign(twice=0.0))


def test_large_offsets_cost_no_accuracy():
    x, table = counts(200, 20), sheet(200).assign(depth=np.arange(200.0))
    fit = ls.pca(x + 1e8, 3, covariates=table.assign(depth=table["depth"] + 1.7e9))
    assert_same(fit, ls.pca(residuals(x, table), 3))


@pytest.mark.parametrize("kind", ["dense", "csr"])
def test_components_beyond_the_residuals_rank_are_zero(kind):
    x, table = np.random.default_rng(0).normal(size=(30, 50)), sheet(30)
    fit = ls.pca(KINDS[kind](x), covariates=table)
    assert (fit.eigenvalues > 0).sum() == 30 - 10
    assert_keeps_promises(fit, standardized(residuals(x, table), True))


@pytest.fixture(scope="module")
def study():
    """Labelled data and covariates, their residuals on the first 150 rows, and a fit of those."""
    index = pd.Index([f"s{i}" for i in range(200)])
    table = sheet(200).set_axis(index)
    rng = np.random.default_rng(4)
    x = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 12)) + rng.normal(size=(200, 12))
    x = pd.DataFrame(x + design_of(table) @ rng.normal(size=(12, 12)), index).add_prefix("v")
    r = pd.DataFrame(residuals(x, table, fitted=slice(150)), index, x.columns)
    return x, table, r, ls.pca(x[:150], 3, covariates=table[::-1]), ls.pca(r[:150], 3)


def test_new_rows_are_scored_by_their_own_covariates(study, tmp_path):
    x, table, r, fit, plain = study
    shuffled = table.iloc[::-1, ::-1].assign(unused=1)
    for ours, theirs in (fit, plain), (fit.rotate("promax"), plain.rotate("promax")):
        ours.save(tmp_path / "model", rows=False)
        expected = theirs.transform(r[150:])
        np.testing.assert_allclose(ours.scores, theirs.scores, atol=1e-9)
        for model in ours, ls.load(tmp_path / "model"):
            scores = model.transform(x[150:], covariates=shuffled)
            pd.testing.assert_frame_equal(scores, expected, atol=1e-9)
            for own in table.iloc[170], table.iloc[170].to_dict(), list(table.iloc[170]), table:
                one = model.transform(x.iloc[170], covariates=own)
                np.testing.assert_allclose(one, expected.iloc[20], atol=1e-9)
            with pytest.raises(ls.InputError, match="covariates="):
                model.transform(x[150:].to_numpy())
        partial = ours.transform(x.iloc[150:, 2:], covariates=table, missing="available")
        expected = theirs.transform(r.iloc[150:, 2:], missing="available")
        np.testing.assert_allclose(partial, expected, atol=1e-7)


def test_the_manifest_does_not_let_a_reader_score(study, tmp_path):
    import json
    import zipfile

    study[3].save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as file:
        assert json.loads(file.read("manifest.json"))["scoring"] is None


def test_the_summary_gives_the_covariates_and_their_share(study):
    x, _, r, fit, _ = study
    share = 1 - (r[:150].var() / x[:150].var()).mean()
    text = " ".join(str(fit.summary()).split())
    assert "'depth', 'batch' (7 categories), 'site' (3 categories)" in text
    assert f"{share:.1%} of the variance" in text
    np.testing.assert_allclose(fit.mean, x[:150].mean())


def test_all_components_rebuild_the_rows(study):
    x, table, *_ = study
    fit = ls.pca(x, covariates=table)
    pd.testing.assert_frame_equal(fit.inverse_transform(fit.scores, covariates=table), x)


@pytest.mark.parametrize("kind", ["dense", "csr"])
def test_supplementary_rows_and_columns(study, kind):
    x, table, r, *_ = study
    extra = pd.DataFrame({"age": np.arange(200.0) % 17, "kind": list("abcde") * 40})
    options = {"supplementary_rows": np.arange(200) >= 150, "supplementary_columns": extra}
    ours = ls.pca(KINDS[kind](x.to_numpy()), 3, covariates=table, **options).supplementary
    theirs = ls.pca(r.to_numpy(), 3, **options).supplementary
    for part in "rows", "variables", "categories":
        for name in "coordinates", "cos2":
            tables = (getattr(getattr(side, part), name) for side in (ours, theirs))
            np.testing.assert_allclose(*tables, atol=1e-9)


def test_outlier_limits_allow_for_the_error_of_many_effects():
    rng, table = np.random.default_rng(5), sheet(4600, 100)
    table["batch"] = pd.Categorical(np.arange(4600) % 100)
    x = rng.normal(size=(4600, 2)) @ rng.normal(size=(2, 30)) + rng.normal(size=(4600, 30))
    x += design_of(table) @ rng.normal(size=(105, 30))
    flags = ls.pca(x[:600], 2, covariates=table[:600]).outliers(x[600:], covariates=table[600:])
    assert 0.025 < flags["q_outlier"].mean() < 0.08
    assert 0.025 < flags["t2_outlier"].mean() < 0.08


def test_what_cannot_be_done_is_refused(study):
    x, table, _, fit, plain = study
    wide = ls.pca(x[:12], 2, covariates=table["depth"], solver="gram").rotate()
    for message, call in {
        "lacks column 'site'": lambda: fit.transform(x, covariates=table.iloc[:, :2]),
        "'batch' has value 'new'": lambda: fit.transform(x, covariates=table.assign(batch="new")),
        "missing in covariate": lambda: fit.transform(x, covariates=table.assign(depth=np.nan)),
        "must hold numbers": lambda: fit.transform(x, covariates=table.assign(depth="deep")),
        "infinite": lambda: ls.pca(x, covariates=table.assign(depth=np.inf)),
        "has 3 covariates": lambda: fit.transform(x, covariates=np.ones(200)),
        "had no covariates": lambda: plain.transform(x, covariates=table),
        "regressed out": lambda: fit.outliers(x),
        "cannot be used without": lambda: fit.inverse_transform(fit.scores),
        "cannot be formed again": lambda: wide.residuals(x[:12]),
        "every resample": lambda: ls.bootstrap(x[:150], fit),
        "Pearson": lambda: ls.pca(x, covariates=table, correlation="spearman"),
        "same rows": lambda: ls.pca(x, covariates=table, missing="pairwise"),
        "intercept": lambda: ls.pca(x, covariates=table, center=False),
        "not a matrix": lambda: ls.pca(ls.correlation(x), covariates=table),
        "has 5 rows": lambda: ls.pca(x, covariates=np.ones(5)),
        "determine every column": lambda: ls.pca(x, covariates=x.index),
        "covariates determine": lambda: ls.pca(x, covariates=x),
        "not a column's name": lambda: ls.pca(x, covariates="batch"),
        "labels repeat": lambda: ls.pca(x.set_axis([0, 1] * 100), covariates=sheet(200)),
    }.items():
        with pytest.raises(ls.InputError, match=message):
            call()


@pytest.mark.parametrize("solver", SOLVERS)
def test_genotypes_keep_their_scale_by_allele_frequency(solver, tmp_path):
    n, p, rng, table = 120, 700, np.random.default_rng(6), sheet(120)
    frequencies = rng.uniform(0.2, 0.8, (4, p))[rng.integers(4, size=n)]
    x = np.where(rng.random((n, p)) < 0.02, np.nan, rng.binomial(2, frequencies))
    codes = np.array([3, 2, 0, 1])[np.nan_to_num(x, nan=3).astype(int)]
    packed = (codes.T.reshape(p, -1, 4) << np.arange(0, 8, 2)).sum(axis=2).astype(np.uint8)
    (tmp_path / "g.bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    (tmp_path / "g.bim").write_text("".join(f"1 v{j} 0 {j + 1} A C\n" for j in range(p)))
    (tmp_path / "g.fam").write_text("".join(f"s{i} s{i} 0 0 0 -9\n" for i in range(n)))
    genotypes = ls.Genotypes(tmp_path / "g.bed")
    named = table.set_axis(genotypes.index)[::-1]
    fit, f = ls.pca(genotypes, 3, covariates=named, solver=solver), np.nanmean(x, axis=0) / 2
    z = residuals(np.where(np.isnan(x), 2 * f, x), table) / np.sqrt(2 * f * (1 - f))
    assert_keeps_promises(fit, z)
    np.testing.assert_allclose(fit.rows.distance, np.linalg.norm(z, axis=1), rtol=1e-10)
    scores = fit.transform(genotypes, covariates=named, missing="mean")
    np.testing.assert_allclose(scores, z @ fit.eigenvectors, atol=1e-9)


@pytest.mark.parametrize(("p", "batches"), [(1000, 100), (20, 50)])
def test_corrected_new_rows_have_the_spread_of_fitted_ones(p, batches):
    rng, n, ratios = np.random.default_rng(0), 200, []
    batch = np.arange(1000) % batches
    for _ in range(40):
        x = rng.normal(size=(1000, p)) * np.r_[8, 5, np.ones(p - 2)]
        x += rng.normal(size=(batches, p))[batch]
        fit = ls.pca(x[:n], 2, scale=False, covariates=pd.Categorical(batch[:n]))
        new = fit.transform(x[n:], covariates=pd.Categorical(batch[n:]), correct_shrinkage=True)
        ratios.append(new.std(axis=0) / fit.scores.std().to_numpy())
    np.testing.assert_allclose(np.mean(ratios, axis=0), 1, atol=0.05)  # Four standard errors


def test_calls_that_take_no_covariates_say_what_to_do(tmp_path):
    x, table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 6))), sheet(60)
    fit = ls.pca(x, 2, covariates=table)
    with pytest.raises(ls.InputError, match="DataFrame of scores"):
        fit.plot.rows(projected=x)
    fit.plot.rows(projected=fit.transform(x, covariates=table, correct_shrinkage=True))
    fit.save(tmp_path / "model", rows=False)
    for data in None, x:
        with pytest.raises(ls.InputError, match="with covariates it cannot be formed"):
            ls.load(tmp_path / "model").rotate().residuals(data)
