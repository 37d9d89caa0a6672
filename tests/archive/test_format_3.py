"""What format 3 added to a solution, and what earlier files get in its place."""

import pytest

import loadstone as ls
from saved_models import CARS, FOLDER, KEPT


def test_notes_keep_their_codes(tmp_path):
    fit = ls.pca(CARS, 2, supplementary_rows=["Valiant"]).rotate()
    fit.save(tmp_path / "model")
    codes = [[note.code for note in x._report().notes] for x in (fit, ls.load(tmp_path / "model"))]
    assert "supplementary_rows" in codes[0]
    assert codes[0] == codes[1]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["factors", "components"])
def test_an_earlier_solution_can_be_saved_again(name, version, tmp_path):
    earlier = ls.load(FOLDER / f"{name}.{version}.model")
    earlier.save(tmp_path / "model")
    again = ls.load(tmp_path / "model")
    assert str(again) == str(earlier)
    before, after = map(KEPT[name].tables_of, (earlier, again))
    assert all(before[table].equals(after[table]) for table in before)


@pytest.mark.parametrize("fit", [ls.pca, ls.fa])
def test_several_missing_codes_survive(fit, tmp_path):
    coded, blank = CARS.astype(float), CARS.astype(float)
    coded.iloc[0, 0], coded.iloc[1, 2] = -9, -99
    blank.iloc[0, 0] = blank.iloc[1, 2] = float("nan")
    fit(ls.Observations(coded, [-9, -99]), 2, missing="mean").save(tmp_path / "model")
    expected = fit(blank, 2, missing="mean").scores.to_numpy()
    assert ls.load(tmp_path / "model").transform(coded).to_numpy() == pytest.approx(expected)
