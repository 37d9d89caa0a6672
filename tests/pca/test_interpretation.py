"""Weights, supplementary data and the description of a component."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

import loadstone as ls

CASES = json.loads((Path(__file__).parents[1] / "oracle" / "factominer.json").read_text())["cases"]
NAMES = {
    "coord": "coordinates",
    "cor": "correlations",
    "cos2": "cos2",
    "contrib": "contributions",
    "dist": "distance",
    "v.test": "v_test",
    "eta2": "eta2",
}
CARS = ls.datasets.mtcars().astype({"cyl": "category", "am": "category"})
EXTRA_ROWS, EXTRA_COLUMNS = CARS.index[[2, 16, 30]], ["mpg", "cyl", "qsec", "am"]


def as_factominer(case):
    return ls.pca(
        CARS,
        3,
        ddof=0,
        supplementary_rows=EXTRA_ROWS,
        supplementary_columns=EXTRA_COLUMNS,
        **{name: case[name] for name in ("scale", "row_weights", "column_weights")},
    )


@pytest.mark.parametrize("name", CASES)
def test_tables_as_factominer(name):
    case = CASES[name]
    fit = as_factominer(case)
    assert_allclose(fit.eigenvalues, case["eigenvalues"], rtol=1e-8)
    parts = {"variables": fit.variables, "rows": fit.rows} | {
        f"supplementary_{kind}": getattr(fit.supplementary, kind)
        for kind in ("rows", "variables", "categories")
    }
    for part, tables in parts.items():
        for theirs, expected in case[part].items():
            ours = pd.DataFrame(getattr(tables, NAMES[theirs]))
            if (name, theirs) == ("counted", "v.test"):  # FactoMineR's n is the sum of the weights
                ours *= np.sqrt((sum(case["row_weights"]) - 1) / (fit.n_obs - 1))
            assert_allclose(ours, expected, rtol=1e-8, atol=1e-10, err_msg=f"{part} {theirs}")


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("name", CASES)
def test_descriptions_as_factominer(name, axis):
    case = CASES[name]
    n_obs = sum(case["row_weights"]) if case["row_weights"] else None
    found = as_factominer(case).describe_dimension(f"PC{axis + 1}", 0.2, n_obs=n_obs)
    for part, expected in case["descriptions"][axis].items():
        ours = getattr(found, part)
        labels = [f"{a}={a}{b}" for a, b in ours.index] if part == "categories" else ours.index
        assert list(labels) == expected["labels"]
        assert_allclose(ours, np.reshape(expected["values"], (-1, 2)), rtol=1e-8)


@pytest.mark.parametrize("kind", ["random", "by category", "by score", "polychoric"])
def test_descriptions_hold_their_level(kind):
    """Of 600 columns of each kind that have nothing to do with the component."""
    rng, n, listed = np.random.default_rng(0), 200, np.zeros(3)
    for _ in range(60):
        x = rng.standard_normal((n, 15))
        x[:, :5] += rng.standard_normal((n, 1))
        groups = pd.DataFrame(rng.choice(list("abcd"), (n, 10), p=[0.1, 0.2, 0.3, 0.4]))
        options = {
            "random": {"row_weights": np.exp(rng.standard_normal(n))},
            "by category": {"row_weights": 1 + 3 * (groups == "a").sum(axis=1) ** 2},
            "by score": {"row_weights": np.exp(0.6 * x[:, 0])},
            "polychoric": {"correlation": "polychoric"},
        }[kind]
        data = pd.DataFrame(x > 0.8 if kind == "polychoric" else x, dtype=float)
        data = data.join(groups.add_prefix("g"))
        found = ls.pca(
            data, 1, supplementary_columns=data.columns[5:], **options
        ).describe_dimension()
        listed += (found.variables.index >= 5).sum(), len(found.groups), len(found.categories) / 4
    assert (listed / 600 < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 600)).all()
    assert listed[0] / 600 > 0.015


@pytest.mark.parametrize("missing", ["mean", "listwise"])
def test_a_variable_is_tested_over_the_rows_that_have_it(missing):
    x = made(60, 6)[0]
    x[:20, 1:] = np.nan
    fit = ls.pca(x, 2, missing=missing, supplementary_columns=[5])
    expected = stats.pearsonr(x[20:, 5], fit.scores["PC2"].iloc[20:]).pvalue
    assert fit.describe_dimension(2, 1).variables.loc[5, "p_value"] == pytest.approx(expected)


def test_nearly_equal_weights_give_the_plain_tests():
    weights = 1 + 1e-10 * np.arange(32)
    plain, weighted = (
        ls.pca(CARS, supplementary_columns=EXTRA_COLUMNS, row_weights=w).describe_dimension(2, 1)
        for w in (None, weights)
    )
    for part in ("variables", "groups", "categories"):
        assert_frame_equal(getattr(weighted, part), getattr(plain, part), rtol=1e-6, atol=0)


def test_many_supplementary_copies_land_on_their_columns():
    x = made(50, 300)[0]
    fit = ls.pca(
        np.hstack([x, x]), 2, correlation="spearman", supplementary_columns=range(300, 600)
    )
    assert_allclose(fit.supplementary.variables.coordinates, fit.loadings, atol=1e-10)


def made(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, 3)) @ rng.standard_normal((3, p)) + rng.standard_normal((n, p))
    return x + rng.uniform(-5, 5, p), rng.integers(0, 4, n)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("solver", ["covariance", "gram", "lanczos", "qr"])
@pytest.mark.parametrize("shape", [(301, 70), (101, 333)])
def test_whole_weights_repeat_rows(shape, solver, offset, order):
    x, counts = made(*shape)
    x = np.asarray(x + offset, order=order)
    fit = ls.pca(x, 3, ddof=0, row_weights=counts, solver=solver)
    repeated = ls.pca(x.repeat(counts, axis=0), 3, ddof=0)
    assert fit.solver == solver
    assert_allclose(fit.eigenvalues, repeated.eigenvalues, rtol=1e-9)
    assert_allclose(fit.scores, repeated.transform(x), atol=1e-7)
    assert_allclose(fit.transform(x), fit.scores, atol=1e-9)
    assert_allclose(fit.rows.contributions.sum(), 100)
    assert (fit.rows.contributions[counts == 0] == 0).all(axis=None)


@pytest.mark.parametrize("missing", ["mean", "listwise"])
def test_weights_with_missing_cells(missing):
    x, counts = made(60, 14)
    x[::7, 2] = np.nan
    fit = ls.pca(x, 3, ddof=0, row_weights=counts, missing=missing)
    repeated = ls.pca(x.repeat(counts, axis=0), 3, ddof=0, missing=missing)
    assert_allclose(fit.scores, repeated.transform(x), atol=1e-9)


@pytest.mark.parametrize("factor", [1e-300, 0.01, 1e300])
def test_only_the_ratios_of_row_weights_matter(factor):
    case = CASES["weighted"]
    fit = as_factominer(case)
    scaled = as_factominer(case | {"row_weights": factor * np.array(case["row_weights"])})
    assert_frame_equal(scaled.supplementary.categories.v_test, fit.supplementary.categories.v_test)
    assert_frame_equal(scaled.describe_dimension().variables, fit.describe_dimension().variables)


def test_weights_are_matched_by_name():
    arrests = ls.datasets.usarrests()
    rows, columns = arrests["UrbanPop"], arrests.max()
    assert_frame_equal(
        ls.pca(arrests, row_weights=rows[::-1], column_weights=columns[::-1]).scores,
        ls.pca(arrests, row_weights=rows.to_numpy(), column_weights=columns.to_numpy()).scores,
    )


def test_a_column_of_weight_two_is_the_column_twice():
    arrests = ls.datasets.usarrests()
    twice = ls.pca(arrests.assign(again=arrests["Rape"]), 4)
    for data in (arrests, ls.correlation(arrests)):
        fit = ls.pca(data, column_weights=[1, 1, 1, 2])
        assert_allclose(fit.eigenvalues, twice.eigenvalues)
        assert_allclose(np.abs(fit.transform(arrests)), np.abs(twice.scores), atol=1e-12)
        assert_allclose(fit.inverse_transform(fit.transform(arrests)), arrests)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": False},
        {"center": False},
        {"ddof": 0, "column_weights": [2, 1, 3, 1]},
        {"scale": [2, 3, 4, 5, 3], "center": [1, 2, 3, 4, 2]},
        {"scale": False, "row_weights": np.arange(50)},
        {"missing": "mean"},
        {"missing": "listwise"},
        {"missing": "pairwise", "scale": False},
        {"missing": "listwise", "correlation": "spearman"},
    ],
    ids=str,
)
def test_a_supplementary_copy_lands_on_its_column(options):
    arrests = ls.datasets.usarrests().astype(float)
    if "missing" in options:
        arrests.iloc[::9, 1] = np.nan
    fit = ls.pca(arrests.assign(copy=arrests["Assault"]), supplementary_columns="copy", **options)
    for name in ("coordinates", "correlations", "cos2"):
        copy, original = getattr(fit.supplementary.variables, name), getattr(fit.variables, name)
        assert_allclose(copy.loc["copy"], original.loc["Assault"], atol=1e-10)


@pytest.mark.parametrize(
    "options",
    [{"missing": rule} for rule in ("mean", "listwise", "pairwise")]
    + [{"missing": "pairwise", "correlation": "spearman"}],
    ids=str,
)
@pytest.mark.parametrize("labelled", [True, False])
def test_supplementary_data_has_no_influence(options, labelled):
    x, _ = made(40, 7)
    x[::6, 0] = x[1::5, 2] = np.nan
    x[[3, 9]] *= 1e9
    active = np.delete(np.delete(x, [3, 9], axis=0), 2, axis=1)
    data = pd.DataFrame(x) if labelled else x
    fit = ls.pca(data, 3, supplementary_rows=[3, 9], supplementary_columns=[2], **options)
    alone = ls.pca(active, 3, **options)
    assert_allclose(fit.loadings, alone.loadings, atol=1e-12)
    assert_allclose(fit.scores, alone.scores, atol=1e-12)
    assert fit.scores.index.tolist() == [i for i in range(40) if i not in (3, 9)]
    assert fit.loadings.index.tolist() == [0, 1, 3, 4, 5, 6]
    extra = np.delete(x[[3, 9]], 2, axis=1)
    assert_allclose(fit.supplementary.rows.coordinates, alone.transform(extra))
    if options["missing"] == "listwise":
        column = pd.Series(x[:, 2])
        assert_allclose(
            fit.supplementary.variables.correlations.loc[2], fit.scores.corrwith(column)
        )


def test_categories_are_their_rows_means():
    wine = ls.datasets.wine()
    kinds = wine["Class"].map({1: "Barolo", 2: "Grignolino"})  # and the third is missing
    fit = ls.pca(wine.assign(Class=kinds), 2, supplementary_columns=["Class"], scores=False)
    scores, found = fit.transform(wine), fit.supplementary.categories
    assert found.coordinates.loc["Class"].index.tolist() == ["Barolo", "Grignolino", "(missing)"]
    assert_allclose(found.coordinates, scores.groupby(wine["Class"]).mean())
    assert_allclose(
        found.eta2.iloc[0], scores.groupby(wine["Class"]).transform("mean").var() / scores.var()
    )
    assert not hasattr(fit, "scores")
    assert not hasattr(fit.supplementary, "rows")


def test_flipping_and_pickling_carry_the_supplement():
    fit = as_factominer(CASES["weighted"])
    flipped = pickle.loads(pickle.dumps(fit.flip("PC2"))).supplementary
    for kind, name in (
        ("rows", "coordinates"),
        ("variables", "correlations"),
        ("categories", "v_test"),
    ):
        before = getattr(getattr(fit.supplementary, kind), name)
        assert_frame_equal(getattr(getattr(flipped, kind), name), before * [1, -1, 1])
    assert "Datsun 710" in str(fit)
    assert "v_test" in str(flipped)
    assert "disp" in str(fit.describe_dimension())


def test_the_bootstrap_and_residuals_follow_the_weights():
    x, counts = made(30, 40)
    fit = ls.pca(x, 2, ddof=0, row_weights=counts)
    residuals = (
        ls.pca(x.repeat(counts, axis=0), 2, ddof=0).rotate().residuals(x.repeat(counts, axis=0))
    )
    assert_allclose(fit.rotate().residuals(x), residuals, atol=1e-10)
    # With all but no weight on the second half, that half cannot matter.
    x, weights = made(200, 4)[0], np.repeat([1, 1e-12], 100)
    wild = x * np.repeat([[1], [-30]], 100, axis=0)
    tame, other = (
        ls.bootstrap(data, ls.pca(data, 1, row_weights=weights), iterations=50)
        for data in (x, wild)
    )
    assert_allclose(other.loadings.se, tame.loadings.se, rtol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"row_weights": [-1] + [1] * 49}, "negative.*'Alabama'"),
        ({"row_weights": [np.nan] * 50}, "missing in rows"),
        ({"row_weights": [1] + [0] * 49}, "at least two rows"),
        ({"row_weights": [1, 2]}, "each of the 50 rows"),
        ({"row_weights": {"Ohio": 1}}, "lacks rows 'Alabama'"),
        ({"row_weights": range(50), "correlation": "spearman"}, "only be used with Pearson"),
        ({"column_weights": [1, -1, 1, 1]}, "positive.*'Assault'"),
        ({"column_weights": [1, 1]}, "each of the 4 columns"),
        ({"supplementary_rows": ["Ontario"]}, "row 'Ontario', which the data lacks"),
        ({"supplementary_rows": [True, False]}, "each of 50 rows"),
        ({"supplementary_columns": "Theft"}, "column 'Theft'"),
        ({"supplementary_columns": [True] * 4}, "no columns to analyse"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ls.InputError, match=message):
        ls.pca(ls.datasets.usarrests(), **options)


def test_bad_supplementary_cells_and_requests():
    arrests = ls.datasets.usarrests()
    for cell, message in (np.inf, "infinite"), (np.nan, "missing"):
        with pytest.raises(ls.InputError, match=f"{message} cells in column 'extra'"):
            ls.pca(arrests.assign(extra=[cell, *range(49)]), supplementary_columns=["extra"])
    with pytest.raises(ls.InputError, match="not a matrix"):
        ls.pca(ls.correlation(arrests), supplementary_columns=["Rape"])
    with pytest.raises(ls.InputError, match="cannot describe 'PC9'"):
        ls.pca(arrests).describe_dimension("PC9")
    with pytest.raises(ls.InputError, match="n_obs"):
        ls.pca(ls.Correlation([[1], [0.5, 1]])).describe_dimension()
