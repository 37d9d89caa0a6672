"""Where an AnnData keeps the input and the results of a PCA, and how that input is read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from loadstone._base import InputError, listing
from loadstone._data import Observations
from loadstone._data.containers.adapter import is_instance_of
from loadstone._data.containers.anndata_objects import plain_matrix
from loadstone._data.containers.disk import DiskAdapter
from loadstone._data.read import adapter_for
from loadstone._data.sparse_cells import is_sparse, select_columns


class Keys(NamedTuple):
    """The keys in `obsm`, `varm` and `uns`."""

    scores: str
    loadings: str
    info: str

    @classmethod
    def of(cls, key: str | None) -> "Keys":
        """Return scanpy's keys for a `key_added`."""
        if key is None:
            return cls("X_pca", "PCs", "pca")
        if not (isinstance(key, str) and key):
            raise InputError(f"a key must be a name, not {key!r:.60}")
        return cls(key, key, key)


def is_anndata(data: Any) -> bool:
    """Recognise an AnnData, without importing anndata."""
    return is_instance_of(data, "anndata", "AnnData")


def copy_of(adata: Any) -> Any:
    """Copy an AnnData. The copy of a backed one is in memory."""
    return adata.to_memory(copy=True) if adata.isbacked else adata.copy()


def entry(adata: Any, slot: str, key: Any) -> Any:
    """Return an entry of `layers`, `obsm`, `obs` or the like, or say which there are."""
    entries = getattr(adata, slot)
    if key not in list(entries):
        known = listing(list(entries), "key") if len(list(entries)) else "no keys"
        raise InputError(f"the AnnData's {slot} has no {key!r}; it has {known}")
    return entries[key]


def matrix_of(adata: Any, layer: str | None, obsm: str | None) -> Any:
    """Return X, a layer or an entry of `obsm`."""
    if layer is not None and obsm is not None:
        raise InputError("give layer or obsm, not both")
    if obsm is not None:
        return plain_matrix(entry(adata, "obsm", obsm))
    if (values := adata.X if layer is None else entry(adata, "layers", layer)) is None:
        raise InputError("the AnnData has no X; name a layer with layer=")
    return plain_matrix(values)


def with_genes(values: Any, positions: NDArray[np.intp] | None, threads: int) -> Any:
    """Select columns at ascending positions. A file is read now, if memory has room for them."""
    if positions is not None and len(positions) == values.shape[1]:
        positions = None
    adapter = adapter_for(values)
    if isinstance(adapter, DiskAdapter) and not isinstance(values, np.ndarray):
        loaded = adapter.load_if_roomy(values, positions, threads)
        if loaded is not None:
            return loaded
    if positions is None:
        return values
    if is_sparse(values):
        return select_columns(values, positions, threads)
    mask = np.zeros(values.shape[1], bool)
    mask[positions] = True
    return Observations(values, select=mask)


def float_type(dtype: DTypeLike) -> np.dtype[Any]:
    """Check the type of the scores."""
    try:
        if (checked := np.dtype(dtype)).kind == "f":
            return checked
    except TypeError:
        pass
    raise InputError(f"dtype must be a floating-point type, not {dtype!r:.60}")
