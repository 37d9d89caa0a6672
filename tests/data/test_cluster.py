"""Fits on a real cluster of worker processes."""

import os
import time

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import loadstone as ls
from reference import assert_keeps_promises, standardized
from storages import counts


@pytest.fixture(scope="module")
def client():
    options = {"dashboard_address": None, "host": "127.0.0.1", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("solver", ["auto", "lanczos"])
@pytest.mark.parametrize("chunks", [(60, -1), (-1, 40)])
def test_arrays(client, chunks, solver):
    x = counts(600, 120)
    data = da.from_array(x, chunks).persist()
    before = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    fit = ls.pca(data, 3, solver=solver)
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > before
    assert_keeps_promises(fit, standardized(x, True))


def test_a_frames_scores_are_lazy_and_labelled(client):
    arrests = ls.datasets.usarrests()
    frame = dd.from_pandas(arrests, npartitions=4)
    frame, arrests = frame[frame["Murder"] < 13], arrests[arrests["Murder"] < 13]
    fit, dense = ls.pca(frame, 2), ls.pca(arrests, 2)
    for name in ("scores", "standardized_scores"):
        assert isinstance(getattr(fit, name), dd.DataFrame)
        assert_frame_equal(
            getattr(fit, name).compute(), getattr(dense, name), check_index_type=False
        )
    assert_frame_equal(fit.rows.cos2, dense.rows.cos2, check_index_type=False)


@pytest.mark.parametrize("solver", ["covariance", "lanczos"])
def test_a_worker_dies_during_the_fit(client, tmp_path, solver):
    x, mark = counts(600, 120), tmp_path / "died"

    def die_once(block, block_id=None):
        if block_id == (7, 0) and not mark.exists():
            time.sleep(0.2)  # so that it takes finished results with it
            mark.touch()
            os._exit(1)
        return block

    data = da.from_array(x, (60, -1)).persist().map_blocks(die_once, dtype=float)
    client.wait_for_workers(2)
    workers = set(client.run(os.getpid).values())
    fit = ls.pca(data, 3, solver=solver)
    client.wait_for_workers(2)
    assert mark.exists()
    assert set(client.run(os.getpid).values()) != workers
    assert_allclose(fit.eigenvectors, ls.pca(x, 3).eigenvectors, atol=1e-8)
    assert_keeps_promises(fit, standardized(x, True))


def test_errors_come_back(client):
    def fail(block):
        raise OSError("the store is gone")

    x = counts(100, 10)
    with pytest.raises(OSError, match="the store is gone"):
        ls.pca(da.from_array(x, (30, -1)).map_blocks(fail, meta=np.empty((0, 0))))
    x[99, 9] = np.nan
    with pytest.raises(ls.InputError, match="missing cells in column 9"):
        ls.pca(da.from_array(x, (30, -1)))
