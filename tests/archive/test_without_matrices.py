"""A model that is saved without its rows keeps no p × p matrix, and no array twice."""

import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose

import loadstone as ls
from saved_models import CARS, GAPPED

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.standard_normal((400, 2)) @ RANDOM.standard_normal((2, 90))
ROWS += RANDOM.standard_normal(ROWS.shape)
HOLED = np.where(RANDOM.random(ROWS.shape) < 0.001, np.nan, ROWS)
ITEMS = np.digitize(ROWS[:120, :6], [-2.5, 0, 2.5])
FITS = {
    "pearson": (ROWS, {}),
    "pairwise": (HOLED, {"missing": "pairwise"}),
    "mean": (HOLED, {"missing": "mean"}),
    "spearman": (ROWS, {"correlation": "spearman"}),
    "polychoric": (ITEMS, {"correlation": "polychoric"}),
}


def reloaded(fit, tmp_path):
    fit.save(tmp_path / "model", rows=False)
    with zipfile.ZipFile(tmp_path / "model") as file:
        arrays = [file.read(name) for name in file.namelist() if name.startswith("arrays/")]
    large = [array for array in arrays if len(array) > 100]
    assert len(set(large)) == len(large)
    assert max(map(len, arrays)) < 8 * 90 * 90 / 2
    return ls.load(tmp_path / "model")


@pytest.mark.parametrize("name", FITS)
def test_a_pca_keeps_its_statistics_and_notes(name, tmp_path):
    data, options = FITS[name]
    fit = ls.pca(data, 2, **options)
    loaded = reloaded(reloaded(fit, tmp_path).flip("PC1"), tmp_path)
    for convention in (None, "r"):
        ours, theirs = (one.rotate(convention=convention) for one in (loaded, fit))
        assert_allclose(ours.statistics, theirs.statistics)
        assert_allclose(ours.residuals(data), theirs.residuals(), atol=1e-12)
    assert ("smallest pair count" in str(loaded)) == (name == "pairwise")


@pytest.mark.parametrize("convention", [None, "r", "spss"])
@pytest.mark.parametrize("name", FITS)
def test_factors_get_their_residuals_from_the_rows(name, convention, tmp_path):
    data, options = FITS[name]
    fit = ls.fa(data, 1, convention=convention, **options)
    assert_allclose(reloaded(fit, tmp_path).residuals(data), fit.residuals(), atol=1e-12)


def test_residuals_say_what_they_need(tmp_path):
    loaded = reloaded(ls.fa(GAPPED, 2), tmp_path)
    with pytest.raises(ls.InputError, match=r"rows=False, so call residuals\(data\)"):
        loaded.residuals()
    with pytest.raises(ls.InputError, match="used 32 rows"):
        loaded.residuals(GAPPED[:25])
    with pytest.raises(ls.InputError, match=r"matrix that the PCA was given.*rows=False"):
        reloaded(ls.pca(ls.Correlation(CARS.corr(), 32), 2), tmp_path).rotate().residuals()
