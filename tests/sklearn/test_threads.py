"""The estimators' `threads` reaches every call of the core that starts threads."""

import subprocess
import sys

import numpy as np
import pytest

import loadstone as ls
from loadstone.sklearn import PCA, FactorAnalysis

SCRIPT = """
import os, threading, numpy as np
from threadpoolctl import threadpool_limits
from loadstone.sklearn import PCA, FactorAnalysis
rng = np.random.default_rng(0)
x = rng.standard_normal((40_000, 200)) + rng.standard_normal((40_000, 3)) @ rng.random((3, 200))
def starts_threads(model, rows):
    seen, done = set(), threading.Event()
    def watch():
        while not done.wait(0.0002):
            seen.update(os.listdir("/proc/self/task"))
    watcher = threading.Thread(target=watch)
    watcher.start()
    before = set(os.listdir("/proc/self/task"))
    model.fit(rows).transform(rows), model.score(rows)
    done.set(), watcher.join()
    return bool(seen - before)
for make in (PCA, lambda k, **options: FactorAnalysis(k, rotation="oblimin", **options)):
    for rows in (x, x.astype("float32")):
        assert not starts_threads(make(3, threads=1), rows)
        with threadpool_limits(1):
            assert not starts_threads(make(3), rows)
    assert any(starts_threads(make(3, threads=2), x) for _ in range(20))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="lists threads in /proc")
def test_one_thread_starts_no_others():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)


@pytest.mark.parametrize("kind", [PCA, FactorAnalysis])
@pytest.mark.parametrize("threads", [0, -1, 1.5, "all"])
def test_bad_threads(kind, threads):
    with pytest.raises(ls.InputError, match="threads must be a whole number"):
        kind(1, threads=threads).fit(np.random.default_rng(0).random((9, 4)))
