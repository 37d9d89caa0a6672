"""The variables' descriptions, from the data to tables, plots and saved models."""

import csv
import pickle

import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import loadstone as ls

TEXTS = {"mpg": "Miles per gallon", "wt": "=1+1 <b>$\\no$\x00\n\ud800tons"}
SHOWN = "=1+1 <b>$\\no$ tons"


def cars(texts=TEXTS):
    data = ls.datasets.mtcars()[["mpg", "disp", "hp", "wt", "qsec", "drat"]]
    data.attrs["descriptions"] = texts
    return data


def described(table):
    table.attrs["descriptions"] = TEXTS
    return table


RESULTS = {
    "pca": lambda: ls.pca(cars(), 2),
    "weighted": lambda: ls.pca(cars(), 2, row_weights=range(32), supplementary_columns=["hp"]),
    "rotated": lambda: ls.pca(cars(), 2).flip("PC1").rotate().rotate("promax"),
    "fa": lambda: ls.fa(cars(), 1),
    "correlation": lambda: ls.correlation(cars()),
    "ready matrix": lambda: ls.Correlation(described(cars().corr())),
    "sum": lambda: ls.covariance(cars()[:20]) + ls.covariance(cars()[20:]),
    "pca of a matrix": lambda: ls.pca(ls.correlation(cars()), 2),
    "fa of a matrix": lambda: ls.fa(ls.covariance(cars()), 1),
    "bootstrap": lambda: ls.bootstrap(cars(), ls.pca(cars(), 2), iterations=20),
    "loadings": lambda: ls.rotate(described(ls.pca(cars(), 2).loadings)),
}


@pytest.mark.parametrize("name", RESULTS)
def test_descriptions_reach_every_table_of_variables(name, tmp_path):
    result = pickle.loads(pickle.dumps(RESULTS[name]()))
    if hasattr(result, "save"):
        result.save(tmp_path / "model")
        result = ls.load(tmp_path / "model")
    assert result.descriptions == TEXTS
    assert SHOWN in str(result)
    assert "=1+1 &lt;b&gt;" in result._repr_html_()
    for path in result.export(tmp_path / "out.csv"):
        for row in csv.reader(path.read_text("utf-8").splitlines()[1:]):
            if "wt" in row:
                assert row[row.index("wt") + 1] == f"'{SHOWN}", path.name


def test_numeric_tables_keep_their_names():
    pd.testing.assert_frame_equal(ls.pca(cars()).loadings, ls.pca(cars({})).loadings)


def test_a_row_with_a_variables_name_is_not_described(tmp_path):
    ls.pca(cars().rename(index={"Valiant": "mpg"})).export(tmp_path / "out.csv")
    assert "Miles" not in (tmp_path / "out-scores.csv").read_text("utf-8")


def test_descriptions_stay_text(tmp_path):
    fit = ls.fa(cars(), 1)
    fit.export(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Loadings"]
    assert (sheet["B1"].value, sheet["B5"].value, sheet["B5"].data_type) == (
        "description",
        SHOWN,
        "s",
    )
    fit.export(tmp_path / "out.html")
    assert "=1+1 &lt;b&gt;$" in (tmp_path / "out.html").read_text("utf-8")


@pytest.mark.parametrize("joint", [" - ", " "])
def test_items_of_one_question_are_told_apart(joint):
    stem = "Thinking of the last twelve months, how much did each of these matter to you?"
    texts = {
        "mpg": f"{stem}{joint}The cost of fuel",
        "hp": f"{stem}{joint}The power",
        "wt": "x" * 99,
    }
    printed = str(ls.pca(cars(texts), 2))
    assert all(end in printed for end in ("The cost of fuel", "The power", "x…"))
    assert stem not in printed


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *(("pca", kind) for kind in ("loadings", "variables", "biplot", "contributions", "cos2")),
        *(("rotated", kind) for kind in ("loadings", "variables", "biplot", "diagram")),
        ("bootstrap", "loadings"),
        ("correlation", "heatmap"),
    ],
)
def test_plots_show_descriptions_or_names_alone(name, kind):
    def texts(**options):
        ax = getattr(RESULTS[name]().plot, kind)(ax=Figure().add_subplot(), **options)
        ax.figure.draw_without_rendering()  # As mathtext, the description of wt would raise.
        return {text.get_text() for text in ax.findobj(Text)}

    assert {"mpg: Miles per gallon", f"wt: {SHOWN}", "hp"} <= texts()
    assert {"mpg", "wt", "hp"} <= texts(descriptions=False)
