"""Every analysis points out undeclared codes once, and its result remembers them."""

import warnings

import numpy as np
import pandas as pd
import pytest

import loadstone as ls
from loadstone._cli.main import main

RNG = np.random.default_rng(0)
ANSWERS = (3.5 + RNG.normal(size=(300, 1)) + RNG.normal(size=(300, 6))).round().clip(1, 6)
CODED = pd.DataFrame(ANSWERS, columns=list("abcdef"), copy=True)
CODED.iloc[:3, 0], CODED.iloc[3:6, 1] = 99, -999
FITS = {"pca": lambda data: ls.pca(data, 2), "fa": lambda data: ls.fa(data, 1)}
RULES = {
    "retention": lambda data: ls.retention(data, iterations=20),
    "parallel": lambda data: ls.parallel_analysis(data, iterations=20),
    "vss": lambda data: ls.vss(data, 2),
}
MATRICES = {"correlation": ls.correlation, "covariance": ls.covariance}


def warned(call, data):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call(data)
    return result, [w for w in caught if "far from" in str(w.message)]


@pytest.mark.parametrize("name", FITS | RULES | MATRICES)
def test_each_call_warns_once(name):
    call = (FITS | RULES | MATRICES)[name]
    result, (warning,) = warned(call, CODED)
    assert warning.filename == __file__
    assert str(result).count("-999 and 99") == 1
    assert not warned(call, ANSWERS)[1]


@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize("name", FITS | RULES)
def test_the_warning_outlasts_a_matrix_and_a_file(name, matrix, tmp_path):
    result, caught = warned((FITS | RULES)[name], warned(MATRICES[matrix], CODED)[0])
    assert len(caught) == 1
    if name in FITS:
        result.save(tmp_path / "model")
        result = ls.load(tmp_path / "model").rotate()
    assert str(result).count("-999 and 99") == 1


@pytest.mark.parametrize("command", ["pca", "fa -k 1", "retention --iterations 20"])
def test_the_command_line_prints_it_once(command, tmp_path, capsys):
    CODED.to_csv(tmp_path / "data.csv", index=False)
    name, *options = command.split()
    assert main([name, str(tmp_path / "data.csv"), *options]) == 0
    assert "".join(capsys.readouterr()).count("-999 and 99") == 1
