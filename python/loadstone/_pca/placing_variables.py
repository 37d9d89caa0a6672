"""Places supplementary columns of numbers on the components."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, name_columns, require_memory
from loadstone._base.core import SUGGEST_ANY_RULE
from loadstone._base.tables import ratio
from loadstone._core import Missing
from loadstone._data import Rows
from loadstone._matrices.compute import correlate
from loadstone._pca.effective_dof import effective_dof_of_columns
from loadstone._pca.model import Model
from loadstone._pca.roles import Roles
from loadstone._pca.supplement import Placed


def place_variables(
    model: Model, roles: Roles, scores: Floats, weights: Floats, center: object, scale: object
) -> tuple[Placed, Floats, Floats, Floats | None]:
    """Return their places, and for `Supplement` their counts, their effective_dof and what is `tested`."""
    given = roles.variables
    assert given is not None
    centers = None if model.centering == "own" else roles.of_variables("center", center, 0)
    against = model, given, scores, weights, centers, roles.of_variables("scale", scale, 1)
    placed, counts, effective_dof = _by_scores(*against, model.missing)
    observed = placed
    if model.missing is Missing.mean and given.missing_mask()[weights > 0].any():
        # Gaps that it shares with active variables would inflate a test of the filled cells.
        observed, counts, effective_dof = _by_scores(*against, Missing.pairwise)
    if model.analysed:
        cosines = _by_correlations(model, roles.active, given, weights > 0)
        placed = placed._replace(coordinates=cosines * placed.lengths[:, np.newaxis])
    return placed, counts, effective_dof, None if observed is placed else observed.cosines**2


def _by_scores(
    model: Model,
    given: Rows,
    scores: Floats,
    weights: Floats,
    center: Floats | None,
    scale: Floats,
    missing: Missing,
) -> tuple[Placed, Floats, Floats]:
    """Correlate each column with the scores, over its own rows; give their count and effective_dof."""
    assert given.columns is not None
    what = f"{given.n_columns:,} supplementary variables of {given.n_rows:,} rows"
    require_memory(56.0 * given.n_rows * given.n_columns, what, "name fewer")
    cells = np.where(weights[:, np.newaxis] > 0, given.to_array(), 0)
    gaps = np.isnan(cells)
    if len(infinite := np.flatnonzero(np.isinf(cells).any(axis=0))):
        raise InputError(f"the data has infinite cells in {name_columns(infinite, given.columns)}")
    if missing is Missing.error and gaps.any():
        columns = name_columns(np.flatnonzero(gaps.any(axis=0)), given.columns)
        raise InputError(f"the data has missing cells in {columns}; ", SUGGEST_ANY_RULE)
    has = ~gaps * weights[:, np.newaxis]
    if empty := np.flatnonzero(~has.any(axis=0)).tolist():
        raise InputError(f"every cell is missing in {name_columns(empty, given.columns)}")
    cells[gaps] = 0

    def mean(values: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->j", has, values) / has.sum(axis=0))

    if missing is Missing.mean:
        cells = np.where(gaps, mean(cells), cells)
        has = np.broadcast_to(weights[:, np.newaxis], cells.shape)
    if center is None:  # about a cell first, so that a constant column becomes exactly zero
        cells -= cells[has.argmax(axis=0), np.arange(cells.shape[1])]
    cells -= mean(cells) if center is None else center
    unit = np.abs(cells, where=has > 0, out=np.zeros_like(cells)).max(axis=0)
    cells /= np.where(unit > 0, unit, 1)  # so that no square overflows

    total, counts = has.sum(axis=0)[:, np.newaxis], np.count_nonzero(has, axis=0).astype(float)
    products = _core.product((has * cells).T, scores) / total
    has_by_column = np.ascontiguousarray(has).T
    squares = _core.product(has_by_column, scores**2) / total
    if center is None:
        squares -= (_core.product(has_by_column, scores) / total) ** 2
    size = np.sqrt(mean(cells**2))
    correlations = ratio(products, size[:, np.newaxis] * np.sqrt(np.maximum(squares, 0)), 0)
    sd = size * unit * np.sqrt(ratio(counts, np.maximum(counts - model.ddof, 0), 0))
    spread = (sd > 0).astype(float) if model.scaling == "own" else sd / scale
    placed = Placed(given.columns, correlations.clip(-1, 1) * spread[:, np.newaxis], spread)
    return placed, counts, effective_dof_of_columns(cells, has)


def _by_correlations(model: Model, active: Rows, given: Rows, used: NDArray[np.bool_]) -> Floats:
    """Correlate variables with the components by the fit's own kind of correlation: R·V/√λ."""
    x, y, labels, extra = (
        active.to_array()[used],
        given.to_array()[used],
        active.columns,
        given.columns,
    )
    assert labels is not None
    assert extra is not None
    rule = Missing.mean if model.missing is Missing.mean else Missing.pairwise
    r = np.empty((len(extra), len(labels)))
    # Only R's block between the two kinds is wanted. Each entry needs just its own two columns.
    width = min(max(min(r.shape), 16), 256)
    for i, j in product(range(0, len(extra), width), range(0, len(labels), width)):
        some, others = slice(i, i + width), slice(j, j + width)
        columns = extra[some].append(labels[others])
        both = Rows((y[:, some], x[:, others]), len(x), columns=columns)
        matrix = correlate(both, model.options.correlation, rule, model.options.threads).values
        r[some, others] = matrix[: len(extra[some]), len(extra[some]) :]
    return ratio(r * model.fit.column_sd @ model.fit.eigenvectors, model.sd, 0)
