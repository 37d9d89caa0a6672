"""A table of correlations or covariances is never analysed as rows, and rows are not refused."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import loadstone as ls
from loadstone._data import read_rows


def table(p, kind="corr", seed=0):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(300, p)) + rng.normal(size=(300, 1))) * rng.uniform(1, 5, p)
    return getattr(pd.DataFrame(x).add_prefix("v"), kind)().round(2)


def refusal(data):
    with pytest.raises(ls.InputError, match=r"ls\.Correlation") as caught:
        read_rows(data)
    return str(caught.value)


@pytest.mark.parametrize("kind", ["corr", "cov"])
@pytest.mark.parametrize("p", [4, 6, 30, 250])
class TestRefused:
    @pytest.mark.parametrize("factor", [-1, 1.2, 100, np.nan])
    def test_a_typo_is_named(self, p, kind, factor):
        matrix = table(p, kind)
        matrix.iloc[1, 2] *= factor
        assert "row 'v1', column 'v2'" in refusal(matrix)
        assert "row 1, column 2" in refusal(matrix.to_numpy())
        with pytest.raises(ls.InputError, match="row 'v1', column 'v2'"):
            ls.Covariance(matrix)

    @pytest.mark.parametrize("padding", [0, np.nan])
    def test_a_triangle_is_read_once_declared(self, p, kind, padding):
        full, declare = table(p, kind), ls.Correlation if kind == "corr" else ls.Covariance
        for diagonal in (0, -1) if kind == "corr" else (0,):
            lower = full.where(np.tri(p, k=diagonal, dtype=bool), padding)
            for triangle in lower, lower.T:
                assert "one triangle" in refusal(triangle)
                assert "extra" not in refusal(triangle)
                np.testing.assert_array_equal(declare(triangle).matrix, full)

    def test_margins_are_named(self, p, kind):
        matrix, rng = table(p, kind), np.random.default_rng(1)
        margins = pd.DataFrame(rng.uniform(1, 5, (2, p)).round(2), ["M", "SD"], matrix.columns)
        for rows in [matrix, margins], [margins, matrix]:
            assert "extra rows 'M' and 'SD';" in refusal(pd.concat(rows))
            assert "extra columns 'M' and 'SD';" in refusal(pd.concat(rows).T)
        both = pd.concat([matrix, margins]).assign(alpha=0.8)
        assert "extra rows 'M' and 'SD' and column 'alpha';" in refusal(both)
        with pytest.raises(ls.InputError, match="no column for rows 'M' and 'SD'"):
            ls.Correlation(both)


def test_other_faults():
    matrix, lower = table(6), np.tri(6, dtype=bool)
    assert "blank the triangle" in refusal(matrix.where(lower, table(6, seed=1)))
    assert "reliabilities" in refusal(matrix - 0.15 * np.eye(6))
    assert "reliabilities" in refusal((matrix - 0.15 * np.eye(6)).where(lower))
    assert "triangle" in refusal(scipy.sparse.csr_array(np.tril(matrix)))
    assert "row 0, column 1" in refusal([[1, 0.35, 0.52], [0.53, 1, 0.41], [0.52, 0.41, 1]])
    triangle = matrix.where(lower)
    triangle.iloc[4, 1] = 35
    assert "row 'v4', column 'v1' has 35" in refusal(triangle)
    triangle.iloc[1, 4] = 0.35
    assert "otherwise blank" in refusal(triangle)


ORDINARY = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "offset": lambda rng, shape: 1e8 + rng.integers(0, 3, shape),
    "tenths": lambda rng, shape: rng.random(shape).round(1),
    "counts": lambda rng, shape: rng.negative_binomial(0.5, 0.05, shape),
    "sparse": lambda rng, shape: rng.random(shape) * (rng.random(shape) < 0.4),
    "incomplete": lambda rng, shape: np.where(rng.random(shape) < 0.4, np.nan, rng.random(shape)),
    "clipped": lambda rng, shape: rng.normal(0.7, 0.3, shape).clip(0, 1).round(2),
    "binary": lambda rng, shape: rng.random(shape) < 0.3,
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_nearly_square_data_is_read(kind):
    rng = np.random.default_rng(0)
    for shape in [(5, 5), (6, 4), (5, 8), (8, 8), (12, 10), (40, 40)] * 20:
        read_rows(ORDINARY[kind](rng, shape))


def test_a_guttman_scale_is_read():
    read_rows(np.tri(12))
