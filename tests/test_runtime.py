"""Threads, BLAS's thread limit, and the kernels for other processors."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import loadstone as ls


def test_concurrent_fits_agree_and_restore_the_blas_limit():
    x = np.random.default_rng(0).standard_normal((2000, 520))
    expected = np.linalg.eigvalsh(np.corrcoef(x.T))[::-1]
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        with ThreadPoolExecutor(4) as pool:
            for fit in pool.map(ls.pca, [x] * 8):
                np.testing.assert_allclose(fit.eigenvalues, expected, rtol=1e-9)
        with pytest.raises(ls.InputError):
            ls.pca(x * np.inf)
        assert threadpool_info() == before


@pytest.mark.parametrize("kernels", ["avx2", "baseline"])
def test_the_kernels_of_other_processors(kernels):
    tests = Path(__file__).parent
    selected = "each_storage or enough_to_share or all_components or test_mean or formed_in_float32"
    files = [tests / f"test_{name}.py" for name in ("accuracy", "missing", "properties")]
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
