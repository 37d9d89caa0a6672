"""Saves models, runs the built examples on them, and checks their answers against Python's.

Usage: python compare.py FOLDER_OF_THE_BUILT_EXAMPLES
"""

import io
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

import loadstone as ls


def run(example, *arguments, rows=()):
    text = "".join(" ".join(map(str, row)) + "\n" for row in np.asarray(rows, float).tolist())
    command = [Path(sys.argv[1]).resolve() / example, *map(str, arguments)]
    return subprocess.check_output(command, input=text, text=True)


def assert_same(text, expected, tolerance):
    np.testing.assert_allclose(np.loadtxt(io.StringIO(text)), expected, rtol=0, atol=tolerance)


# The four points correlate at 0.6, and the fifth is 2.5/√(5/3) out along each axis.
assert run("fit_pca") == f"eigenvalues 1.6 0.4\nfirst score {7.5**0.5:.6g}\n"

warnings.simplefilter("ignore", ls.FitWarning)  # the wines have a Heywood case
random = np.random.default_rng(0)
wine = ls.datasets.wine().select_dtypes("number")
gapped = wine.mask(random.random(wine.shape) < 0.03)
coded = gapped.fillna(-999)
wide = random.normal(size=(40, 2)) @ random.normal(size=(2, 90)) + random.normal(size=(40, 90))

for rows in (wine, gapped, wide):
    solution = ls.fa(rows, ls.parallel_analysis(rows, "factors").n_retained)
    assert_same(run("factor_analysis", rows.shape[1], rows=rows), solution.scores, 1e-6)

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "model"
    for model, rows in [
        (ls.pca(wine, 3), wine),
        (ls.pca(wine, 3).rotate("promax"), wine),
        (ls.pca(gapped, 3, missing="iterative"), gapped),
        (ls.pca(ls.Observations(coded, missing_value=-999), 3, missing="mean"), coded),
        (ls.fa(gapped, 3, score_method="tenberge"), gapped),
    ]:
        model.save(path)
        names, scores = run("score_rows", path, rows=rows).split("\n", 1)
        expected = model.transform(rows)
        assert names.split() == list(expected)
        assert_same(scores, expected, 1e-12)

    ls.pca(random.normal(size=(1000, 100)), 10).save(path)
    print(run("latency", path), end="")

for path in (Path(__file__).parents[2] / "tests" / "saved").glob("*.model"):  # of earlier releases
    model = ls.load(path)
    rows = random.normal(size=(5, len(model.loadings)))
    assert_same(run("score_rows", path, rows=rows).split("\n", 1)[1], model.transform(rows), 1e-12)

print("The C++ scores equal Python's.")
