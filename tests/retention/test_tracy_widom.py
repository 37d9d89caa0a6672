"""Tracy–Widom tests, against published quantiles and the formulas of Patterson et al. (2006)."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import integrate, sparse, special

import loadstone as ls
from loadstone._cli.main import main
from loadstone._retention.tracy_widom_law import critical_value, upper_tail
from plink_sets import simulate, standardized, write


def expected_statistics(z, k):
    """Apply the paper's formulas to all the eigenvalues of centred data."""
    gram = z @ z.T if len(z) < z.shape[1] else z.T @ z
    values = np.linalg.eigvalsh(gram)[::-1][: len(z) - 1]
    statistics = []
    for rest in (values[i:] for i in range(k)):
        m = len(rest)
        n = (m + 2) * rest.sum() ** 2 / (m * (rest**2).sum() - rest.sum() ** 2)
        root = np.sqrt(n - 1) + np.sqrt(m)
        sd = root / n * (1 / np.sqrt(n - 1) + 1 / np.sqrt(m)) ** (1 / 3)
        statistics.append((m * rest[0] / rest.sum() - root**2 / n) / sd)
    return statistics


def structured(n, p, seed=0):
    random = np.random.default_rng(seed)
    signal = random.standard_normal((n, 2)) @ random.standard_normal((2, p))
    return random.standard_normal((n, p)) + 0.25 * signal


def codes(result):
    return {note.code for note in result._report().notes}


def test_the_distribution_has_the_published_quantiles():
    # The first three are in Johnstone (2001), and the others in Patterson et al. (2006).
    for alpha, quantile in (0.99, -3.90), (0.5, -1.27), (0.1, 0.45):
        assert critical_value(alpha) == pytest.approx(quantile, abs=0.005)
    for alpha, quantile in (0.05, 0.9794), (0.01, 2.0236), (0.001, 3.2730):
        assert upper_tail(quantile) == pytest.approx(alpha, rel=2e-3)


def test_the_distribution_has_the_published_mean():
    mean = integrate.quad(upper_tail, -10, 20, epsabs=1e-11, epsrel=1e-11)[0] - 10
    assert mean == pytest.approx(-1.2065335745820, abs=1e-10)  # Bornemann (2010)


@pytest.mark.parametrize("s", [12, 30, 100])
def test_the_far_tail_is_the_kernel_s_trace(s):
    trace = integrate.quad(lambda x: special.airy(x)[0], s, s + 20, epsabs=0, epsrel=1e-13)[0] / 2
    assert upper_tail(s) == pytest.approx(trace, rel=1e-11, abs=0)


@pytest.mark.parametrize("shape", [(80, 400), (400, 80)])
@pytest.mark.parametrize("solver", ["gram", "covariance", "lanczos", "qr"])
def test_every_route_gives_the_paper_s_statistics(shape, solver):
    data = structured(*shape)
    tests = ls.tracy_widom(ls.pca(data, 5, solver=solver), data)
    z = (data - data.mean(axis=0)) / data.std(axis=0)
    np.testing.assert_allclose(tests.table["statistic"], expected_statistics(z, 5), atol=1e-6)
    assert (tests.n_significant, tests.is_lower_bound, codes(tests)) == (2, False, set())


def test_a_large_matrix_is_summed_in_parts():
    random = np.random.default_rng(0)
    data = random.poisson(0.01 * (1 + np.outer(np.arange(2100) % 2, np.arange(2200) % 2))) * 1.0
    expected = expected_statistics(data - data.mean(axis=0), 1)
    fit = ls.pca(sparse.csr_array(data), 1, scale=False, solver="lanczos")
    tables = [ls.tracy_widom(fit, data, threads=threads).table for threads in (1, 2)]
    for table in *tables, ls.tracy_widom(fit, sparse.csr_array(data)).table:
        np.testing.assert_allclose(table["statistic"], expected, atol=1e-6)


def test_genotypes_are_read_again_unless_they_changed(tmp_path):
    counts = simulate(90, 600, missing=0.05)
    path = write(tmp_path / "study", np.column_stack([np.zeros(90), counts]))
    fit = ls.pca(ls.Genotypes(path), 4, solver="lanczos")
    fit.save(tmp_path / "model")
    loaded, expected = ls.load(tmp_path / "model"), expected_statistics(standardized(counts), 4)
    unpickled = pickle.loads(pickle.dumps(fit))
    for tests in ls.tracy_widom(unpickled), ls.tracy_widom(loaded, ls.Genotypes(path)):
        np.testing.assert_allclose(tests.table["statistic"], expected, atol=1e-6)
    with pytest.raises(ls.InputError, match=r"ls.tracy_widom\(fit, data\)"):
        ls.tracy_widom(loaded)
    path.unlink()
    with pytest.raises(ls.InputError, match="changed or gone"):
        ls.tracy_widom(pickle.loads(pickle.dumps(fit)))


def test_other_data_is_refused():
    fit = ls.pca(structured(80, 400), 3, solver="lanczos")
    for other in structured(80, 400, seed=1), structured(70, 400):
        with pytest.raises(ls.InputError, match="not what the PCA was fitted to"):
            ls.tracy_widom(fit, other)


@pytest.mark.parametrize("size", [3, 1e5])
def test_dominant_components_do_not_hide_themselves(size):
    random = np.random.default_rng(0)
    signal = random.standard_normal((300, 3)) @ random.standard_normal((3, 30))
    data = size * signal + random.standard_normal((300, 30))
    tests = ls.tracy_widom(ls.pca(data, 6, scale=False), data)
    assert tests.n_significant == 3
    assert "masked" in codes(tests)


def test_data_of_low_rank_and_of_few_columns():
    random = np.random.default_rng(0)
    exact = random.standard_normal((200, 3)) @ random.standard_normal((3, 40))
    assert ls.tracy_widom(ls.pca(exact, 6)).n_significant == 3
    assert "low_power" in codes(ls.tracy_widom(ls.pca(structured(200, 12))))


@pytest.mark.parametrize("shape", [(50, 300), (200, 15)])
def test_noise_is_seldom_significant(shape):
    random = np.random.default_rng(0)
    fits = (ls.pca(random.standard_normal(shape), 4, threads=1) for _ in range(100))
    assert sum(ls.tracy_widom(fit).n_significant > 0 for fit in fits) <= 11  # P(more) < 0.005


def test_linkage_and_relatives_are_pointed_out(tmp_path):
    counts = simulate(150, 2000, populations=1)
    related, block = counts.copy(), counts.copy()
    related[1], block[:, :30] = related[0], block[:, :1]
    cases = {"few_rows": related, "few_variants": block, "dependent_noise": counts.repeat(2, 1)}
    for code, case in cases.items():
        fit = ls.pca(ls.Genotypes(write(tmp_path / code, case)), 5)
        assert code in codes(ls.tracy_widom(fit))


def test_a_count_that_reaches_the_fit_s_is_a_lower_bound(tmp_path):
    data = structured(80, 400)
    tests = pickle.loads(pickle.dumps(ls.tracy_widom(ls.pca(data, 2), data)))
    assert tests.is_lower_bound
    assert "at least 2" in repr(tests)
    assert "lower bound" in tests._repr_html_()
    assert (
        tests.plot(ax=Figure().add_subplot()).get_legend().texts[0].get_text().endswith("least 2")
    )
    for suffix in "html", "xlsx", "csv":
        tests.export(tmp_path / f"tests.{suffix}")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "tests.csv", index_col=0), tests.table)


def test_fits_for_which_the_test_is_not_valid_are_refused():
    data = structured(60, 20)
    gapped = np.where(np.eye(60, 20), np.nan, data)
    fits = {
        "unequal weights": ls.pca(data, 2, row_weights=np.arange(1, 61)),
        "pairwise": ls.pca(gapped, 2, missing="pairwise"),
        "iterative": ls.pca(gapped, 2, missing="iterative"),
        "10 eigenvalues": ls.pca(data[:, :5]),
        "n_obs": ls.pca(ls.Correlation(np.corrcoef(data.T)), 2),
        "result of ls.pca": data,
    }
    for message, fit in fits.items():
        with pytest.raises(ls.InputError, match=message):
            ls.tracy_widom(fit)


def test_the_command(tmp_path, capsys):
    pd.DataFrame(structured(300, 40)).add_prefix("x").to_csv(tmp_path / "data.csv", index=False)
    assert main(["tracy-widom", str(tmp_path / "data.csv"), "-o", str(tmp_path / "out.csv")]) == 0
    assert "level 0.05: 2" in capsys.readouterr().out
    assert "p_value" in pd.read_csv(tmp_path / "out.csv")
