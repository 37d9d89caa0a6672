"""`pca`, with the arguments and the keys of `scanpy.pp.pca`."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike, NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, call_core
from loadstone._base.options import check_bool, check_seed, check_threads, choice, whole_number
from loadstone._data import Rows, read_rows
from loadstone._data.selection import selected_positions
from loadstone._pca.covariates import fit_residuals
from loadstone._pca.decomposition import fit_pca
from loadstone._pca.model import Model
from loadstone.scanpy._covariates import coding_entries, covariate_table
from loadstone.scanpy._slots import (
    Keys,
    copy_of,
    entry,
    float_type,
    is_anndata,
    matrix_of,
    with_genes,
)

_DEFAULT_COMPONENTS = 50
_SOLVERS = dict.fromkeys(
    ["auto", "arpack", "covariance_eigh", "full", "lobpcg", "randomized", "tsqr"], True
)


class _Default(Enum):
    """`mask_var=None` means every gene, so the default needs a value of its own."""

    HIGHLY_VARIABLE = "highly_variable"


class _Components(NamedTuple):
    scores: NDArray[Any]
    axes: Floats
    means: Floats
    variance: Floats
    variance_ratio: Floats
    effects: Floats | None


def pca(
    data: Any,
    n_comps: int | None = None,
    *,
    layer: str | None = None,
    obsm: str | None = None,
    zero_center: bool = True,
    svd_solver: str | None = None,
    chunked: bool = False,
    chunk_size: int | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = 0,
    return_info: bool = False,
    mask_var: ArrayLike | str | _Default | None = _Default.HIGHLY_VARIABLE,
    use_highly_variable: bool | None = None,
    dtype: DTypeLike = "float32",
    key_added: str | None = None,
    copy: bool = False,
    covariates: str | Sequence[str] | pd.DataFrame | ArrayLike | None = None,
    threads: int | None = None,
) -> Any:
    """Find the principal components of cells, as `scanpy.pp.pca` does. Genes are not scaled.

    Parameters
    ----------
    data : AnnData, or array of shape (cells, genes)
        Dense or sparse; in memory, backed or on Dask.
    n_comps : int, optional
        By default 50, or one less than the shorter side if that is fewer.
    layer, obsm : str, optional
        Analyse this entry of `layers`, or of `obsm`, in place of X.
    zero_center : bool, default True
        False gives a truncated SVD.
    svd_solver, chunk_size : optional
        These have no effect: the cheapest exact route runs, on slabs that suit the storage.
    chunked : bool, default False
        True always centres, as in scanpy. The answer is exact, and no data is made dense.
    random_state : int, RandomState or Generator, default 0
        It changes only the rounding.
    return_info : bool, default False
        For an array, also return the components, the shares of variance and the variances.
    mask_var : mask, or the name of a column of `var`, optional
        The genes to analyse. By default `var["highly_variable"]` if it is there; None takes all.
    use_highly_variable : bool, optional
        True is `mask_var="highly_variable"`, and False is `mask_var=None`.
    dtype : default "float32"
        The type of the scores.
    key_added : str, optional
        One key for `obsm`, `varm` and `uns`, in place of "X_pca", "PCs" and "pca".
    copy : bool, default False
        Return a copy of the AnnData with the results, and leave this one as it is.
    covariates : names of columns of `obs`, or a table with a row for each cell, optional
        Numbers or categories to regress out of every gene, as for `loadstone.pca`.
    threads : int, optional
        By default, the CPUs that this process may use.

    Returns
    -------
    None, AnnData, array or tuple
        An AnnData gains the scores in `obsm`; the unit eigenvectors, with zeros for masked genes,
        and the genes' means in `varm`; and `variance`, `variance_ratio` and `params` in `uns`.
        With `obsm`, `uns` holds the `components` and the `mean`. An array gives its scores.

    Raises
    ------
    InputError
        If the data or an option cannot be used.
    """
    keys, dtype, threads = Keys.of(key_added), float_type(dtype), check_threads(threads)
    centers = check_bool("zero_center", zero_center) | check_bool("chunked", chunked)
    return_info, copy = check_bool("return_info", return_info), check_bool("copy", copy)
    if svd_solver is not None:
        choice("svd_solver", svd_solver, _SOLVERS)
    options = _core.PcaOptions(
        _core.Preparation(center=centers, scale=False), threads=threads, seed=_seed(random_state)
    )
    adata = data if is_anndata(data) else None
    if adata is None and not (layer is None and obsm is None):
        raise InputError("layer and obsm need an AnnData")
    values = data if adata is None else matrix_of(adata, layer, obsm)
    values = values if hasattr(values, "shape") else np.asarray(values)
    mask_var = _mask_option(mask_var, use_highly_variable, adata, obsm)
    positions = None if mask_var is None else _masked_positions(mask_var, adata, values.shape[-1])
    table = covariate_table(covariates, adata)

    rows = read_rows(with_genes(values, positions, threads))._replace(lazy=None)
    if adata is not None and table is not None:
        rows = rows._replace(row_labels=adata.obs_names)
    if adata is not None and obsm is None:  # Errors then name the genes.
        rows = rows._replace(
            columns=adata.var_names[slice(None) if positions is None else positions]
        )
    options = options._replace(components=_count(n_comps, rows))
    if table is None:
        model = fit_pca(rows, options, progress=True)[0]
    else:
        model = fit_residuals(rows, table, options, progress=True)[0]
    found = _components(model, rows, dtype, positions, values.shape[1])

    if adata is None:
        info = found.axes.T, found.variance_ratio, found.variance
        return (found.scores, *info) if return_info else found.scores
    is_flagged = isinstance(mask_var, str) and mask_var == "highly_variable"
    if positions is not None and not isinstance(mask_var, str):
        mask_var = np.isin(np.arange(values.shape[1]), positions)
    params = {
        "zero_center": centers,
        "use_highly_variable": is_flagged,
        "mask_var": mask_var,
    }
    names = (
        None
        if (regression := model.regression) is None
        else list(map(str, regression.coding.names))
    )
    optional = {"layer": layer, "obsm": obsm, "covariates": names}
    params |= {name: value for name, value in optional.items() if value is not None}
    target = copy_of(adata) if copy else adata
    _store(target, keys, found, params)
    if isinstance(values, pd.DataFrame):
        target.uns[keys.info]["columns"] = values.columns.map(str).to_numpy(object)
    if regression:
        target.uns[keys.info]["coding"] = coding_entries(regression.coding)
    return target if copy else None


def _seed(random_state: object) -> int:
    if isinstance(random_state, (np.random.RandomState, np.random.Generator)):
        return int.from_bytes(random_state.bytes(4))
    return 0 if random_state is None else check_seed(whole_number("random_state", random_state, 0))


def _mask_option(mask_var: Any, use_highly_variable: object, adata: Any, obsm: str | None) -> Any:
    """Return a mask, the name of one, or None for every gene."""
    if use_highly_variable is not None:
        if mask_var is not _Default.HIGHLY_VARIABLE:
            raise InputError("give mask_var or use_highly_variable, not both")
        is_used = check_bool("use_highly_variable", use_highly_variable)
        mask_var = "highly_variable" if is_used else None
    if mask_var is _Default.HIGHLY_VARIABLE:
        has_flag = adata is not None and obsm is None and "highly_variable" in adata.var
        return "highly_variable" if has_flag else None
    if mask_var is not None and obsm is not None:
        raise InputError("mask_var selects genes, and so cannot be used with obsm")
    return mask_var


def _masked_positions(mask: Any, adata: Any, width: int) -> NDArray[np.intp]:
    if isinstance(mask, str):
        if adata is None:
            raise InputError("mask_var can name a column only of an AnnData's var")
        mask = entry(adata, "var", mask)
    if pd.api.types.infer_dtype(mask if np.ndim(mask) == 1 else [0]) != "boolean":
        raise InputError("mask_var needs True or False for each gene")
    genes = None if adata is None else adata.var_names
    if not len(positions := selected_positions("mask_var", mask, genes, width, "gene")):
        raise InputError("mask_var leaves no genes to analyse")
    return positions


def _count(n_comps: object, rows: Rows) -> int:
    if n_comps is None:
        return max(min(_DEFAULT_COMPONENTS, rows.n_rows - 1, rows.n_columns - 1), 1)
    return whole_number("n_comps", n_comps, 1)


def _components(
    model: Model, rows: Rows, dtype: np.dtype[Any], positions: NDArray[np.intp] | None, width: int
) -> _Components:
    """Put a fit in scanpy's conventions, with a row for every gene."""
    fit = model.fit
    assert fit.scores is not None
    variance, total = fit.eigenvalues, fit.total_variance
    if model.centering == "none":  # A truncated SVD reports variances about the mean, over n.
        norms = call_core(_core.summarize, rows, np.empty(0), model.options.threads).norm
        variance, total = fit.scores.var(axis=0), float(np.sum(norms**2)) / rows.n_rows
    # Each component's largest loading is positive.
    vectors = fit.eigenvectors
    signs = np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1.0, -1.0)
    used = slice(None) if positions is None else positions
    axes, means = np.zeros((width, len(signs))), np.zeros(width)
    axes[used], means[used] = vectors * signs, model.means
    scores = np.multiply(fit.scores, signs, out=np.empty(fit.scores.shape, dtype))
    effects = None
    if model.regression:
        effects = np.zeros((width, model.regression.effects.shape[1]))
        effects[used] = model.regression.effects
    return _Components(scores, axes, means, variance, variance / (total or np.nan), effects)


def _store(adata: Any, keys: Keys, found: _Components, params: dict[str, Any]) -> None:
    info = {"params": params, "variance": found.variance, "variance_ratio": found.variance_ratio}
    adata.obsm[keys.scores] = found.scores
    if "obsm" in params:
        info |= {"components": found.axes, "mean": found.means}
    else:
        # In `varm` the means follow the genes when those are subset, reordered or renamed. The key
        # in `uns` goes when scanpy fits again, and so stale means are never used.
        if f"{keys.loadings}_effects" in adata.varm:  # An earlier fit had covariates.
            del adata.varm[f"{keys.loadings}_effects"]
        info["mean_key"] = mean_key = f"{keys.loadings}_mean"
        adata.varm[keys.loadings], adata.varm[mean_key] = found.axes, found.means[:, np.newaxis]
    if found.effects is not None and "obsm" in params:
        info["effects"] = found.effects
    elif found.effects is not None:
        info["effects_key"] = effects_key = f"{keys.loadings}_effects"
        adata.varm[effects_key] = found.effects
    adata.uns[keys.info] = info
