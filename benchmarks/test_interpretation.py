"""A weighted fit with supplementary data, its description and its maps, beside FactoMineR."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import loadstone as ls
from problems import nci60, spiked

pytestmark = pytest.mark.benchmark(min_rounds=3, max_time=0.5)

K = 5
DATA = {
    "mtcars": lambda: ls.datasets.mtcars().to_numpy(),
    "20000x100": lambda: spiked(20_000, 100),
    "NCI60": nci60,
}


@pytest.fixture(scope="module", params=DATA)
def table(request):
    """The data, whose last column will be supplementary, then a category and the row weights."""
    x, rng = DATA[request.param](), np.random.default_rng(0)
    groups = pd.Categorical(np.arange(len(x)) % 4)
    frame = pd.DataFrame(x).add_prefix("x")
    return frame.assign(group=groups, weight=rng.uniform(0.5, 1.5, len(x)))


def interpreted(table):
    """The call that `interpreted` in peers.R makes."""
    data, weights = table.drop(columns="weight"), table["weight"]
    roles = {"supplementary_rows": [0, 1, 2], "supplementary_columns": list(data.columns[-2:])}
    return lambda: ls.pca(data, K, ddof=0, row_weights=weights, **roles)


def every_table(fit):
    """FactoMineR's PCA makes them all at once, and loadstone each when it is asked for."""
    placed = fit.supplementary
    parts = [
        (fit.variables, "coordinates correlations cos2 contributions"),
        (fit.rows, "coordinates cos2 contributions distance"),
        (placed.rows, "coordinates cos2 distance"),
        (placed.variables, "coordinates correlations cos2"),
        (placed.categories, "coordinates cos2 distance v_test eta2"),
    ]
    return [fit.variance] + [getattr(part, name) for part, names in parts for name in names.split()]


def test_weighted_fit_and_tables(compare, in_r, table):
    fit = interpreted(table)
    compare(lambda: every_table(fit()), "FactoMineR", in_r("PCA", table, K), np.nan)


def test_describe_dimension(compare, in_r, table):
    fit = interpreted(table)()

    def describe():
        found = fit.describe_dimension("PC1")
        return found.variables, found.groups, found.categories

    compare(describe, "FactoMineR", in_r("dimdesc", table, K), np.nan)


@pytest.mark.parametrize("kind", ["variables", "rows"])
def test_map_as_png(compare, in_r, table, kind, tmp_path):
    plot = getattr(interpreted(table)().plot, kind)

    def draw():
        figure = Figure((7, 6), dpi=100, layout="constrained")
        plot(ax=figure.subplots())
        figure.savefig(tmp_path / "map.png")

    compare(draw, "FactoMineR", in_r(f"plot.{kind}", table, K), np.nan)
