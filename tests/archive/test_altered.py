"""Models that were changed and zipped again, so that the ZIP's own CRCs hold."""

import json
import zipfile
from functools import reduce
from operator import getitem

import numpy as np
import pytest

import loadstone as ls
from saved_models import CARS, FOLDER, KEPT


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def load(members, tmp_path):
    with zipfile.ZipFile(tmp_path / "zipped", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return ls.load(tmp_path / "zipped")


@pytest.mark.parametrize("name", KEPT)
def test_any_change_to_a_file_with_checksums_is_refused(name, tmp_path):
    members = members_of(FOLDER / f"{name}.3.model")
    load({"arrays/": b""} | dict(reversed(members.items())), tmp_path)
    for member in members.keys() - {"checksums.json"}:
        with pytest.raises(ls.InputError, match=f"{member} was altered"):
            load(members | {member: members[member] + b" "}, tmp_path)
    del members["checksums.json"]
    with pytest.raises(ls.InputError, match="checksums"):
        load(members, tmp_path)


@pytest.mark.parametrize("name", KEPT)
def test_another_writer_needs_no_checksums(name, tmp_path):
    members = members_of(FOLDER / f"{name}.3.model")
    manifest = json.loads(members["manifest.json"])
    del members[manifest.pop("checksums")]
    loaded = load(members | {"manifest.json": json.dumps(manifest, indent=1)}, tmp_path)
    assert str(loaded) == str(ls.load(FOLDER / f"{name}.3.model"))


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_appended_member_is_refused(tmp_path):
    (tmp_path / "model").write_bytes((FOLDER / "pca.2.model").read_bytes())
    with zipfile.ZipFile(tmp_path / "model", "a") as archive:
        archive.writestr("arrays/0", archive.read("arrays/0"))
    with pytest.raises(ls.InputError, match="same name"):
        ls.load(tmp_path / "model")


def find(members, path):
    """Return a document, the object within it that has the path's last key, and that key."""
    name, *keys, last = path.split("/")
    document = json.loads(members[f"{name}.json"])
    return document, reduce(getitem, keys, document), last


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("factor", [1.1, np.nan, np.inf])
@pytest.mark.parametrize(
    ("name", "path"),
    [
        *(("pca", f"model/model/{key}") for key in ("eigenvalues", "eigenvectors", "scale")),
        *(("pca", f"model/model/{key}") for key in ("spread", "scores", "weights")),
        ("pca", "manifest/scoring/multiplier"),
        ("deployed", "manifest/scoring/row_model/noise"),
        ("factors", "manifest/scoring/weights"),
        ("factors", "model/unrotated/loadings"),
        ("factors", "model/unrotated/basis/weights"),
        ("factors", "model/rotated/loadings"),
        ("components", "model/rotated/matrix"),
        ("components", "model/rotated/factor_correlations"),
    ],
)
def test_a_changed_number_in_an_earlier_format(name, path, factor, version, tmp_path):
    members = members_of(FOLDER / f"{name}.{version}.model")
    _, parent, key = find(members, path)
    values = np.frombuffer(members[member := parent[key]["member"]]).copy()
    values[0] *= factor
    with pytest.raises(ls.InputError, match="is corrupted"):
        load(members | {member: values.tobytes()}, tmp_path)


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("pca", "model/model/total_variance", 3.0),
        ("pca", "model/model/ddof", "nan"),
        ("pca", "model/model/distances", None),
        ("pca", "model/model/knows_means", False),
        ("pca", "manifest/scoring/missing", "mean"),
        ("pca", "manifest/scoring/missing_value", 4),
        ("pca", "manifest/scoring/scores", ["PC1"]),
        ("factors", "manifest/scoring/columns", CARS.columns[::-1].tolist()),
        ("factors", "model/unrotated/labels/values", CARS.columns[::-1].tolist()),
        ("factors", "model/unrotated/intake/missing", "iterative"),
        ("factors", "model/unrotated/basis/method", "bartlett"),
        ("factors", "model/unrotated/kind", "components"),
    ],
)
def test_a_changed_value_in_an_earlier_format(name, path, value, tmp_path):
    members = members_of(FOLDER / f"{name}.2.model")
    document, parent, key = find(members, path)
    parent[key] = value
    with pytest.raises(ls.InputError, match="is corrupted"):
        load(members | {f"{path.split('/')[0]}.json": json.dumps(document)}, tmp_path)


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
def test_a_saved_pca_keeps_its_note_on_empty_cells(tmp_path):
    items = np.random.default_rng(0).random((60, 4)) < [0.05, 0.05, 0.5, 0.5]
    fit = ls.pca(items, 2, correlation="polychoric")
    assert "Empty cells" in str(fit)
    fit.save(tmp_path / "model")
    assert "Empty cells" in str(ls.load(tmp_path / "model"))
