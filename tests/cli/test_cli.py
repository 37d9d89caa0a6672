"""The commands print what the Python calls give, export it, and fail in one line."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import loadstone as ls
from loadstone._cli.main import main

CARS = ls.datasets.mtcars()
ARRESTS = ls.datasets.usarrests()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CARS.to_csv("cars.csv")
    CARS.corr().to_csv("r.csv")
    CARS.corr().where(np.tri(11, dtype=bool)).to_csv("triangle.csv")
    CARS.cov().to_csv("s.csv")
    ARRESTS.to_csv("arrests.csv")
    ARRESTS.mask(ARRESTS == 10).to_csv("gaps.csv")
    ARRESTS.assign(one=1).to_csv("constant.csv")
    ARRESTS.assign(half=["A-M"] * 26 + ["N-Z"] * 24).to_csv("groups.csv")
    pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6))).to_csv("noise.csv")


@pytest.fixture
def run(capsys):
    def run(command):
        status = main(command.split())
        out, err = capsys.readouterr()
        assert status == 0, err
        return out + err

    return run


@pytest.fixture
def fail(capsys):
    def fail(command):
        assert main(command.split()) != 0
        (line,) = capsys.readouterr().err.splitlines()
        assert line.startswith("loadstone: error: ")
        return line

    return fail


def test_the_published_variances(run):
    # An Introduction to Statistical Learning, section 12.5.1.
    assert "PC1 2.480 1.575 0.620 0.620" in " ".join(run("pca arrests.csv").split())


CALLS = {
    "pca cars.csv -k 2 --no-scale --ddof 0": lambda: ls.pca(CARS, 2, scale=False, ddof=0),
    "pca cars.csv --components 0.9": lambda: ls.pca(CARS, 0.9),
    "pca cars.csv --correlation spearman": lambda: ls.pca(CARS, correlation="spearman"),
    "pca cars.csv -k 2 --rotation varimax": lambda: ls.pca(CARS, 2).rotate("varimax"),
    "pca cars.csv --rotation promax": lambda: ls.pca(CARS, 2).rotate("promax"),
    "pca cars.csv --columns mpg:hp,WT --exclude cyl": lambda: ls.pca(
        CARS[["mpg", "disp", "hp", "wt"]]
    ),
    "pca gaps.csv --missing mean": lambda: ls.pca(ARRESTS.mask(ARRESTS == 10), missing="mean"),
    "pca cars.csv --weights carb": lambda: ls.pca(CARS.drop(columns="carb"), row_weights=CARS.carb),
    "pca cars.csv --supplementary mpg": lambda: (
        ls.pca(CARS, supplementary_columns=["mpg"]).supplementary.variables
    ),
    "pca cars.csv --group cyl": lambda: (
        ls.pca(
            CARS.astype({"cyl": "category"}), supplementary_columns=["cyl"]
        ).supplementary.categories
    ),
    "pca s.csv --matrix covariance": lambda: ls.pca(ls.Covariance(CARS.cov())),
    "fa cars.csv -k 2 --extraction ml --rotation none --scores bartlett": lambda: ls.fa(
        CARS, 2, extraction="ml", rotation=None, score_method="bartlett"
    ),
    "fa cars.csv --factors 2 --convention r --sort --cutoff 0.3": lambda: ls.fa(
        CARS, 2, convention="r"
    ).summary(sort=True, cutoff=0.3),
    "fa triangle.csv --matrix correlation -n 32": lambda: ls.fa(ls.Correlation(CARS.corr(), 32), 2),
    "retention cars.csv --iterations 50 --seed 3 --threads 1": lambda: ls.retention(
        CARS, iterations=50, seed=3
    ),
}


@pytest.mark.parametrize("command", CALLS)
def test_prints_what_the_call_gives(run, command):
    assert str(CALLS[command]()) in run(command)


def test_says_who_chose_the_number_of_factors(run):
    assert "Number of factors: 2, chosen by NEST" in run("fa cars.csv")
    assert "chosen by" not in run("fa cars.csv -k 2")


def test_names_the_columns_left_out(run):
    out = run("pca groups.csv --exclude Rape")
    assert "Left out (not numbers): 'half'." in out
    assert "Left out (not selected): 'Rape'." in out


def test_a_group_takes_no_part_in_the_fit_also_with_repeated_labels(run):
    ARRESTS.assign(g=[1, 2] * 25).set_axis(["a", "b"] * 25).to_csv("repeats.csv")
    out = run("pca repeats.csv --group g --out out.html")
    assert "PC1 2.480" in " ".join(out.split())


def test_a_warning_appears_once(run):
    out = run("pca constant.csv")
    assert out.count("constant in column 'one'") == 1
    assert "FitWarning" not in out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required: command"),
        ("pca", "required: FILE"),
        ("pca cars.csv --factors 2", "unrecognized arguments"),
        ("pca cars.csv -k two", "expected a whole number"),
        ("pca cars.csv -k 40", "11"),
        ("pca cars.csv --sort", "add --rotation"),
        ("pca cars.csv --encoding klingon", "unknown encoding"),
        ("pca cars.csv --columns mpgg", "did you mean 'mpg'?"),
        ("pca cars.csv -n 32", "add --matrix"),
        ("pca groups.csv --columns Rape half", "line 2, column 'half'"),
        ("pca absent.csv", "there is no file absent.csv"),
        ("pca .", "is not a file"),
        ("pca gaps.csv", "pass --missing listwise"),
        ("pca cars.csv --weights wt --correlation spearman", "--weights can only be used with"),
        ("pca gaps.csv --weights Murder", "--weights is negative, infinite or missing"),
        ("pca r.csv", "--matrix correlation or --matrix covariance"),
        ("fa triangle.csv -k 2", "say so with --matrix"),
        ("pca s.csv --matrix correlation", "use --matrix covariance"),
        ("pca cars.csv --matrix correlation", "32 rows and 11 columns"),
        ("pca cars.csv --correlation spearman --no-scale", "--no-scale does not apply"),
        ("fa r.csv --matrix correlation", "give --factors, or --n-obs"),
        ("retention r.csv --matrix correlation", "--n-obs"),
        ("retention constant.csv", "--exclude"),
        ("fa noise.csv", "NEST finds no factors"),
        ("pca absent.csv --out a.docx", "the suffix must be"),
        ("pca absent.csv --out nowhere/a.csv", "there is no folder"),
    ],
)
def test_errors_are_one_line_in_the_command_lines_terms(fail, command, message):
    line = fail(command)
    assert message in line
    assert "=" not in line
    assert "ls." not in line


@pytest.mark.parametrize(
    ("error", "message"), [(KeyboardInterrupt, "interrupted"), (MemoryError, "not enough memory")]
)
def test_being_stopped(fail, monkeypatch, error, message):
    def stop(*_, **__):
        raise error

    monkeypatch.setattr(ls, "pca", stop)
    assert message in fail("pca cars.csv")


def test_a_missing_extra_gives_the_install_command(fail, monkeypatch):
    Path("a.xlsx").touch()
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert "pip install python-calamine" in fail("pca a.xlsx")


def test_exports(run):
    assert "out.xlsx" in run("pca arrests.csv -k 2 --out out.xlsx")
    scores = pd.read_excel("out.xlsx", "Scores", index_col=0, engine="openpyxl")
    assert scores.index.tolist() == ARRESTS.index.tolist()
    np.testing.assert_allclose(scores, ls.pca(ARRESTS, 2).scores)


def test_the_report_has_the_notes(run):
    run("fa groups.csv -k 1 --group half --exclude UrbanPop --out out.html")
    page = Path("out.html").read_text("utf-8")
    assert "groups.csv" in page
    assert "Left out (not selected)" in page


def test_the_input_is_never_overwritten(fail):
    before = Path("cars.csv").read_bytes()
    Path("link.csv").symlink_to("cars.csv")
    Path("out-scores.csv").write_bytes(before)
    assert "overwrite" in fail("pca cars.csv --out link.csv")
    assert "overwrite" in fail("pca out-scores.csv --out out.csv")
    assert Path("cars.csv").read_bytes() == Path("out-scores.csv").read_bytes() == before


def in_a_process(command, **settings):
    arguments = [sys.executable, "-m", "loadstone", *command.split()]
    return subprocess.run(arguments, stderr=subprocess.PIPE, text=True, check=False, **settings)


def test_a_terminal_with_only_ascii():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = in_a_process("fa cars.csv -k 2", stdout=subprocess.PIPE, env=ascii_only)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Score adequacy" in done.stdout


def test_a_closed_pipe_does_not_cost_the_export():
    reading, writing = os.pipe()
    os.close(reading)
    done = in_a_process("pca cars.csv --out out.csv", stdout=writing)
    os.close(writing)
    assert (done.returncode, len(done.stderr.splitlines())) == (141, 1)
    assert Path("out.csv").exists()


def test_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"loadstone {ls.__version__}\n"


def test_the_factors_of_very_many_variables_are_counted(run):
    rng = np.random.default_rng(0)
    data = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 701)) + rng.normal(size=(30, 701))
    pd.DataFrame(data).add_prefix("x").to_csv("wide.csv")
    assert "factors: 2, chosen by parallel analysis." in run("fa wide.csv")


def test_no_rotation_is_the_default_of_pca(run):
    ARRESTS.assign(copy=ARRESTS["Rape"]).to_csv("copy.csv")
    assert run("pca copy.csv --rotation none") == run("pca copy.csv")


def test_a_column_beside_a_matrix_can_be_excluded_as_its_error_advises(run, fail):
    CARS.corr().assign(Remarks="checked").to_csv("remarks.csv")
    assert "--exclude 'Remarks'" in fail("pca remarks.csv --matrix correlation")
    out = run("pca remarks.csv --matrix correlation --exclude Remarks mpg")
    assert str(ls.pca(ls.Correlation(CARS.drop(columns="mpg").corr()))) in out
    assert "Left out (not selected): 'mpg', 'Remarks'." in out


def test_rows_without_scores_are_counted_with_a_remedy_that_exists(run):
    out = run("fa gaps.csv -k 1 --out out.html")
    assert '1 of 50; in Python, transform(data, missing="available")' in out
    assert "incomplete rows, 1 of 50" in Path("out.html").read_text("utf-8")


def test_each_out_is_written(run, fail):
    out = run("pca arrests.csv --out a.csv --out b.tsv --out a.csv")
    assert all(name in out and Path(name).exists() for name in ("a.csv", "b.tsv"))
    assert "overwrite the input" in fail("pca arrests.csv --out arrests.csv --out c.csv")
    assert not Path("c.csv").exists()
    assert "overwrite" in fail("pca arrests.csv --out d.csv --out d-scores.csv")


def test_fa_prints_kmo_and_bartletts_test_where_they_exist(run):
    # psych's KMO(mtcars) and cortest.bartlett(mtcars).
    line = "KMO: 0.827. Bartlett's test of sphericity: χ²(55) = 408.01"
    assert line in run("fa cars.csv -k 2")
    assert line in run("fa r.csv -k 2 --matrix correlation -n 32")
    assert "KMO: 0.827.\n" in run("fa r.csv -k 2 --matrix correlation")
    assert "KMO" in run("fa cars.csv -k 2 --correlation spearman")
    CARS.head(10).to_csv("wide.csv")
    CARS.assign(copy=CARS.mpg).to_csv("singular.csv")
    assert "KMO" not in run("fa wide.csv -k 2") + run("fa singular.csv -k 2")


def test_a_p_value_that_underflows_is_printed_as_a_bound(run):
    assert ", p < 0.001. The test" in run("fa r.csv -k 2 --matrix correlation -n 5000")


def test_a_column_named_as_an_option_keeps_its_name(run, fail):
    CARS.rename(columns={"mpg": "n_factors", "wt": "row_weights"}).to_csv("named.csv")
    out = run("pca named.csv -k 2")
    assert "\nn_factors " in out
    assert "\nrow_weights " in out
    assert "--" not in out
    CARS.assign(n_obs=1).to_csv("named.csv")
    assert "column 'n_obs'; leave them out with --exclude" in fail("fa named.csv -k 2")


def test_fa_passes_its_convention_to_bartletts_test(run):
    assert "corrected" in run("fa cars.csv -k 2").splitlines()[0]
    assert "corrected" not in run("fa cars.csv -k 2 --convention r").splitlines()[0]


@pytest.mark.parametrize("option", ["", "--convention r", "--correlation polychoric"])
def test_fa_prints_no_warning_twice(run, option):
    rng = np.random.default_rng(0)
    x = np.digitize(rng.normal(size=(200, 1)) + rng.normal(size=(200, 6)), [-1, 0, 1]).astype(float)
    x[:100, 0] = x[100:, 1] = np.nan
    pd.DataFrame(x).add_prefix("item").to_csv("forms.csv")
    with pytest.warns(ls.FitWarning) as caught:
        ls.correlation(pd.DataFrame(x).add_prefix("item"))
    printed = " ".join(run(f"fa forms.csv -k 1 {option}").split())
    assert printed.count(str(caught[0].message)) == 1
