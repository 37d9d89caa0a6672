"""Refuses a correlation or covariance table that was passed as if it were rows of data."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Labels, Message, Option, listing
from loadstone._data.cells import Panel, dense
from loadstone._data.matrix_cells import (
    MirroredPairs,
    describe_cell,
    describe_mismatch,
    mirrored_pairs,
)
from loadstone._data.rows import Rows

_MOST_EXTRA = 5  # These are rows, and as many columns, of means, SDs and the like.
_LEAST_DIGITS = 5  # Data would have to coincide in this many decimal digits to be refused.

_CORRELATION = Option("matrix", "correlation", python="ls.Correlation(matrix, n_obs)")
_COVARIANCE = Option("matrix", "covariance", python="ls.Covariance(matrix, n_obs)")
_AS_ROWS = Option("ls.Observations", python=", or ls.Observations(matrix) if it is rows of data")
_DECLARE = Message("say what it holds: ", _CORRELATION, " or ", _COVARIANCE, _AS_ROWS)
_RELIABILITIES = "; if its diagonal holds reliabilities, first replace them with ones"


class _Block(NamedTuple):
    """A square part of the table. `cells` has the `rows` and `columns`, or a sample of them."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    cells: Floats

    @property
    def size(self) -> int:
        """The number of variables."""
        return int(self.rows[-1] + 1 - self.rows[0])


def refuse_matrix(rows: Rows) -> None:
    """Raise InputError if the table is a matrix, perhaps with typos, a blank half or margins."""
    n, p = rows.n_rows, rows.n_columns
    if abs(n - p) > _MOST_EXTRA or min(n, p) < 2:
        return
    panels = rows.panels
    if not isinstance(panels[0], np.ndarray):
        if n > 1000:  # A large correlation matrix is never stored so.
            return
        panels = (dense(panels[0]),)
    with np.errstate(all="ignore"):
        if n == p and _is_symmetric(panels):
            corner = _take(panels, np.arange(min(n, 20)), np.arange(min(n, 20)))
            if not _is_coincidence(corner):
                hint = _RELIABILITIES * _may_hold_reliabilities(corner)
                raise InputError("the data is a symmetric square matrix, so ", _DECLARE, hint)
        if matrices := [block for block in _candidates(panels, n, p) if _is_matrix(block, n, p)]:
            raise InputError(_explain(max(matrices, key=_merit), rows))


def _is_symmetric(panels: tuple[Panel, ...]) -> bool:
    columns = (column for panel in panels for column in panel.T)
    for j, column in enumerate(columns):  # Real observations fail on the first column.
        row = np.concatenate([panel[j] for panel in panels], dtype=np.float64)
        # The tolerance follows the range, or data with a mean of 1e8 would look symmetric.
        tolerance = 1e-6 * (np.fmax.reduce(row) - np.fmin.reduce(row))
        if not ((np.abs(row - column) <= tolerance) | (np.isnan(row) & np.isnan(column))).all():
            return False
    return True


def _has_few_digits(cells: Floats) -> bool:
    """Recognise ratings and binary data, whose cells agree by chance."""
    return not (cells % 1 > 0).any() and not np.ptp(np.nan_to_num(cells)) > 10


def _is_coincidence(cells: Floats) -> bool:
    """Recognise a small table that chance can make symmetric, and that holds no covariances."""
    if len(cells) > 6 or not np.isfinite(cells).all():
        return False
    is_plain = _has_few_digits(cells) or np.count_nonzero(np.tril(cells, -1)) < len(cells) - 2
    eigenvalues = np.linalg.eigvalsh(cells)
    return bool(is_plain and eigenvalues[0] <= 1e-6 * eigenvalues[-1])


def _take(panels: tuple[Panel, ...], rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
    parts, width = [], 0
    for panel in panels:
        parts.append(panel[rows, : columns[-1] + 1 - width])
        if (width := width + panel.shape[1]) > columns[-1]:
            break
    return np.hstack(parts)[:, columns].astype(np.float64)


def _candidates(panels: tuple[Panel, ...], n: int, p: int) -> Iterator[_Block]:
    """Yield the square parts whose first three variables look like those of a matrix."""
    corner = _take(panels, np.arange(min(n, _MOST_EXTRA + 3)), np.arange(min(p, _MOST_EXTRA + 3)))
    if _has_few_digits(corner):
        return
    x = np.nan_to_num(corner).tolist()
    for top, left in product(range(len(x) - 2), range(len(x[0]) - 2)):
        (a, ab, ac), (ba, b, bc), (ca, cb, c) = (row[left : left + 3] for row in x[top : top + 3])
        is_mirrored = (ab == ba) + (ac == ca) + (bc == cb) >= 2
        is_triangle = (ab, ac, bc).count(0) == 3 or (ba, ca, cb).count(0) == 3
        has_diagonal = min(a, b, c) > 0 or (a == b == c == 0 and (ab or ba))
        if (a, b, c).count(1) >= 2 or ((is_mirrored or is_triangle) and has_diagonal):
            for size in range(max(3, max(n, p) - _MOST_EXTRA), min(n - top, p - left) + 1):
                sample = np.arange(size) if size <= 200 else np.r_[:180, size - 20 : size]
                yield _Block(
                    sample + top, sample + left, _take(panels, sample + top, sample + left)
                )


def _has_unit_diagonal(cells: Floats) -> bool:
    return bool(np.mean(cells.diagonal() == 1) > 0.6)


def _is_impossible(cells: Floats, pairs: MirroredPairs) -> NDArray[np.bool_]:
    """Mark the pairs that imply a correlation beyond ±1, or a variance that is not positive."""
    sd = np.sqrt(np.nan_to_num(cells.diagonal()))
    if _has_unit_diagonal(cells) or not sd.any():
        sd[:] = 1
    return ~(np.abs(np.nan_to_num(pairs.values)) < 1.05 * sd[pairs.rows] * sd[pairs.columns])


def _is_matrix(block: _Block, n: int, p: int) -> bool:
    """Count the decimal digits in which the block agrees with a matrix, and say if they suffice."""
    cells, pairs = np.nan_to_num(block.cells), mirrored_pairs(block.cells)
    values, impossible = np.nan_to_num(pairs.values), _is_impossible(cells, pairs)
    filled, sound = np.count_nonzero(values), ~impossible & ~pairs.differ
    if not filled or impossible.sum() > max(1, filled / 10):
        return False
    extra = n + p - 2 * block.size
    unit = next((u for u in (1, 0.1, 0.01) if np.allclose(values / u, np.rint(values / u))), 0.001)
    sizes = np.minimum(np.abs(np.unique(values[sound])), np.ptp(cells))
    digits = np.log10(np.clip(sizes / unit, 1, 1000)).sum()
    if (~sound).sum() > max(1, filled / 4):
        digits = 0
    elif pairs.is_triangle:  # A cell is blank more easily than it equals another.
        digits = min(digits, filled * (0.5 if extra else 1.7))
    elif not cells.diagonal().any():
        digits /= 2
    # Ones that are only on the diagonal, among fractions, suffice: each triangle may be a group's.
    ones, is_fraction = np.sum(cells.diagonal() == 1), (values != 0) & (np.abs(values) < 1)
    if _has_unit_diagonal(cells) and np.sum(cells == 1) == ones and is_fraction.mean() > 0.5:
        digits += (2 * ones - len(cells)) * (1.7 if unit < 0.1 and not extra else 1)
    return bool(digits - extra / 4 >= _LEAST_DIGITS)


def _merit(block: _Block) -> float:
    """Prefer a larger block, unless what it adds is a margin, whose cells are mostly at fault."""
    pairs = mirrored_pairs(block.cells)
    faults = np.sum(pairs.differ | _is_impossible(block.cells, pairs))
    return float(block.size - 3 * faults / len(block.cells))


def _may_hold_reliabilities(cells: Floats) -> bool:
    diagonal = cells.diagonal()
    return bool(((diagonal > 0.4) & (diagonal <= 1)).all() and (diagonal < 0.995).any())


def _explain(block: _Block, rows: Rows) -> Message:
    cells, pairs = block.cells, mirrored_pairs(block.cells)
    row_labels, columns = (
        _labels(rows.row_labels, rows.n_rows),
        _labels(rows.columns, rows.n_columns),
    )
    names = [row_labels[i] for i in block.rows], [columns[j] for j in block.columns]
    steps, margins = [], []
    for labels, used, noun in (row_labels, block.rows, "row"), (columns, block.columns, "column"):
        if extra := [*labels[: used[0]], *labels[used[-1] + 1 :]]:
            margins.append(listing(extra, noun))
    if margins:
        steps.append(
            f"it has the extra {' and '.join(margins)}; give each variable one row and one "
            "column, and remove the rest"
        )
    if mismatch := describe_mismatch(cells, pairs, *names):
        steps.append(mismatch)
    is_unit = _has_unit_diagonal(cells)
    impossible = np.argwhere((np.abs(cells) > 1) | np.diag(cells.diagonal() != 1))
    if is_unit and len(impossible) and not mismatch:
        i, j = impossible[0]
        steps.append(f"{describe_cell(cells, i, j, *names)}; correct that")
    kind = "correlation" if is_unit else "correlation or covariance"
    return Message(
        f"the data looks like {'one triangle of ' * pairs.is_triangle}a {kind} matrix",
        f", but {'. Also, '.join(steps)}. Then " if steps else ", so ",
        Message("say so with ", _CORRELATION, _AS_ROWS) if is_unit else _DECLARE,
        _RELIABILITIES * (not is_unit and _may_hold_reliabilities(cells)),
    )


def _labels(labels: Labels | None, count: int) -> list[object]:
    return list(range(count)) if labels is None else labels.tolist()
