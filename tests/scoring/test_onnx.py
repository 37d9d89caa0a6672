"""ONNX files, run by onnxruntime, against `transform`."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone as ls
import plink_sets
from loadstone._cli.main import main
from saved_models import CARS, GAPPED, GRADED

onnx = pytest.importorskip("onnx")
runtime = pytest.importorskip("onnxruntime")

WITH_EMPTY_ROW = np.vstack([GAPPED, np.full(11, np.nan)])
FITS = {
    "standardised": lambda: ls.pca(CARS, 3),
    "raw": lambda: ls.pca(CARS, scale=False, center=False),
    "listwise": lambda: ls.pca(GAPPED, 3, missing="listwise"),
    "pairwise": lambda: ls.pca(GAPPED, 3, missing="pairwise"),
    "mean": lambda: ls.pca(GAPPED, 3, missing="mean", column_weights=np.arange(1, 12)),
    "mean, uncentred": lambda: ls.pca(GAPPED, 3, missing="mean", center=False),
    "iterative": lambda: ls.pca(GAPPED, 3, missing="iterative"),
    "matrix": lambda: ls.pca(ls.covariance(CARS), 2),
    "rotated": lambda: ls.pca(GAPPED, 3, missing="iterative").rotate("promax"),
    "factors": lambda: ls.fa(GAPPED, 2),
    "spearman": lambda: ls.fa(CARS, 2, correlation="spearman", score_method="bartlett"),
}


@pytest.fixture
def exported(tmp_path):
    def export(fit, **options):
        (path,) = fit.export(tmp_path / "model.onnx", **options)
        return session_of(path)

    return export


def session_of(path):
    onnx.checker.check_model(file := onnx.load(path), full_check=True)
    assert [(opset.domain, opset.version) for opset in file.opset_import] == [("", 13)]
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    return runtime.InferenceSession(str(path), options, ["CPUExecutionProvider"])


def run(session, rows):
    return session.run(["scores"], {"X": np.ascontiguousarray(rows)})[0]


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-12), ("float32", 2e-6)])
@pytest.mark.parametrize("name", FITS)
def test_the_graph_scores_as_transform_does(name, dtype, tolerance, exported):
    fit, rows = FITS[name](), WITH_EMPTY_ROW.astype(dtype)
    refuses = name in ("standardised", "raw", "matrix")
    expected = fit.transform(rows, missing="listwise" if refuses else None)
    scores = run(session := exported(fit, dtype=dtype), rows)
    assert scores.dtype == dtype
    assert_allclose(scores, expected, rtol=0, atol=tolerance * np.nanmax(np.abs(expected)))
    assert run(session, rows[:0]).shape == (0, scores.shape[1])


@pytest.mark.parametrize("missing", ["available", "mean"])
@pytest.mark.parametrize("name", ["standardised", "factors"])
def test_another_rule_can_be_built_in(name, missing, exported):
    fit = FITS[name]()
    scores = run(exported(fit, missing=missing), WITH_EMPTY_ROW)
    assert_allclose(scores, fit.transform(WITH_EMPTY_ROW, missing=missing), atol=1e-10)


@pytest.mark.parametrize(("dtype", "mean", "tolerance"), [("f8", 1e12, 1e-12), ("f4", 1e6, 1e-5)])
def test_large_means_cost_no_digits(dtype, mean, tolerance, exported):
    rows = (np.random.default_rng(0).standard_normal((200, 6)) + mean).astype(dtype)
    fit = ls.pca(rows, 3)
    assert_allclose(run(exported(fit, dtype=dtype), rows), fit.transform(rows), atol=tolerance)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("missing", ["mean", "listwise", "iterative"])
def test_codes_count_as_missing(missing, dtype, exported):
    rows = GAPPED.fillna(-99.9).to_numpy(dtype, copy=True)
    rows[3, 3] = 777
    fit = ls.pca(ls.Observations(rows, [-99.9, 777, 1e300]), 2, missing=missing)
    assert_allclose(run(exported(fit, dtype=dtype), rows), fit.transform(rows), atol=1e-5)


@pytest.mark.parametrize("name", ["standardised", "mean", "iterative"])
def test_an_infinite_value_gives_no_finite_score(name, exported):
    rows = CARS.to_numpy(copy=True)[:2]
    rows[0, 4] = np.inf
    is_finite = np.isfinite(run(exported(FITS[name]()), rows))
    assert is_finite.tolist() == [[False] * 3, [True] * 3]


def test_whitening_and_shrinkage(exported):
    fit, rows = ls.pca(CARS, 3), CARS.to_numpy()
    assert_allclose(np.cov(run(exported(fit, whiten=True), rows).T), np.eye(3), atol=1e-12)
    scores = run(exported(fit, correct_shrinkage=True), rows)
    assert_allclose(scores, fit.transform(rows, correct_shrinkage=True), atol=1e-12)


@pytest.mark.parametrize("name", ["rotated", "factors", "spearman"])
def test_correlated_scores_are_whitened(name, exported):
    fit, rows = FITS[name](), CARS.to_numpy()
    expected = fit.transform(rows, whiten=True)
    assert_allclose(run(exported(fit, whiten=True), rows), expected, atol=1e-12)


def test_float32_resolves_small_variances(exported):
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    rows = (rng.normal(size=(300, 6)) * 0.1 ** np.arange(6) @ turn).astype("float32")
    fit = ls.pca(rows.astype(float), scale=False)
    scores = run(exported(fit, dtype="float32", whiten=True), rows)
    assert scores.dtype == np.float32
    assert_allclose(np.cov(scores.T), np.eye(6), atol=1e-6)
    assert_allclose(scores, fit.transform(rows, whiten=True), atol=1e-6)


KNOWN = pd.DataFrame(
    {
        "weight": CARS["wt"] + 1e6,
        "gearbox": CARS["am"].map({0: "automatic", 1: "manual"}),
        "cyl": CARS["cyl"].astype("category"),
        "site": "Detroit",
        "manual": CARS["am"],
    }
)
MEASURES = ["mpg", "disp", "hp", "drat", "qsec"]


def as_tensor(session, known):
    """Code covariates as a caller would, who has only the file."""
    columns = []
    for covariate in json.loads(session.get_modelmeta().custom_metadata_map["covariates"]):
        column, numbers = known[covariate["name"]], covariate["categories"]
        columns.append(column if numbers is None else column.astype(str).map(numbers))
    return np.column_stack(columns).astype(float)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("missing", ["listwise", "mean", "available"])
@pytest.mark.parametrize(
    "names", [["weight"], ["cyl"], list(KNOWN)], ids=["number", "group", "all"]
)
def test_covariates_are_a_second_input(names, missing, dtype, exported):
    fit = ls.pca(CARS[MEASURES], 2, covariates=KNOWN[names])
    rows = GAPPED[MEASURES].to_numpy(dtype)
    assert np.isnan(rows).any()
    for model in fit, fit.rotate("promax"):
        session = exported(model, dtype=dtype, missing=missing, whiten=True)
        (scores,) = session.run(None, {"X": rows, "covariates": as_tensor(session, KNOWN)})
        expected = model.transform(rows, covariates=KNOWN[names], missing=missing, whiten=True)
        assert_allclose(scores, expected, atol=1e-6 if dtype == "float32" else 1e-10)


@pytest.mark.parametrize("missing", ["error", "mean", "available"])
def test_refused_covariates_give_no_scores(missing, exported):
    session = exported(ls.pca(CARS[MEASURES], 2, covariates=KNOWN), missing=missing)
    known = as_tensor(session, KNOWN)[:7]
    assert known[:, 2].tolist() == CARS["cyl"][:7].tolist()
    known[np.arange(6), [0, 1, 2, 3, 4, 0]] = np.nan, 3, 5, 2, 0.5, np.inf
    (scores,) = session.run(None, {"X": CARS[MEASURES].to_numpy()[:7], "covariates": known})
    assert np.isfinite(scores).any(axis=1).tolist() == [False] * 6 + [True]


def test_genotypes_are_counts_of_the_named_alleles(exported, tmp_path):
    counts = plink_sets.simulate(40, 100, missing=0.1)
    genotypes = ls.Genotypes(plink_sets.write(tmp_path / "set", counts, alleles=["GT"] * 100))
    session = exported(fit := ls.pca(genotypes, 2))
    assert json.loads(session.get_modelmeta().custom_metadata_map["counted_alleles"]) == ["G"] * 100
    assert_allclose(run(session, counts), fit.transform(genotypes), atol=1e-9)


def test_the_metadata_names_columns_and_levels(exported):
    data = GRADED.drop(columns="cyl")
    meta = exported(ls.pca(data, 2, missing="mean"), notes="From 1974").get_modelmeta()
    stored = {key: json.loads(text) for key, text in meta.custom_metadata_map.items()}
    assert stored["columns"] == data.columns.tolist()
    assert stored["scores"] == ["PC1", "PC2"]
    assert stored["categories"] == {"gear": {"few": 1, "some": 2, "many": 3}}
    assert meta.description == "From 1974"


def test_what_cannot_be_exported_is_refused(tmp_path):
    path, fit = tmp_path / "model.onnx", ls.pca(CARS, 2)
    for cause, call in {
        "fitted model": lambda: ls.correlation(CARS).export(path),
        "means": lambda: ls.pca(ls.Correlation(CARS.corr())).export(path),
        "score_method=None": lambda: ls.fa(CARS, 2, score_method=None).export(path),
        "dtype must be": lambda: fit.export(path, dtype="float16"),
        "too large for float32": lambda: ls.pca(CARS * 1e60).export(path, dtype="float32"),
        "only for an export to .onnx": lambda: fit.export(tmp_path / "a.csv", whiten=True),
        "would overwrite": lambda: fit.export(path, keep=[path]),
    }.items():
        with pytest.raises(ls.InputError, match=cause):
            call()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["pca", "fa"])
def test_the_command_line_writes_it(command, tmp_path):
    CARS.to_csv(file := tmp_path / "cars.csv", index=False)
    assert main([command, str(file), "-k", "2", "--out", str(tmp_path / "cars.onnx")]) == 0
    expected = getattr(ls, command)(pd.read_csv(file), 2).scores
    assert_allclose(run(session_of(tmp_path / "cars.onnx"), CARS), expected, atol=1e-8)
