"""What `import loadstone` does, and does not."""

import subprocess
import sys

import pytest


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_no_optional_or_slow_library_is_imported():
    unwanted = {"matplotlib", "sklearn", "dask", "narwhals", "psutil", "jinja2", "scipy.special"}
    assert run(f"import sys, loadstone; print({unwanted} & set(sys.modules))").stdout == "set()\n"


@pytest.mark.parametrize("damage", ["del lapack.__pyx_capi__['dstedc']", "del lapack.__pyx_capi__"])
def test_a_scipy_whose_lapack_cannot_be_used(damage):
    found = run(f"from scipy.linalg import cython_lapack as lapack; {damage}; import loadstone")
    assert found.stderr.splitlines()[-1].startswith("ImportError: loadstone cannot use this build")
