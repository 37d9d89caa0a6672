"""BLAS's thread limit, whether the process or each thread has it. `.ci/blas` runs other builds."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

import loadstone as ls
from loadstone import _core

BLAS = ThreadpoolController().select(user_api="blas")
pytestmark = pytest.mark.skipif(
    _core.default_threads() < 2 or not BLAS.lib_controllers, reason="needs BLAS on two threads"
)


def limits():
    return [library["num_threads"] for library in BLAS.info()]


def in_a_new_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def run_with_four_threads(script):
    env = os.environ | {"OMP_NUM_THREADS": "4", "MKL_DYNAMIC": "false"}
    # OpenBLAS can hang if its own limit and OpenMP's disagree.
    return subprocess.check_output([sys.executable, "-c", script], env=env, timeout=120)


@pytest.fixture(scope="module")
def x():
    """Rows whose decomposition is large enough to be lent BLAS's threads."""
    return np.random.default_rng(0).standard_normal((900, 800))


def test_a_limit_around_a_fit_ends_with_its_block():
    # A limit of 2 can only be told from the default where that is higher.
    script = """if True:
        import threading, numpy as np, loadstone as ls, threadpoolctl
        blas = threadpoolctl.ThreadpoolController().select(user_api="blas")
        def limits():
            seen = [blas.info()]
            other = threading.Thread(target=lambda: seen.append(blas.info()))
            other.start(), other.join()
            return seen
        before = limits()
        for limit in (1, 2):
            with blas.limit(limits=limit):
                inside = limits()
                ls.pca(np.random.default_rng(0).random((900, 800)), solver="qr")
                assert limits() == inside
            assert limits() == before, limits()"""
    run_with_four_threads(script)


def test_the_default_follows_the_limit():
    before = _core.default_threads()
    with BLAS.limit(limits=1):
        assert _core.default_threads() == 1
    assert _core.default_threads() == before


def test_overlapping_fits_leave_every_threads_limit(x):
    before, start = (limits(), in_a_new_thread(limits)), threading.Barrier(4)
    expected = np.linalg.eigvalsh(np.corrcoef(x.T))[::-1]

    def work(solver):
        own = limits()
        start.wait()
        np.testing.assert_allclose(ls.pca(x, solver=solver).eigenvalues, expected, rtol=1e-9)
        start.wait()
        assert limits() == own

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, ["qr", "covariance"] * 2))
    assert (limits(), in_a_new_thread(limits)) == before


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")
def test_a_limit_that_ends_during_a_fit_stays_ended():
    x = np.random.default_rng(0).standard_normal((20_000, 300))
    x[np.random.default_rng(1).random(x.shape) < 0.6] = np.nan  # noise, so hundreds of rounds
    before = limits()
    limit = BLAS.limit(limits=before[0] + 1)

    def end_both(number, frame):
        limit.restore_original_limits()
        raise KeyboardInterrupt

    handler = signal.signal(signal.SIGALRM, end_both)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        ls.pca(x, 40, missing="iterative")
    signal.signal(signal.SIGALRM, handler)
    assert limits() == before


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_workers_start_no_threads_in_blas():
    # Each worker's product is large enough for BLAS to share it out, if it may.
    script = """if True:
        import os, threading, numpy as np, loadstone as ls
        x = np.random.default_rng(0).standard_normal((30_000, 400))
        counts, done = set(), threading.Event()
        def watch():
            while not done.wait(0.001):
                counts.add(len(os.listdir("/proc/self/task")))
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        before = len(os.listdir("/proc/self/task"))
        ls.pca(x, threads=2)
        print(max(counts.copy()) - before, len(os.listdir("/proc/self/task")) - before)
        done.set()"""
    most, left = map(int, run_with_four_threads(script).split())
    # The worker of one pass can still be listed as that of the next starts, or just after it ends.
    assert most <= 2
    assert left <= 1
