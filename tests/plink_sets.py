"""Simulated genotypes, and a writer of PLINK 1 files that shares no code with the reader."""

from pathlib import Path

import numpy as np


def simulate(n, p, populations=3, fst=0.05, missing=0.0, seed=0):
    """Balding and Nichols' model. Sample i belongs to population i % populations."""
    rng = np.random.default_rng(seed)
    ancestral, spread = rng.uniform(0.1, 0.9, p), (1 - fst) / fst
    frequencies = rng.beta(ancestral * spread, (1 - ancestral) * spread, (populations, p))
    counts = rng.binomial(2, frequencies[np.arange(n) % populations]).astype(float)
    return np.where(rng.random((n, p)) < missing, np.nan, counts)


def write(stem, counts, *, ids=None, families=None, names=None, alleles=None, chromosomes=None):
    """Write counts of the first allele, and return the path of the .bed file."""
    n, p = counts.shape
    codes = np.zeros((p, -(-n // 4) * 4), np.uint8)
    codes[:, :n] = np.select([counts.T == 2, counts.T == 1, counts.T == 0], [0, 2, 3], 1)
    packed = (codes.reshape(p, -1, 4) @ np.array([1, 4, 16, 64])).astype(np.uint8)
    Path(f"{stem}.bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    ids = ids or [f"s{i}" for i in range(n)]
    families = families or [f"pop{i % 3}" for i in range(n)]
    lines = (f"{family} {id_} 0 0 2 -9\n" for family, id_ in zip(families, ids, strict=True))
    Path(f"{stem}.fam").write_text("".join(lines))
    names, alleles = names or [f"rs{j}" for j in range(p)], alleles or ["AC"] * p
    variants = enumerate(zip(chromosomes or [1] * p, names, alleles, strict=True), 1)
    lines = (f"{c}\t{name}\t0\t{j}\t{a}\t{b}\n" for j, (c, name, (a, b)) in variants)
    Path(f"{stem}.bim").write_text("".join(lines))
    return Path(f"{stem}.bed")


def standardized(counts):
    """Patterson, Price and Reich's cells, with 0 for a missing call."""
    f = np.nanmean(counts, axis=0) / 2
    return np.nan_to_num((counts - 2 * f) / np.sqrt(2 * f * (1 - f)))


def write_examples():
    """Write the two sets that the manual reads."""
    counts = simulate(330, 5000, fst=0.02)
    write("study", counts[:300])
    ancient = np.where(np.random.default_rng(1).random((30, 5000)) < 0.9, np.nan, counts[300:])
    ancient[:, :1000] = 2 - ancient[:, :1000]
    write("ancient", ancient, alleles=["CA"] * 1000 + ["AC"] * 4000)
