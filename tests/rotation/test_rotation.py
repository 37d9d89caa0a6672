"""Rotation: properties that every method has, and each one's options."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import loadstone as ls
from reference import assert_signs

seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)

METHODS = [
    ("varimax", {}),
    ("quartimax", {}),
    ("equamax", {}),
    ("parsimax", {}),
    ("promax", {}),
    ("oblimin", {}),
    ("oblimin", {"gamma": -0.4, "normalize": True}),
    ("quartimin", {}),
    ("geomin", {}),
    ("geomin", {"orthogonal": True, "epsilon": 0.1}),
    ("crawford_ferguson", {"kappa": 0.2}),
    ("bifactor", {}),
    ("target", {}),
    ("target", {"orthogonal": True, "normalize": True}),
]
every_method = pytest.mark.parametrize(("method", "options"), METHODS, ids=str)


def simple_structure(p, k, seed=0, noise=0.1):
    """Loadings, and the same spun at random."""
    rng = np.random.default_rng(seed)
    simple = np.eye(k)[np.arange(p) % k] * rng.uniform(0.4, 0.8, (p, 1)) + rng.normal(
        0, noise, (p, k)
    )
    return simple, simple @ np.linalg.qr(rng.standard_normal((k, k)))[0]


def with_target(method, options, simple):
    target = np.where(np.eye(*simple.shape, dtype=bool), np.nan, simple.round(1))
    return options | {"target": target} if method == "target" else options


@every_method
@seeded
@given(k=st.integers(1, 6), per_factor=st.integers(3, 15), seed=st.integers(0, 2**32))
def test_rotation_changes_only_the_axes(method, options, k, per_factor, seed):
    simple, a = simple_structure(k * per_factor, k, seed)
    found = ls.rotate(a, method, **with_target(method, options, simple))
    loadings, phi = found.loadings.to_numpy(), found.factor_correlations.to_numpy()
    assert found.converged
    assert_allclose(loadings @ phi @ loadings.T, a @ a.T, atol=1e-10)
    assert_allclose(a @ found.rotation_matrix.to_numpy(), loadings, atol=1e-12)
    assert_allclose(np.diag(phi), 1)
    if method != "target":
        assert_signs(loadings)
        explained = np.diag(phi @ loadings.T @ loadings)[method == "bifactor" :]
        assert (np.diff(explained) <= 1e-12).all()


@pytest.mark.parametrize(
    "method", ["varimax", "quartimax", "promax", "oblimin", "crawford_ferguson"]
)
@pytest.mark.parametrize("unit", [1, 1e-6, 1e6])
def test_perfect_simple_structure_is_found_in_any_units(method, unit):
    simple, a = simple_structure(12, 3, noise=0)
    for start in (a, simple):
        found = ls.rotate(start * unit, method)
        assert_allclose(np.sort(found.loadings / unit), np.sort(simple), atol=1e-7)


def test_any_number_of_threads_gives_the_same_bits():
    a = np.random.default_rng(1).standard_normal((60, 6))
    one, three = (ls.rotate(a, "geomin", starts=40, threads=threads) for threads in (1, 3))
    pd.testing.assert_frame_equal(one.loadings, three.loadings, check_exact=True)
    assert 1 <= one.starts_at_best == three.starts_at_best < 40
    assert one.criterion <= ls.rotate(a, "geomin", starts=1).criterion


def test_a_start_at_a_stationary_point():
    a = ls.pca(ls.Correlation([[1], [0.724, 1]])).loadings
    assert_allclose(np.sort(ls.rotate(a, starts=1).loadings), [[0.394, 0.919]] * 2, atol=5e-4)
    assert_allclose(ls.rotate(a, convention="r").loadings, a)


@every_method
def test_a_row_of_zeros(method, options):
    simple, a = simple_structure(12, 3)
    a[4] = 0
    loadings = ls.rotate(a, method, **with_target(method, options, simple)).loadings
    assert np.isfinite(loadings).all(axis=None)
    assert (loadings.loc[4] == 0).all()


def test_promax_as_spss():
    a = simple_structure(12, 3)[1]
    v = ls.rotate(a).loadings.to_numpy()
    n = v / np.linalg.norm(v, axis=1, keepdims=True)
    u = np.linalg.lstsq(v, np.sign(n) * n**4, rcond=None)[0]
    expected = v @ u * np.sqrt(np.diag(np.linalg.inv(u.T @ u)))
    found = ls.rotate(a, "promax", convention="spss").loadings
    assert_allclose(np.sort(found), np.sort(expected), atol=1e-7)
    normalized = ls.rotate(a, "oblimin", normalize=True, starts=1)
    unsorted = ls.rotate(a, "oblimin", convention="spss")
    assert_allclose(np.sort(unsorted.loadings), np.sort(normalized.loadings))


def test_a_target_keeps_its_order_and_signs_and_is_matched_by_name():
    simple, a = simple_structure(9, 3)
    names = list("abcdefghi")
    target = pd.DataFrame(-simple, names)
    found = ls.rotate(pd.DataFrame(a, names), "target", target=target.iloc[::-1])
    assert_allclose(found.loadings, target, atol=1e-7)
    assert list(found.loadings.index) == names


def test_factors_that_collapse_are_refused():
    with pytest.raises(ls.InputError, match="collapse"):
        ls.rotate(simple_structure(12, 3)[1], "oblimin", gamma=5)
    # One variable dwarfs the rest, and promax's fourth powers see nothing else.
    with pytest.raises(ls.InputError, match="collapse"):
        ls.pca(ls.datasets.wine(), 3, scale=False).rotate("promax")


def test_it_prints_and_pickles():
    found = ls.rotate(simple_structure(9, 3)[1], "promax")
    assert "promax (oblique, power 4, Kaiser normalisation, best of 10 starts)" in repr(found)
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)


A = simple_structure(9, 3)[1]


@pytest.mark.parametrize(
    ("loadings", "method", "options", "message"),
    [
        (A, "varimx", {}, "'varimax', 'quartimax'.*'target'"),
        (A, "varimax", {"gamma": 1}, "varimax has no option 'gamma'"),
        (A, "varimax", {"target": A}, "varimax has no option 'target'"),
        (A, "target", {}, "needs target="),
        (A, "target", {"target": A[:, :2]}, r"shape, \(9, 3\)"),
        (A, "target", {"target": A * np.nan}, "not missing"),
        (A, "geomin", {"epsilon": 0}, "epsilon must be above 0"),
        (A, "varimax", {"starts": 0}, "starts"),
        (A, "varimax", {"convention": "sas"}, "'r', 'spss'"),
        (A * np.nan, "varimax", {}, "finite"),
        (A * 0, "varimax", {}, "not all zero"),
        (A.T, "varimax", {}, "more factors"),
        (A[0], "varimax", {}, "variables by factors"),
        (A * [1, 1, 0], "promax", {}, "linearly independent"),
    ],
)
def test_bad_input(loadings, method, options, message):
    with pytest.raises(ls.InputError, match=message):
        ls.rotate(loadings, method, **options)
