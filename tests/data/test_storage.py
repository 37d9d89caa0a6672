"""Every kind of storage gives the dense answer."""

import itertools

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import loadstone as ls
from loadstone.sklearn import PCA
from reference import assert_keeps_promises, standardized, with_spectrum
from storages import IN_SLABS, STORAGES, computed, counts

pytestmark = pytest.mark.usefixtures("small_slabs")

SHAPES = {"tall": (420, 90), "wide": (90, 420)}
# Those that take any floats, and differ in how they make their passes.
OWN_PASSES = ["csr_array", "csc_array", *(name for name in IN_SLABS if "sparse" not in name)]


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("storage", STORAGES)
def test_the_dense_answer(storage, shape, scale, tmp_path):
    x = counts(*SHAPES[shape])
    stored = STORAGES[storage](x, tmp_path)
    fit, dense = ls.pca(stored, 4, scale=scale), ls.pca(x, 4, scale=scale)
    assert_keeps_promises(fit, standardized(x, scale))
    assert_allclose(computed(fit.scores), dense.scores, atol=1e-7)
    assert_allclose(fit.rows.distance, dense.rows.distance, rtol=1e-10)
    assert_allclose(computed(fit.transform(stored)), dense.scores, atol=1e-7)


@pytest.mark.parametrize("solver", ["covariance", "gram", "lanczos", "qr"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("storage", OWN_PASSES)
def test_every_route_with_large_means(storage, shape, solver, tmp_path):
    x = counts(*SHAPES[shape])
    x[:, 3:6] += 1e8 + np.random.default_rng(0).random((len(x), 3))
    fit = ls.pca(STORAGES[storage](x, tmp_path), 2, solver=solver)
    assert fit.solver == solver
    assert_keeps_promises(fit, standardized(x, True))


@pytest.mark.parametrize("storage", OWN_PASSES)
def test_tiny_eigenvalues_and_float32(storage, tmp_path):
    x = with_spectrum(300, 12, np.logspace(0, -10, 12))
    assert_keeps_promises(
        ls.pca(STORAGES[storage](x, tmp_path), scale=False), standardized(x, False)
    )
    (tmp_path / "single").mkdir()
    x = counts(300, 80).astype(np.float32)
    fit = ls.pca(STORAGES[storage](x, tmp_path / "single"), 3)
    assert_keeps_promises(fit, standardized(x, True), single=True)


@pytest.mark.parametrize(
    "options",
    [
        {"missing": "mean"},
        {"missing": "listwise"},
        {"missing": "pairwise"},
        {"missing": "iterative"},
        {"missing": "mean", "correlation": "spearman"},
        {"missing": "mean", "center": False, "ddof": 0},
        {"missing": "listwise", "weighted": True, "supplementary_rows": [4, 5]},
        {"missing": "mean", "weighted": True, "solver": "lanczos"},
    ],
    ids=str,
)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "storage", ["csr_array", "csc_array", "HDF5", "Dask, by rows", "Dask, by columns"]
)
@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
def test_options(storage, shape, options, tmp_path):
    x, options = counts(*SHAPES[shape]), dict(options)
    x[0] += 1  # so that no column is constant without the incomplete rows
    x[7::20, 3] = x[1::25, 8] = -1
    if options.pop("weighted", False):
        options["row_weights"] = 1 + np.arange(len(x)) % 3
    stored = ls.Observations(STORAGES[storage](x, tmp_path), -1)
    fit, dense = ls.pca(stored, 2, **options), ls.pca(np.where(x == -1, np.nan, x), 2, **options)
    assert_allclose(fit.eigenvalues, dense.eigenvalues, rtol=1e-9)
    assert_allclose(computed(fit.scores), dense.scores, atol=1e-7)
    assert_allclose(fit.rows.cos2, dense.rows.cos2, atol=1e-7)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("storage", ["int8", "polars", *OWN_PASSES])
@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
def test_other_calls(storage, shape, tmp_path):
    x = counts(*SHAPES[shape])
    stored = STORAGES[storage](x, tmp_path)
    solution, dense = ls.fa(stored, 2), ls.fa(x, 2)
    assert_allclose(solution.loadings, dense.loadings, atol=1e-6)
    assert_allclose(computed(solution.scores), dense.scores, atol=1e-5)
    assert_allclose(
        computed(ls.pca(stored, 2).rotate().scores), ls.pca(x, 2).rotate().scores, atol=1e-6
    )
    assert_allclose(ls.covariance(stored).matrix, np.cov(x.T), atol=1e-10)
    assert_allclose(ls.describe(stored), ls.describe(x))
    found = ls.parallel_analysis(stored, iterations=10).table
    assert_allclose(found, ls.parallel_analysis(x, iterations=10).table, atol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("storage", STORAGES)
def test_labels_codes_and_a_selection(storage, shape, tmp_path):
    x, rng = counts(*SHAPES[shape]), np.random.default_rng(0)
    x[7::20, 3], x[1::25, 8] = 126, 127
    frame = pd.DataFrame(np.where(x > 125, np.nan, x)).add_prefix("gene").add_prefix("cell", axis=0)
    chosen = frame.columns[[8, 3, *rng.permutation(np.arange(10, x.shape[1]))[:50]]]
    labels = {"index": frame.index, "columns": frame.columns}
    stored = STORAGES[storage](x, tmp_path)
    fit = ls.pca(ls.Observations(stored, [126, 127], select=chosen, **labels), 2, missing="mean")
    dense = ls.pca(frame[chosen], 2, missing="mean")
    assert_frame_equal(fit.loadings, dense.loadings, atol=1e-7)
    assert_frame_equal(fit.scores, dense.scores, atol=1e-7)
    # The fit remembers its codes, and finds its columns by name.
    assert_frame_equal(fit.transform(ls.Observations(stored, **labels)), dense.scores, atol=1e-7)
    partial = ls.Observations(stored, select=chosen[5:], **labels)
    expected = dense.transform(frame[chosen[5:]].reindex(columns=chosen))
    assert_frame_equal(fit.transform(partial, missing="mean"), expected, atol=1e-7)


@pytest.mark.parametrize("missing", ["mean", "listwise"])
@pytest.mark.parametrize("storage", ["csr_array", "csc_array", *IN_SLABS])
def test_supplementary_columns(storage, missing, tmp_path):
    x, weights = counts(*SHAPES["tall"]), np.arange(420) % 4
    x[7::20, 3] = x[1::25, 8] = -1
    is_extra = np.arange(90) % 3 == 2
    options = {"supplementary_columns": is_extra, "missing": missing, "row_weights": weights + 0.5}
    fit = ls.pca(ls.Observations(STORAGES[storage](x, tmp_path), -1), 2, **options)
    dense = ls.pca(np.where(x == -1, np.nan, x), 2, **options)
    assert_allclose(
        fit.supplementary.variables.correlations,
        dense.supplementary.variables.correlations,
        atol=1e-7,
    )


def test_genotypes():
    rng = np.random.default_rng(0)
    x = rng.binomial(2, rng.uniform(0.2, 0.8, (3, 500))[rng.integers(3, size=60)]).astype(np.int8)
    x[rng.random(x.shape) < 0.05] = -1
    filled = np.where(x == -1, np.nanmean(np.where(x == -1, np.nan, x), axis=0), x)
    fit = ls.pca(ls.Observations(x, missing_value=-1), 2, missing="mean")
    assert_keeps_promises(fit, standardized(filled, True))
    # No uint8 is −1, so nothing is missing.
    assert ls.pca(ls.Observations(x.view(np.uint8), -1), 2).mean.max() > 2


def test_every_float16():
    cells = np.arange(2**16, dtype=np.uint16).view(np.float16)
    finite = cells[np.isfinite(cells)][np.newaxis]
    identity = ls.pca(ls.Covariance([[1.0]], means=[0]))
    assert np.array_equal(identity.transform(finite.T), finite.T.astype(float))
    for bad, message in (np.inf, "infinite"), (np.nan, "missing"):
        with pytest.raises(ls.InputError, match=message):
            identity.transform(np.float16([[bad]]))


def test_polars_labels_and_types():
    arrests = ls.datasets.usarrests()
    frame = pl.from_pandas(arrests).with_columns(kind=pl.Series(["a", "b"] * 25))
    fit = ls.pca(frame, 2, supplementary_columns=["kind"])
    assert fit.loadings.index.tolist() == arrests.columns.tolist()
    scores = fit.transform(frame.select(frame.columns[::-1]))
    assert isinstance(scores, pl.DataFrame)
    assert_allclose(scores["PC2"], ls.pca(arrests).scores["PC2"])
    with pytest.raises(ls.InputError, match=r"text.*'kind'"):
        ls.pca(frame)
    with pytest.raises(ls.InputError, match="missing cells in column 'Assault'"):
        ls.pca(frame.drop("kind").with_columns(pl.col("Assault").replace(236, None)))
    with pytest.raises(ls.InputError, match="lazy"):
        ls.pca(frame.lazy())


@pytest.mark.parametrize("storage", OWN_PASSES)
def test_a_bad_cell_deep_inside(storage, tmp_path):
    x = counts(400, 60)
    x[391, 57] = np.inf
    with pytest.raises(ls.InputError, match=r"infinite values in column '?v?57"):
        ls.pca(STORAGES[storage](x, tmp_path), 2)


class Counted:
    """An array on disk that counts the cells that are read, and can fail."""

    def __init__(self, x, chunks, failure=None):
        self.x, self.shape, self.dtype, self.chunks = x, x.shape, x.dtype, chunks
        self.passes, self.failure = 0, failure

    def __getitem__(self, where):
        self.passes += self.x[where].size / self.x.size
        if self.failure and self.passes > 1.2:
            raise self.failure
        return self.x[where].copy()


@pytest.mark.parametrize(("shape", "chunks"), [((3000, 50), (100, 50)), ((50, 3000), (50, 100))])
def test_a_fit_with_scores_reads_a_file_twice(shape, chunks):
    stored = Counted(counts(*shape), chunks)
    ls.pca(stored, 3)
    assert 1.99 < stored.passes < 2.1


@pytest.mark.parametrize("failure", [OSError("the disk is gone"), KeyboardInterrupt()])
def test_a_readers_error_arrives_unchanged(failure):
    with pytest.raises(type(failure)) as raised:
        ls.pca(Counted(counts(3000, 50), (100, 50), failure), 3)
    assert raised.value is failure


def test_sparse_input_is_not_changed():
    matrix = STORAGES["unsorted with duplicates"](counts(50, 20), None)
    before = [part.copy() for part in (matrix.data, matrix.indices, matrix.indptr)]
    ls.pca(matrix, 2)
    assert all(map(np.array_equal, before, (matrix.data, matrix.indices, matrix.indptr)))


@pytest.mark.parametrize(
    ("part", "position", "value"),
    [
        ("indices", 5, 20),
        ("indices", 0, -1),
        ("indptr", 3, 10**6),
        ("indptr", -1, 10**6),
        ("indptr", 0, 1),
    ],
)
def test_a_corrupt_sparse_matrix(part, position, value):
    matrix = sp.csr_array(counts(50, 20))
    fit = ls.pca(matrix, 2)
    getattr(matrix, part)[position] = value
    for call in (ls.pca, fit.transform):
        with pytest.raises(ls.InputError, match="corrupt"):
            call(matrix)


def test_new_sparse_rows_with_a_zero_far_from_the_mean():
    x = np.random.default_rng(0).standard_normal((50, 6)) + 1e8
    fit, x[0] = ls.pca(x, 2), 0
    assert_allclose(fit.outliers(sp.csr_array(x))["q"][1:], fit.outliers(x)["q"][1:], rtol=1e-9)


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
def test_dask_frames_with_categories_and_empty_partitions():
    levels = pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame(counts(12, 30)).add_prefix("v")
    frame["grade"] = pd.Categorical(["high", "low", "mid"] * 4, dtype=levels)
    lazy = dd.from_pandas(frame.assign(i=range(12)), npartitions=4)
    lazy = lazy[lazy["i"] > 3].drop(columns="i")
    fit, dense = ls.pca(lazy, 2, center=False), ls.pca(frame[4:], 2, center=False)
    assert_allclose(fit.rows.cos2, dense.rows.cos2, atol=1e-9)
    assert_allclose(fit.transform(frame.astype({"grade": str})), dense.transform(frame), atol=1e-9)
    with pytest.raises(ls.InputError, match="unknown"):
        ls.pca(lazy.assign(grade=lazy["grade"].cat.as_unknown()))


def test_arrow_batches_are_chunks_and_a_frame_is_not():
    cars = ls.datasets.mtcars().reset_index(drop=True)
    batches = pa.Table.from_pandas(cars).to_batches(10)
    assert_allclose(ls.Covariance.from_chunks(batches).matrix, cars.cov())
    with pytest.raises(ls.InputError, match="iterable of chunks"):
        ls.Covariance.from_chunks(pl.from_pandas(cars))


def test_more_than_two_billion_cells():
    """Column j has one entry, in row j, so the eigenvalues of XᵀX are the entries' squares."""
    n, values = 70_000, np.append([9.0, 7.0], np.linspace(1, 2, 59_998))
    matrix = sp.csc_array((values, np.arange(60_000), np.arange(60_001)), (n, 60_000))
    fit = ls.pca(matrix, 2, center=False, scale=False, ddof=0)
    assert_allclose(fit.eigenvalues * n, [81, 49], rtol=1e-9)


def test_a_share_of_a_large_sparse_matrix():
    values = np.append(np.arange(400.0, 100, -10), np.linspace(0.5, 1, 29_970))
    fit = ls.pca(sp.diags(values, shape=(40_000, 30_000)), 0.8, center=False, scale=False)
    shares = np.cumsum(values**2) / (values**2).sum()
    assert_allclose(fit.variance["cumulative"], shares[: np.searchsorted(shares, 0.8) + 1])


def test_what_cannot_fit_is_refused():
    matrix = sp.csr_array(([1.0], ([0], [0])), (2_000_000, 1_000_000))
    with pytest.raises(ls.InputError, match=r"would need [\d,.]+ GB.*ask for fewer"):
        ls.pca(matrix)
    for call in (ls.correlation, ls.covariance, lambda data: ls.fa(data, 2)):
        with pytest.raises(ls.InputError, match="would need"):
            call(matrix)


@pytest.mark.parametrize("container", ["array", "matrix"])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
def test_every_sparse_format_with_a_gap(form, container):
    x = counts(30, 6)
    x[4, 2] = np.nan
    matrix = getattr(sp, f"{form}_{container}")(x)
    found = ls.covariance(matrix, missing="listwise").matrix
    assert_allclose(found, np.cov(np.delete(x, 4, axis=0).T), atol=1e-12)


@pytest.mark.parametrize(("dtype", "total"), [("int8", 200), ("uint8", 200), ("bool", 1)])
def test_duplicates_sum_alike_in_every_format(dtype, total):
    values = np.array([100, 100, 1], dtype)
    for matrix in (
        sp.coo_array((values, ([0, 0, 1], [0, 0, 1])), (4, 2)),
        sp.csr_array((values, [0, 0, 1], [0, 2, 3, 3, 3]), (4, 2)),
    ):
        assert_allclose(ls.covariance(matrix).means, [total / 4, 1 / 4])
        assert_allclose(PCA(1).fit(matrix).mean_, [total / 4, 1 / 4])
        assert matrix.nnz == 3


def test_the_estimator_does_not_sort_a_constant_sparse_matrix():
    matrix = sp.csc_array((np.ones(6), [2, 1, 0] * 2, [0, 3, 6]), (3, 2))
    assert_allclose(PCA(1).fit(matrix).mean_, 1)
    assert matrix.indices.tolist() == [2, 1, 0] * 2


@pytest.mark.parametrize(
    "index", [[7, 3, 5], pd.Index(["x", "y", "z"], name="id"), [[1, 1, 2], ["x", "y", "x"]]]
)
@pytest.mark.parametrize("kind", [pa.Table, pa.RecordBatch])
def test_arrow_keeps_an_index_and_ordered_categories(kind, index):
    grade = pd.Categorical(["high", "low", "high"], ["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame({"a": [1.0, 2, 6], "grade": grade}, index)
    fit = ls.pca(kind.from_pandas(frame))
    assert fit.mean.to_dict() == pytest.approx({"a": 3, "grade": 7 / 3})
    pd.testing.assert_index_equal(fit.scores.index, frame.index)
    assert ls.pca(kind.from_pandas(frame).select(["a"])).mean.tolist() == [3]


def test_polars_wide_integers_and_matrices():
    frame = pl.DataFrame({"a": [4, 2], "b": [2, 8]})
    for dtype in (pl.Int128, pl.UInt128):
        assert ls.covariance(ls.Observations(frame.cast(dtype))).means.tolist() == [3, 5]
    assert ls.Covariance(frame).matrix.index.tolist() == ["a", "b"]


@pytest.mark.parametrize("axis", [0, 1])
def test_dask_tiles_of_unknown_size(axis):
    x = counts(30, 6)
    tiles = da.from_array(x, (10, 2))
    chosen = da.ones(x.shape[axis], chunks=tiles.chunksize[axis]) > 0
    unknown = tiles[:, chosen] if axis else tiles[chosen]
    fit = ls.pca(unknown, 2)
    assert_keeps_promises(fit, standardized(x, True))
    assert_allclose(computed(fit.transform(unknown)), standardized(x, True) @ fit.eigenvectors)
    assert np.isnan(unknown.shape[axis])


def test_dask_collections_that_are_no_tables():
    cars = ls.datasets.mtcars()
    fit, frame = ls.pca(cars, 2), dd.from_pandas(cars, npartitions=2)
    for other in (frame["mpg"], frame["mpg"].sum(), dask.delayed(cars)):
        for call in (ls.pca, fit.transform):
            with pytest.raises(ls.InputError, match="expected a Dask array or DataFrame"):
                call(other)
    with pytest.raises(ls.InputError, match="no columns"):
        ls.pca(frame[[]])


@pytest.mark.parametrize("storage", ["Dask, by rows", "Dask DataFrame"])
def test_assigning_to_a_dask_collection_leaves_its_fit(storage):
    x = counts(60, 6)
    data = STORAGES[storage](x, None)
    fit = ls.pca(data, 2)
    data["v0" if storage == "Dask DataFrame" else 0] = 7
    assert_allclose(computed(fit.scores), standardized(x, True) @ fit.eigenvectors)


def test_a_dask_frame_is_counted_once_before_it_is_loaded():
    cars, made = ls.datasets.mtcars(), itertools.count()

    def partition(first):
        next(made)
        return cars[first : first + 16]

    frame = dd.from_map(partition, [0, 16], meta=cars[:0])
    with dask.config.set(scheduler="sync"):
        assert_allclose(ls.correlation(frame, "spearman").matrix, cars.corr("spearman"))
    assert next(made) == 2 * frame.npartitions
