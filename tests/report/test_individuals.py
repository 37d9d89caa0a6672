"""Which exports show the rows of the data."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import loadstone as ls

ARRESTS = ls.datasets.usarrests()
COMPONENTS = ls.pca(ARRESTS, 2, supplementary_rows=["Texas"])


def states_in(paths):
    text = "".join(path.read_text("utf-8") for path in paths)
    return [
        state
        for state in ("Alabama", "Texas")
        if f">{state}<" in text
        or f"'{state}'" in text.replace("&#39;", "'")
        or f"\n{state}," in text
    ]


def test_the_report_of_a_solution_has_individuals_only_on_request(tmp_path):
    fit, path = COMPONENTS.rotate(), tmp_path / "report.html"
    assert states_in(fit.export(path)) == []
    assert "Biplot" not in path.read_text("utf-8")
    assert states_in(fit.export(path, individuals=True)) == ["Alabama", "Texas"]
    assert "Biplot" in path.read_text("utf-8")


def test_tables_have_individuals_unless_told_otherwise(tmp_path):
    fit = COMPONENTS.rotate()
    assert states_in(fit.export(tmp_path / "with.csv")) == ["Alabama", "Texas"]
    assert states_in(fit.export(tmp_path / "without.csv", individuals=False)) == []
    with pytest.raises(ls.InputError, match="individuals"):
        fit.export(tmp_path / "with.csv", individuals="no")


def test_groups_are_plotted_without_labels():
    fit = ls.pca(ARRESTS, 2).rotate()
    biplot = fit._report().without_individuals().figures(np.array(["a", "b"] * 25))[-1]
    assert "Biplot" in biplot.caption
    biplot.draw(ax=(figure := Figure()).add_subplot())
    figure.draw_without_rendering()
    texts = {each.get_text() for each in figure.findobj(lambda each: hasattr(each, "get_text"))}
    assert "Murder" in texts
    assert not texts & set(ARRESTS.index)


@pytest.mark.parametrize("suffix", ["html", "csv"])
def test_a_pca_has_individuals_unless_told_otherwise(tmp_path, suffix):
    assert states_in(COMPONENTS.export(tmp_path / f"with.{suffix}")) == ["Alabama", "Texas"]
    assert states_in(COMPONENTS.export(tmp_path / f"without.{suffix}", individuals=False)) == []
