"""A wide fit shows the variables that define each component, wherever they stand in the data."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import loadstone as ls


@pytest.fixture(scope="module")
def genes():
    """Three programs of falling strength, after 600 genes of noise."""
    random = np.random.default_rng(0)
    blocks, names = [random.standard_normal((200, 600))], [f"noise{j}" for j in range(600)]
    for letter, count, strength in ("A", 200, 3), ("B", 100, 1.5), ("C", 50, 1):
        signal = strength * random.standard_normal((200, 1)) * np.resize([1, 1, -1], count)
        blocks.append(signal + random.standard_normal((200, count)))
        names += [f"{letter}_{j}" for j in range(count)]
    return pd.DataFrame(np.hstack(blocks), columns=names)


@pytest.fixture(scope="module", params=["pca", "rotated", "factors"])
def fit(request, genes):
    if request.param == "factors":
        return ls.fa(genes, 3)
    return ls.pca(genes, 3) if request.param == "pca" else ls.pca(genes, 3).rotate("promax")


def assert_shows_each_program(text, least):
    assert "noise" not in text
    counts = Counter(name[0] for name in set(re.findall(r"\b[ABC]_\d+", text)))
    assert min(counts[letter] for letter in "ABC") >= least


def test_summaries_and_reports_show_each_component(fit, tmp_path):
    fit.export(tmp_path / "report.html")
    page = re.sub(r"base64,[^\"]+", "", (tmp_path / "report.html").read_text("utf-8"))
    for text in repr(fit), fit._repr_html_(), page:
        assert_shows_each_program(text, 6)
        assert all(re.search(rf"\b{name}\b", text) for name in fit.loadings.abs().idxmax())
        assert "of 950 variables" in text


def test_the_parts_of_a_fit_show_them_too(genes):
    fit = ls.pca(genes, 3)
    sorted_summary = fit.rotate().summary(sort=True, cutoff=0.95)
    for text in repr(fit.variables), repr(ls.rotate(fit.loadings)), sorted_summary:
        assert_shows_each_program(text, 6)


def test_a_file_of_loadings_stays_whole_and_in_order(fit, genes, tmp_path):
    fit.export(tmp_path / "fit.csv")
    assert pd.read_csv(tmp_path / "fit.csv", index_col=0).index.equals(genes.columns)


def test_plots_show_each_component(fit):
    ax = fit.plot.loadings(ax=Figure((6, 12)).add_subplot())
    letters = [label.get_text()[0] for label in ax.get_yticklabels()]
    assert letters == ["A"] * 14 + ["B"] * 13 + ["C"] * 13
    for draw in fit.plot.variables, fit.plot.biplot:
        ax = draw(ax=Figure().add_subplot())
        ax.figure.draw_without_rendering()
        texts = " ".join(text.get_text() for text in ax.findobj(lambda a: hasattr(a, "get_text")))
        assert len(set(re.findall(r"A_\d+", texts))) == len(set(re.findall(r"B_\d+", texts))) == 5


def test_a_component_that_is_no_variable_s_main_one_gets_its_turn():
    random = np.random.default_rng(1)
    data = 3 * random.standard_normal((300, 1)) + random.standard_normal((300, 200))
    data[:, 180:] += 2 * random.standard_normal((300, 1))
    ax = ls.pca(data, 2).plot.loadings(top=10, ax=Figure().add_subplot())
    assert [int(label.get_text()) >= 180 for label in ax.get_yticklabels()] == [0] * 5 + [1] * 5


def test_names_stay_text_in_a_notebook(genes):
    page = ls.pca(genes.add_prefix("<b>"), 3)._repr_html_()
    assert "<b>" not in page
    assert "&lt;b&gt;A_" in page
