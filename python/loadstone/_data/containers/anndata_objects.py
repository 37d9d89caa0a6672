"""AnnData: its matrix X, in memory, in a file or on Dask, with `obs_names` and `var_names`."""

from importlib import import_module
from typing import Any

from loadstone._base import InputError
from loadstone._data.containers.adapter import is_instance_of
from loadstone._data.containers.labelled import Labelled, LabelledAdapter
from loadstone._data.sparse_cells import is_sparse


class AnnDataAdapter(LabelledAdapter):
    """The scores of new cells are a DataFrame, which `obsm` takes."""

    def accepts(self, data: Any) -> bool:
        return is_instance_of(data, "anndata", "AnnData")

    def unpack(self, data: Any) -> Labelled:
        if (values := data.X) is None:
            raise InputError(
                "the AnnData has no X; pass a layer as ls.Observations(adata.layers[name], "
                "index=adata.obs_names, columns=adata.var_names)"
            )
        return Labelled(plain_matrix(values), data.obs_names, data.var_names)


def plain_matrix(values: Any) -> Any:
    """Give a view's sparse matrix SciPy's class, because its own cannot be copied once sliced."""
    if not (is_sparse(values) and type(values).__module__.startswith("anndata")):
        return values
    kind = getattr(import_module("scipy.sparse"), f"{values.format}_array")
    return kind((values.data, values.indices, values.indptr), values.shape)
