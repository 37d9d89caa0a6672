"""Workbooks and delimited tables, read back by other libraries; and what a failure leaves."""

import csv
import os
import stat
import subprocess
import sys
import tempfile

import dask.dataframe as dd
import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

import loadstone as ls
from loadstone._report import grid

ARRESTS, CARS = ls.datasets.usarrests(), ls.datasets.mtcars()
FIT = ls.pca(ARRESTS)
CLASSED = CARS.astype({"cyl": "category"}).assign(am=np.where(CARS["am"], "manual", "=auto"))
EXTENDED = ls.pca(
    CLASSED, 3, supplementary_rows=["Valiant"], supplementary_columns=["cyl", "am", "mpg"]
)
SUFFIXES = [".xlsx", ".csv", ".tsv", ".html"]
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1+1", "\r=1+1", " =1+1", "-1+1"]
HARMLESS = ["https://example.org", "{=1+1}", "<r><t>&</t></r>", 'a,"b"\n=c', "-1.5", "naïve χ²"]

# Each kind of result, and its main table.
RESULTS = {
    "pca": (lambda: FIT, lambda r: r.loadings),
    "pca of one component": (lambda: ls.pca(ARRESTS.to_numpy(), 1), lambda r: r.loadings),
    "pca of a matrix": (lambda: ls.pca(ls.Correlation(ARRESTS.corr())), lambda r: r.loadings),
    "variables": (lambda: FIT.variables, lambda r: r.coordinates),
    "rows": (lambda: FIT.rows, lambda r: r.coordinates),
    "pca with supplements": (lambda: EXTENDED, lambda r: r.loadings),
    "supplements": (lambda: EXTENDED.supplementary, lambda r: r.rows.coordinates),
    "categories": (lambda: EXTENDED.supplementary.categories, lambda r: r.coordinates),
    "dimension": (lambda: EXTENDED.describe_dimension(), lambda r: r.variables),
    "empty dimension": (lambda: FIT.describe_dimension("PC4", 1e-9), lambda r: r.variables),
    "rotated": (lambda: ls.pca(CARS, 2, scores=False).rotate(), lambda r: r.loadings),
    "fa": (lambda: ls.fa(CARS, 2), lambda r: r.loadings),
    "one factor": (lambda: ls.fa(CARS, 1, score_method=None), lambda r: r.loadings),
    "rotation": (lambda: ls.rotate(FIT.loadings.iloc[:, :2]), lambda r: r.loadings),
    "parallel": (lambda: ls.parallel_analysis(CARS, iterations=50), lambda r: r.table),
    "vss": (lambda: ls.vss(CARS, 2), lambda r: r.table),
    "retention": (lambda: ls.retention(ARRESTS, iterations=50), lambda r: r.suggestions),
    "bootstrap": (
        lambda: ls.bootstrap(ARRESTS, ls.pca(ARRESTS, 2), iterations=50),
        lambda r: pd.DataFrame({name: part.unstack() for name, part in vars(r.loadings).items()}),
    ),
    "kmo": (lambda: ls.kmo(CARS), lambda r: r.per_variable),
    "sphericity": (
        lambda: ls.sphericity(CARS),
        lambda r: pd.DataFrame([[r.chi_square, r.dof, r.p_value]]),
    ),
    "correlation": (lambda: ls.correlation(CARS), lambda r: r.matrix),
    "covariance": (lambda: ls.covariance(CARS), lambda r: r.matrix),
}


def labelled(labels):
    values = np.random.default_rng(0).normal(size=(len(labels), 3))
    return pd.DataFrame(values, labels, ["a", "b", "c"])


def matrix_labelled(labels):
    index = pd.Index(labels, name="=name")
    return ls.Correlation(pd.DataFrame(np.eye(len(index)), index, index))


def read_lines(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def snapshot(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", RESULTS)
def test_the_main_table_reads_back(kind, tmp_path):
    make, main = RESULTS[kind]
    result = make()
    expected = pd.DataFrame(main(result)).to_numpy(float, na_value=np.nan)

    def values(table):
        cells = table.iloc[:, -expected.shape[1] :]
        return cells.map(lambda cell: {"False": 0, "True": 1}.get(cell, cell)).to_numpy(float)

    written = result.export(tmp_path / "out.csv")
    assert written[0] == tmp_path / "out.csv"
    assert sorted(written) == sorted(tmp_path.iterdir())
    np.testing.assert_array_equal(values(pd.read_csv(written[0], dtype=object)), expected)

    (book,) = result.export(str(tmp_path / "out.XLSX"))
    sheets = pd.read_excel(book, sheet_name=None, engine="openpyxl")
    assert len(sheets) == len(written)
    np.testing.assert_allclose(values(next(iter(sheets.values()))), expected, rtol=1e-15)
    assert f"loadstone {ls.__version__}" in sheets["Settings"]["value"].tolist()


@pytest.mark.parametrize("kind", RESULTS)
def test_every_result_has_a_report(kind, tmp_path):
    result = RESULTS[kind][0]()
    page = result.export(tmp_path / "out.html")[0].read_text("utf-8")
    assert "<table>" in page
    assert ("<img" in page) == hasattr(result, "plot")


def test_the_other_tables_go_beside_the_first(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_CELLS_IN_A_BLOCK", 35)
    FIT.export(tmp_path / "a.b.TSV")
    for name, expected in [("scores", FIT.scores), ("variable-cos2", FIT.variables.cos2)]:
        path = tmp_path / f"a.b-{name}.TSV"
        found = pd.read_csv(path, sep="\t", index_col=0, dtype=object).map(float)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_a_fit_exports_its_supplementary_data(tmp_path):
    EXTENDED.export(tmp_path / "out.csv")
    rows, variables, categories = (
        read_lines(tmp_path / f"out-{name}.csv")[1:]
        for name in ("suppl-row-coordinates", "suppl-variable-correlations", "category-v_test")
    )
    assert [line[0] for line in rows + variables] == ["Valiant", "mpg"]
    assert [line[:2] for line in categories[-2:]] == [["am", "'=auto"], ["am", "manual"]]
    values = [[float(cell) for cell in line[2:]] for line in categories]
    np.testing.assert_array_equal(values, EXTENDED.supplementary.categories.v_test)


def test_the_settings_are_those_of_the_call(tmp_path):
    def settings(result):
        return dict(read_lines(result.export(tmp_path / "out.csv", notes="Cars")[-1]))

    fit = ls.pca(CARS, 3, scale=False, ddof=0, missing="mean", solver="qr", seed=7)
    assert settings(fit).items() >= {
        ("Observations (n)", "32"),
        ("Variables (p)", "11"),
        ("Components", "3"),
        ("Scaling", "none"),
        ("Divisor of variances", "n"),
        ("Missing cells", "filled with the column's mean"),
        ("Solver", "qr"),
        ("Seed", "7"),
    }
    found = settings(ls.fa(CARS, 2, extraction="ml", rotation="promax", missing="listwise", seed=5))
    assert found.items() >= {
        ("Extraction", "ml"),
        ("Missing cells", "listwise deletion"),
        ("Scores", "regression"),
        ("Seed", "5"),
    }
    assert found["Rotation"].startswith("promax (oblique, power 4")
    assert settings(FIT)["Note"] == "Cars"


def test_a_sheet_is_readable(tmp_path):
    data = ARRESTS.copy()
    data.loc["Alaska", "Rape"] = np.nan
    (path,) = ls.pca(data, missing="listwise").export(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(path)["Scores"]
    assert sheet.freeze_panes == "B2"
    assert sheet["B1"].font.bold
    assert sheet["B2"].number_format == "0.000"
    assert sheet.column_dimensions["A"].width > len("South Carolina")
    assert [cell.value for cell in sheet[3]] == ["Alaska", None, None, None, None]


def test_labels_stay_text_in_a_workbook(tmp_path):
    labels = FORMULAS + HARMLESS
    (path,) = matrix_labelled(labels).export(tmp_path / "out.xlsx", notes=labels)
    book = openpyxl.load_workbook(path)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)

    def texts(cells):
        return [unescape(cell.value) for cell in cells]  # a carriage return is stored as _x000D_

    assert texts(book["Correlations"]["A"]) == texts(book["Correlations"][1]) == ["=name", *labels]
    assert texts(book["Settings"]["B"][-len(labels) :]) == labels


@pytest.mark.parametrize(("suffix", "delimiter"), [(".csv", ","), (".tsv", "\t")])
def test_labels_stay_text_in_delimited_files(suffix, delimiter, tmp_path):
    labels = FORMULAS + HARMLESS
    paths = matrix_labelled(labels).export(tmp_path / f"out{suffix}", notes=labels)
    lines, settings = (read_lines(path, delimiter) for path in paths)
    expected = [f"'{label}" for label in FORMULAS] + HARMLESS
    assert lines[0] == [line[0] for line in lines] == ["'=name", *expected]
    assert [line[1] for line in settings[-len(labels) :]] == expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([-1.5, 2.0, np.nan, np.inf], [(-1.5,), (2,), (None,), ("inf",)]),
        ([-1, 0, 1, 2**60 + 1], [(-1,), (0,), (1,), (str(2**60 + 1),)]),
        (pd.date_range("2020-01-01", periods=4), [(f"2020-01-0{day}",) for day in range(1, 5)]),
        (
            pd.MultiIndex.from_product([["x", "y"], [-1, 2]]),
            [("x", -1), ("x", 2), ("y", -1), ("y", 2)],
        ),
    ],
)
def test_labels_of_other_types(labels, expected, tmp_path):
    rows, width = ls.pca(labelled(labels)).rows, len(expected[0])
    sheet = openpyxl.load_workbook(rows.export(tmp_path / "out.xlsx")[0]).active
    assert list(sheet.iter_rows(min_row=2, max_col=width, values_only=True)) == expected
    lines = read_lines(rows.export(tmp_path / "out.csv")[0])
    assert lines[1][:width] == [str(label) for label in expected[0]]


def test_what_a_sheet_cannot_hold_is_refused(tmp_path):
    tall = ls.pca(np.random.default_rng(0).normal(size=(2**20, 2)))  # one too many, with headings
    with pytest.raises(ls.InputError, match=r"'Scores' has 1,048,576 rows.*CSV"):
        tall.export(tmp_path / "out.xlsx")
    assert "cos2" not in vars(tall.rows)
    with pytest.raises(ls.InputError, match=r"40,000 characters.*CSV"):
        FIT.export(tmp_path / "out.xlsx", notes=["a" * 40_000])
    assert not snapshot(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("old.txt", r"suffix must be one of \.xlsx, \.html, \.csv, \.tsv"),
        ("old", "suffix"),
        ("absent/out.csv", "no folder .*absent"),
        ("folder.xlsx", "is a folder"),
        ("old.csv", "it is a folder.*old-scores.csv"),
    ],
)
def test_bad_paths_change_nothing(name, message, tmp_path):
    for file in "old.txt", "old.csv":
        (tmp_path / file).write_text("old")
    for folder in "folder.xlsx", "old-scores.csv":
        (tmp_path / folder).mkdir()
    before = snapshot(tmp_path)
    with pytest.raises(OSError if "folder" in message else ls.InputError, match=message):
        FIT.export(tmp_path / name)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_error_midway_changes_nothing(suffix, tmp_path, monkeypatch):
    path = tmp_path / f"out{suffix}"
    ls.kmo(CARS).export(path)
    before, convert = snapshot(tmp_path), grid._cell

    def failing(value, text):
        if value == "value":  # the label in the second table
            raise OSError("no space left")
        return convert(value, text)

    monkeypatch.setattr(grid, "_cell", failing)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(OSError, match="no space left"):
        ls.kmo(ARRESTS).export(path)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("suffix", "module"),
    [(".xlsx", "xlsxwriter"), (".html", "jinja2"), (".html", "matplotlib.figure")],
)
def test_a_missing_extra_gives_the_install_command(suffix, module, tmp_path, monkeypatch):
    path = tmp_path / f"out{suffix}"
    path.write_text("old")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=r"loadstone\[export\].*pip install"):
        FIT.export(path)
    assert snapshot(tmp_path) == {path.name: b"old"}


def test_csv_imports_no_extra(tmp_path):
    script = (
        "import sys, loadstone as ls; ls.pca(ls.datasets.usarrests()).export(sys.argv[1]);"
        "assert not {'matplotlib', 'jinja2', 'xlsxwriter'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "out.csv"], check=True)


@pytest.mark.parametrize("name", ["data-scores.csv", "data.csv", "soft.csv", "hard.csv"])
def test_a_kept_file_is_not_overwritten_under_any_name(name, tmp_path):
    data = tmp_path / "data-scores.csv"
    data.write_text("data")
    (tmp_path / "soft.csv").symlink_to(data)
    (tmp_path / "hard.csv").hardlink_to(data)
    before = snapshot(tmp_path)
    with pytest.raises(ls.InputError, match=r"would overwrite .*data-scores\.csv"):
        FIT.export(tmp_path / name, keep=[data])
    assert snapshot(tmp_path) == before


def test_permissions_and_links_survive(tmp_path):
    shared, link, new = (tmp_path / f"{name}.xlsx" for name in ("shared", "link", "new"))
    shared.write_text("old")
    shared.chmod(0o660)
    link.symlink_to(shared)
    umask = os.umask(0o027)
    try:
        FIT.export(link)
        FIT.export(new)
    finally:
        os.umask(umask)
    assert link.is_symlink()
    assert "Scores" in openpyxl.load_workbook(shared)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (shared, new)] == [0o660, 0o640]


def test_a_workbook_of_many_rows_says_which_tables_only_csv_has(tmp_path):
    fit = ls.pca(np.random.default_rng(0).normal(size=(10_001, 2)), 1)
    sheets = pd.read_excel(fit.export(tmp_path / "a.xlsx")[0], None, engine="openpyxl")
    assert len(sheets["Scores"]) == len(sheets["Row distances"]) == 10_001
    assert not {"Row cos2", "Row contributions"} & set(sheets)
    assert "Row cos2, Row contributions" in sheets["Settings"]["value"].iloc[-1]
    assert tmp_path / "a-row-cos2.csv" in fit.export(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "fit",
    [lambda d: ls.pca(d, 2), lambda d: ls.pca(d, 2).rotate(), lambda d: ls.fa(d, 2)],
    ids=["pca", "rotated", "factors"],
)
def test_lazy_scores_are_exported_with_their_labels(fit, tmp_path):
    result = fit(dd.from_pandas(CARS, npartitions=2, sort=False))
    result.export(tmp_path / "fit.csv")
    written = pd.read_csv(tmp_path / "fit-scores.csv", index_col=0)
    assert written.index.tolist() == CARS.index.tolist()
    np.testing.assert_allclose(written, result.transform(CARS), atol=1e-9)


def test_a_simulation_exports_its_verdict_and_seed_as_settings(tmp_path):
    def settings(result):
        result.export(tmp_path / "out.csv")
        return pd.read_csv(tmp_path / "out-settings.csv", index_col=0)["value"]

    cars = ls.datasets.mtcars()
    parallel = settings(ls.parallel_analysis(cars, iterations=200, seed=7))
    assert parallel[["Components to retain", "Draws", "Seed"]].tolist() == ["2", "200", "7"]
    intervals = settings(ls.bootstrap(cars, ls.pca(cars, 1), iterations=20, seed=8))
    assert intervals[["Replicates", "Level", "Seed"]].tolist() == ["20", "0.95", "8"]


def test_every_output_formats_a_statistic_alike(tmp_path):
    solution = ls.fa(ls.datasets.mtcars(), 1)
    p_value = f"{solution.statistics['p_value']:.2e}"
    (page,) = solution.export(tmp_path / "out.html")
    for text in (str(solution), solution._repr_html_(), page.read_text("utf-8")):
        assert p_value in text
        assert "44.000" not in text  # These are the degrees of freedom.
    sheet = openpyxl.load_workbook(*solution.export(tmp_path / "out.xlsx"))["Fit"]
    formats = {name.value: value.number_format for name, value in sheet.iter_rows()}
    assert (formats["p_value"], formats["tli"], formats["dof"]) == ("0.00E+00", "0.000", "General")
