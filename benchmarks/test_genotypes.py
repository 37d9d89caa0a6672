"""From a .bed file to scores, against plink2 and NumPy."""

import os
import shutil
import subprocess

import numpy as np
import pytest
import scipy.linalg
from bed_reader import open_bed
from numpy.testing import assert_allclose

import loadstone as ls
from measure import best_time, peak_growth

pytestmark = pytest.mark.benchmark(min_rounds=2, max_time=0.5)

K = 10


def write_study(stem, n, p):
    """Four continents of four populations, the closest of which differ by less than the noise."""
    rng = np.random.default_rng(1)
    ancestry = np.eye(16, dtype=np.float32)[rng.choice(16, n, p=rng.dirichlet([8] * 16))]
    is_admixed = rng.random(n) < 0.15
    ancestry[is_admixed] *= 0.6
    ancestry[is_admixed] += 0.4 * rng.dirichlet([0.2] * 16, is_admixed.sum())
    f = 0.05 + 0.45 * rng.beta(0.8, 1.2, (p, 1))
    for fst in np.array([0.1, 0.06, 0.04, 0.02]), rng.permutation(np.geomspace(4e-3, 2e-5, 16)):
        f, size = f.repeat(4, axis=1), (1 - fst) / fst  # Balding and Nichols's model
        f = rng.beta(f * size, (1 - f) * size).clip(0.01, 0.99)
    with stem.with_suffix(".bed").open("wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        for block in np.array_split(f.astype(np.float32), 1 + n * p // 2_000_000):
            own = block @ ancestry.T
            counts = (rng.random((2, *own.shape), np.float32) < own).sum(axis=0, dtype=np.uint8)
            codes = np.array([3, 2, 0], np.uint8)[counts]
            codes[rng.integers(0, 100, own.shape, np.uint8) == 0] = 1
            codes = np.pad(codes, ((0, 0), (0, -n % 4)))
            bed.write(sum(codes[:, field::4] << 2 * field for field in range(4)).tobytes())
    stem.with_suffix(".fam").write_text("".join(f"f s{i} 0 0 1 -9\n" for i in range(n)))
    stem.with_suffix(".bim").write_text("".join(f"1 rs{j} 0 {j + 1} A C\n" for j in range(p)))
    return stem


def by_numpy(stem):
    with open_bed(stem.with_suffix(".bed")) as bed:
        n, p = bed.shape
        gram = np.zeros((n, n), np.float32)
        for first in range(0, p, 8192):
            z = bed.read(np.s_[:, first : first + 8192], "float32")
            is_missing = np.isnan(z)
            z[is_missing] = 0
            mean = z.sum(axis=0) / (n - is_missing.sum(axis=0)).astype(np.float32)
            z -= mean
            z[is_missing] = 0
            z /= np.sqrt(np.maximum(mean * (1 - mean / 2), 1e-12))
            gram += z @ z.T
    return scipy.linalg.eigh(gram, subset_by_index=[n - K, n - 1])


def by_plink2(stem, mode):
    if not shutil.which("plink2"):
        pytest.skip("needs plink2")
    # Its approximation has threads of its own, and is far slower if BLAS has more.
    environment = os.environ | ({"OPENBLAS_NUM_THREADS": "1"} if mode == "approx" else {})
    command = ["plink2", "--bfile", stem, "--pca", str(K), mode, "--out", stem]
    subprocess.run(command, check=True, capture_output=True, env=environment)


@pytest.mark.parametrize(
    ("n", "p", "peer", "target"),
    [
        (2500, 200_000, "NumPy", 2),
        (2500, 200_000, "meanimpute", 5),
        (20_000, 50_000, "approx", 5),
        (3301, 91_003, "meanimpute", 5),
    ],
)
def test_genotypes(n, p, peer, target, compare, tmp_path):
    stem = write_study(tmp_path / "study", n, p)

    def fit():
        return ls.pca(ls.Genotypes(stem), K)

    theirs = best_time(lambda: by_numpy(stem) if peer == "NumPy" else by_plink2(stem, peer), 0)
    found = compare(fit, peer if peer == "NumPy" else f"plink2 {peer}", theirs, target)
    if peer == "meanimpute":
        eigenvalues = found.eigenvalues * (n - 1) / len(found.loadings)
        assert_allclose(eigenvalues, np.loadtxt(stem.with_suffix(".eigenval")), rtol=1e-4)


@pytest.mark.parametrize(("n", "p"), [(2500, 400_000), (20_000, 50_000)])
def test_memory_beyond_the_file(n, p, benchmark, report, tmp_path):
    stem = write_study(tmp_path / "study", n, p)
    found, growth = benchmark.pedantic(peak_growth, [lambda: ls.pca(ls.Genotypes(stem), K)])
    # The results are the eigenvectors and scores, and six numbers and the labels for each variant.
    results = 8 * (K * (n + p) + 6 * p) + found.loadings.index.memory_usage(deep=True)
    times = (growth - results) / stem.with_suffix(".bed").stat().st_size
    report(case=f"memory, {n}x{p}", MB=growth / 1e6, ratio=times, missed="memory" * (times > 1.3))
