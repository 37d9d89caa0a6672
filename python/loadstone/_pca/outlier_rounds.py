"""smartpca's rounds of outlier removal."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Option
from loadstone._base.options import check_bool, real_number, whole_number
from loadstone._base.tables import ratio
from loadstone._data import RowData
from loadstone._data.covariate_table import read_covariates
from loadstone._data.design import fit_coding
from loadstone._matrices.correlation import SymmetricMatrix
from loadstone._pca.fit import pca
from loadstone._pca.genotypes import holds_genotypes
from loadstone._pca.removal import Removal, RemovedRows
from loadstone._pca.result import PCAResult
from loadstone._pca.roles import assign_roles


def pca_without_outliers(
    data: RowData,
    n_components: int | float | None = None,
    *,
    rounds: int = 5,
    threshold: float = 6.0,
    outlier_components: int = 10,
    **options: Any,
) -> PCAResult:
    """Fit a PCA, remove the rows that lie far out on it, and fit again, as smartpca does.

    Each fit estimates its own means and scales, and for `Genotypes` its allele frequencies and
    monomorphic variants. No data is copied.

    Parameters
    ----------
    data : rows of data, in any form that `pca` takes
    n_components : int or float, optional
        For the final fit, as in `pca`.
    rounds : int, default 5
        The most rounds of removal. They stop when one finds no outlier.
    threshold : float, default 6
        A row is an outlier if a score is more than this many standard deviations from the mean.
    outlier_components : int, default 10
        How many leading components are searched, whatever `n_components` is.
    **options
        The other options of `pca`.

    Returns
    -------
    PCAResult
        The fit of the rows that remain. Its `removed_outliers` lists the others, which are
        projected onto it as supplementary rows. One has no scores if the effects of its
        covariates can no longer be estimated, as when its whole batch was removed.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> cells = np.random.default_rng(0).standard_normal((100, 500))
    >>> cells[7] += 3
    >>> ls.pca_without_outliers(cells, 2).removed_outliers[["round", "component"]]
       round  component
    7      1          1
    """
    rounds = whole_number("rounds", rounds, 1)
    searched = whole_number("outlier_components", outlier_components, 1)
    if not 1 < (threshold := real_number("threshold", threshold)) < np.inf:
        raise InputError(Option("threshold"), f" must be finite and above 1, not {threshold:g}")
    if isinstance(data, SymmetricMatrix):
        raise InputError("removing outliers needs rows of data, not a matrix")
    wants_scores = check_bool("scores", options.pop("scores", True))
    given_weights, given_rows = (
        options.pop("row_weights", None),
        options.pop("supplementary_rows", None),
    )
    roles = assign_roles(data, given_weights, given_rows, options.get("supplementary_columns"))
    is_out, n = roles.is_supplementary.copy(), roles.active.n_rows
    weights = np.ones(n) if roles.row_weights is None else roles.row_weights
    if given_weights is not None:
        options["row_weights"] = weights
    if (covariates := options.pop("covariates", None)) is not None:
        covariates = read_covariates(covariates, roles.active)

    @lru_cache(1)  # The last round's fit is often the final one.
    def fit(k: int | float | None, scores: bool, n_out: int) -> PCAResult:
        left_out = is_out.copy() if n_out else None
        known, is_lost = covariates, np.zeros(n, bool)
        if covariates is not None and found:
            is_removed = is_out & ~roles.is_supplementary
            known, is_lost = _stand_in(covariates, ~is_out & (weights > 0), is_removed)
        result = pca(
            data, k, scores=scores, supplementary_rows=left_out, covariates=known, **options
        )
        if is_lost.any() and (projected := result._model.supplement.rows):
            projected.coordinates[is_lost[is_out]] = projected.lengths[is_lost[is_out]] = np.nan
        return result

    found: list[tuple[NDArray[np.intp], NDArray[np.intp], Floats]] = []
    searched = min(searched, roles.active.n_columns)
    for _ in range(rounds):
        active = np.flatnonzero(~is_out)
        k = max(1, min(searched, int(np.count_nonzero(weights[active])) - 1))
        # Of a few variants, fewer than k may still vary.
        takes_all = holds_genotypes(roles.active) and roles.active.n_columns <= 10 * k
        result = fit(None if takes_all else k, True, int(is_out.sum()))
        scores = result.rows.coordinates.to_numpy()[:, :k]
        far, components, z = _find_outliers(scores, weights[active], threshold)
        if not len(far):
            break
        found.append((active[far], components, z))
        is_out[active[far]] = True
        if np.count_nonzero(weights[~is_out]) < 2:
            raise InputError(Option("threshold"), f" of {threshold:g} leaves fewer than two rows")

    counts = tuple(len(far) for far, _, _ in found)
    empty = np.empty(0, np.intp), np.empty(0), np.empty(0)
    positions, components, z = map(np.concatenate, zip(empty, *found, strict=True))
    index = pd.RangeIndex(n) if roles.active.row_labels is None else roles.active.row_labels
    in_round = np.repeat(np.arange(1.0, len(counts) + 1), counts)
    rows = RemovedRows(index[positions], in_round, components.astype(np.float64) + 1, z)
    model = fit(n_components, wants_scores, int(is_out.sum()))._model
    return PCAResult(model._replace(removal=Removal(rounds, threshold, searched, counts, rows)))


def _stand_in(
    covariates: pd.DataFrame, is_fitted: NDArray[np.bool_], is_removed: NDArray[np.bool_]
) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
    """Mark the removed rows whose effects the others cannot estimate, as when a whole batch went.

    They get no scores. A fitted row's covariates stand in for theirs, which `pca` would refuse.
    """
    fitted = np.flatnonzero(is_fitted & covariates.notna().all(axis=1).to_numpy())
    coding, is_lost = (
        fit_coding(covariates.iloc[fitted], np.ones(len(fitted)))[0],
        is_removed.copy(),
    )
    for row in np.flatnonzero(is_removed):
        with suppress(InputError):
            coding.design(covariates.iloc[row : row + 1])
            is_lost[row] = False
    rows = np.where(is_lost, fitted[0], np.arange(len(is_lost)))
    return covariates.iloc[rows].set_axis(covariates.index), is_lost


def _find_outliers(
    scores: Floats, weights: Floats, threshold: float
) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Return the outlying rows, the first component on which each lies out, and its z there."""
    fitted = np.flatnonzero((weights > 0) & ~np.isnan(scores[:, 0]))
    scores, weights = scores[fitted], weights[fitted]
    deviations = scores - np.average(scores, 0, weights)
    z = ratio(deviations, np.sqrt(np.average(deviations**2, 0, weights)), undefined=0)
    is_far = np.abs(z) > threshold
    rows = np.flatnonzero(is_far.any(axis=1))
    components = is_far[rows].argmax(axis=1)
    return fitted[rows], components, z[rows, components]
