"""Keeps a fit's regression on covariates in an AnnData, as arrays that HDF5 can hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats
from loadstone._data.design import Coding
from loadstone._data.regression import Regression
from loadstone.scanpy._slots import entry

_ARRAYS = ("origin", "group_means", "to_basis", "to_constants")


def coding_entries(coding: Coding) -> dict[str, Any]:
    """Describe the coding of the covariates for `uns`."""
    levels = {str(j): own.to_numpy() for j, own in enumerate(coding.levels) if own is not None}
    return {"levels": levels} | {name: getattr(coding, name) for name in _ARRAYS}


def read_regression(info: Mapping[str, Any], means: Floats, effects: Floats) -> Regression:
    """Rebuild the regression of the genes that have these means and effects."""
    names, stored = pd.Index(info["params"]["covariates"]), info["coding"]
    if names.tolist() == list(map(str, range(len(names)))):  # They came without names.
        names = pd.RangeIndex(len(names))
    levels = tuple(
        pd.Index(stored["levels"][key]) if (key := str(j)) in stored["levels"] else None
        for j in range(len(names))
    )
    coding = Coding(names, levels, *(np.asarray(stored[name], float) for name in _ARRAYS))
    return Regression(coding, means, np.zeros_like(means), effects, np.nan)


def effects_of(reference: Any, info: Mapping[str, Any], genes: NDArray[np.intp] | None) -> Floats:
    """Return the covariates' effects on these genes, or on the columns of an entry of `obsm`."""
    if genes is None:
        return np.asarray(info["effects"], float)
    return np.asarray(entry(reference, "varm", info["effects_key"])[genes], float)


def covariate_table(covariates: Any, adata: Any) -> Any:
    """Look up names in `obs`. A list of text with an entry for each cell holds categories."""
    names = [covariates] if isinstance(covariates, str) else covariates
    if adata is None or not isinstance(names, (list, tuple, pd.Index)):
        return covariates
    if not all(isinstance(name, str) for name in names):
        return covariates
    if len(names) == adata.n_obs and not all(name in adata.obs for name in names):
        return covariates
    columns = {name: entry(adata, "obs", name) for name in names}
    return adata.obs[list(columns)] if columns else None
