"""A file that cannot be written is an OSError, and what was there stays."""

import errno
import gc
import os

import numpy as np
import pytest

import loadstone as ls

FIT = ls.pca(np.random.default_rng(0).random((600, 3)))
NAMES = ["out.xlsx", "out.csv", "out.html", "out.model"]


def write(path):
    return FIT.save(path) if path.suffix == ".model" else FIT.export(path, individuals=True)


@pytest.mark.parametrize("name", NAMES)
def test_a_path_that_is_no_file(name, tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        write(tmp_path / "absent" / name)
    (tmp_path / name).mkdir()
    with pytest.raises(IsADirectoryError):
        write(tmp_path / name)
    (tmp_path / name / name).symlink_to(os.devnull)
    with pytest.raises(OSError, match="not a file"):
        write(tmp_path / name / name)


# The limits stop a workbook in its rows, in its other parts, and as the whole is written.
@pytest.mark.parametrize(
    ("name", "limit"), [*((name, 4000) for name in NAMES), ("out.xlsx", 10), ("out.xlsx", 115_000)]
)
@pytest.mark.filterwarnings("ignore::ResourceWarning")  # xlsxwriter leaves its scratch files open.
def test_a_full_disk(name, limit, tmp_path):
    resource = pytest.importorskip("resource")
    path, before = tmp_path / name, resource.getrlimit(resource.RLIMIT_FSIZE)
    path.write_text("old")
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, before[1]))
    try:
        with pytest.raises(OSError, match=name) as raised:
            write(path)
        code = raised.value.errno
        del raised
        gc.collect()  # A ZIP file that was left open would now fail to close.
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert code == errno.EFBIG
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "old")]
