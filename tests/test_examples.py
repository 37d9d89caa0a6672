"""Every example runs and prints R's numbers, and every call in "Coming from R" runs."""

import doctest
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"

# Lines that each script must print, and how many files it saves at least. The numbers are from the
# tutorials or, where they print none, from prcomp, princomp, psych 2.6.1 and FactoMineR 2.13.
EXPECTED = {
    "four_points": (["x 2.5 1.5", "PC1 4.0 2.0 0.8 0.8", "x 0.894 -0.447", "PC1 1.6"], 0),
    "usarrests": (["PC1 2.480 1.575 0.620", "Alabama -0.976 1.122"], 2),
    "svd": (["0.231 0.860", "PC2 1.173 1.173 1.173 1.192"], 4),
    "covariance_or_correlation": (["covariance PC1 5.48", "correlation PC1 4.50", "x5 0.07"], 0),
    "grades": (["Economics 0.866 0.0257", "English 0.0 78.868 21.132", "Alex NaN NaN NaN"], 5),
    "turtles": (["PC1 1.724", "PC1 2.941", "length 0.3372"], 2),
    "medical_school": (["RC1 2.5364", "RC1 2.5223", "RC1 2.5332", "RC1 1.000 0.288"], 5),
    "bfi": (["keeps 7 factors", "F1 2.512 0.090"], 3),
    "cereals": (["PC1 4.241", "PC3 1.177", "shelf 0.283"], 2),
    "nci60": (["PC1 775.816", "type 0.78 0.63 0.57 0.56 0.28"], 3),
    "wine": (["PC1 4.706", "Class 0.8 0.72 0.03"], 3),
    "boston": (["PC1 6.378", "medv -0.59 -0.49 0.26"], 2),
}


@pytest.fixture(autouse=True)
def headless():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "name", sorted({script.stem for script in EXAMPLES.glob("*.py")} - {"output"})
)
def test_example(name, tmp_path, monkeypatch, capsys):
    lines, files = EXPECTED[name]
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr("sys.argv", [name, str(tmp_path)])
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    printed = " ".join(capsys.readouterr().out.split())
    assert [line for line in lines if line not in printed] == []
    assert sum(file.stat().st_size > 0 for file in tmp_path.iterdir()) >= files
    assert f"({name}.py)" in (EXAMPLES / "README.md").read_text("utf-8")


def test_every_call_in_coming_from_r_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "coming-from-r.md").read_text("utf-8")
    page = page.partition("## Where the numbers differ")[0]
    names = {}
    for example in doctest.DocTestParser().get_examples(page):
        exec(example.source, names)
    last_cells = re.findall(r"(?m)\| ([^|]*) \|$", page)
    calls = re.findall("`(.*?)`", " ".join(last_cells))
    assert len(calls) > 100
    for call in calls:
        eval(call, names)
        plt.close("all")
