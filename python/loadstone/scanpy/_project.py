"""`project`: it scores the cells of one AnnData on the components of another."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, call_core, listing, warn_caller
from loadstone._base.options import check_bool, check_threads
from loadstone._data import Rows, read_rows
from loadstone._data.labels import positions_of
from loadstone._data.new_rows import NewRows
from loadstone._data.preprocessor import Preprocessor, centering, component_row_model
from loadstone._data.read import adapter_for
from loadstone.scanpy._covariates import covariate_table, effects_of, read_regression
from loadstone.scanpy._slots import (
    Keys,
    copy_of,
    entry,
    float_type,
    is_anndata,
    matrix_of,
    with_genes,
)

# The variance inflation factor above which a regression coefficient is customarily distrusted.
_MOST_INFLATION = 10


def project(
    query: Any,
    reference: Any,
    *,
    key: str | None = None,
    layer: str | None = None,
    key_added: str | None = None,
    dtype: DTypeLike = "float32",
    copy: bool = False,
    covariates: Any = None,
    threads: int | None = None,
) -> Any:
    """Score new cells on a reference's components, centred on the reference's means.

    Genes are matched by name. Where some are absent, a cell's scores are the least-squares fit to
    the genes that it has, so they keep their scale.

    Parameters
    ----------
    query : AnnData
        Normalised as the reference was. It may be sparse, backed or on Dask.
    reference : AnnData
        With the results of `loadstone.scanpy.pca`, or those of `scanpy.pp.pca` and their data.
    key : str, optional
        The `key_added` of the reference's PCA.
    layer : str, optional
        The query's layer. By default the one that the reference's PCA used, or X if it used X.
    key_added : str, optional
        The key in the query's `obsm`. By default that of the reference's scores.
    dtype : default "float32"
        The type of the scores.
    copy : bool, default False
        Return a copy of the query with the scores, and leave this one as it is.
    covariates : names of columns of `obs`, or a table with a row for each cell, optional
        For a reference that regressed some out. By default the query's columns of the same names.
    threads : int, optional
        By default, the CPUs that this process may use.

    Returns
    -------
    None or AnnData

    Raises
    ------
    InputError
        If the reference has no PCA, or the query has too few of its genes.

    Warns
    -----
    FitWarning
        If a component rests mostly on absent genes.
    """
    if not (is_anndata(query) and is_anndata(reference)):
        raise InputError("the query and the reference must both be AnnData objects")
    keys, dtype, threads = Keys.of(key), float_type(dtype), check_threads(threads)
    scores_key = keys.scores if key_added is None else Keys.of(key_added).scores
    copy, info = check_bool("copy", copy), entry(reference, "uns", keys.info)
    params = info.get("params", {})
    if covariates is not None and "covariates" not in params:
        raise InputError("the reference's PCA had no covariates, so the query takes none")
    genes = None
    if (obsm := params.get("obsm")) is not None:
        if "mean" not in info:
            raise InputError("a PCA of an entry of obsm must come from loadstone.scanpy.pca")
        axes, means = np.asarray(info["components"], float), np.asarray(info["mean"], float)
        values = matrix_of(query, layer, obsm)
        if isinstance(values, pd.DataFrame) and "columns" in info:
            wanted, given = pd.Index(info["columns"]), values.columns.map(str)
            values = values.iloc[:, positions_of(wanted, given, f"the query's {obsm!r}")]
        rows = read_rows(values)
    else:
        axes = np.asarray(entry(reference, "varm", keys.loadings), float)
        positions, genes = _shared_genes(query, reference, axes)
        axes, means = axes[genes], _means(reference, keys, axes, threads)[genes]
        values = matrix_of(query, params.get("layer") if layer is None else layer, None)
        rows = read_rows(with_genes(values, positions, threads))
        rows = rows._replace(columns=query.var_names[positions])
    if "covariates" in params:
        regression = read_regression(info, means, effects_of(reference, info, genes))
        if covariates is None and isinstance(regression.coding.names, pd.RangeIndex):
            raise InputError("the reference's covariates had no names, so pass the query's too")
        table = covariate_table(
            list(params["covariates"]) if covariates is None else covariates, query
        )
        rows = rows._replace(row_labels=query.obs_names)
        design = regression.design_of(table, NewRows(rows, False, query, adapter_for(query)))
        rows, means = regression.residuals(rows, design, False), 0 * means
    scores, inflation = _least_squares_scores(rows, means, axes, threads)
    if weak := (1 + np.flatnonzero(inflation > _MOST_INFLATION)).tolist():
        text = f"The query lacks the genes that carry most of {listing(weak, 'component')}"
        warn_caller([f"{text}, so those scores have up to {inflation.max():.0f} times the noise."])
    target = copy_of(query) if copy else query
    target.obsm[scores_key] = scores.astype(dtype, order="C", copy=False)
    return target if copy else None


def _shared_genes(
    query: Any, reference: Any, axes: Floats
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Find the genes that have loadings: ascending in the query, and then in the reference."""
    used = np.flatnonzero(axes.any(axis=1))
    names = reference.var_names[used]
    positions = np.flatnonzero(query.var_names.isin(names))
    if len(positions) < axes.shape[1]:
        raise InputError(
            f"the query has {len(positions):,} of the {len(used):,} genes of the reference's PCA, "
            f"too few for {axes.shape[1]} components; var_names must be of one kind, and the "
            f"reference has {listing(names.tolist(), 'gene')}"
        )
    shared = query.var_names[positions]
    for owner, labels in (("query", shared), ("reference", names[names.isin(shared)])):
        if repeated := labels[labels.duplicated()].unique().tolist():
            problem = f"the {owner} repeats {listing(repeated, 'gene')}"
            raise InputError(f"{problem}; call var_names_make_unique()")
    return positions, used[positions_of(shared, names, "the reference", "gene")]


def _means(reference: Any, keys: Keys, axes: Floats, threads: int) -> Floats:
    """Return the stored means. scanpy stores none, so those of its fits come from the data."""
    info = reference.uns[keys.info]
    if "mean_key" in info:
        return np.asarray(entry(reference, "varm", info["mean_key"])[:, 0], float)
    params, used, means = info.get("params", {}), axes.any(axis=1), np.zeros(len(axes))
    values = matrix_of(reference, params.get("layer"), None)
    rows = read_rows(with_genes(values, np.flatnonzero(used), threads))
    if params.get("zero_center", True):
        means[used] = call_core(_core.summarize, rows, np.empty(0), threads).mean
    has_all_genes = np.allclose(np.linalg.norm(axes, axis=0), 1, atol=1e-3)
    if not (has_all_genes and keys.scores in reference.obsm):
        return means
    # If cells were dropped after the fit, their means have moved, and every score by as much.
    stored = np.asarray(reference.obsm[keys.scores], float)
    k = min(stored.shape[1], axes.shape[1])
    scores = _least_squares_scores(rows, means[used], axes[used], threads)[0]
    shifts = scores[:, :k] - stored[:, :k]
    # The margin is for scanpy's approximate solvers.
    if shifts[:, 0].std() > 0.1 * stored[:, 0].std():
        raise InputError(
            f"the reference's data no longer gives its {keys.scores!r}, and scanpy did not keep "
            "the means; restore the data that it analysed, or fit with loadstone.scanpy.pca"
        )
    return np.asarray(means + axes[:, :k] @ shifts.mean(axis=0))


def _least_squares_scores(
    rows: Rows, means: Floats, axes: Floats, threads: int
) -> tuple[Floats, Floats]:
    """Return (x − means)·V·(VᵀV)⁻¹, and the factors by which that inflates the noise's variance."""
    values, vectors = np.linalg.eigh(axes.T @ axes)
    # The floor gives a component with no gene left the score 0, in place of rounding errors.
    inverse = vectors / np.maximum(values, 1e-9) @ vectors.T
    preprocessor = Preprocessor(
        centering(means), rows.columns, _core.Missing.iterative, row_model=component_row_model(axes)
    )
    return preprocessor.scores(rows, axes @ inverse, threads), inverse.diagonal()
