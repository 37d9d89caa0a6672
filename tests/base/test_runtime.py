"""Threads, forks, BLAS's thread limit, and the kernels for other processors."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import loadstone as ls


@pytest.fixture(scope="module")
def problem():
    """Rows whose decomposition is large enough to be lent BLAS's threads, and the answer."""
    x = np.random.default_rng(0).standard_normal((900, 720))
    return x, np.linalg.eigvalsh(np.corrcoef(x.T))[::-1]


@pytest.fixture
def blas_setting():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        yield before
        assert threadpool_info() == before


def check_fits(x, eigenvalues):
    np.testing.assert_allclose(ls.pca(x).eigenvalues, eigenvalues, rtol=1e-9)
    loadings = np.linspace(0.9, 0.4, 6)
    matrix = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    np.testing.assert_allclose(ls.fa(ls.Correlation(matrix), 1).loadings["F1"], loadings, atol=1e-5)
    with pytest.raises(ls.InputError):
        ls.pca(x * np.inf)


def check_in_a_forked_child(problem, blas_setting):
    def work():
        assert threadpool_info() == blas_setting
        check_fits(*problem)
        assert threadpool_info() == blas_setting

    child = multiprocessing.get_context("fork").Process(target=work)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of the threads
        child.start()
    child.join(60)
    status = child.exitcode  # None if it hangs
    child.kill()
    assert status == 0


forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")


@pytest.mark.usefixtures("blas_setting")
def test_fits_from_eight_threads_at_once(problem):
    start = threading.Barrier(8)

    def work(_):
        start.wait()
        check_fits(*problem)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


@forks
def test_fits_in_a_forked_child(problem, blas_setting):
    check_fits(*problem)
    check_in_a_forked_child(problem, blas_setting)


@forks
def test_fits_in_a_child_forked_while_another_thread_is_in_a_fit(problem, blas_setting):
    done = threading.Event()

    def keep_fitting():
        while not done.is_set():
            check_fits(*problem)

    with ThreadPoolExecutor(1) as pool:
        fitting = pool.submit(keep_fitting)
        try:
            for pause in (0.01, 0.03, 0.06, 0.1):  # to meet the fit at several stages
                time.sleep(pause)
                check_in_a_forked_child(problem, blas_setting)
        finally:
            done.set()
        fitting.result()


@pytest.mark.parametrize("kernels", ["avx2", "baseline"])
def test_the_kernels_of_other_processors(kernels):
    tests = Path(__file__).parents[1]
    selected = "each_storage or enough_to_share or all_components or test_mean or formed_in_float32"
    files = [
        tests / name
        for name in ("pca/test_accuracy.py", "data/test_missing.py", "pca/test_properties.py")
    ]
    check = "from loadstone import _core; print(_core.kernels())"
    options = {
        "env": os.environ | {"LOADSTONE_KERNELS": kernels},
        "capture_output": True,
        "text": True,
    }
    chosen = subprocess.run([sys.executable, "-c", check], **options).stdout.strip()
    assert chosen in (kernels, "baseline")
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", "-k", selected]
    run = subprocess.run([*command, *files], **options)
    assert run.returncode == 0, run.stdout


def test_version():
    assert ls.__version__ == version("loadstone")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")
def test_a_signal_stops_a_fit_between_its_passes():
    x = np.random.default_rng(0).standard_normal((20_000, 300))
    x[np.random.default_rng(1).random(x.shape) < 0.6] = np.nan  # noise, so hundreds of rounds

    def stop(number, frame):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt) as stopped:
        ls.pca(x, 40, missing="iterative")
    signal.signal(signal.SIGALRM, before)
    assert stopped.traceback[-2].name == "call_core"
