"""The same table of small whole numbers, in every kind of storage."""

import dask.array as da
import dask.dataframe as dd
import h5py
import netCDF4
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
import xarray as xr
import zarr

import loadstone as ls
from plink_sets import write


def counts(n, p, seed=0):
    """Mostly zeros, with four real components, one empty column and one full one."""
    rng = np.random.default_rng(seed)
    rates = np.exp(rng.normal(0, 0.9, (n, 4)) @ rng.normal(0, 0.6, (4, p)) - 3.5)
    x = np.minimum(rng.poisson(rates), 100).astype(float)
    x[rng.integers(n, size=p), np.arange(p)] += 1  # so that no column is constant
    x[:, 3] += 20
    return x


def with_wide_indices(matrix):
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


def untidy(x):
    """Each entry comes in two parts, and in no order."""
    tidy = sp.csr_array(x)
    rows = np.repeat(np.arange(len(x)), np.diff(tidy.indptr))
    order = np.lexsort((np.random.default_rng(0).random(2 * tidy.nnz), np.tile(rows, 2)))
    values = np.concatenate([tidy.data - 7, np.full(tidy.nnz, 7)])[order]
    return sp.csr_array((values, np.tile(tidy.indices, 2)[order], 2 * tidy.indptr), x.shape)


def memory_map(x, folder, order="C"):
    np.save(folder / "x.npy", np.asarray(x, order=order))
    return np.load(folder / "x.npy", mmap_mode="r")


def hdf5(x, folder, **layout):
    return h5py.File(folder / "x.h5", "w").create_dataset("x", data=x, **layout)


def zarr_array(x, folder, chunks):
    array = zarr.open_array(
        folder / "x.zarr", mode="w", shape=x.shape, chunks=chunks, dtype=x.dtype
    )
    array[:] = x
    return array


def named(x):
    return pd.DataFrame(x).add_prefix("v")


def netcdf(x, folder, **layout):
    with netCDF4.Dataset(folder / "x.nc", "w") as file:
        file.createDimension("time", len(x)), file.createDimension("place", x.shape[1])
        file.createVariable("x", x.dtype, ("time", "place"), **layout)[:] = x
    return netCDF4.Dataset(folder / "x.nc")["x"]


def opened_by_xarray(x, folder):
    netcdf(x, folder).group().close()
    return xr.open_dataarray(folder / "x.nc")


def tensor(x):
    return pytest.importorskip("torch").from_numpy(x)


def annotated(x):
    return pytest.importorskip("anndata").AnnData(x)


def backed(x, folder):
    annotated(x).write_h5ad(folder / "x.h5ad")
    return pytest.importorskip("anndata").read_h5ad(folder / "x.h5ad", backed="r")


IN_MEMORY = {
    **{
        name: lambda x, _, name=name: x.astype(name)
        for name in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
    },
    "float16": lambda x, _: x.astype(np.float16),
    "big-endian": lambda x, _: x.astype(">i2"),
    "int8, Fortran": lambda x, _: x.astype(np.int8, order="F"),
    "int8, strided": lambda x, _: x.astype(np.int8).repeat(2, axis=1)[:, ::2],
    "int8 DataFrame": lambda x, _: pd.DataFrame(x.astype(np.int8)),
    "csr_array": lambda x, _: sp.csr_array(x),
    "csc_array": lambda x, _: sp.csc_array(x),
    "csr_matrix, int32": lambda x, _: sp.csr_matrix(x.astype(np.int32)),
    "csc_matrix, wide indices": lambda x, _: with_wide_indices(sp.csc_matrix(x)),
    "csr_array, wide indices": lambda x, _: with_wide_indices(sp.csr_array(x)),
    "coo_array": lambda x, _: sp.coo_array(x),
    "lil_matrix": lambda x, _: sp.lil_matrix(x),
    "unsorted with duplicates": lambda x, _: untidy(x),
    "polars": lambda x, _: pl.from_pandas(named(x)),
    "Arrow": lambda x, _: pa.Table.from_pandas(named(x)),
    "xarray": lambda x, _: xr.DataArray(named(x)),
    "torch": lambda x, _: tensor(x).requires_grad_(),
    "torch, transposed int8": lambda x, _: tensor(x.T.astype(np.int8, order="C")).T,
    "torch, sparse": lambda x, _: tensor(x).to_sparse(),
    "anndata": lambda x, _: annotated(x),
    "anndata, a sparse view": lambda x, _: annotated(sp.csr_matrix(x.repeat(2, 1)))[:, ::2],
}
IN_SLABS = {
    "memmap": memory_map,
    "memmap, Fortran": lambda x, folder: memory_map(x, folder, "F"),
    "HDF5": hdf5,
    "HDF5, chunks of rows": lambda x, folder: hdf5(x, folder, chunks=(8, x.shape[1])),
    "HDF5, chunks of columns": lambda x, folder: hdf5(x, folder, chunks=(len(x), 4), compression=1),
    "Zarr": lambda x, folder: zarr_array(x, folder, (64, 64)),
    "netCDF": netcdf,
    "netCDF, chunked": lambda x, folder: netcdf(x, folder, chunksizes=(len(x), 8), zlib=True),
    "xarray, on disk": opened_by_xarray,
    "xarray, Dask": lambda x, _: xr.DataArray(x).chunk({"dim_0": 47}),
    "anndata, backed": backed,
    "anndata, backed sparse rows": lambda x, folder: backed(sp.csr_matrix(x), folder),
    "anndata, backed sparse columns": lambda x, folder: backed(sp.csc_matrix(x), folder),
    "anndata, sparse Dask": lambda x, _: annotated(da.from_array(x, 150).map_blocks(sp.csr_matrix)),
    "Dask, by rows": lambda x, _: da.from_array(x, (47, -1)),
    "Dask, by columns": lambda x, _: da.from_array(x, (-1, 31)) * 1,
    "Dask, tiles": lambda x, _: da.from_array(x, (130, 50)),
    "Dask, sparse blocks": lambda x, _: da.from_array(x, (150, -1)).map_blocks(sp.csr_matrix),
    "Dask DataFrame": lambda x, _: dd.from_pandas(named(x), npartitions=3),
}
STORAGES = IN_MEMORY | IN_SLABS


def among_others(x, folder, others):
    """The samples are shuffled among `others` times as many, and so are the variants."""
    rng = np.random.default_rng(0)
    whole = rng.integers(0, 3, (len(x) * (1 + others) + 1, 2 * x.shape[1])).astype(float)
    rows, cols = (rng.permutation(size)[:n] for size, n in zip(whole.shape, x.shape, strict=True))
    whole[np.ix_(rows, cols)] = x
    samples, variants = [f"s{i}" for i in rows], [f"rs{j}" for j in cols]
    return ls.Genotypes(write(folder / "x", whole), samples=samples, variants=variants)


# These hold only 0, 1, 2 and NaN.
GENOTYPES = {
    "a whole file": lambda x, folder: ls.Genotypes(write(folder / "x", x)),
    "half of a file": lambda x, folder: among_others(x, folder, 1),
    "repacked": lambda x, folder: among_others(x, folder, 5),
    "selected": lambda x, folder: ls.Observations(
        ls.Genotypes(write(folder / "x", x.repeat(2, 1))), select=np.arange(2 * x.shape[1]) % 2 == 0
    ),
}


def computed(table):
    return np.asarray(table.compute() if hasattr(table, "compute") else table)
