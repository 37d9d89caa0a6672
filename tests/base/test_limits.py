"""The limits that the environment, cgroups and `ulimit` put on threads and memory."""

import os
import re
import subprocess
import sys
from math import inf

import numpy as np
import psutil
import pytest
import scipy.sparse

import loadstone as ls
from loadstone import _core
from loadstone._base.memory import memory_limit

linux = pytest.mark.skipif(sys.platform != "linux", reason="these limits are Linux's")


def run(script, **variables):
    others = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=others | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


DEFAULT = "from loadstone import _core; print(_core.default_threads())"


@pytest.fixture(scope="module")
def unlimited():
    return int(run(DEFAULT))


@pytest.mark.parametrize(
    ("value", "limit"),
    [("1", 1), (" 1 ,4", 1), ("4,1", 4), ("", inf), ("0", inf), ("-1", inf), ("many", inf)],
)
def test_omp_num_threads(value, limit, unlimited):
    # BLAS reads the variable too, so it is set once BLAS is loaded.
    script = f"import os, scipy.linalg; os.environ['OMP_NUM_THREADS'] = {value!r}; {DEFAULT}"
    assert int(run(script)) == min(limit, unlimited)


@linux
def test_affinity():
    pin = "import os, loadstone; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    assert int(run(pin + DEFAULT)) == 1


NO_V1_LIMIT = 2**63 - 4096
TREES = {
    "none": ("", {}, inf, inf),
    "container, v2": ("0::/\n", {"memory.max": 2e9, "cpu.max": "150000 100000"}, 1.5, 2e9),
    "unlimited, v2": ("0::/\n", {"memory.max": "max", "cpu.max": "max 100000"}, inf, inf),
    "systemd, v2": (
        "0::/user.slice/a:b.scope\n",
        {
            "user.slice/memory.max": 3e9,
            "user.slice/cpu.max": "400000 100000",
            "user.slice/a:b.scope/memory.max": "max",
            "user.slice/a:b.scope/cpu.max": "20000 10000",
            "system.slice/memory.max": 1e9,
        },
        2,
        3e9,
    ),
    "Slurm, v1": (
        "5:cpuset:/other\n4:memory:/slurm/job_7/step_0\n3:cpu,cpuacct:/slurm/job_7\n0::/\n",
        {
            "memory/memory.limit_in_bytes": NO_V1_LIMIT,
            "memory/slurm/job_7/memory.limit_in_bytes": 4e9,
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": NO_V1_LIMIT,
            "cpu/slurm/cpu.cfs_quota_us": 300000,
            "cpu/slurm/cpu.cfs_period_us": 100000,
            "cpu/slurm/job_7/cpu.cfs_quota_us": -1,
            "cpu/slurm/job_7/cpu.cfs_period_us": 100000,
            "cpu/other/cpu.cfs_quota_us": 100000,
            "cpu/other/cpu.cfs_period_us": 100000,
        },
        3,
        4e9,
    ),
    "container, v1": ("4:memory:/docker/f00\n", {"memory/memory.limit_in_bytes": 1e9}, inf, 1e9),
    "damaged": ("0::/\nnonsense", {"memory.max": "", "cpu.max": "5000"}, inf, inf),
}


def write_tree(root, groups, files):
    contents = {f"sys/fs/cgroup/{name}": value for name, value in files.items()}
    for name, value in (contents | {"proc/self/cgroup": groups}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(value if isinstance(value, str) else f"{int(value)}\n")
    return str(root)


@pytest.mark.parametrize("name", TREES)
def test_cgroups(name, tmp_path):
    groups, files, *expected = TREES[name]
    assert list(_core.cgroup_limits(write_tree(tmp_path, groups, files))) == expected


@linux
def test_memory_in_use_counts_against_a_cgroup(tmp_path):
    used = psutil.Process().memory_info()
    root = write_tree(tmp_path, "0::/job\n", {"job/memory.max": used.rss - used.shared + 5e8})
    assert memory_limit(root) == pytest.approx(5e8, abs=2e7)


UNDER_ULIMIT = """
import resource, numpy as np, psutil, loadstone as ls
rng = np.random.default_rng(0)
square, wide = rng.random((7000, 7000), np.float32), rng.random((20, 12_000))
small = rng.random((30, 2000))
fit = ls.pca(small, 20)
used = psutil.Process().memory_info()
resource.setrlimit(resource.RLIMIT_{kind}, (used.{field} + 600_000_000,) * 2)
def attempt(call):
    try:
        print(len(call().eigenvalues))
    except (ls.InputError, MemoryError) as error:
        print(type(error).__name__, error)
attempt(lambda: ls.pca(square, 0.9, threads=1))
attempt(lambda: ls.pca(square, 2, solver="qr", threads=1))
attempt(lambda: ls.pca(wide, 2, solver="covariance", threads=1))
attempt(lambda: ls.pca(wide.T, 2, solver="gram", threads=1))
attempt(lambda: ls.bootstrap(small, fit, iterations=5000, threads=1))
attempt(lambda: ls.pca(wide, 2, threads=1))
ls._base.memory.memory_limit = lambda: 1e12
attempt(lambda: ls.pca(wide, 2, solver="covariance", threads=1))
"""


@linux
@pytest.mark.parametrize(("kind", "field"), [("AS", "vms"), ("DATA", "data")])
def test_ulimit(kind, field):
    *refusals, fitting, unforeseen = run(UNDER_ULIMIT.format(kind=kind, field=field)).splitlines()
    # These are 3 and 7 matrices of order 7,000, one of order 12,000, and 5,000 × 40,440 doubles.
    pattern = r"InputError .* would need (.*) GB of memory, and there are 0\.[45] GB; .*"
    sizes = [re.sub(pattern, r"\1", refusal) for refusal in refusals]
    assert sizes == ["1.2", "2.7", "1.2", "1.2", "1.6"]
    assert fitting == "2"
    assert unforeseen.startswith("MemoryError the process ran out of memory for a matrix of 1,15")


def test_lanczos_goes_on_where_the_covariance_matrix_does_not_fit(monkeypatch):
    # Diagonal data has the squares as eigenvalues. Their small gaps make Lanczos slow.
    x = scipy.sparse.diags(np.linspace(2, 1, 6000)).tocsr()
    monkeypatch.setattr("loadstone._base.memory.memory_limit", lambda: 2.5e8)
    fit = ls.pca(x, 20, center=False, scale=False)
    expected = x.diagonal()[:20] ** 2
    np.testing.assert_allclose(fit.eigenvalues / fit.eigenvalues.iloc[0], expected / 4, rtol=1e-9)
