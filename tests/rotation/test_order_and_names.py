"""The signs and names that a target gives, and the order and sums of squares that SPSS gives."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import loadstone as ls

NAMES = ["complexity", r"$\nonsense$", "a rather long name"]
PATTERN = np.kron(np.eye(3), [[0.8], [0.7], [0.6], [0.6]])
RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(
    RNG.normal(size=(400, 3)) @ (PATTERN + 0.1).T + 0.6 * RNG.normal(size=(400, 12))
)
TARGET = pd.DataFrame(np.where(PATTERN, np.nan, 0), columns=NAMES)


@pytest.mark.parametrize("orthogonal", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_a_target_decides_only_the_signs_that_it_states(orthogonal, seed):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    target = TARGET.to_numpy(copy=True)
    target[4, 1] = -0.8
    rotation = ls.rotate(PATTERN @ turn, "target", target=target, orthogonal=orthogonal)
    np.testing.assert_allclose(rotation.loadings, PATTERN * [1, -1, 1], atol=1e-5)


@pytest.mark.parametrize("kind", ["factors", "components"])
def test_a_target_names_the_factors_everywhere(kind, tmp_path):
    unrotated = ls.fa(ROWS, 3) if kind == "factors" else ls.pca(ROWS, 3)
    fit = unrotated.rotate("target", target=TARGET)
    fit.save(tmp_path / "model")
    flipped = fit.flip(NAMES[0])
    for each in fit, flipped, ls.load(tmp_path / "model"), pickle.loads(pickle.dumps(fit)):
        tables = each.loadings, each.scores, each.transform(ROWS), each.weights, each.variance.T
        assert all(list(table) == NAMES for table in tables)
    np.testing.assert_allclose(flipped.scores, fit.scores * [-1, 1, 1])
    assert list(ls.bootstrap(ROWS, fit, iterations=5).loadings.low) == NAMES
    assert str(fit).splitlines()[str(fit).splitlines().index("Loadings") + 1].count(NAMES[0]) == 2
    assert fit.export(tmp_path / "fit.csv")[0].read_text().splitlines()[0].endswith(NAMES[2])
    assert fit.rotate("varimax").loadings.columns[0] in ("F1", "RC1")
    with pytest.raises(ls.InputError, match=f"the fit has {kind} 'complexity'"):
        fit.plot.variables(("F1", "F2"))


def test_plots_take_names_as_plain_text():
    plot = ls.fa(ROWS, 3, rotation="target", target=TARGET).plot
    for draw in plot.loadings, plot.biplot, plot.diagram, lambda ax: plot.loadings(NAMES[1], ax=ax):
        draw(ax=(figure := Figure()).add_subplot())
        figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("columns", "names"),
    [(NAMES, NAMES), ([0, 1, 2], ["F1", "F2", "F3"]), (["a", "a", "b"], ["F1", "F2", "F3"])],
)
def test_rotate_takes_distinct_names(columns, names):
    target = TARGET.set_axis(columns, axis=1)
    assert list(ls.rotate(PATTERN, "target", target=target).loadings) == names


@pytest.mark.parametrize("seed", range(10))
def test_spss_promax_keeps_the_order_of_its_varimax(seed):
    loadings = PATTERN + np.random.default_rng(seed).uniform(0, 0.25, PATTERN.shape)
    varimax, promax = (ls.rotate(loadings, m, convention="spss") for m in ("varimax", "promax"))
    assert list(varimax.loadings.idxmax(axis=1)) == list(promax.loadings.idxmax(axis=1))


def test_spss_does_not_sort_oblimin():
    loadings = PATTERN * [0.6, 1, 0.8]
    rotation = ls.rotate(loadings, "oblimin", convention="spss")
    np.testing.assert_allclose(rotation.loadings, loadings, atol=1e-5)


def test_spss_sums_the_squares_of_the_structure_matrix():
    fit = ls.fa(ROWS, 3, convention="spss")
    np.testing.assert_allclose(fit.variance["ss_loadings"], (fit.structure**2).sum())
    assert fit.variance["cumulative"].iloc[-1] == pytest.approx(fit.communalities.mean())
