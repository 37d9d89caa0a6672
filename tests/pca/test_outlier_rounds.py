"""Rounds of outlier removal, against a plain NumPy loop."""

import pickle

import numpy as np
import pandas as pd
import pytest

import loadstone as ls
from loadstone._cli.main import main
from plink_sets import simulate, standardized, write


@pytest.fixture(scope="module")
def counts():
    """Samples 5 and 9 have variants of their own. With one component, 5 hides 9."""
    counts = np.hstack([simulate(150, 500, populations=1, missing=0.02), np.zeros((150, 90))])
    counts[5, 500:560], counts[9, 560:] = 2, 2
    return counts


def by_numpy(counts, k, rounds=5):
    kept, removed = np.arange(len(counts)), []
    for number in range(1, rounds + 2):
        z = standardized(counts[kept][:, np.nanstd(counts[kept], axis=0) > 0])
        u, s, _ = np.linalg.svd(z, full_matrices=False)
        is_far = np.abs(u[:, :k]) * np.sqrt(len(u)) > 6
        if number > rounds or not is_far.any():
            break
        rows = is_far.any(axis=1)
        firsts = zip(kept[rows], is_far[rows].argmax(axis=1), strict=True)
        removed += [(f"s{row}", number, axis + 1) for row, axis in firsts]
        kept = kept[~rows]
    return removed, s**2 / (len(u) - 1)


@pytest.mark.parametrize(("searched", "rounds", "count"), [(1, 5, 2), (10, 5, 2), (1, 1, 1)])
def test_each_round_has_its_own_frequencies(counts, tmp_path, searched, rounds, count):
    genotypes = ls.Genotypes(write(tmp_path / "study", counts))
    fit = ls.pca_without_outliers(genotypes, 3, outlier_components=searched, rounds=rounds)
    removed, eigenvalues = by_numpy(counts, searched, rounds)
    assert len(removed) == count
    assert list(fit.removed_outliers[["round", "component"]].itertuples(name=None)) == removed
    np.testing.assert_allclose(fit.eigenvalues, eigenvalues[:3], rtol=1e-9)
    assert fit.n_obs == len(fit.scores) == 150 - count
    assert ("outliers may remain" in repr(fit)) == (rounds == 1)
    refit = ls.pca(genotypes.subset(fit.scores.index), 3)
    pd.testing.assert_frame_equal(ls.tracy_widom(fit).table, ls.tracy_widom(refit).table)


def test_the_record_survives_but_not_without_the_rows(counts, tmp_path):
    fit = ls.pca_without_outliers(ls.Genotypes(write(tmp_path / "study", counts)), 3)
    fit.save(tmp_path / "all")
    for other in ls.load(tmp_path / "all"), pickle.loads(pickle.dumps(fit)), fit.flip("PC1"):
        pd.testing.assert_frame_equal(other.removed_outliers, fit.removed_outliers)
        assert "Removed outliers" in repr(other)
    fit.save(tmp_path / "bare", rows=False)
    fit.export(tmp_path / "report.html", individuals=False)
    for text in repr(ls.load(tmp_path / "bare")), (tmp_path / "report.html").read_text("utf-8"):
        assert "Outliers removed" in text
        assert ">s5<" not in text
        assert "'s5'" not in text


def test_weights_incomplete_and_supplementary_rows_keep_their_places():
    data = np.random.default_rng(0).standard_normal((200, 5))
    data[3, 0], data[[10, 20]] = np.nan, 50
    options = {"missing": "listwise", "supplementary_rows": [10], "row_weights": np.ones(199)}
    fit = ls.pca_without_outliers(data, 2, scores=False, **options)
    assert fit.removed_outliers.index.tolist() == [20]
    expected = ls.pca(np.delete(data, [3, 10, 20], axis=0), 2).eigenvalues
    np.testing.assert_allclose(fit.eigenvalues, expected)


def test_clean_data_loses_nothing(tmp_path):
    data = ls.datasets.usarrests()
    ls.pca_without_outliers(data).save(tmp_path / "model")
    fit = ls.load(tmp_path / "model")
    assert fit.removed_outliers.empty
    pd.testing.assert_frame_equal(fit.scores, ls.pca(data).scores)


@pytest.mark.parametrize(
    "option", [{"rounds": 0}, {"threshold": np.nan}, {"outlier_components": 0}]
)
def test_bad_rules_are_refused(option):
    with pytest.raises(ls.InputError, match=next(iter(option))):
        ls.pca_without_outliers(ls.datasets.usarrests(), **option)


def test_the_command(tmp_path, capsys):
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((200, 5))).add_prefix("x")
    data.iloc[20] = 9.5
    data.to_csv(path := str(tmp_path / "data.csv"), index=False)
    assert main(["pca", path, "--remove-outliers", "--threshold", "5"]) == 0
    assert "Removed outliers" in capsys.readouterr().out
    assert main(["pca", path, "--rounds", "2"]) == 1
