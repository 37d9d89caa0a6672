"""A PCA of genotypes: the variants that it uses, plink2's files, and projection."""

import os
import pickle
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import loadstone as ls
from loadstone._cli.main import main
from plink_sets import simulate, standardized, write

X = simulate(150, 3000, populations=4, missing=0.01)
X = X[:, np.nanstd(X[:90], axis=0) > 0]
OLD, NEW, P = X[:90], X[90:], X.shape[1]


@pytest.fixture
def opened(tmp_path):
    names = iter(range(99))
    return lambda x, **labels: ls.Genotypes(write(tmp_path / f"set{next(names)}", x, **labels))


def least_squares(fit, x):
    z, v = (x - fit.mean.to_numpy()) / fit.scale.to_numpy(), fit.eigenvectors.to_numpy()
    return [np.linalg.lstsq(v[row == row], row[row == row], rcond=None)[0] for row in z]


def thinned(x, coverage):
    return np.where(np.random.default_rng(1).random(x.shape) < coverage, x, np.nan)


def untidy():
    x = OLD.copy()
    x[:, :3], x[:, 3], x[:, 4:6] = 0, 2, np.nan
    return x, [1] * (P - 40) + ["X"] * 20 + ["XY"] * 15 + ["MT"] * 5


def test_variants_are_left_out_and_counted(opened, tmp_path):
    x, chromosomes = untidy()
    fit = ls.pca(opened(x, chromosomes=chromosomes), 2)
    assert "4 monomorphic, 2 uncalled, 25 on X, Y or MT" in str(fit)
    used = standardized(x[:, np.r_[6 : P - 40, P - 20 : P - 5]])
    assert_allclose(fit.singular_values, np.linalg.svd(used, compute_uv=False)[:2])
    assert len(ls.pca(ls.Genotypes(tmp_path / "set0", all_chromosomes=True), 2).mean) == P - 6
    assert len(ls.pca(opened(OLD, chromosomes=[23] * 9 + [29] * (P - 9)), 2).mean) == P
    with pytest.raises(ls.InputError, match="every variant is monomorphic or uncalled"):
        ls.pca(opened(x[:, :6]))


def test_supplementary_samples_have_no_part_in_the_frequencies(opened):
    x = np.vstack([OLD, thinned(NEW, 0.2)])
    x[:90, 0] = 0
    fit = ls.pca(opened(x), 3, supplementary_rows=np.arange(150) >= 90)
    assert_allclose(fit.scores, ls.pca(opened(x[:90]), 3).scores, atol=1e-6)
    expected = least_squares(fit, x[90:, 1:])
    assert_allclose(fit.supplementary.rows.coordinates, expected, atol=1e-5)


@pytest.mark.skipif(not (shutil.which("plink2") or os.getenv("CI")), reason="needs plink2")
def test_the_command_writes_what_plink2_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, chromosomes = untidy()
    write("study", x, chromosomes=chromosomes)
    (tmp_path / "keep").write_text("".join(f"pop{i % 3} s{i}\n" for i in range(5, 80)))
    (tmp_path / "extract").write_text("".join(f"rs{j}\n" for j in range(P) if j % 7))
    lists = ["--keep", "keep", "--extract", "extract"]
    plink = "plink2 --bfile study --pca meanimpute --out theirs --threads 1 --memory 640"
    subprocess.run([*plink.split(), *lists], check=True, capture_output=True)
    assert main(["pca", "study.bed", *lists, "--out", "ours.eigenvec"]) == 0
    assert_allclose(np.loadtxt("ours.eigenval"), np.loadtxt("theirs.eigenval"), rtol=5e-6)
    ours, theirs = (pd.read_table(f"{s}.eigenvec", index_col=[0, 1]) for s in ("ours", "theirs"))
    ours *= np.sign((ours * theirs).sum())
    pd.testing.assert_frame_equal(ours, theirs, rtol=5e-6, atol=1e-8)


def test_the_command_projects_and_groups(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write("study", OLD), write("other", thinned(NEW, 0.3))
    (tmp_path / "sheet.csv").write_text(
        "name,sex\n" + "".join(f"s{i},g{i % 2}\n" for i in range(90))
    )
    run = ["pca", "study", "-k", "3", "--project", "other.bed", "-o", "x.eigenvec"]
    assert main([*run, "--group", "family", "-o", "x.html"]) == 0
    assert "pop2" in capsys.readouterr().out
    fit = ls.pca(ls.read("study.bed"), 3)
    expected = fit.transform(ls.read("other.bed"), correct_shrinkage=True) / fit.singular_values
    assert_allclose(pd.read_table("x.projected.eigenvec", index_col=[0, 1]), expected, atol=1e-8)
    assert main([*run, "--samples", "sheet.csv", "--group", "sex"]) == 0
    assert "g1" in capsys.readouterr().out
    assert main(["pca", "sheet.csv", "--keep", "sheet.csv"]) == 1
    assert main(["pca", "sheet.csv", "-o", "x.eigenvec"]) == 2
    assert main(["pca", "study.bed", "--transpose"]) == 1


def test_eigenvec_needs_genotypes_and_their_scores(opened, tmp_path):
    with pytest.raises(ls.InputError, match="suffix"):
        ls.pca(OLD, 2, missing="mean").export(tmp_path / "x.eigenvec")
    with pytest.raises(ls.InputError, match="no scores"):
        ls.pca(opened(OLD), 2, scores=False).export(tmp_path / "x.eigenvec")


@pytest.mark.parametrize("k", [3, 60])
@pytest.mark.parametrize("coverage", [0.05, 0.5, 1])
def test_projection_is_least_squares_on_the_called_variants(opened, coverage, k):
    fit, new = ls.pca(opened(OLD), k), thinned(NEW, coverage)
    assert_allclose(fit.transform(opened(new)), least_squares(fit, new), atol=1e-4)


@pytest.mark.parametrize("coverage", [0.05, 0.2, 1])
def test_projected_samples_land_on_their_population(opened, coverage):
    fit = ls.pca(opened(OLD), 3)
    centres = fit.scores.groupby(np.arange(90) % 4).mean().to_numpy()[np.arange(90, 150) % 4]
    scores = fit.transform(opened(thinned(NEW, coverage)), correct_shrinkage=True).to_numpy()
    assert_allclose((scores * centres).sum(axis=0) / (centres**2).sum(axis=0), 1, atol=0.15)


def test_no_component_is_stretched_beyond_the_fitted_spread(opened):
    fit = ls.pca(opened(OLD), 10, solver="lanczos")
    spread = fit.transform(opened(NEW), correct_shrinkage=True).std() / fit.scores.std()
    assert spread.between(0.4, 1.15).all()


def test_other_uses_of_incomplete_samples_agree_with_dense_rows(opened):
    fit, new = ls.pca(opened(OLD), 3), thinned(NEW, 0.3)
    new[0] = np.nan
    packed = opened(new)
    assert fit.transform(packed).iloc[0].isna().all()
    for use in fit.rotate().transform, lambda data: fit.outliers(data)[["t2", "q"]]:
        assert_allclose(use(packed), use(packed.to_frame()), rtol=1e-8)
    z = np.nan_to_num((new - fit.mean.to_numpy()) / fit.scale.to_numpy())
    assert_allclose(fit.transform(packed, missing="mean"), z @ fit.eigenvectors, atol=1e-9)


def reloaded(fit, path, **options):
    fit.save(path, **options)
    return ls.load(path)


@pytest.mark.parametrize(
    "copy",
    [
        lambda fit, _: pickle.loads(pickle.dumps(fit)),
        reloaded,
        lambda fit, path: reloaded(fit, path, rows=False),
        lambda fit, path: reloaded(fit.rotate(), path),
    ],
)
def test_order_and_swapped_alleles_do_not_matter(opened, tmp_path, copy):
    fit = copy(ls.pca(opened(OLD), 3), tmp_path / "model")
    order = np.random.default_rng(0).permutation(P)
    shuffled = np.where(order % 2, 2 - NEW[:, order], NEW[:, order])
    labels = {"names": [f"rs{j}" for j in order], "alleles": [("AC", "ca")[j % 2] for j in order]}
    assert_allclose(fit.transform(opened(shuffled, **labels)), fit.transform(opened(NEW)))


def test_a_fit_of_the_correlations_knows_the_alleles_too(opened):
    fit = ls.pca(ls.correlation(opened(OLD[:, :20]), missing="mean"), 2)
    swapped = opened(2 - NEW[:, :20], alleles=["CA"] * 20)
    assert_allclose(fit.transform(swapped), fit.transform(opened(NEW[:, :20])))


def test_a_file_without_rows_names_no_sample(opened, tmp_path):
    fit = ls.pca(opened(OLD, families=["Windsor"] * 90), 2)
    assert reloaded(fit, tmp_path / "model", rows=False)._model.genotypes.families is None
    files = reloaded(fit, tmp_path / "model").export(tmp_path / "x.eigenvec")
    assert files[0].read_text().count("Windsor") == 90


# Each case has the fit's name and alleles, the other set's, and the outcome.
CASES = [
    ("a", "AC", "a", "AC", "matched"),
    ("b", "AC", "b", "CA", "swapped"),
    ("c", "AC", "z", "AC", "absent"),
    ("d", "AC", "d", "AG", "other alleles"),
    ("e", "AC", "e", "0C", "matched"),
    ("f", "AC", "f", ".A", "swapped"),
    ("g", "AC", "g", "00", "other alleles"),
    ("h", "AC", "h", "AG", "swapped"),
    ("h", "AG", "h", "CA", "matched"),
    ("i", "AC", "i", "AC", "duplicate"),
    ("i", "AC", "i", "AC", "duplicate"),
    (".", "AC", ".", "CA", "swapped"),
    (".", ("AT", "A"), ".", ("AT", "A"), "matched"),
    ("j", "AT", "j", "TA", "swapped"),
]


@pytest.mark.parametrize("has_flip", [False, True])
def test_each_variant_has_its_outcome(opened, has_flip):
    cases = CASES
    if has_flip:
        flips = [("j", "AT", "j", "TA", "ambiguous"), ("k", "AC", "k", "GT", "strand flip")]
        cases = CASES[:-1] + flips
    names, alleles, new_names, new_alleles, outcomes = map(list, zip(*cases, strict=True))
    fit = ls.pca(opened(OLD[:, : len(cases)], names=names, alleles=alleles), 2)
    x = NEW[:, : len(cases)].copy()
    new = opened(x, names=new_names, alleles=new_alleles)
    assert fit.match_variants(new).tolist() == outcomes
    with pytest.warns(ls.FitWarning, match=r"1 absent \(variant 'c'\); 2 with duplicate") as caught:
        scores = fit.transform(new)
    assert caught[0].filename == __file__
    x[:, [7, 8]] = x[:, [8, 7]]
    x = np.select(
        [np.equal(outcomes, "matched"), np.equal(outcomes, "swapped")], [x, 2 - x], np.nan
    )
    assert_allclose(scores, least_squares(fit, x), atol=1e-5)


def test_a_set_with_no_variant_in_common_is_refused(opened):
    with pytest.raises(ls.InputError, match=r"none of the fit's variants matches: .* absent"):
        ls.pca(opened(OLD), 2).transform(opened(NEW, names=[f"1:{j}" for j in range(P)]))


def test_projected_samples_are_drawn_in_their_groups_style(opened):
    data, new = opened(OLD), opened(NEW, families=["pop1", "unknown"] * 30)
    fit, groups = ls.pca(data, 2), new.samples["family"]
    ax = fit.plot.rows(color=data.samples["family"], projected=new, projected_color=groups)
    fitted, (known, unknown) = ax.collections[:3], ax.collections[3:]
    assert_allclose(
        np.sort(known.get_offsets(), axis=0),
        np.sort(fit.transform(new, correct_shrinkage=True)[::2], axis=0),
    )
    colors = [tuple(points.get_facecolor()[0, :3]) for points in (*fitted, known, unknown)]
    assert colors[3] == colors[1]
    assert colors[4] not in colors[:3]


def test_warnings_name_the_callers_line(opened):
    fit, fewer = ls.pca(opened(OLD), 2), opened(NEW[:, :-5])
    with pytest.warns(ls.FitWarning) as caught:  # noqa: PT031
        fit.outliers(fewer)
        fit.plot.rows(projected=fewer)
        ls.pca_without_outliers(np.column_stack([np.zeros(9), np.arange(9)]), 1)
    assert len(caught) >= 3
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.skipif(os.name == "nt", reason="a mapped file cannot be written over")
def test_a_file_that_was_written_over_is_refused(tmp_path):
    study = ls.Genotypes(write(tmp_path / "study", OLD))
    fit = ls.pca(study, 2)
    write(tmp_path / "study", OLD[:, :10])
    for use in ls.pca, fit.transform, np.asarray:
        with pytest.raises(ls.InputError, match="has changed since it was opened"):
            use(study)


def test_outlier_rounds_take_fewer_variants_than_components(opened):
    assert ls.pca_without_outliers(opened(untidy()[0][:, :12]), 2).n_obs == 90
