"""Undeclared codes for missing values are found, and ordinary values are not taken for them."""

import dask.array as da
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import loadstone as ls
from loadstone._data import read_rows
from loadstone._data.far_codes import describe_far_codes, find_far_codes

KINDS = {
    "1 to 6": lambda rng, shape: rng.normal(3.5, 1.5, shape).round().clip(1, 6),
    "1 to 7": lambda rng, shape: rng.normal(4, 1.5, shape).round().clip(1, 7),
    "1 to 9": lambda rng, shape: rng.integers(1, 10, shape),
    "0 to 10": lambda rng, shape: rng.normal(3, 2.5, shape).round().clip(0, 10),
    "0 to 100": lambda rng, shape: (100 * rng.beta(1, 3, shape)).round(),
    "-3 to 3": lambda rng, shape: rng.integers(-3, 4, shape),
    "signs": lambda rng, shape: rng.choice([-1, 1], shape),
    "genotypes": lambda rng, shape: rng.binomial(2, 0.3, shape),
    "normal": lambda rng, shape: rng.normal(size=shape),
    "clipped": lambda rng, shape: rng.normal(0, 0.6, shape).clip(-1, 1),
    "lognormal": lambda rng, shape: rng.lognormal(1, 1, shape).round(1),
    "counts": lambda rng, shape: rng.negative_binomial(0.5, 0.2, shape),
    "zero-inflated": lambda rng, shape: rng.poisson(6, shape) * (rng.random(shape) < 0.15),
}


def cells_found(data, **options):
    found = find_far_codes(read_rows(data), 1, **options)
    return dict(zip(zip(found.columns, found.codes, strict=True), found.counts, strict=True))


def cells_planted(x, codes):
    return {(j, c): n for c in codes for j, n in enumerate((x == c).sum(axis=0)) if n}


@pytest.mark.parametrize("share", [0, 0.02, 0.6])
@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        ("1 to 6", [9, 99]),
        ("1 to 6", [9, 8]),
        ("1 to 6", [97, 98, 99]),
        ("1 to 6", [-1]),
        ("1 to 7", [9]),
        ("-3 to 3", [-9]),
        ("0 to 100", [999, -99]),
        ("genotypes", [9]),
        ("normal", [-999.9]),
        ("lognormal", [9999]),
    ],
)
def test_planted_codes_are_counted(kind, codes, share):
    rng = np.random.default_rng(0)
    x = KINDS[kind](rng, (300, 14)).astype(float)
    x = np.where(rng.random(x.shape) < share, rng.choice(codes, x.shape), x)
    x[rng.random(x.shape) < 0.05] = np.nan
    x[250, 3] = codes[0]
    assert cells_found(x) == cells_planted(x, codes)
    assert cells_found(np.asfortranarray(x, np.float32)) == cells_planted(x, codes)


@pytest.mark.parametrize("kind", KINDS)
def test_ordinary_data_raises_few_alarms(kind):
    rng = np.random.default_rng(0)
    shapes = [(20, 4), (50, 10), (400, 25), (30, 300)] * 25
    assert sum(bool(cells_found(KINDS[kind](rng, shape))) for shape in shapes) <= 2


def test_minus_one_below_a_scale_from_zero():
    rng = np.random.default_rng(0)
    x = np.where(rng.random((300, 8)) < 0.05, -1, KINDS["0 to 10"](rng, (300, 8)))
    assert cells_found(x) == cells_planted(x, [-1])


def test_a_column_that_has_the_code_as_data_is_not_named():
    rng = np.random.default_rng(0)
    x = np.c_[KINDS["1 to 6"](rng, (300, 2)), KINDS["1 to 9"](rng, (300, 1))]
    x[:5, 0] = 9
    assert cells_found(x) == {(0, 9): 5}
    assert not cells_found(ls.Observations(x, missing_value=9))


def test_large_data_is_sampled(tmp_path):
    rng = np.random.default_rng(0)
    x = KINDS["genotypes"](rng, (20_000, 30)).astype(float)
    x[3000, 4] = 99
    assert not cells_found(x)
    assert cells_found(x, read_all=True) == {(4, 99): 1}
    x[::100] = 99
    assert cells_found(x) == cells_planted(x, [99])
    with h5py.File(tmp_path / "x.h5", "w") as file:
        for data in scipy.sparse.csr_array(x), file.create_dataset("x", data=x):
            (warning,) = describe_far_codes(find_far_codes(read_rows(data), 1), None)
            assert "at least" in warning
            assert cells_found(data, read_all=True) == cells_planted(x, [99])
    assert not cells_found(da.from_array(x))


def test_the_warning_names_codes_columns_and_remedy():
    frame = pd.DataFrame(KINDS["1 to 6"](np.random.default_rng(0), (200, 3)), columns=list("abc"))
    frame.loc[:3, "a"], frame.loc[7, "c"] = 9, 99
    (warning,) = describe_far_codes(find_far_codes(read_rows(frame), 1), frame.columns)
    assert warning.code == "far_codes"
    assert "9 and 99 lie far from the other values in columns 'a' and 'c' (5 cells)" in warning
    assert "ls.Observations(data, missing_value=[9, 99])" in warning
