"""Containers are read rightly, and with their labels."""

import tracemalloc
from itertools import count

import dask
import dask.dataframe as dd
import ml_dtypes
import netCDF4
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
import xarray as xr
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import loadstone as ls
from storages import annotated, backed, counts, named, tensor


@pytest.fixture
def arrests():
    return ls.datasets.usarrests()


def restless(frame):
    """A Dask frame whose partitions have their rows in another order whenever they are computed."""
    seeds = count()
    parts = [frame.iloc[start::3] for start in range(3)]
    shuffle = dask.delayed(lambda part: part.sample(frac=1, random_state=next(seeds)), pure=False)
    return dd.from_delayed([shuffle(part) for part in parts], meta=frame.iloc[:0])


@pytest.fixture(autouse=True)
def one_process():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("solver", ["covariance", "lanczos", "qr"])
def test_the_order_of_tall_rows_does_not_matter(solver):
    frame = named(counts(300, 40))
    fit, dense = ls.pca(restless(frame), 2, solver=solver), ls.pca(frame, 2)
    assert_frame_equal(fit.loadings, dense.loadings, atol=1e-7)
    assert_frame_equal(fit.rows.cos2.sort_index(), dense.rows.cos2, atol=1e-7)


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize("case", ["wide", "listwise"])
def test_rows_that_move_between_passes_are_refused_until_persisted(case, as_array):
    frame = named(counts(*(60, 200) if case == "wide" else (300, 12)) + 0.0)
    if case == "listwise":
        frame.iloc[::7, 3] = np.nan

    def analyse(data):
        return ls.pca(data, 2, missing="listwise").loadings

    data = restless(frame).to_dask_array(lengths=True) if as_array else restless(frame)
    with pytest.raises(ls.InputError, match=r"another order.*persist"):
        analyse(data)
    assert_allclose(analyse(data.persist()), analyse(frame), atol=1e-6)


def test_the_test_of_fit_is_withheld_from_rows_that_move():
    solution = ls.fa(restless(named(counts(300, 12))), 1)
    assert np.isnan(solution.statistics["p_value"])
    assert "persist" in str(solution)


@pytest.mark.parametrize("store", [np.asarray, np.asfortranarray, pd.DataFrame, sp.csr_array])
def test_any_byte_but_zero_is_true(store):
    flags = counts(60, 14) % 2 > 0
    stored = store((flags * np.uint8(255)).view(bool))
    assert_allclose(ls.pca(stored, 2).mean, flags.mean(axis=0))
    assert_allclose(ls.describe(stored), ls.describe(flags))


@pytest.mark.usefixtures("small_slabs")
def test_a_packed_netcdf_variable_with_masked_cells(tmp_path):
    x = counts(400, 60) / 4
    x[::7, 1] = np.nan
    with netCDF4.Dataset(tmp_path / "x.nc", "w") as file:
        file.createDimension("time", 400), file.createDimension("place", 60)
        variable = file.createVariable("x", "i2", ("time", "place"), fill_value=-999)
        variable.scale_factor = 0.25
        variable[:] = np.ma.array(np.nan_to_num(x), mask=np.isnan(x))
        for missing in ("mean", "pairwise"):
            fit, dense = (ls.pca(data, 2, missing=missing) for data in (variable, x))
            assert_allclose(fit.loadings, dense.loadings, atol=1e-7)
            assert_allclose(fit.transform(variable), dense.scores, atol=1e-7)
        assert_allclose(
            ls.pca(ls.Observations(variable, select=[1, 3]), missing="mean").mean,
            np.nanmean(x[:, [1, 3]], axis=0),
        )


def test_a_mask_survives_conversion():
    class Lazy:
        def __array__(self, dtype=None, copy=None):
            return np.ma.masked_equal([[1, 2], [-999, 3], [3, 7]], -999)

    assert ls.pca(Lazy(), missing="mean").mean.tolist() == [2, 4]


@pytest.mark.usefixtures("small_slabs")
@pytest.mark.parametrize("n", [40, 900])
@pytest.mark.parametrize("name", ["bfloat16", "float8_e5m2", "float8_e4m3fn"])
@pytest.mark.parametrize("library", ["ml_dtypes", "torch"])
def test_narrow_floats(library, name, n):
    x = np.random.default_rng(0).integers(-4, 8, (n, 50)) / 2  # Three bits hold these exactly.
    if library == "torch":
        stored = tensor(x).to(getattr(pytest.importorskip("torch"), name))
    else:
        stored = x.astype(getattr(ml_dtypes, name))
    fit = ls.pca(stored, 2)
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.corrcoef(x.T))[:-3:-1], rtol=1e-5)
    assert_allclose(np.asarray(fit.transform(stored)), fit.transform(x), atol=1e-9)
    assert_allclose(np.asarray(fit.transform(stored[0])), fit.transform(x[0]), atol=1e-9)
    assert_allclose(ls.describe(stored), ls.describe(x), atol=1e-9)


@pytest.mark.filterwarnings("ignore:Sparse CSR tensor support")
def test_torch_tensors_of_other_kinds():
    x = counts(30, 6)
    fit = ls.pca(tensor(x).to_sparse_csr(), 2)
    assert_allclose(fit.loadings, ls.pca(x, 2).loadings, atol=1e-9)
    assert type(fit.transform(tensor(x))) is type(tensor(x))
    for bad, cause in (
        (tensor(x).to("meta"), "meta"),
        (tensor(x + 1j), "complex"),
        (tensor(x)[None], "two"),
    ):
        with pytest.raises(ls.InputError, match=cause):
            ls.pca(bad)


def test_xarray_is_matched_by_name(arrests):
    data = xr.DataArray(arrests.rename_axis(index="state", columns="crime"))
    fit = ls.pca(data, 2)
    assert_frame_equal(fit.scores, ls.pca(data.to_pandas(), 2).scores)
    scores = fit.transform(data.sortby("crime"))
    assert scores.dims == ("state", "component")
    assert_allclose(scores.sel(state="Ohio", component="PC2"), fit.scores.loc["Ohio", "PC2"])
    assert_allclose(fit.transform(data.sortby("crime").sel(state="Ohio")), fit.scores.loc["Ohio"])
    with pytest.raises(ls.InputError, match="transpose"):
        fit.transform(data.T)
    with pytest.raises(ls.InputError, match="stack"):
        ls.pca(data.expand_dims("year"))
    with pytest.raises(ls.InputError, match="Dataset"):
        ls.pca(data.to_dataset("crime"))


def test_anndata_has_its_labels_and_its_annotations(arrests, tmp_path):
    adata = annotated(arrests.astype(float))
    adata.obs["is_urban"], adata.var["wanted"] = arrests["UrbanPop"] > 65, [True, True, False, True]
    crimes = ls.Observations(adata, select=adata.var["wanted"])
    fit = ls.pca(crimes, 2, supplementary_columns=adata.obs)
    frame = arrests.drop(columns="UrbanPop").join(adata.obs)
    expected = ls.pca(frame, 2, supplementary_columns=["is_urban"])
    assert_frame_equal(fit.scores, expected.scores)
    assert_frame_equal(
        fit.supplementary.categories.v_test, expected.supplementary.categories.v_test
    )
    assert_frame_equal(fit.transform(adata[:, ::-1]), fit.scores)
    assert_frame_equal(fit.transform(backed(arrests.astype(float), tmp_path)), fit.scores)
    halves = ls.Covariance.from_chunks([adata[:20], adata[20:, ::-1]])
    assert_frame_equal(halves.matrix, arrests.cov())
    adata.X = None
    with pytest.raises(ls.InputError, match="no X"):
        ls.pca(adata)


def test_a_stored_arrow_range_labels_the_rows(arrests):
    frame = arrests.reset_index(drop=True).rename_axis("number").iloc[10::2]
    table = pa.Table.from_pandas(frame)
    pd.testing.assert_index_equal(ls.pca(table).scores.index, frame.index)
    assert ls.pca(table.slice(3)).scores.index[0] == 0


class Endless:
    def __len__(self):
        return 10**6

    def __getitem__(self, key):
        return self


@pytest.mark.parametrize("data", [Endless(), [Endless()], [[Endless()]]])
def test_an_unknown_type_is_refused_by_name(data, arrests):
    for call in (
        ls.pca,
        ls.pca(arrests).transform,
        lambda x: ls.pca(ls.Observations(x, select=[0])),
    ):
        with pytest.raises(ls.InputError, match="Endless"):
            call(data)


def test_refusals_point_to_the_reader(arrests):
    with pytest.raises(ls.InputError, match=r"ls\.read"):
        ls.pca("arrests.csv")
    with pytest.raises(ls.InputError, match=r"unordered categories in column 'Rape'.*ls\.read"):
        ls.pca(arrests.astype({"Rape": "category"}))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["a"]}, "columns has 1 labels, and the data 4"),
        ({"index": ["a"]}, "index has 1 labels, and the data 50"),
        ({"columns": "abcd"}, "list of labels"),
        ({"columns": set("abcd")}, "list of labels"),
        ({"select": ["Theft"]}, "'Theft', which the data lacks"),
        ({"select": [True, False]}, "an entry for each of 4"),
        ({"select": [False] * 4}, "no columns"),
        ({"missing_value": [9, "x"]}, "must be a number"),
        ({"missing_value": {"Rape": 9}}, "every column"),
        ({"missing_value": range(10**9)}, "up to 100 codes"),
    ],
)
@pytest.mark.parametrize("store", [pd.DataFrame, np.asarray])
def test_bad_descriptions(arrests, store, options, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.pca(ls.Observations(store(arrests), **options))


def test_a_selection_passes_over_text_and_keeps_categories(arrests):
    levels = pd.CategoricalDtype(["low", "high"], ordered=True)
    frame = arrests.assign(name="x", size=pd.Categorical(["low", "high"] * 25, dtype=levels))
    mask = pd.Series({name: name != "name" for name in frame.columns[::-1]})
    fit = ls.pca(ls.Observations(frame, select=mask), 2)
    assert_frame_equal(fit.scores, ls.pca(frame.drop(columns="name"), 2).scores)
    assert_frame_equal(fit.transform(ls.Observations(frame, select=mask)), fit.scores)
    extra = ls.pca(ls.Observations(frame, select=mask), 2, supplementary_columns="size")
    assert_frame_equal(extra.scores, ls.pca(arrests, 2).scores)


def test_a_selection_of_a_dask_frame_stays_lazy(arrests):
    data = ls.Observations(dd.from_pandas(arrests, 2), columns=list("abcd"), select=["d", "a"])
    fit = ls.pca(data)
    expected = ls.pca(arrests[["Rape", "Murder"]]).scores
    assert_frame_equal(fit.scores.compute(), expected, check_index_type=False)
    assert_frame_equal(fit.transform(data).compute(), expected, check_index_type=False)


def test_masked_sparse_columns_take_little_memory():
    rng = np.random.default_rng(0)
    x = sp.random(4000, 3000, 0.03, "csr", np.float32, rng)
    tracemalloc.start()
    fit = ls.pca(x, 3, supplementary_columns=np.arange(3000) >= 500)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * (x.data.nbytes + x.indices.nbytes)
    expected = np.corrcoef(x[:, [2999]].toarray().T, fit.scores.T)[0, 1:]
    assert_allclose(fit.supplementary.variables.correlations.loc[2999], expected, atol=1e-9)


class TestSeparateTable:
    @pytest.fixture
    def sheet(self, arrests):
        return pd.DataFrame({"half": ["a", "b"] * 25, "size": arrests["UrbanPop"] ** 2})

    def test_rows_are_matched_by_name(self, arrests, sheet):
        expected = ls.pca(arrests.join(sheet), 2, supplementary_columns=sheet.columns).supplementary
        longer = pd.concat([sheet, sheet.add_prefix("New ", axis=0).iloc[:2]]).iloc[::-1]
        for data, table in (
            (arrests, longer),
            (arrests, pl.from_pandas(sheet)),
            (sp.csr_array(arrests), sheet),
        ):
            found = ls.pca(data, 2, supplementary_columns=table).supplementary
            assert_frame_equal(found.variables.correlations, expected.variables.correlations)
            assert_allclose(found.categories.v_test, expected.categories.v_test)
        one = ls.pca(arrests, 2, supplementary_columns=longer["half"]).supplementary
        assert_frame_equal(one.categories.v_test, expected.categories.v_test)

    def test_rows_that_do_not_match_are_named(self, arrests, sheet):
        with pytest.raises(ls.InputError, match="lacks row 'Ohio'"):
            ls.pca(arrests, supplementary_columns=sheet.drop("Ohio"))
        with pytest.raises(ls.InputError, match="set_index"):
            ls.pca(arrests, supplementary_columns=sheet.reset_index())
        with pytest.raises(ls.InputError, match="has 49 rows, and the data 50"):
            ls.pca(arrests.to_numpy(), supplementary_columns=sheet.drop("Ohio"))

    def test_a_series_of_labels_is_still_labels(self, arrests):
        fit = ls.pca(arrests, supplementary_columns=pd.Series(["Rape"]))
        assert fit.supplementary.variables.correlations.index.tolist() == ["Rape"]


class TestAbsentColumns:
    @pytest.mark.parametrize("missing", ["mean", "available"])
    @pytest.mark.parametrize("analyse", [ls.pca, ls.fa])
    def test_they_count_as_missing(self, analyse, missing):
        cars = ls.datasets.mtcars()
        fit, partial = analyse(cars, 2), cars.drop(columns=["hp", "wt"]).iloc[:, ::-1]
        expected = fit.transform(partial.reindex(columns=cars.columns), missing=missing)
        assert_frame_equal(fit.transform(partial, missing=missing), expected)
        assert_allclose(fit.transform(partial.iloc[3], missing=missing), expected.iloc[3])
        assert_allclose(fit.transform(pl.from_pandas(partial), missing=missing), expected)
        lazy = fit.transform(dd.from_pandas(partial, 2, sort=False), missing=missing)
        assert_allclose(lazy.compute(), expected)

    def test_the_fits_own_rule_warns_at_the_callers_line(self, arrests):
        with pytest.warns(ls.FitWarning, match="lacks column 'Rape'") as seen:
            ls.pca(arrests, missing="mean").transform(arrests.drop(columns="Rape"))
        assert seen[0].filename == __file__

    @pytest.mark.parametrize("missing", ["error", "listwise", "pairwise"])
    def test_a_rule_that_could_score_no_row_refuses_them(self, arrests, missing):
        with pytest.raises(ls.InputError, match=r"lacks column 'Rape'.*available"):
            ls.pca(arrests, missing=missing).transform(arrests.drop(columns="Rape"))

    def test_some_column_must_be_there(self, arrests):
        with pytest.raises(ls.InputError, match="all of the fit's"):
            ls.pca(arrests).transform(arrests.add_prefix("x"), missing="mean")
