"""Saved models: whole, old, and damaged."""

import datetime
import json
import pickle
import zipfile
from contextlib import suppress
from decimal import Decimal
from uuid import UUID

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal

import loadstone as ls
import saved_models as saved
from saved_models import CARS, FOLDER, GAPPED, KEPT, Case

WIDE = np.random.default_rng(0).standard_normal((20, 60)) + np.arange(20)[:, np.newaxis] / 5
BINNED = CARS.assign(bin=pd.cut(CARS["wt"], 3).cat.as_unordered())
FITS = KEPT | {
    "array": Case(
        lambda: ls.pca(ls.Observations(WIDE, -9), 3, scale=np.arange(1, 61)),
        WIDE,
        saved.PCA,
        saved.PCA_ROWS,
    ),
    "no scores": Case(
        lambda: ls.pca(CARS, 0.9, scores=False, center=False), CARS, saved.PCA_WITHOUT_SCORES
    ),
    "pairwise": Case(
        lambda: ls.pca(GAPPED, 2, missing="pairwise"), GAPPED, saved.PCA, saved.PCA_ROWS
    ),
    "bins": Case(
        lambda: ls.pca(BINNED, 2, supplementary_columns=["bin"]),
        BINNED,
        saved.PCA + saved.CATEGORIES,
        (*saved.PCA_ROWS, saved.MEMBERSHIP),
    ),
    "matrix": Case(lambda: ls.pca(ls.Correlation(CARS.corr())), CARS, saved.PCA_OF_A_MATRIX),
    "factors of a matrix": Case(
        lambda: ls.fa(ls.Correlation(CARS.corr(), 32), 2, rotation=None),
        CARS,
        saved.SOLUTION_OF_A_MATRIX,
    ),
    "wide factors": Case(
        lambda: ls.fa(WIDE, 1, extraction="ml"), WIDE, saved.SOLUTION, ("scores",)
    ),
    "no factor scores": Case(
        lambda: ls.fa(CARS, 2, score_method=None), CARS, saved.SOLUTION_WITHOUT_WEIGHTS
    ),
    "target": Case(
        lambda: ls.fa(CARS, 2, rotation="target", target=np.eye(11, 2)),
        CARS,
        saved.SOLUTION,
        ("scores",),
    ),
}


def assert_same(ours, theirs, **tolerance):
    assert ours.keys() == theirs.keys()
    for name, table in theirs.items():
        assert_frame_equal(ours[name], table, obj=name, **tolerance)


@pytest.mark.parametrize("rows", [True, False])
@pytest.mark.parametrize("name", FITS)
def test_a_model_comes_back_whole(name, rows, tmp_path):
    case = FITS[name]
    fit = case.fit()
    fit.save(tmp_path / "model", rows=rows)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    loaded = ls.load(tmp_path / "model")
    assert type(loaded) is type(fit)
    assert hasattr(loaded, "scores") == (rows and "scores" in case.row_tables)
    expected = case.tables_of(fit, rows)
    assert_same(case.tables_of(loaded, rows), expected, rtol=1e-13, atol=1e-13)
    assert_same(case.tables_of(pickle.loads(pickle.dumps(loaded)), rows), expected)
    if rows:
        assert str(loaded) == str(fit)
    loaded.save(tmp_path / "again", rows=rows)
    assert_same(case.tables_of(ls.load(tmp_path / "again"), rows), expected)


def test_without_rows_nothing_of_them_is_kept(tmp_path):
    for name in ("pca", "factors"):
        KEPT[name].fit().save(tmp_path / "model", rows=False)
        assert b"Valiant" not in (stored := (tmp_path / "model").read_bytes())
        assert b"Fiat" not in stored
    ls.pca(np.random.default_rng(0).random((200_000, 4)), 2).save(tmp_path / "model", rows=False)
    assert (tmp_path / "model").stat().st_size < 100_000


def test_without_rows_nothing_of_supplementary_rows_is_kept(tmp_path):
    data = CARS.assign(group=pd.Categorical(["a", "b"] * 15 + ["a", "private"]))
    for count in (1, 2, 20):
        rows = data.index[-count:].tolist()
        fit = ls.pca(data, 2, supplementary_rows=rows, supplementary_columns=["group"])
        for model in (fit, fit.rotate()):
            model.save(tmp_path / "model", rows=False)
            stored = (tmp_path / "model").read_bytes()
            assert not [text for text in [*rows, "private"] if text.encode() in stored]


def test_without_rows_a_weighted_fit_does_not_pass_for_unweighted(tmp_path):
    ls.pca(WIDE, 2, row_weights=np.arange(1, 21)).save(tmp_path / "model", rows=False)
    ls.load(tmp_path / "model").rotate().save(tmp_path / "rotated")
    for model in (ls.load(tmp_path / "model").rotate(), ls.load(tmp_path / "rotated")):
        with pytest.raises(ls.InputError, match=r"weights.*rows=False"):
            model.residuals(WIDE)
        with pytest.raises(ls.InputError, match=r"weights.*rows=False"):
            ls.bootstrap(WIDE, model, iterations=20)


@pytest.mark.filterwarnings("ignore:Replicates left out")
def test_a_loaded_model_can_be_bootstrapped(tmp_path):
    for name in ("pca", "factors"):
        fit, data = KEPT[name].fit(), KEPT[name].data
        fit.save(tmp_path / "model")
        ours, theirs = (
            ls.bootstrap(data, one, iterations=20) for one in (ls.load(tmp_path / "model"), fit)
        )
        assert_frame_equal(ours.loadings.se, theirs.loadings.se)


def test_lazy_scores_are_saved(tmp_path):
    x = CARS.to_numpy()
    for fit in (ls.pca, ls.fa):
        fit(da.from_array(x, (10, -1)), 2).save(tmp_path / "model")
        np.testing.assert_allclose(ls.load(tmp_path / "model").scores, fit(x, 2).scores, atol=1e-6)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index(["a", "é", "\ud800", ""], dtype=object, name="text"),
        pd.Index(["a", None, "c", "d"], dtype="string"),
        pd.Index([1, "1", (2, "b"), None], tupleize_cols=False),
        pd.Index([datetime.date(2020, 1, 2), Decimal("1.10"), b"x", 1.5]),
        pd.Index([pd.NaT, pd.Period("2020Q1"), pd.Interval(0, 1.5, "both"), UUID(int=7)]),
        pd.Index([datetime.timedelta(200_000), pd.Timedelta(-1), "a", 1], dtype=object),
        pd.MultiIndex([pd.RangeIndex(2), pd.RangeIndex(2)], [[0, 0, 1, 1], [0, 1, 0, 1]]),
        pd.Index([0.1, np.nan, np.inf, -2]),
        pd.Index([True, False, True, True]),
        pd.Index(np.uint8([1, 2, 3, 4])),
        pd.Index([1, None, 3, 4], dtype="Int64"),
        pd.RangeIndex(10, 2, -2, name=("a", 1)),
        pd.date_range("2020-03-28", periods=4, tz="Europe/London"),
        pd.date_range("2020", periods=4, freq="h", tz="+05:30"),
        pd.to_datetime(["2020-01-01", None, "1999-01-01", "2021-01-01"]),
        pd.to_timedelta([1, 2, 3, 5], "s"),
        pd.period_range("2020Q1", periods=4, freq="Q"),
        pd.interval_range(0, 4, closed="left"),
        pd.CategoricalIndex(list("abba"), list("bac"), ordered=True, name="kind"),
        pd.MultiIndex.from_product([["a", "b"], [1, 2]], names=["x", None]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels(labels, tmp_path):
    ls.pca(pd.DataFrame(WIDE[:4, :4], labels, labels), 2).save(tmp_path / "model")
    loaded = ls.load(tmp_path / "model")
    assert_index_equal(loaded.scores.index, labels, exact=labels.nlevels == 1 or "equiv")
    assert_index_equal(loaded.loadings.index, labels, exact=labels.nlevels == 1 or "equiv")


def test_numpy_times_as_labels(tmp_path):
    labels = pd.Index([np.timedelta64(3, "ns"), np.datetime64("2020-01-02"), "a", 3], dtype=object)
    ls.pca(pd.DataFrame(WIDE[:4, :4], labels), 2).save(tmp_path / "model")
    expected = [pd.Timedelta(3), pd.Timestamp("2020-01-02"), "a", 3]
    assert ls.load(tmp_path / "model").scores.index.tolist() == expected


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "model").write_text("old")
    with pytest.raises(ls.InputError, match="label of type object"):
        ls.pca(CARS.set_axis([object() for _ in range(32)])).save(tmp_path / "model")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model", "old")]


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("name", KEPT)
def test_a_released_file_gives_the_numbers_that_its_release_did(name, version):
    path = FOLDER / f"{name}.{version}.model"
    found, expected = saved.as_stored(path), json.loads(path.with_suffix(".json").read_text())
    assert found.keys() == expected.keys()
    if version < 3 and "statistics" in expected:  # These follow from what was stored.
        stored = expected["statistics"]
        values = dict(zip(stored["index"], np.ravel(stored["values"]), strict=True))
        stored["index"] += ["srmr", "aic", "scaling_factor"]
        aic = values["chi_square"] - 2 * values["dof"]
        stored["values"] += [[values["rmsr"] * np.sqrt(55 / 66)], [aic], [np.nan]]
    for table, stored in expected.items():
        assert found[table]["index"] == stored["index"], table
        assert found[table]["columns"] == stored["columns"], table
        # A new rotation is iterated, and the other tables follow from the file by formulas.
        tolerance = 1e-6 if table.startswith("rotated") else 1e-10
        np.testing.assert_allclose(
            found[table]["values"], stored["values"], tolerance, tolerance, err_msg=table
        )


@pytest.fixture
def stored():
    return (FOLDER / "pca.1.model").read_bytes()


def rewritten(source, path, member, change):
    """Change a JSON member, and leave the ZIP sound."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            cells = old.read(name)
            new.writestr(name, json.dumps(change(json.loads(cells))) if name == member else cells)
    return path


def test_each_kind_of_bad_file_is_named(stored, tmp_path):
    def assert_refused(contents, message):
        (tmp_path / "bad").write_bytes(contents)
        with pytest.raises(ls.InputError, match=message):
            ls.load(tmp_path / "bad")

    for size in (0, 3, 40, 500, len(stored) // 2, len(stored) - 1):
        assert_refused(stored[:size], "is truncated")
    for at in (100, 3000, len(stored) // 2):
        assert_refused(stored[:at] + bytes([stored[at] ^ 1]) + stored[at + 1 :], "is corrupted")
    assert_refused(pickle.dumps(ls.pca(CARS)), "is not a loadstone model")
    np.savez(tmp_path / "other.npz", x=np.eye(2))
    assert_refused((tmp_path / "other.npz").read_bytes(), "is not a loadstone model")
    for change, message in ({"version": 4}, "is newer.*upgrade"), ({"format": "x"}, "is not a"):
        path = rewritten(
            FOLDER / "pca.1.model",
            tmp_path / "x",
            "manifest.json",
            lambda old, new=change: old | new,
        )
        assert_refused(path.read_bytes(), message)


@pytest.mark.parametrize(
    ("manifest", "method", "message"),
    [
        ({"manifest_version": 3}, zipfile.ZIP_DEFLATED, "is not a loadstone model"),
        ({"format": "loadstone", "version": 4}, zipfile.ZIP_STORED, "is newer"),
        ({"format": "loadstone", "version": 1}, zipfile.ZIP_DEFLATED, "compressed"),
    ],
)
def test_compressed_files_are_named(manifest, method, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "file", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", json.dumps(manifest), method)
        archive.writestr("model.json", "{}")
    with pytest.raises(ls.InputError, match=message):
        ls.load(tmp_path / "file")


def long_range(size):
    return {"kind": "range", "range": [0, size, 1], "name": None}


def named_often(model):
    level = {"kind": "array", "values": model["center"], "name": None}
    return {"column_labels": {"kind": "multi", "levels": [level] * 1000, "codes": []}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: {"n_rows": 10**13, "row_labels": long_range(10**13)}, "sizes disagree"),
        (
            lambda _: {
                "row_labels": {"kind": "interval", "closed": "left", "name": None}
                | dict.fromkeys(["left", "right"], long_range(10**13))
            },
            "a range within",
        ),
        (named_often, "too many times"),
        (lambda old: {"center": old["center"] | {"shape": [10**999] * 999}}, "neither a vector"),
        (lambda old: {"options": old["options"] | {"threads": 2**40}}, "out of range"),
        (lambda _: {"n_obs": -1}, "out of range"),
    ],
)
def test_a_small_file_cannot_ask_for_much(change, message, tmp_path):
    def changed(old):
        return old | {"model": old["model"] | change(old["model"])}

    with pytest.raises(ls.InputError, match=message):
        ls.load(rewritten(FOLDER / "pca.1.model", tmp_path / "model", "model.json", changed))


def test_more_components_than_variables_are_refused(tmp_path):
    model = ls.pca(CARS, 2, scores=False)._model
    wide = model.with_fit(eigenvalues=np.ones(12), eigenvectors=np.ones((11, 12)))
    ls.PCAResult(wide).save(tmp_path / "model")
    with pytest.raises(ls.InputError, match="more of them than variables"):
        ls.load(tmp_path / "model")


def test_mutated_bytes_are_refused_or_harmless(stored, tmp_path):
    rng, expected = np.random.default_rng(0), ls.load(FOLDER / "pca.1.model").scores
    for _ in range(400):
        mutant = np.frombuffer(stored, np.uint8).copy()
        first = rng.choice([0, len(stored) - 2500])  # the directory is at the end
        mutant[rng.integers(first, len(stored), 2)] = rng.integers(256, size=2)
        mutant.tofile(tmp_path / "mutant")
        with suppress(ls.InputError):
            assert_frame_equal(ls.load(tmp_path / "mutant").scores, expected)


def slots(document):
    for key in range(len(document)) if isinstance(document, list) else document:
        yield document, key
        if isinstance(document[key], (list, dict)):
            yield from slots(document[key])


@pytest.mark.parametrize("name", KEPT)
@pytest.mark.filterwarnings("ignore")
def test_mutated_documents_are_refused_or_usable(name, tmp_path):
    rng, refused = np.random.default_rng(0), 0
    odd = [None, -1, 0, 10**13, 1.5, "x", "<f4", "arrays/1", [], [10**13], [10**7, 10**7], {}, True]

    def mutate(document):
        every = list(slots(document))
        parent, key = every[rng.integers(len(every))]
        parent[key] = odd[rng.integers(len(odd))]
        return document

    for _ in range(250):
        try:
            model = ls.load(
                rewritten(FOLDER / f"{name}.1.model", tmp_path / "mutant", "model.json", mutate)
            )
            model.transform(np.ones(len(model.loadings)))
        except ls.InputError:
            refused += 1
    assert 125 < refused < 250
