"""Groups that come from another table are matched to the rows by name."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import loadstone as ls

IDS = np.arange(101, 121)
DATA = pd.DataFrame(np.random.default_rng(0).random((20, 4)), IDS)
GROUPS = pd.Series(np.where(IDS % 3, "case", "control"), IDS, name="arm")
SHEET = pd.concat([GROUPS, pd.Series("other", [7, 7, 8]), GROUPS[:2]]).sample(
    frac=1, random_state=0
)


def drawn(color, data=DATA):
    """Return the rows in each group of the legend."""
    fit = ls.pca(data, 2)
    ax = fit.plot.rows(color=color, labels=0, ax=Figure().add_subplot())
    names = sorted(text.get_text() for text in ax.get_legend().get_texts())
    x = fit.scores["PC1"].to_numpy()
    rows = [IDS[np.isin(x, points.get_offsets()[:, 0])].tolist() for points in ax.collections]
    return dict(zip(names, rows, strict=True))


EXPECTED = {name: group.index.tolist() for name, group in GROUPS.groupby(GROUPS)}


@pytest.mark.parametrize(
    "color",
    [
        SHEET,
        SHEET.astype("category"),
        SHEET.to_frame(),
        SHEET.to_dict(),
        SHEET.rename(str),
        SHEET.rename(float),
        SHEET.rename(lambda number: f"{number:05}" if number > 7 else "blank"),
    ],
)
@pytest.mark.parametrize("data", [DATA, DATA.rename(index=lambda number: f"{number:05}")])
def test_a_sheet_is_matched_by_name(color, data):
    if data is not DATA and isinstance(color, pd.Series) and "101" in color.index:
        with pytest.raises(ls.InputError, match="lacks"):  # Text matches only the same text.
            drawn(color, data)
    else:
        assert drawn(color, data) == EXPECTED


def test_other_labelled_containers():
    xarray, dask = pytest.importorskip("xarray"), pytest.importorskip("dask.dataframe")
    backwards = GROUPS[::-1].astype(object)
    assert drawn(xarray.DataArray(backwards)) == EXPECTED
    assert drawn(dask.from_pandas(backwards, 2, sort=False)) == EXPECTED


def test_absent_rows_are_grey_and_named_once(tmp_path):
    with pytest.warns(ls.FitWarning, match="lacks rows 101 and 102"):
        assert drawn(GROUPS[2:])["(missing)"] == [101, 102]
    for fit in ls.pca(DATA, 2), ls.pca(DATA, 2).rotate():
        with pytest.warns(ls.FitWarning) as caught:
            fit.export(tmp_path / "out.html", color=SHEET.drop(105).rename(str), individuals=True)
        assert len(caught) == 1


def test_only_an_array_takes_a_series_in_order():
    assert drawn(GROUPS.rename(str), DATA.to_numpy()) == EXPECTED
    assert drawn(GROUPS.set_axis(range(1, 21)), DATA.to_numpy()) == EXPECTED
    with pytest.raises(ls.InputError, match="no names to match"):
        drawn(SHEET, DATA.to_numpy())


@pytest.mark.parametrize(
    ("color", "index", "message"),
    [
        (GROUPS.rename("S{}".format), IDS, "lacks rows 101.*begins with labels 'S101'"),
        (GROUPS.reset_index(drop=True), IDS - 100, "lacks row 20.*set_index"),
        (GROUPS, range(20), "lacks rows 0"),
        (pd.concat([GROUPS, pd.Series({101: "control"})]), IDS, "different values, for row 101"),
    ],
)
def test_what_cannot_be_matched_is_refused(color, index, message):
    with pytest.raises(ls.InputError, match=message):
        drawn(color, DATA.set_axis(index))
