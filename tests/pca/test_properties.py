"""Seeded property tests over random shapes, spectra and options."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import loadstone as ls
from reference import assert_keeps_promises, standardized, with_spectrum

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)
sizes = st.integers(1, 40) | st.integers(41, 220)


@st.composite
def problems(draw):
    n, p, seed = 1 + draw(sizes), draw(sizes), draw(st.integers(0, 2**32))
    available = min(n - 1, p)
    rank = draw(st.just(available) | st.integers(1, available))
    exponents = np.linspace(0, draw(st.sampled_from([0, 1, 4, 8, 14])), rank)
    if draw(st.booleans()):
        exponents = exponents.round()  # ties
    x = with_spectrum(n, p, 10.0**-exponents, seed)
    dtype = draw(st.sampled_from([np.float64, np.float32]))
    mean = draw(st.sampled_from([0, 1, 30] if dtype == np.float32 else [0, 1, 30, 1e8]))
    x = (x + mean).astype(dtype, order=draw(st.sampled_from("CF")))
    return x, draw(st.integers(1, available))


@seeded
@given(problems(), st.booleans(), st.sampled_from(["auto", "covariance", "gram", "lanczos", "qr"]))
def test_the_promises_hold(problem, scale, solver):
    x, k = problem
    fit = ls.pca(ls.Observations(x), k, scale=scale, solver=solver)
    assert_keeps_promises(fit, standardized(x, scale), single=x.dtype == np.float32)


@seeded
@given(sizes, sizes, st.integers(0, 2**32), st.booleans(), st.sampled_from("CF"))
def test_all_components_account_for_the_data(n, p, seed, scale, order):
    x = np.asarray(np.random.default_rng(seed).normal(5, 2, (n + 1, p)), order=order)
    fit = ls.pca(x, scale=scale)
    close = {"rtol": 0, "atol": 1e-9}
    np.testing.assert_allclose(fit.transform(x), fit.scores, **close)
    np.testing.assert_allclose(fit.inverse_transform(fit.scores), x, **close)
    np.testing.assert_allclose(fit.standardized_scores.var(), 1, **close)
    np.testing.assert_allclose(fit.variance["cumulative"].iloc[-1], 1, **close)
    for tables in (fit.variables, fit.rows):
        np.testing.assert_allclose(tables.cos2.sum(axis=1), 1, **close)
        np.testing.assert_allclose(tables.contributions.sum() / 100, 1, **close)
