"""`bootstrap`: confidence intervals and standard errors, by resampling the observations."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, call_core, require_memory, warn_caller
from loadstone._base.draws import Simulation
from loadstone._base.options import probability
from loadstone._bootstrap.limits import Variances, percentile_limits
from loadstone._bootstrap.result import Bootstrap, Interval
from loadstone._data import Observations, RowData, Rows
from loadstone._data.new_rows import read_new_rows
from loadstone._data.read import load, unwrap
from loadstone._matrices.correlation import SymmetricMatrix
from loadstone._pca.result import PCAResult
from loadstone._solution.solution import Solution

_MOST_BYTES = 4e9


def bootstrap(
    data: RowData,
    result: PCAResult | Solution,
    *,
    iterations: int = 1000,
    level: float = 0.95,
    progress: bool = True,
    threads: int | None = None,
    seed: int = 0,
) -> Bootstrap:
    """Find intervals and standard errors for a result, by refitting resamples of its rows.

    Each replicate is fitted and rotated with the result's own settings, and its factors are then
    matched to the result's in order and sign.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p) or Observations
        The rows that `result` was fitted to.
    result : PCAResult or Solution
    iterations : int, default 1000
    level : float, default 0.95
    progress : bool, default True
        Show a bar during a long run, in a terminal or a notebook.
    threads : int, optional
        By default, the CPUs that this process may use. The result is the same for any number.
    seed : int, default 0

    Returns
    -------
    Bootstrap
        `loadings`, `eigenvalues` and `factor_correlations`, each with `low`, `high` and `se`.

    Examples
    --------
    >>> import loadstone as ls
    >>> arrests = ls.datasets.usarrests()
    >>> intervals = ls.bootstrap(arrests, ls.pca(arrests, 2))
    >>> bool(intervals.loadings.low.loc["Murder", "PC1"] > 0.5)
    True
    """
    simulation = Simulation.checked(iterations, seed, threads, progress)
    iterations, level = simulation.iterations, probability("level", level)
    if isinstance(data, SymmetricMatrix):
        raise InputError("the bootstrap resamples rows of data, and this is a matrix")
    if isinstance(result, PCAResult):
        model, rotation, explained = result._model, None, result.eigenvalues
        recipe, preprocessor, labels = model.recipe, model.preprocessor, model.column_labels
        variances = model.fit.column_sd**2
        phi = pd.DataFrame(np.eye(len(explained)), explained.index, explained.index)
    elif isinstance(result, Solution):
        unrotated, rotation = result._unrotated, result._rotated.options
        recipe, preprocessor, labels = unrotated.recipe, unrotated.preprocessor, unrotated.labels
        variances = unrotated.variances
        phi = result.factor_correlations
        explained = pd.Series(result._explained, phi.index, name="ss_loadings", copy=True)
    else:
        raise InputError(f"result must be a PCA or a Solution, not {type(result).__name__}")

    if preprocessor and preprocessor.regression:
        raise InputError(
            "the bootstrap is not available for a fit with covariates: "
            "every resample would need a regression of its own"
        )
    loadings, (container, code) = result.loadings, unwrap(data)
    data = Observations(load(container, "the bootstrap"), code)
    rows = (preprocessor.read(data) if preprocessor else read_new_rows(data, labels, (), {})).rows
    if rows.n_columns != len(loadings):
        raise _mismatch(f"it has {rows.n_columns} columns, not {len(loadings)}")
    if (size := 8 * iterations * (loadings.size + phi.size)) > _MOST_BYTES:
        raise InputError(
            f"the replicates would take {size / 1e9:.0f} GB, of at most {_MOST_BYTES / 1e9:.0f}; "
            "fit fewer components, or take fewer iterations"
        )
    missing = preprocessor.missing if preprocessor else _core.Missing.pairwise
    _require_same_rows(rows, result.n_obs, missing is _core.Missing.listwise, recipe.row_weights)
    refit = _core.Recipe(recipe.options, recipe.correlation, missing, rotation)
    with simulation.running("Bootstrap") as draws:
        reference = np.asfortranarray(loadings)
        replicates = call_core(_core.bootstrap, rows, refit, reference, draws, labels=labels)

    # A column of replicates holds the loadings, the explained variances, the correlations, and
    # the standard errors of the variances' logarithms.
    replicates, errors = np.split(replicates, [-len(explained)])
    cuts = [loadings.size, loadings.size + len(explained)]
    refit_loadings, _, refit_phi = np.split(replicates[:, 0], cuts)
    _require_same_fit(refit_loadings, refit_phi, loadings.to_numpy(), phi.to_numpy(), variances)
    succeeded = np.flatnonzero(~np.isnan(replicates[0, 1:])) + 1
    n_failed = iterations - len(succeeded)
    if len(succeeded) < 2:
        raise InputError(f"{n_failed:,} of the {iterations:,} replicates could not be fitted")
    sums, k = replicates[cuts[0] : cuts[1]], len(explained)
    spread = Variances(explained.to_numpy(), errors[:, 0], sums[:, succeeded], errors[:, succeeded])
    options = recipe.options
    scaled = not isinstance(options, _core.PcaOptions) or options.preparation.scale is True
    limits = spread.limits(level, variances.sum(), scaled)
    of_explained = *limits, spread.replicates.std(axis=1, ddof=1)
    by_component = zip(
        np.split(replicates[: cuts[0]], k), spread.expanded_levels(level), strict=True
    )
    of_loadings = np.hstack([_limits_and_error(part, succeeded, at) for part, at in by_component])
    of_phi = _limits_and_error(replicates[cuts[1] :], succeeded, level)
    intervals = Bootstrap(
        _table_interval(loadings, of_loadings),
        Interval(explained, *(pd.Series(part, explained.index) for part in of_explained)),
        _table_interval(phi, of_phi),
        level,
        iterations,
        n_failed,
        simulation.seed,
        result.descriptions,
    )
    if n_failed:
        warn_caller([intervals._failures])
    return intervals


def _require_same_rows(
    rows: Rows, n_obs: int | None, listwise: bool, weights: Floats | None
) -> None:
    if weights is not None and len(weights) != rows.n_rows:
        raise _mismatch(f"it has {rows.n_rows} rows, not {len(weights)}")
    count = rows.n_rows if weights is None else np.count_nonzero(weights)
    if listwise:
        require_memory(24.0 * rows.n_rows, "finding the complete rows", "take fewer rows")
        count = np.count_nonzero(rows.complete_rows() & (True if weights is None else weights > 0))
    if n_obs not in (None, count):
        raise _mismatch(f"it has {count} rows, not {n_obs}")


def _require_same_fit(
    refit: Floats, refit_phi: Floats, loadings: Floats, phi: Floats, variances: Floats
) -> None:
    """Compare LΦLᵀ·x of the result and of a refit, for a random x. No rotation changes LΦLᵀ."""
    refit, refit_phi = refit.reshape(loadings.shape, order="F"), refit_phi.reshape(phi.shape)
    sd = np.sqrt(variances + 1e-12 * variances.max())
    x = np.random.default_rng(0).standard_normal(len(sd)) / sd
    difference = loadings @ (phi @ (x @ loadings)) - refit @ (refit_phi @ (x @ refit))
    if (np.abs(difference) / sd > 1e-3 * np.sqrt(len(sd))).any():
        raise _mismatch("fitting it gives other loadings")


def _mismatch(how: str) -> InputError:
    return InputError(f"the data does not match the result: {how}")


def _limits_and_error(replicates: Floats, succeeded: NDArray[np.intp], level: float) -> Floats:
    # Quantiles are taken in bands, so that sorting needs no second copy of all the replicates.
    bands = (
        band[:, succeeded] for band in np.array_split(replicates, 1 + replicates.size // 2**20)
    )
    return np.hstack([[*percentile_limits(b, level), b.std(axis=1, ddof=1)] for b in bands])


def _table_interval(estimate: pd.DataFrame, parts: Floats) -> Interval[pd.DataFrame]:
    arrays = (part.reshape(estimate.shape, order="F") for part in parts)
    return Interval(estimate, *(pd.DataFrame(a, estimate.index, estimate.columns) for a in arrays))
