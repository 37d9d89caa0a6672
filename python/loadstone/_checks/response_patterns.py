"""Finds duplicate and straight-line rows, and says which of them chance does not explain."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # Its slow submodules are imported on use.
from numpy.typing import NDArray

from loadstone._base import Floats
from loadstone._data import Observations
from loadstone._matrices.compute import correlation

_LEAST_ITEMS, _MOST_SIMULATED_ITEMS, _DRAWS = 3, 60, 100_000


class Duplicates(NamedTuple):
    """For each row, the position of the first that equals it, and whether that is beyond chance."""

    first: NDArray[np.intp]
    is_unexplained: NDArray[np.bool_]


class StraightLines(NamedTuple):
    """The rows that give all the `items` one answer, and those of them that are beyond chance."""

    items: NDArray[np.intp]
    is_straight: NDArray[np.bool_]
    is_unexplained: NDArray[np.bool_]


def find_duplicates(x: Floats, ignored: NDArray[np.bool_]) -> Duplicates:
    """Find equal rows. Those that are `ignored` have another explanation.

    Chance makes rows that differ in one column far more often than equal ones, however the columns
    are correlated, and copying does not. So such near misses estimate the chance duplicates.
    """
    n, p = x.shape
    keys = np.zeros(n, np.uint64)
    for j in range(p):
        keys += _hash_column(x, j)[0]
    _, firsts, group, sizes = np.unique(keys, True, True, True)
    is_repeated = (sizes > 1) & ~ignored[firsts]
    if not is_repeated.any():
        return Duplicates(firsts[group], np.zeros(n, bool))

    patterns, keys = x[firsts], keys[firsts]
    log_chance, odds, near = np.zeros((3, len(firsts)))
    for j in range(p):
        hashes, shares = (values[firsts] for values in _hash_column(x, j))
        shares[np.isnan(patterns[:, j])] = 1
        log_chance += np.log(shares)
        odds += np.minimum(1 / shares - 1, 2 * len(pd.unique(hashes)) - 2)
        rest = pd.factorize(keys - hashes)[0]
        near += np.bincount(rest, sizes)[rest] - sizes
    # Independent columns give `odds` near misses for each match, and correlated ones fewer.
    odds = np.maximum(odds / 4, 1e-9)
    expected = sizes * np.maximum(near / odds, n * np.exp(log_chance)) / 2
    # Repeats are unexplained where chance would give under 5% of those that are at least as rare.
    order = np.argsort(log_chance, kind="stable")
    by_chance = np.minimum(expected, 1)[order].cumsum() + 1 / odds[order]
    is_beyond = np.empty(len(firsts), bool)
    is_beyond[order] = by_chance < 0.05 * is_repeated[order].cumsum()
    is_beyond &= is_repeated & (expected < 0.05 * sizes)
    # Among very many chance repeats, a few will seem rare.
    is_beyond &= np.sum(sizes[is_beyond] - 1) > 0.01 * np.sum(sizes[is_repeated] - 1)
    return Duplicates(firsts[group], is_beyond[group] & (firsts[group] != np.arange(n)))


def _hash_column(x: Floats, j: int) -> tuple[NDArray[np.uint64], Floats]:
    """Return a random number for each cell's value, and the share of the rows that have it."""
    codes = pd.factorize(x[:, j] + 0.0, use_na_sentinel=False)[0]
    counts = np.bincount(codes)
    return np.random.PCG64(j).random_raw(len(counts))[codes], counts[codes] / len(x)


def find_straight_lines(
    x: Floats, is_item: NDArray[np.bool_], rng: np.random.Generator, threads: int | None
) -> StraightLines:
    """Find rows with one answer to the items of the commonest scale, which answer most of them."""
    items = _shared_scale(x, np.flatnonzero(is_item))
    is_straight, is_unexplained = np.zeros((2, len(x)), bool)
    if len(items) < _LEAST_ITEMS:
        return StraightLines(items[:0], is_straight, is_unexplained)
    answers = x[:, items]
    has_answered = np.sum(~np.isnan(answers), axis=1) >= max(_LEAST_ITEMS, 0.75 * len(items))
    answer = np.fmax.reduce(answers, axis=1)
    is_straight = has_answered & (answer == np.fmin.reduce(answers, axis=1))
    if is_straight.any():
        values, counts = np.unique(answer[is_straight], return_counts=True)
        shares = _chance_of_lines(answers[has_answered], values, rng, threads)
        # The model is rough, so chance is allowed twice as many lines as it predicts.
        is_beyond = scipy.special.pdtrc(counts - 1, 2 * shares * has_answered.sum()) < 0.01
        is_unexplained = is_straight & np.isin(answer, values[is_beyond])
    return StraightLines(items, is_straight, is_unexplained)


def _shared_scale(x: Floats, items: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the items that have the commonest range of three or more answers."""
    ends = np.c_[np.fmin.reduce(x)[items], np.fmax.reduce(x)[items]]
    ranges, counts = np.unique(ends[ends[:, 1] - ends[:, 0] >= 2], axis=0, return_counts=True)
    return items[(ends == ranges[counts.argmax()]).all(axis=1)] if len(ranges) else items[:0]


def _chance_of_lines(
    answers: Floats, values: Floats, rng: np.random.Generator, threads: int | None
) -> Floats:
    """Simulate the share of straight lines at each value, from thresholds and polychorics."""
    answers = answers[:, np.fmax.reduce(answers) > np.fmin.reduce(answers)]
    answers = answers[:, :_MOST_SIMULATED_ITEMS]
    n, p = answers.shape
    if p < _LEAST_ITEMS or n < 10:
        return np.ones(len(values))
    polychoric = correlation(Observations(answers), "polychoric", threads=threads)._data.values
    variances, axes = np.linalg.eigh(polychoric)
    matrix = (axes * np.maximum(variances, 1e-4)) @ axes.T
    root = np.linalg.cholesky(matrix) / np.sqrt(matrix.diagonal())[:, np.newaxis]
    missing = np.isnan(answers)
    below, up_to = (
        scipy.special.ndtri(
            np.array([np.sum(compare(answers, v), 0) for v in values]) / np.sum(~missing, 0)
        )
        for compare in (np.less, np.less_equal)
    )
    shares = np.empty(len(values))
    for k in range(len(values)):
        # Each draw has the gaps of a real row, and is dropped at its first other answer.
        normals, rows = np.empty((_DRAWS, 0)), rng.integers(n, size=_DRAWS)
        for j in range(p):
            normals = np.c_[normals, rng.standard_normal(len(rows))]
            latent = normals @ root[j, : j + 1]
            goes_on = missing[rows, j] | ((latent > below[k, j]) & (latent <= up_to[k, j]))
            normals, rows = normals[goes_on], rows[goes_on]
        shares[k] = (len(rows) + 0.1) / _DRAWS
    return shares
