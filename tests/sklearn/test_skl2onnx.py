"""Pipelines that hold our estimators, converted by skl2onnx and run by onnxruntime."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

import loadstone as ls
from loadstone.sklearn import PCA, FactorAnalysis

skl2onnx = pytest.importorskip("skl2onnx")
runtime = pytest.importorskip("onnxruntime")

CARS = ls.datasets.mtcars().to_numpy()
MODELS = {
    "alone": lambda: PCA(3),
    "whitened": lambda: make_pipeline(StandardScaler(), PCA(0.9, whiten=True)),
    "twice": lambda: make_pipeline(PCA(5), PCA(2, whiten=True)),
    "oblique": lambda: FactorAnalysis(2, rotation="oblimin"),
    "union": lambda: make_union(PCA(2), FactorAnalysis(2)),
    "columns": lambda: make_column_transformer((PCA(1), [0, 1, 2]), (PCA(2), [4, 5, 6])),
}


def run(model, rows, **options):
    file = skl2onnx.to_onnx(model, rows[:1], **options).SerializeToString()
    session = runtime.InferenceSession(file, providers=["CPUExecutionProvider"])
    return session.run(None, {"X": rows})[0]


@pytest.mark.parametrize("opset", [13, None])
@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-12), ("float32", 1e-5)])
@pytest.mark.parametrize("name", MODELS)
def test_transformers(name, dtype, tolerance, opset):
    model, rows = MODELS[name]().fit(CARS), CARS.astype(dtype)
    scores, expected = run(model, rows, target_opset=opset), model.transform(rows)
    assert scores.dtype == dtype
    assert_allclose(scores, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def test_a_regression_after_partial_fit():
    pca = PCA(3).partial_fit(CARS[:20, 1:]).partial_fit(CARS[20:, 1:])
    model = make_pipeline(pca, LinearRegression().fit(pca.transform(CARS[:, 1:]), CARS[:, 0]))
    rows = CARS[:, 1:].astype(np.float32)
    assert_allclose(run(model, rows).ravel(), model.predict(rows), rtol=1e-5)


def test_integers_with_large_means():
    rows = CARS.astype(np.int64) + 10**6
    model = PCA(2, whiten=True).fit(rows)
    assert_allclose(run(model, rows), model.transform(rows), atol=1e-5)


def test_a_wrong_width_is_refused():
    with pytest.raises(ls.InputError, match=r"\[None, 11\]"):
        run(PCA(2).fit(CARS), CARS[:, :5])


def test_importing_the_estimators_imports_no_onnx():
    code = "import sys, loadstone.sklearn; assert not {'onnx', 'skl2onnx'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
