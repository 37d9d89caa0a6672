"""Recognises, from values alone, a last block of rows that holds statistics of the rows above.

A row matches a statistic if its cells equal it as far as they were rounded. The evidence is the
chance that an ordinary row would match as well, so a 3 that equals the median of answers from 1
to 5 counts for little, and a 3.47 that equals their mean for much.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats

Mask: TypeAlias = NDArray[np.bool_]

MOST_ROWS = 16
_MOST_COLUMNS = 40
_LEAST_BODY = 3
_N_MISSING, _COUNT = 0, 1  # These are the first two statistics.
_QUANTILES = np.array([0, 0.25, 0.5, 0.75, 1])
# These are powers of ten of a chance: for a whole block, for one row of it, and for one row
# among others that match nothing. A label such as "SD" counts as the fourth.
_BLOCK, _ROW, _LONE_ROW, _LABEL = -6.0, -3.0, -10.0, -6.0


def find_block(values: Floats, is_labelled: Mask, most: int = MOST_ROWS) -> Mask:
    """Return a flag for each row of the block, which is False if it matches nothing.

    The block has at most `most` rows, and may have none. `is_labelled` marks labels such as "SD".
    """
    depth = min(most, len(values) - _LEAST_BODY)
    if depth < 1:
        return np.zeros(0, bool)
    with np.errstate(all="ignore"):
        chance = _log_chances(values, depth)
    last, is_labelled = values[: -depth - 1 : -1], is_labelled[: -depth - 1 : -1]
    is_blank = np.asarray(np.isnan(last).all(axis=1))
    chance = np.where(is_blank, 0, chance + _LABEL * is_labelled)
    best, best_score = np.zeros(0, bool), (0, False, 0)
    for k in range(1, depth + 1):
        own = chance[k - 1, :k]
        if is_whole := bool(np.isfinite(own).all()):
            is_summary, is_found = np.ones(k, bool), np.minimum(own + 1, 0).sum() <= _BLOCK + 1
        else:
            is_summary = own - _LABEL * is_labelled[:k] <= _LONE_ROW
            is_found = is_summary.any() and 2 * k < len(values)
        # A block takes in another row only for that row's own evidence.
        count = int((own <= (_ROW if is_whole else _LONE_ROW)).sum())
        score = count, is_whole, int(is_blank[:k].sum()) * is_whole
        if is_found and score > best_score:
            best, best_score = is_summary[::-1], score
    return best


def _log_chances(values: Floats, depth: int) -> Floats:
    """Give log₁₀ of the chance that row −1 − i matches all but the last k + 1 rows, at [k, i].

    It is infinite for a row that matches no statistic.
    """
    in_block = np.tri(depth, dtype=bool)[:, :, np.newaxis]
    misses, columns = np.zeros((depth, depth, 1), int), []
    last = values[: -depth - 1 : -1]
    is_blank = np.isnan(last).all(axis=1, keepdims=True)
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    for j in np.flatnonzero(varies & np.isfinite(last).any(axis=0))[:_MOST_COLUMNS]:
        columns.append(column := _Column(values[:, j], depth))
        misses = misses + (column.is_filled[:, np.newaxis] & ~column.matches)
        # One column may differ, as an identifier does. Ordinary data stops here early.
        if not (in_block & ~is_blank & (misses <= 1)).any():
            return np.full((depth, depth), np.inf)
    chances = np.full((depth, depth), np.inf)
    filled = sum(column.is_filled for column in columns) + np.zeros(depth, int)
    is_match = in_block & (misses <= (filled > 3)[:, np.newaxis]) & (filled > 1)[:, np.newaxis]
    for k, i, statistic in np.argwhere(is_match):
        # Columns in which a row has the same ordinary value count once, for people do give one
        # answer to every question. So do zeros, which any small statistic rounds to.
        shares: dict[object, float] = {}
        matching = [column for column in columns if column.matches[k, i, statistic]]
        for column in matching:
            share, is_ordinary = column.chance(k, i, statistic)
            key = column.last[i] if is_ordinary or not column.last[i] else column
            shares[key] = min(share, shares.get(key, 1))
        chance = np.log10(list(shares.values())).sum()
        chance += misses[k, i, statistic] * (2 + np.log10(filled[i]))
        # A zero for "no missing values" is no evidence, and nor is a copy of another row.
        if statistic == _N_MISSING or (chance < -1 and _is_repeat(matching, i)):
            chance = max(chance, 0)
        if chance < _ROW or not misses[k, i, statistic]:
            chances[k, i] = min(chances[k, i], chance)
    return chances


def _is_repeat(columns: "list[_Column]", i: int) -> bool:
    is_same = [column.values[: -i - 1] == column.last[i] for column in columns]
    return bool(np.all(is_same, axis=0).any())


class _Column:
    """One column's statistics without its last 1, 2, … rows, and which of those rows match them."""

    def __init__(self, values: Floats, depth: int) -> None:
        self.values = values = np.where(np.isfinite(values), values, np.nan)
        self.last = values[: -depth - 1 : -1]
        self.is_filled = ~np.isnan(self.last)
        self.ordered = np.sort(values)
        self.unit = _rounding_units(self.last)
        self.grid = np.fmin.reduce(_rounding_units(values[:-depth][-50:]), initial=1)

        n, self.mean, m2, m3, m4 = _moments(values, depth)
        self.n, self.sd, sd0 = n, np.sqrt(m2 * n / (n - 1)), np.sqrt(m2)
        low, q1, median, q3, high = _quantiles(self.ordered, self.last, n)
        # A normal density's peak is 1 / (2.5 SD), or 1 / (1.85 IQR), which allows for long tails.
        self.median, self.spread = median, np.where(q3 > q1, 1.85 * (q3 - q1), np.inf)
        self.spread = np.fmin(self.spread, 2.5 * self.sd)
        skewness, kurtosis = m3 / sd0**3, m4 / m2**2 - 3
        sd, root, cv = self.sd, np.sqrt(n), self.sd / self.mean
        # Each statistic is paired with how far a unit of rounding in the data can move it.
        statistics: list[tuple[Floats, Floats | float]] = [
            (len(values) - np.arange(1, depth + 1) - n, 0),
            (n, 0),
            (n * self.mean, root),
            *((s, 1 / root) for s in (self.mean, sd, sd0)),
            *((s**2, 2 * s / root) for s in (sd, sd0)),
            *((s * z / root, z / n) for s, z in ((sd, 1), (sd0, 1), (sd, 1.96))),
            *((s, 0) for s in (low, q1, median, q3, high, high - low, q3 - q1, cv, 100 * cv)),
            (skewness, 0),
            (skewness * np.sqrt(n * (n - 1)) / (n - 2), 0),
            (kurtosis, 0),
            (((n + 1) * kurtosis + 6) * (n - 1) / ((n - 2) * (n - 3)), 0),
        ]
        self.targets = np.stack([target for target, _ in statistics], axis=1)
        self.targets[np.isinf(self.targets)] = np.nan
        moved = np.stack([shift + 0 * n for _, shift in statistics], axis=1)
        # Data with decimals, or in thousands, may have been rounded after it was summarised.
        is_rounded = self.grid < 1 or np.nanmin(np.abs(self.mean), initial=np.inf) > 1000
        slack = moved * self.grid * is_rounded + 1e-12 * np.abs(self.targets)
        self.tolerance = 0.5 * self.unit[:, np.newaxis] + slack[:, np.newaxis]
        distance = np.abs(self.last[:, np.newaxis] - self.targets[:, np.newaxis])
        self.matches = distance <= self.tolerance

    def chance(self, k: int, i: int, statistic: int) -> tuple[float, bool]:
        """Estimate how often a value is so near the statistic, and say if it could be data."""
        target, tolerance = self.targets[k, statistic], self.tolerance[k, i, statistic]
        low, high = np.searchsorted(self.ordered, [target - tolerance, target + tolerance], "right")
        # Of the values that near, one can be the median or the extreme itself.
        others = high - low - (np.abs(self.last[: k + 1] - target) <= tolerance).sum() - 1
        away = abs(target - self.median[k])
        share = max(others / self.n[k], 2 * tolerance / max(self.spread[k], away, 1e-300))
        is_ordinary = self.unit[i] >= self.grid and away <= 4 * self.sd[k] + 2 * self.grid
        # A count that no other row has is no answer, unless the rows are very few.
        is_ordinary &= statistic != _COUNT or others >= 0 or self.n[k] < 12
        return min(float(share), 1), bool(is_ordinary)


def _rounding_units(values: Floats) -> Floats:
    """Find the place of each value's last digit, such as 0.01. It is at most 1."""
    size = np.floor(np.log10(np.abs(values) + (values == 0)))[:, np.newaxis]
    units = 10.0 ** np.minimum(size - np.arange(12), 0)
    ratios = values[:, np.newaxis] / units
    fits = np.abs(ratios - ratios.round()) <= 1e-14 * np.abs(ratios)
    # Sums in another order, or in single precision, agree to no more than about seven digits.
    return np.asarray(np.where(fits, units, 0).max(axis=1).clip(10.0 ** (size[:, 0] - 5)))


def _moments(values: Floats, depth: int) -> tuple[Floats, ...]:
    """Give the count, mean and central moments, without the last 1, 2, … `depth` values."""
    is_filled = ~np.isnan(values)
    origin = values[is_filled.argmax()]
    x = np.where(is_filled, values - origin, 0)
    squares = x * x
    n, *sums = (
        np.cumsum([power[:-depth].sum(), *power[-depth:-1]], dtype=np.float64)[::-1]
        for power in (is_filled, x, squares, squares * x, squares * squares)
    )
    a, b, c, d = (total / n for total in sums)
    m3, m4 = c - 3 * a * b + 2 * a**3, d - 4 * a * c + 6 * a**2 * b - 3 * a**4
    return n, origin + a, np.maximum(b - a**2, 0), m3, m4


def _quantiles(ordered: Floats, last: Floats, n: Floats) -> Floats:
    """Give the extremes and quartiles without the first 1, 2, … of `last`, as spreadsheets do."""
    ranks: list[int] = []
    result = []
    for first, count in zip(np.searchsorted(ordered, last), n, strict=True):
        while first in ranks:
            first += 1
        ranks.append(first)
        place = _QUANTILES * max(count - 1, 0)
        ends = np.array([np.floor(place), np.ceil(place)], np.intp)
        ends += np.searchsorted(np.sort(ranks) - np.arange(len(ranks)), ends, "right")
        below, above = ordered[ends]
        result.append(below + (above - below) * (place % 1))
    return np.array(result).T
