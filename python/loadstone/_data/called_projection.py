"""Scores genotypes by least squares on each sample's called variants, as smartpca's lsqproject.

With loadings B, and o for a sample's called variants, u = (B_oᵀB_o + σI)⁻¹·B_oᵀz_o. Both factors
are sums over the called variants. So they are products with complete genotypes, which the packed
kernels take at one speed whatever the coverage: marks of the called variants, and the counts with
0 for a missing call.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats, call_core, require_memory
from loadstone._core import Missing, RowModel, Scorer, Standardization
from loadstone._data.packed_calls import PackedCalls
from loadstone._data.rows import Rows

# With more components, the k²/2 products cost more than the core's route through dense blocks.
_MOST_COMPONENTS = 48
_BYTES_AT_ONCE = 2**23
_LOW_BITS = np.uint8(0b01010101)


def suits_packed_route(model: RowModel, weights: Floats) -> bool:
    """Say whether the noise is uniform, and the weights are combinations of few loadings."""
    loadings = model.loadings
    if loadings.shape[1] > _MOST_COMPONENTS or np.ptp(model.noise) > 0:
        return False
    combinations = np.linalg.lstsq(loadings.T @ loadings, loadings.T @ weights, rcond=None)[0]
    return bool(abs(loadings @ combinations - weights).max() <= 1e-10 * abs(weights).max())


def project_called(
    calls: PackedCalls, z: Standardization, model: RowModel, weights: Floats, threads: int
) -> tuple[Floats, Floats]:
    """Return the scores of the completed rows, and the sum of each one's squared imputed values."""
    loadings, noise = model.loadings, model.noise[0]
    n, k = calls.shape[0], loadings.shape[1]
    require_memory(40.0 * n * k * k, f"projecting {n:,} samples", "pass fewer at a time")
    systems, products, n_called = _sum_over_called(calls, z, loadings, threads)
    ridge, whole = noise * np.eye(k), loadings.T @ loadings
    u = np.linalg.solve(systems + ridge, products[:, :, np.newaxis])[:, :, 0]
    u[n_called == 0] = np.nan
    # The completed row x has Bᵀx = (BᵀB + σI)·u, and the weights are B times some matrix.
    combinations = np.linalg.lstsq(whole, loadings.T @ weights, rcond=None)[0]
    return u @ (whole + ridge) @ combinations, np.einsum("ij,ijk,ik->i", u, whole - systems, u)


def _sum_over_called(
    calls: PackedCalls, z: Standardization, loadings: Floats, threads: int
) -> tuple[Floats, Floats, Floats]:
    """Return B_oᵀB_o, B_oᵀz_o and the number of called variants, for each sample."""
    (n, p), k = calls.shape, loadings.shape[1]
    # A standardised call is base + slope·v, where v counts the file's second allele.
    at_zero = np.full(p, 2.0)
    at_zero[calls.flipped] = 0
    base, slope = (at_zero - z.center) * z.multiplier + z.offset, (1 - at_zero) * z.multiplier
    i, j = np.triu_indices(k)
    of_marks: Floats = np.zeros((n, len(i) + k + 1))
    of_counts: Floats = np.zeros((n, k))
    present = np.flatnonzero(calls.variants >= 0)
    step = max(256, _BYTES_AT_ONCE // max(calls.calls.shape[1], 8 * of_marks.shape[1]))
    for columns in np.split(present, np.arange(step, len(present), step)):
        packed, b = calls.calls[calls.variants[columns]], loadings[columns]
        is_missing = packed & ~(packed >> 1) & _LOW_BITS  # Only the code 01 is missing.
        terms = np.column_stack([b[:, i] * b[:, j], b * base[columns, None], np.ones(len(b))])
        of_marks += _multiply(calls, (is_missing ^ _LOW_BITS) << 1, terms, threads)
        of_counts += _multiply(calls, packed ^ is_missing, b * slope[columns, None], threads)
    systems = np.empty((n, k, k))
    systems[:, i, j] = systems[:, j, i] = of_marks[:, : len(i)]
    return systems, of_marks[:, len(i) : -1] + of_counts, of_marks[:, -1].round()


def _multiply(calls: PackedCalls, packed: NDArray[Any], terms: Floats, threads: int) -> Floats:
    """Multiply the second alleles' counts in `packed`, for the samples of `calls`, by the terms."""
    columns, zeros, n = np.arange(len(packed)), np.zeros(len(packed)), calls.shape[0]
    rows = Rows((PackedCalls(packed, calls.n_samples, calls.samples, columns, columns),), n)
    scorer = Scorer(Standardization(zeros, zeros + 1, zeros, zeros), terms, None)
    products = np.empty((n, terms.shape[1]))
    call_core(scorer.score, rows, Missing.mean, products, threads, None)
    return products
