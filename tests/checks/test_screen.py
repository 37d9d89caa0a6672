"""`screen`: its statistics, its verdicts on regular and spoilt data, and odd input."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats
from matplotlib.figure import Figure

import loadstone as ls
from loadstone._checks.mardia import mardia, whiten
from loadstone._cli.main import main


def latent(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return 0.7 * rng.normal(size=(n, 3))[:, np.arange(p) % 3] + 0.714 * rng.normal(size=(n, p))


def ratings(z):
    return (3 + 1.2 * z).round().clip(1, 5)


MARGINS = {
    "normal": lambda z: z,
    "lognormal": np.exp,
    "ratings": ratings,
    "floor": lambda z: 1.0 + np.digitize(z, [0.5, 1.1, 1.6, 2.1]),
    "rare": lambda z: 1.0 * (z > 2),
    "zero-inflated": lambda z: np.exp(z) * (z > 0.8),
    "incomplete": lambda z: np.where(np.random.default_rng(1).random(z.shape) < 0.2, np.nan, z),
}


def codes(result):
    return [problem.code for problem in result.problems]


def survey():
    frame = pd.DataFrame(ratings(latent(450, 24))).add_prefix("q").rename(index="id{}".format)
    frame.iloc[:40, 1], frame.iloc[40:45, 2] = np.nan, 99
    frame.iloc[100], frame.iloc[300] = 4, frame.iloc[200]
    return frame


def test_tables_agree_with_pandas_and_scipy():
    result, clean = ls.screen(survey()), survey().replace(99, np.nan)
    assert codes(result) == ["far_codes", "duplicate_rows", "straight_rows"]
    expected = {
        "missing": clean.isna().mean(),
        "codes": (survey() == 99).sum(),
        "mean": clean.mean(),
        "sd": clean.std(),
        "skewness": scipy.stats.skew(clean, nan_policy="omit"),
        "kurtosis": scipy.stats.kurtosis(clean, nan_policy="omit"),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(result.columns[name], values, atol=1e-12)
    shares = clean["q2"].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(result.frequencies.loc["q2"], shares)
    assert result.pair_coverage.loc["q1", "q2"] == 405 / 450
    assert result.rows.query("duplicate")["same_as"].to_dict() == {"id300": 200}
    assert result.rows.query("straight_line").index.tolist() == ["id100"]


@pytest.mark.parametrize(
    ("p", "b1p", "b2p", "small_skew"),
    [
        (6, 12.70753717050, 42.34312643199, 76.10402816555),
        (11, 67.2672868135, 134.4170826577, 398.4293142031),
    ],
)
def test_mardia_agrees_with_psych(p, b1p, b2p, small_skew):
    # These are from psych::mardia(mtcars[, 1:p]) of psych 2.6.1, whose χ² has the divisor n − 1.
    test = ls.screen(ls.datasets.mtcars().iloc[:, :p]).mardia
    found = test.skewness, test.kurtosis, test.skewness_chi_square * (31 / 32) ** 3
    np.testing.assert_allclose(found, [b1p, b2p, small_skew], rtol=1e-10)


@pytest.mark.parametrize("shape", [(2100, 4), (2100, 81)])
def test_skewness_follows_its_definition(shape):
    x = np.exp(latent(*shape))
    d = x - x.mean(axis=0)
    expected = np.mean((d @ np.linalg.solve(np.cov(x.T), d.T)) ** 3)
    assert mardia(whiten(x)[0], None).skewness == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("shape", "samples"), [((20, 3), 25), ((600, 6), 400)])
def test_mardias_p_values_are_uniform(shape, samples):
    rng = np.random.default_rng(0)
    tests = pd.DataFrame([mardia(whiten(rng.normal(size=shape))[0], rng) for _ in range(samples)])
    for name in "skewness_p_value", "kurtosis_p_value":
        assert scipy.stats.kstest(tests[name], "uniform").pvalue > 0.01


@pytest.mark.parametrize("kind", MARGINS)
def test_regular_rows_are_not_flagged(kind):
    rows = ls.screen(MARGINS[kind](latent(1000, 15))).rows
    assert rows["outlier"].mean() < 0.01
    assert not rows[["duplicate", "straight_line"]].any(axis=None)


@pytest.mark.parametrize("kind", ["normal", "lognormal", "ratings", "incomplete"])
def test_a_cluster_of_outliers_does_not_mask_itself(kind):
    z = latent(600, 20)
    z[:60] = 0.2 * z[:60] + np.resize([2, -2], 20)
    result = ls.screen(MARGINS[kind](z))
    assert "outlying_rows" in codes(result)
    assert result.rows["outlier"][:60].mean() > 0.95
    assert result.rows["outlier"][60:].mean() < 0.01


def test_a_slip_of_the_finger_is_an_outlier():
    x = ratings(latent(500, 10))
    x[7, 3] = 55
    assert np.flatnonzero(ls.screen(x).rows["outlier"]).tolist() == [7]


def test_chance_explains_patterns_among_few_items():
    result = ls.screen(ratings(latent(800, 4)))
    assert not result.problems
    assert result.rows["same_as"].count() > 400
    assert "straight-line" in next(note for note in result.notes if note.code == "chance")


def test_a_doubled_file_is_found():
    x = ratings(latent(300, 15))
    assert ls.screen(np.r_[x, x]).rows["duplicate"][300:].mean() > 0.9


def test_faulty_columns_are_named():
    frame = pd.DataFrame(latent(500, 3), columns=list("abc"))
    frame["total"] = frame["a"] + frame["b"]
    assert "columns 'a', 'b' and 'total' determine" in ls.screen(frame).problems[0]
    frame = frame.assign(total=np.nan, one=1.0)
    frame.loc[:299, "a"], frame.loc[300:, "b"], frame.loc[0, "c"] = np.nan, np.nan, np.inf
    result = ls.screen(frame)
    assert codes(result)[:5] == ["infinite", "empty", "constant", "incomplete", "coverage"]
    assert result.mardia is None
    assert "complete rows" in result.notes[-1]


@pytest.mark.parametrize(
    "data",
    [
        np.ones((1, 1)),
        np.ones((30, 4)),
        np.full((30, 4), np.nan),
        latent(30, 1),
        latent(10, 2500),
        latent(450, 3) * 1e300,
        latent(450, 3) * 1e-300,
        latent(450, 5) > 0,
        scipy.sparse.csr_array(np.exp(latent(450, 20)) * (latent(450, 20) > 2)),
        da.from_array(latent(450, 4), 100),
    ],
)
def test_odd_data_gets_an_answer(data, tmp_path):
    result = ls.screen(data)
    assert (len(result.rows), len(result.columns)) == data.shape
    assert result.rows["outlier"].mean() < 0.02
    assert "Screening" in repr(result)
    result.export(tmp_path / "screen.csv")


def test_refusals():
    with pytest.raises(ls.InputError, match="rows"):
        ls.screen(np.empty((0, 3)))
    with pytest.raises(ls.InputError, match="ready matrix"):
        ls.screen(ls.Correlation(np.eye(3)))
    with pytest.raises(ls.InputError, match="20 rows"):
        ls.screen(latent(10, 2)).plot(ax=Figure().add_subplot())


def test_outputs(tmp_path, capsys):
    result = ls.screen(survey())
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    result.export(tmp_path / "private.html", individuals=False)
    assert "id300" not in (tmp_path / "private.html").read_text("utf-8")
    survey().to_csv(tmp_path / "survey.csv")
    assert main(["screen", str(tmp_path / "survey.csv"), "-o", str(tmp_path / "out.xlsx")]) == 0
    printed = capsys.readouterr().out
    assert "--na 99" in printed
    assert "row 'id300'" in printed
