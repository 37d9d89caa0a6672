"""Print the level and power of `tracy_widom` on simulated genotypes, for docs/how-many.md."""

import tempfile
from pathlib import Path

import numpy as np

import loadstone as ls
from plink_sets import write

N, P, SAMPLES = 120, 2000, 100
WARNINGS = {"dependent_noise", "few_rows", "few_variants"}
random = np.random.default_rng(0)


def calls(frequencies=None):
    f = random.uniform(0.05, 0.5, P) if frequencies is None else frequencies
    return 1.0 * (random.random((N, P)) < f) + (random.random((N, P)) < f)


def with_missing(rates):
    return np.where(random.random((N, P)) < rates, np.nan, calls())


def linked(correlation, width=P):
    """Each haplotype repeats its previous allele with this probability, over `width` variants."""
    repeats = (random.random((2, N, P)) < correlation) & (np.arange(P) < width)
    origins = np.maximum.accumulate(np.where(repeats, 0, np.arange(P)), axis=2)
    return 1.0 * np.take_along_axis(random.random((2, N, P)) < 0.3, origins, 2).sum(axis=0)


def with_relatives():
    counts = calls()
    counts[1] = np.where(random.random(P) < 0.5, counts[0], counts[1])
    return counts


def two_populations(strength):
    """At a strength of 1, F_ST = 1/√(np), below which no test can see structure."""
    f, side = random.uniform(0.05, 0.5, P), np.resize([1, -1], (N, 1))
    drift = random.standard_normal(P) * np.sqrt(strength / np.sqrt(N * P) * f * (1 - f) / 2)
    return calls(f + side * drift)


CASES = {
    "No structure": calls,
    "10% of calls missing": lambda: with_missing(0.1),
    "0 to 50% missing, by sample": lambda: with_missing(random.uniform(0, 0.5, (N, 1))),
    "Frequencies from 0.002 to 0.5, log-uniform": lambda: calls(0.002 * 250 ** random.random(P)),
    "Frequencies from 0.002 to 0.02": lambda: calls(random.uniform(0.002, 0.02, P)),
    "Linkage: neighbours correlate 0.3": lambda: linked(0.3),
    "Linkage: 0.9": lambda: linked(0.9),
    "Linkage: 0.97, in a tenth of the variants": lambda: linked(0.97, P // 10),
    "One pair of first-degree relatives": with_relatives,
    "Two populations, F_ST = 1.5/√(np)": lambda: two_populations(1.5),
    "Two populations, F_ST = 2/√(np)": lambda: two_populations(2),
}

if __name__ == "__main__":
    print("| Data | A component is significant | And the summary gives no warning |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, simulate in CASES.items():
            outcomes = []
            for _ in range(SAMPLES):
                genotypes = ls.Genotypes(write(Path(folder) / "study", simulate()))
                tests = ls.tracy_widom(ls.pca(genotypes, 10, solver="gram", threads=1), threads=1)
                warns = any(note.code in WARNINGS for note in tests._report().notes)
                outcomes.append((tests.n_significant > 0, tests.n_significant > 0 and not warns))
            significant, unwarned = 100 * np.mean(outcomes, axis=0)
            print(f"| {name} | {significant:.0f} | {unwarned:.0f} |")
