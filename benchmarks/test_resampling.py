"""Parallel analysis beside the obvious NumPy loop, and the rest of resampling beside psych."""

import numpy as np
import pytest

import loadstone as ls
from measure import best_time
from problems import FORMS, bfi_items, numpy_loop, spiked

pytestmark = pytest.mark.benchmark(min_rounds=3, max_time=0.5)


CASES = [
    ("normal", 2800, 25, 1000, "array", 80),
    ("normal", 2000, 500, 50, "array", 5),
    ("normal", 64, 6830, 100, "array", 6),
    ("permutation", 2800, 25, 1000, "array", 8),
    ("permutation", 2000, 500, 50, "array", 3),
    # Neighbours.
    ("normal", 3301, 29, 1000, "DataFrame", 80),
    ("normal", 2311, 431, 50, "float32", 5),
    ("normal", 79, 5503, 100, "Fortran", 6),
    ("permutation", 2203, 21, 1000, "float32", 8),
    ("permutation", 1777, 563, 50, "DataFrame", 3),
]


@pytest.mark.parametrize(("null", "n", "p", "draws", "form", "target"), CASES)
def test_parallel(compare, null, n, p, draws, form, target):
    data, loops = FORMS[form](spiked(n, p)), []
    theirs = best_time(lambda: loops.append(numpy_loop(np.asarray(data), null, draws)))
    found = compare(
        lambda: ls.parallel_analysis(data, null=null, iterations=draws), "NumPy", theirs, target
    )
    loop = loops[0][:, : len(found.table)]
    error = loop.std(axis=0) * np.sqrt(2 / draws)
    np.testing.assert_array_less(np.abs(found.table["mean"] - loop.mean(axis=0)), 6 * error)


@pytest.mark.parametrize(("null", "n", "p", "draws"), [case[:4] for case in CASES[:5]])
def test_threads(compare, null, n, p, draws):
    data = spiked(n, p)

    def on(threads):
        return lambda: ls.parallel_analysis(data, null=null, iterations=draws, threads=threads)

    compare(on(2), "one thread", best_time(on(1)), 1.6)


def test_factors_of_bfi_per_1000_draws(compare, in_r):
    data = bfi_items()
    compare(
        lambda: ls.parallel_analysis(data, "factors"), "psych", 10 * in_r("fa.parallel", data), 100
    )


def test_retention_of_bfi(compare, in_r):
    data = bfi_items()
    compare(lambda: ls.retention(data), "psych", in_r("retention", data, 9), 5)


def test_100_replicates_of_bfi(compare, in_r):
    data = bfi_items()
    solution = ls.fa(data, 5)
    compare(
        lambda: ls.bootstrap(data, solution, iterations=100),
        "psych",
        in_r("bootstrap", data, 5),
        np.nan,
    )
