"""Ordinary input that must work, and bad input that must be named."""

import tracemalloc
from decimal import Decimal

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone as ls


@pytest.fixture
def arrests():
    return ls.datasets.usarrests()


def assert_same_fit(data, plain, **options):
    assert_allclose(ls.pca(data, **options).scores, ls.pca(plain, **options).scores, atol=1e-10)


@pytest.mark.parametrize(
    "dtype", ["int16", "uint64", "bool", "float16", "Int64", "Float32", "boolean", "object"]
)
def test_columns_of_other_types(dtype):
    x = np.random.default_rng(0).integers(0, 2, (30, 3))
    assert_same_fit(pd.DataFrame(x).astype(dtype), x.astype(float))
    assert_same_fit(pd.DataFrame(x * 1.0).astype({1: dtype}), x.astype(float))


def test_other_containers(arrests):
    x = arrests.to_numpy()
    unaligned = np.frombuffer(b" " + x.tobytes(), offset=1).reshape(x.shape)
    read_only = np.broadcast_to(x, x.shape)
    for data in (x.tolist(), x.astype(">f8"), x.astype(object), unaligned, read_only):
        assert_same_fit(data, x)
    assert_same_fit(arrests.map(Decimal), x)
    assert_same_fit(arrests.map(lambda value: Decimal(value) if value > 10 else value), x)


def test_a_memory_map(tmp_path, arrests):
    np.save(tmp_path / "x.npy", arrests.to_numpy())
    assert_same_fit(np.load(tmp_path / "x.npy", mmap_mode="r"), arrests)


def test_a_single_column(arrests):
    for data in (arrests[["Rape"]], arrests["Rape"], arrests.to_numpy()[:, 3:]):
        fit = ls.pca(data, scale=False)
        assert_allclose(fit.eigenvalues, arrests["Rape"].var())
        assert_allclose(fit.scores["PC1"], arrests["Rape"] - arrests["Rape"].mean())


FRAMES = {
    "one block": pd.DataFrame,
    "a block per column": lambda x: pd.concat([pd.Series(c, copy=True) for c in x.T], axis=1),
    "three blocks": lambda x: pd.concat(
        map(pd.DataFrame, np.split(x, [50, 51], axis=1)), axis=1, ignore_index=True
    ),
    "both precisions": lambda x: pd.DataFrame(x).astype({3: "float32", 70: "float32"}),
    "nullable": lambda x: pd.DataFrame(x).astype("Float64"),
}


@pytest.mark.parametrize("form", ["array", *FRAMES])
def test_float_data_is_read_in_place(form):
    x = np.random.default_rng(1).standard_normal((20_000, 120)).astype(np.float32).astype(float)
    data = x if form == "array" else FRAMES[form](x)
    backwards = data if form == "array" else data.iloc[:, ::-1]
    tracemalloc.start()
    fit = ls.pca(data, 3)
    scores = fit.transform(backwards)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10
    assert_allclose(fit.scores, ls.pca(x, 3).scores, atol=1e-8)
    assert_allclose(scores, fit.scores, atol=1e-8)


def test_the_data_is_neither_changed_nor_kept(arrests):
    x = np.array(arrests)
    fit = ls.pca(x)
    assert (x == arrests).all(axis=None)
    x[:] = 0
    assert_allclose(fit.rows.cos2, ls.pca(arrests).rows.cos2)


@pytest.mark.parametrize("solver", ["covariance", "gram", "lanczos", "qr"])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("k", [4, None])
def test_a_constant_column(solver, scale, k):
    varying = pd.DataFrame(np.random.default_rng(2).standard_normal((90, 60)))
    with pytest.warns(ls.FitWarning, match="constant in column 'flat'"):
        fit = ls.pca(varying.assign(flat=0.1), k, scale=scale, solver=solver)
    without = ls.pca(varying, k, scale=scale)
    assert (fit.loadings.loc["flat"] == 0).all()
    assert fit.variables.correlations.loc["flat"].isna().all()
    assert fit.total_variance == pytest.approx(without.total_variance, rel=1e-14)
    assert_allclose(fit.scores.iloc[:, :60], without.scores, atol=1e-7)
    assert "'flat'" in fit.summary()


@pytest.mark.parametrize("mean", [0, 1000])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_column_that_is_the_sum_of_two_others(arrests, mean, dtype):
    data = (arrests + mean).astype(dtype)
    fit = ls.pca(data.assign(total=data["Murder"] + data["Rape"]))
    assert fit.eigenvalues["PC5"] == 0
    assert (fit.standardized_scores["PC5"] == 0).all()
    assert_allclose(fit.standardized_scores.iloc[:, :4].var(), 1, rtol=1e-4)


@pytest.mark.parametrize("mean", [0, 1e8])
def test_a_row_at_the_centroid(arrests, mean):
    data = arrests + float(mean)
    data.loc["centroid"] = data.mean()
    cos2 = ls.pca(data).rows.cos2
    assert cos2.loc["centroid"].isna().all()
    assert cos2.drop("centroid").notna().all(axis=None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.assign(name="x"), "text.*column 'name'"),
        (lambda d: d.assign(code=pd.Series("1", d.index, dtype=object)), "text.*column 'code'"),
        (lambda d: d.assign(day=pd.Timestamp("2020-01-01")), "dates.*column 'day'"),
        (lambda d: d.assign(group=pd.Categorical([1, 2] * 25)), "column 'group'"),
        (lambda d: d.assign(z=1j), "not real numbers in column 'z'"),
        (lambda d: d.assign(**dict.fromkeys("abcdefgh", "x")), "'d', 'e' and 3 more"),
        (lambda d: d.replace(13.2, -np.inf), "infinite values in column 'Murder'"),
        (lambda d: d.replace(13.2, np.nan), "missing cells in column 'Murder'.*listwise.*mean"),
        (lambda d: d.replace(236, np.nan).to_numpy(), "missing cells in column 1;"),
        (lambda d: d.assign(x=[1e308, -1e308] * 25), "floating point in column 'x'"),
        (lambda d: d.iloc[:0], "no rows"),
        (lambda d: d.iloc[:1], "only one row"),
        (lambda d: d.iloc[:, :0], "no columns"),
        (lambda d: np.empty((5, 0)), "no columns"),
        (lambda d: np.empty((0, 0)), "no (rows|columns)"),
        (lambda d: d * 0 + 0.1, "no variance"),
        (lambda d: d.corr(), r"ls\.Correlation.*ls\.Covariance.*ls\.Observations"),
        (lambda d: np.cov(d.T), "symmetric square"),
        (lambda d: d.to_numpy()[:, 0], "two dimensions"),
        (lambda d: d.to_numpy()[None], "two dimensions"),
        (lambda d: d.to_numpy().astype(str), "text"),
        (lambda d: d.to_numpy() * 1j, "complex"),
        (lambda d: [[1, 2], [3]], "rectangular"),
        (lambda d: set(d), "an array, not set"),
        (lambda d: "data.csv", "not str"),
        (lambda d: None, "not NoneType"),
    ],
)
@pytest.mark.parametrize("call", [ls.pca, ls.covariance])
def test_bad_data(call, arrests, change, message):
    if call is ls.covariance and message == "no variance":
        assert (call(change(arrests)).matrix == 0).all(axis=None)
        return
    with pytest.raises(ls.InputError, match=message):
        call(change(arrests))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 5}, "5 components.*only 4"),
        ({"n_components": 10**30}, "n_components must be at most"),
        *[({"n_components": bad}, "n_components") for bad in (0, -1, 1.0, 2.5, np.nan, True, "2")],
        ({"missing": "drop"}, "'error', 'listwise', 'mean'"),
        ({"solver": "arpack"}, "'auto', 'covariance', 'gram', 'lanczos', 'qr'"),
        ({"solver": ["qr"]}, "unknown solver"),
        ({"scale": "yes"}, "scale must be True, False or one number"),
        ({"scale": [1, 2]}, "each of the 4 columns"),
        ({"scale": [1, 0, 1, 1]}, "positive.*column 'Assault'"),
        ({"center": [1, 1, np.nan, 1]}, "finite.*column 'UrbanPop'"),
        ({"center": {"Murder": 1}}, "center lacks columns 'Assault'"),
        ({"scale": [True] * 4}, "one number for each column"),
        ({"ddof": 10**400}, "ddof"),
        ({"ddof": 50}, "ddof"),
        ({"ddof": "1"}, "ddof"),
        ({"scores": "no"}, "scores must be True or False"),
        ({"threads": 0}, "threads"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options(arrests, options, message):
    with pytest.raises(ls.InputError, match=message):
        ls.pca(arrests, **options)


def test_variances_that_no_double_can_hold(arrests):
    for unit, word in [(1e160, "large"), (1e-160, "small")]:
        with pytest.raises(ls.InputError, match=f"too {word}.*standardise"):
            ls.pca(arrests * unit, scale=False)


def test_a_decomposition_past_the_limit_is_refused():
    wide = np.random.default_rng(3).standard_normal((3, 30_000))
    with pytest.raises(ls.InputError, match="order 30000, and the limit is 20000"):
        ls.pca(wide, solver="covariance")


def test_square_data_is_accepted(arrests):
    assert ls.pca(arrests.iloc[:4] + 1e8).n_components == 3
    assert ls.pca(ls.Observations(arrests.corr())).n_obs == 4


def test_a_constant_column_with_its_computed_mean_as_centre(arrests):
    data = arrests.assign(flat=0.1)
    with pytest.warns(ls.FitWarning, match="'flat'"):
        assert ls.pca(data, center=data.mean()).total_variance == pytest.approx(4)


def test_masks_survive_lists_and_hide_text():
    masked = np.ma.masked_equal([[1, 2], [3, -1], [5, 8]], -1)
    with_text = masked.astype(object)
    with_text.data[1, 1] = "unknown"
    for data in (masked, list(masked), with_text):
        assert ls.covariance(data, missing="listwise").means.tolist() == [3, 5]


@pytest.mark.skipif(np.finfo(np.longdouble).maxexp <= 1024, reason="long doubles are doubles")
def test_a_long_double_that_no_double_holds(arrests):
    with pytest.raises(ls.InputError, match="too large"):
        ls.pca(arrests.to_numpy() * np.longdouble("1e400"))


NARROW = {
    "float16": lambda x: x.astype("f2"),
    "big-endian": lambda x: x.astype(">f2"),
    "frame": lambda x: pd.DataFrame(x.astype("f2")),
    "mixed frame": lambda x: pd.DataFrame(x).astype({1: "f2"}),
    "Arrow": lambda x: pd.DataFrame(x.astype("f2")).astype("halffloat[pyarrow]"),
    "sparse columns": lambda x: pd.DataFrame(x.astype("f4")).astype(pd.SparseDtype("f4")),
    "Dask": lambda x: da.from_array(x.astype("f2"), (2, -1)),
}


@pytest.mark.parametrize("form", NARROW)
def test_a_code_is_found_as_narrow_floats_round_it(form):
    x = np.array([[1, 2], [3, -99.9], [5, 8], [6, 2]])
    fit = ls.pca(ls.Observations(NARROW[form](x), -99.9), missing="listwise")
    assert_allclose(fit.mean, [4, 4])
    for new in (x, NARROW[form](x)):
        assert np.isnan(np.asarray(fit.transform(new))[:, 0]).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("copies", [1, 2], ids=["few rows", "many rows"])
def test_naming_an_answers_axes_names_nothing_else(arrests, copies):
    data = pd.concat([arrests] * copies).rename_axis("state")
    fit, covariance, correlation = ls.pca(data, 2), ls.covariance(data), ls.correlation(data)
    for call in (
        lambda: fit.transform(data),
        lambda: fit.outliers(data),
        lambda: covariance.matrix,
        lambda: covariance.means,
        lambda: correlation.pair_counts,
    ):
        before = [axis.name for axis in call().axes]
        for axis in call().axes:
            axis.name = "mine"
        assert [axis.name for axis in call().axes] == before
    assert data.index.name == "state"
