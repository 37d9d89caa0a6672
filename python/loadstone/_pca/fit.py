"""`pca`: it checks the call, fits the model, and issues its warnings."""

from typing import Literal

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import Floats, InputError, Labels, Option, PerColumn, warn_caller
from loadstone._base.options import (
    CORRELATION_METHODS,
    PCA_MISSING_RULES,
    CorrelationMethod,
    PcaMissingRule,
    check_bool,
    check_seed,
    check_threads,
    choice,
    real_number,
    whole_number,
)
from loadstone._data import Rows
from loadstone._data.covariate_table import Covariates, read_covariates
from loadstone._data.labels import per_label
from loadstone._data.selection import Selection
from loadstone._matrices.compute import RowsOrMatrix, read_input
from loadstone._matrices.covariance import Covariance
from loadstone._pca.covariates import fit_residuals
from loadstone._pca.decomposition import fit_pca, with_warnings
from loadstone._pca.genotypes import holds_genotypes, prepare_genotypes
from loadstone._pca.projection import add_supplementary
from loadstone._pca.result import PCAResult
from loadstone._pca.roles import Roles, assign_roles

_SOLVERS = dict(_core.Solver.__members__)


def pca(
    data: RowsOrMatrix,
    n_components: int | float | None = None,
    *,
    scale: bool | PerColumn | None = None,
    center: bool | PerColumn = True,
    ddof: float = 1,
    correlation: CorrelationMethod = "pearson",
    missing: PcaMissingRule | None = None,
    scores: bool = True,
    row_weights: PerColumn | None = None,
    column_weights: PerColumn | None = None,
    supplementary_rows: Selection | None = None,
    supplementary_columns: Selection | pd.DataFrame | None = None,
    covariates: Covariates | None = None,
    solver: Literal["auto", "covariance", "gram", "lanczos", "qr"] = "auto",
    progress: bool = True,
    threads: int | None = None,
    seed: int = 0,
) -> PCAResult:
    """Find the principal components of rows of data, or of a ready matrix.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p), Observations, Genotypes, Correlation or Covariance
        Rows are observations. The array may be sparse, on disk, an AnnData, or of Dask, xarray
        or torch, and the DataFrame Dask's, polars' or Arrow's. The data is read in place, and
        never changed or kept.
    n_components : int or float, optional
        How many to keep. A share strictly between 0 and 1 keeps the fewest that explain that much
        of the variance. By default all min(n − 1, p).
    scale : bool, or one number per column, optional
        Divide each column by its standard deviation, or by the given number. By default
        everything is standardised but a `Covariance`, and `Genotypes`, which are divided by
        √(2f(1 − f)) for an allele frequency f.
    center : bool, or one number per column, default True
        Subtract each column's mean, or the given number.
    ddof : number, default 1
        Variances are divided by n − ddof: 1 as in prcomp and psych, 0 as in princomp and
        FactoMineR.
    correlation : {"pearson", "spearman", "polychoric", "mixed"}, default "pearson"
        The correlations to analyse, as for `loadstone.correlation`.
    missing : {"error", "listwise", "pairwise", "mean", "iterative"}, optional
        Refuse missing cells, leave out their rows, correlate each pair of columns over the rows
        that have both, fill in the column's mean, or impute them from the `n_components`.
        The default is "error", and for `Genotypes` "mean".
    scores : bool, default True
        False skips `scores` and `rows`, and with them a pass over the data.
    row_weights, column_weights : one number per row, or per column, optional
        Only the ratios of row weights matter, and a row of weight 0 has no part in the fit. A
        column's variance, after any scaling, is multiplied by its weight.
    supplementary_rows, supplementary_columns : labels, or a mask, optional
        These have no part in the fit, and are projected onto it: see `supplementary`. A
        column of text or of dtype category gives categories. An array's labels are positions.
        The columns can also be a separate table, such as `adata.obs`, with rows matched by name.
    covariates : DataFrame, Series, or array of shape (n, q) or (n,), optional
        Analyse the residuals of each column's least-squares regression on these, with an
        intercept. Text and dtype category are categories, and integers are numbers. Rows are
        matched by name. No dense copy is made. `transform` then needs the new rows' covariates.
    solver : {"auto", "covariance", "gram", "lanczos", "qr"}, default "auto"
        The route to start on. All are exact: one that cannot be hands over to one that can.
    progress : bool, default True
        Show a bar while data is read from disk for long, in a terminal or a notebook.
    threads : int, optional
        By default, the CPUs that this process may use.
    seed : int, default 0
        For the random vectors that the solvers start from. It changes only the rounding.

    Returns
    -------
    PCAResult

    Raises
    ------
    InputError
        If the data or an option cannot be used.

    Warns
    -----
    FitWarning
        For constant columns, for a matrix with negative eigenvalues, and for far-out codes, such as
        99, that may stand for missing values.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.pca(ls.datasets.usarrests(), 2).variance.round(3)
         eigenvalue     sd  proportion  cumulative
    PC1        2.48  1.575       0.620       0.620
    PC2        0.99  0.995       0.247       0.868
    """
    roles = None
    if not (row_weights is None and supplementary_rows is None and supplementary_columns is None):
        roles = assign_roles(data, row_weights, supplementary_rows, supplementary_columns)
    source = roles.active if roles else read_input(data)
    columns = source.columns
    is_genotypes, has_default_scale = holds_genotypes(source), scale is None
    missing = ("mean" if is_genotypes else "error") if missing is None else missing
    scale = not isinstance(data, Covariance) if scale is None else scale
    if column_weights is not None:
        column_weights = _per_column("column_weights", column_weights, columns, roles)
    preparation = _core.Preparation(
        center=check_adjustment("center", center, columns, roles),
        scale=check_adjustment("scale", scale, columns, roles),
        ddof=real_number("ddof", ddof),
        missing=choice("missing", missing, PCA_MISSING_RULES),
        row_weights=roles.row_weights if roles else None,
        column_weights=column_weights,
    )
    count, share = _count_or_share(n_components)
    options = _core.PcaOptions(
        preparation,
        components=count,
        variance_share=share,
        scores=check_bool("scores", scores) or bool(roles),  # Supplementary data needs them.
        solver=choice("solver", solver, _SOLVERS),
        threads=check_threads(threads),
        seed=check_seed(seed),
        correlation=choice("correlation", correlation, CORRELATION_METHODS),
    )
    genotypes = None
    if is_genotypes and isinstance(source, Rows):
        source, options, genotypes = prepare_genotypes(source, options, has_default_scale)
        roles = roles and roles._replace(active=source)
    progress = check_bool("progress", progress)
    if covariates is None:
        model, warnings = fit_pca(source, options, progress, not is_genotypes)
    else:
        model, residuals = fit_residuals(source, covariates, options, progress)
        model, warnings = with_warnings(model, source, not is_genotypes)
        roles = roles and roles._replace(active=residuals)
        if genotypes:
            genotypes = genotypes._replace(covariates=read_covariates(covariates, residuals).copy())
    if genotypes:
        model = model._replace(genotypes=genotypes)
    if roles:
        model = model._replace(options=options._replace(scores=bool(scores)))
        model = add_supplementary(model, roles, center, scale)
    if warnings:
        warn_caller(warnings)
    return PCAResult(model)


def check_adjustment(
    name: str, value: object, columns: Labels | None, roles: Roles | None = None
) -> bool | Floats:
    """Check `center` or `scale`."""
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    if value is None or np.isscalar(value):
        raise InputError(f"{name} must be True, False or one number for each column, not {value!r}")
    return _per_column(name, value, columns, roles)


def _per_column(name: str, values: object, columns: Labels | None, roles: Roles | None) -> Floats:
    return per_label(name, roles.select_active(values) if roles else values, columns)


def _count_or_share(n_components: object) -> tuple[int, float]:
    """Return a count and a share of variance, of which 0 means not given."""
    if n_components is None:
        return 0, 0.0
    if not isinstance(n_components, (float, np.floating)):
        return whole_number("n_components", n_components, 1), 0.0
    if not 0 < n_components < 1:
        raise InputError(
            Option("n_components"),
            " must be a whole number, or a share of variance strictly between 0 and 1, "
            f"not {n_components!r}",
        )
    return 0, float(n_components)
