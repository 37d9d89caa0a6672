"""Labels and selections mean the same in every container, and in every call."""

import dask.array as da
import dask.dataframe as dd
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import xarray as xr
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import loadstone as ls
from loadstone._data.containers.dask_order import Fingerprint
from loadstone.sklearn import PCA


@pytest.fixture
def values():
    random = np.random.default_rng(0)
    return random.normal(size=(40, 1)) + random.normal(size=(40, 6))


@pytest.fixture
def frame(values):
    return pd.DataFrame(values, [f"r{i}" for i in range(40)], list("abcdef"))


def test_selected_positions_are_matched_as_labels(values):
    fit = ls.pca(ls.Observations(values, select=[2, 0, 4]), 2)
    assert_allclose(fit.transform(ls.Observations(values, select=[0, 2, 4])), fit.scores)
    with pytest.raises(ls.InputError, match="lacks column 4"):
        fit.transform(ls.Observations(values, select=[0, 2, 5]))


@pytest.mark.parametrize("labels", [None, list("xyz")])
def test_a_selection_is_taken_in_order_by_a_fit_of_other_labels(values, labels):
    fit = ls.pca(pd.DataFrame(values[:, [4, 1, 2]], columns=labels), 2)
    assert_allclose(fit.transform(ls.Observations(values, select=[4, 1, 2])), fit.scores)


@pytest.mark.parametrize("select", [iter, set, xr.DataArray])
def test_any_collection_selects_the_same_columns_in_each_call(frame, select):
    data = ls.Observations(frame, select=select(["a", "c", "d", "f"]))
    for _ in range(2):
        assert ls.pca(data).loadings.index.tolist() == ["a", "c", "d", "f"]


def test_zeros_and_ones_are_not_taken_as_positions(values):
    with pytest.raises(ls.InputError, match="True and False"):
        ls.pca(ls.Observations(values, select=[1, 0, 1, 1, 0, 0]))


def test_a_second_selection_is_among_the_first(frame):
    first = ls.Observations(frame, select=["d", "b", "a"])
    fit = ls.pca(ls.Observations(first, select=[True, True, False]))
    assert_frame_equal(fit.loadings, ls.pca(frame[["d", "b"]]).loadings)
    with pytest.raises(ls.InputError, match="lacks"):
        ls.pca(ls.Observations(first, select=["e", "f"]))


def test_a_selection_keeps_the_given_index_of_a_dask_frame(frame):
    named = ls.Observations(dd.from_pandas(frame.reset_index(drop=True), 2), index=frame.index)
    assert ls.pca(ls.Observations(named, select=["a", "b"])).scores.index.equals(frame.index)


def test_descriptions_follow_renamed_columns(frame):
    frame.attrs["descriptions"] = {"a": "First"}
    assert ls.pca(ls.Observations(frame, columns=list("bacdef"))).descriptions == {"b": "First"}
    assert frame.attrs["descriptions"] == {"a": "First"}


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("column", [np.arange(40) % 3 == 0, np.arange(40)])
def test_a_fact_about_the_rows_does_not_select_numbered_columns(values, container, column):
    fit = ls.pca(container(values), 2, supplementary_columns=pd.Series(column, name="fact"))
    assert_allclose(fit.eigenvalues, ls.pca(values, 2).eigenvalues)


@pytest.mark.parametrize("labels", [[], ["a", "a"]])
def test_a_series_of_labels_selects_columns(frame, labels):
    fit = ls.pca(frame, 2, supplementary_columns=pd.Series(labels, dtype=object))
    assert fit.loadings.index.equals(frame.columns.drop(labels))


@pytest.mark.parametrize(
    ("option", "axis"), [("row_weights", 0), ("column_weights", 1), ("center", 1)]
)
def test_options_in_a_dataarray_are_matched_by_name(frame, option, axis):
    numbers = pd.Series(np.linspace(1, 3, frame.shape[axis]), frame.axes[axis])
    fit = ls.pca(frame, 2, **{option: xr.DataArray(numbers.iloc[::-1])})
    assert_frame_equal(fit.loadings, ls.pca(frame, 2, **{option: numbers}).loadings)


def test_a_matrix_in_a_dataarray_keeps_its_labels(frame):
    matrix = ls.Correlation(xr.DataArray(frame.corr().iloc[::-1]), n_obs=40).matrix
    assert_frame_equal(matrix, frame.corr(), check_names=False)


def test_a_reconstructed_field_can_be_unstacked(values):
    coordinates = {"time": range(40), "lat": [10, 20], "lon": [1, 2, 3]}
    field = xr.DataArray(values.reshape(40, 2, 3), coordinates)
    fit = ls.pca(stacked := field.stack(cell=("lat", "lon")))
    xr.testing.assert_allclose(fit.inverse_transform(fit.transform(stacked)).unstack(), field)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_code_that_bfloat16_cannot_hold_is_refused(library):
    cells = np.array([[1, 2], [3, 999], [2, 5], [4, 5]], np.float32)
    if library == "torch":
        cells = pytest.importorskip("torch").from_numpy(cells).bfloat16()
    else:
        cells = cells.astype(ml_dtypes.bfloat16)
    with pytest.raises(ls.InputError, match="999 as 1000"):
        ls.pca(ls.Observations(cells, 999), missing="mean")
    assert ls.pca(ls.Observations(cells, 1000), missing="mean").mean[1] == 4


@pytest.mark.parametrize("storage", [sp.csr_matrix, sp.csc_array, da.from_array])
def test_a_view_of_an_anndata_is_analysed(frame, storage):
    whole = pytest.importorskip("anndata").AnnData(storage(frame.to_numpy()))
    whole.var_names, kept = frame.columns, ["a", "c", "d", "f"]
    assert_frame_equal(ls.fa(whole[:, kept], 1).loadings, ls.fa(frame[kept], 1).loadings)


def test_an_estimator_refuses_an_anndata_by_name(values):
    with pytest.raises(ls.InputError, match=r"not anndata\.AnnData"):
        PCA().fit(pytest.importorskip("anndata").AnnData(values))


@pytest.mark.parametrize("case", ["constants", "huge mean", "tiny", "huge", "equal sums"])
def test_moved_rows_are_noticed(case):
    cells = np.random.default_rng(0).uniform(size=(20, 100))
    slab = {
        "constants": cells * (np.arange(100) > 98),
        "huge mean": cells + 1e9,
        "tiny": cells * 1e-200,
        "huge": cells * 1e200,
        "equal sums": sp.csr_array(cells / cells.sum(axis=1, keepdims=True)),
    }[case]
    fingerprint = Fingerprint.of(slab)
    fingerprint.verified(slab * (1 + 2e-16))
    with pytest.raises(ls.InputError, match="persist"):
        fingerprint.verified(slab[np.roll(np.arange(20), 7)])
