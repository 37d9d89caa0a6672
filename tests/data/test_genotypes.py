"""PLINK file sets: reading them, refusing broken ones, and giving the dense answer."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import loadstone as ls
from plink_sets import simulate, standardized, write
from storages import GENOTYPES

X = simulate(30, 40, missing=0.05)


@pytest.fixture
def bed(tmp_path):
    return write(tmp_path / "study.qc.v1", X)


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


def test_the_example_of_the_formats_specification(tmp_path):
    bed = write(tmp_path / "x", np.zeros((6, 3)))
    bed.write_bytes(bytes.fromhex("6c1b01 dc0f e70f 6b01"))
    expected = [[2, 0, np.nan, 0, 0, 0], [0, np.nan, 1, 0, 0, 0], [0, 1, 1, np.nan, np.nan, 2]]
    assert_array_equal(np.asarray(ls.Genotypes(bed)).T, expected)


@pytest.mark.parametrize("suffix", ["", ".bed", ".bim", ".fam"])
@pytest.mark.parametrize("reader", [ls.Genotypes, ls.read])
def test_any_of_the_names_opens_the_set(bed, suffix, reader):
    frame = reader(f"{bed.with_suffix('')}{suffix}").to_frame()
    assert_array_equal(frame, X)
    assert (frame.index[2], frame.columns[3]) == ("s2", "rs3")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\t", b"  ").replace(b"\n", b" \n "),
        lambda text: text.replace(b" ", b"\t").rstrip(),
        lambda text: b"\xef\xbb\xbf" + text + b"\n\n",
    ],
)
def test_white_space_does_not_matter(bed, change):
    clean = ls.Genotypes(bed)
    for suffix in ".bim", ".fam":
        rewrite(bed.with_suffix(suffix), change)
    assert ls.Genotypes(bed).samples.equals(clean.samples)
    assert ls.Genotypes(bed).variants.equals(clean.variants)


def test_ids_stay_text(tmp_path):
    ids = ["007", "NA", '"a', "1e3", "#5"]
    data = ls.Genotypes(write(tmp_path / "x", X[:5, :5], ids=ids, names=ids))
    assert data.index.tolist() == data.columns.tolist() == ids


def test_a_family_tells_equal_ids_apart(tmp_path):
    bed = write(tmp_path / "x", X[:3], ids=["1", "1", "2"], families=["a", "b", "a"])
    assert ls.Genotypes(bed).index.tolist() == ["a:1", "b:1", "a:2"]
    write(tmp_path / "x", X[:3], ids=["1", "1", "2"], families=["a"] * 3)
    with pytest.raises(ls.InputError, match="duplicate sample 'a:1'"):
        ls.Genotypes(bed)


def without_lines(count):
    return lambda text: b"".join(text.splitlines(True)[:-count])


@pytest.mark.parametrize(
    ("suffix", "change", "message"),
    [
        (".bed", lambda data: data[:-1], "truncated.* 322 bytes.* take 323"),
        (".bed", lambda data: b"", "truncated"),
        (".bed", lambda data: data + b"\0", "disagrees"),
        (".bed", lambda data: b"chr1\t5\t9\n", "magic number"),
        (".bed", lambda data: data[:2] + b"\0" + data[3:], "sample-major"),
        (".bed", lambda data: data[:2] + b"\x10" + data[3:], "PLINK 2"),
        (".bim", without_lines(1), "disagrees.* 39 variants"),
        (".bim", lambda text: b"", "empty"),
        (".bim", lambda text: text[:-3], "line 40 .* too few fields"),
        (".bim", lambda text: text.replace(b"rs7\t", b"rs 7\t"), "line 8"),
        (".bim", lambda text: b"CHR SNP CM BP A1 A2\n" + text, "not in PLINK's format"),
        (".fam", without_lines(4), "disagrees.* 26 samples"),
        (".fam", without_lines(1), "calls for more than those 29 samples"),
        (".fam", lambda text: text.replace(b" -9", b""), "needs 6 fields"),
        (".fam", lambda text: text.replace(b"s3", b"\xe9"), "utf-8"),
    ],
)
def test_a_broken_file_is_named(bed, suffix, change, message):
    rewrite(bed.with_suffix(suffix), change)
    with pytest.raises(ls.InputError, match=message):
        ls.Genotypes(bed)


def test_absent_and_plink2_files(bed):
    bed.with_suffix(".fam").unlink()
    with pytest.raises(FileNotFoundError, match=r"study\.qc\.v1\.fam"):
        ls.Genotypes(bed)
    bed.with_suffix(".pgen").touch()
    for path in bed.with_suffix(".pgen"), bed.with_suffix(""):
        with pytest.raises(ls.InputError, match="--make-bed"):
            ls.read(path)


@pytest.mark.parametrize(
    "text",
    ["s4\ns1\nother\n", "#FID\tIID\npop1 s1\r\npop1 s4\r\npop0 s2\r\n", "#IID x\ns1 1\ns4 2"],
)
def test_files_of_samples_and_variants_to_keep(bed, tmp_path, text):
    Path(keep := tmp_path / "keep").write_text(text)
    Path(extract := tmp_path / "extract").write_text("rs9 rs2\nrs999\n")
    data = ls.Genotypes(bed, samples=keep, variants=str(extract))
    assert_array_equal(data.to_frame(), X[np.ix_([1, 4], [2, 9])])
    with pytest.raises(ls.InputError, match="none of the data's variants"):
        data.subset(variants=keep)
    with pytest.raises(ls.InputError, match="'s2', which the data lacks"):
        data.subset(["s2"])


def test_a_pickle_maps_the_file_again(tmp_path):
    data = ls.Genotypes(write(tmp_path / "x", simulate(2000, 2000))).subset(["s7", "s3"])
    assert len(pickled := pickle.dumps(data)) < (tmp_path / "x.bed").stat().st_size / 2
    assert pickle.loads(pickled).to_frame().equals(data.to_frame())


@pytest.mark.parametrize("solver", ["lanczos", "gram", "covariance", "qr"])
@pytest.mark.parametrize("shape", [(61, 300), (203, 50)])
@pytest.mark.parametrize("storage", GENOTYPES)
def test_pca_is_the_svd_of_the_standardized_calls(tmp_path, storage, shape, solver):
    x = simulate(*shape, missing=0.03, fst=0.02)
    x = x[:, np.nanstd(x, axis=0) > 0]
    fit = ls.pca(GENOTYPES[storage](x, tmp_path), 3, solver=solver)
    u, s, _ = np.linalg.svd(standardized(x), full_matrices=False)
    assert_allclose(fit.singular_values, s[:3], rtol=1e-10)
    assert_allclose(abs(fit.scores), abs(u * s)[:, :3], atol=1e-6)


CALLS = {
    "unscaled": lambda data: ls.pca(data, 2, scale=False, missing="mean").scores,
    "listwise": lambda data: ls.pca(data, 2, scale=True, missing="listwise").scores,
    "iterative": lambda data: ls.pca(data, 2, scale=True, missing="iterative").scores,
    "spearman": lambda data: ls.pca(data, 2, correlation="spearman", missing="pairwise").loadings,
    "fa": lambda data: ls.fa(data, 1, missing="mean").transform(data, missing="mean"),
    "describe": ls.describe,
    "correlation": lambda data: ls.correlation(data, "polychoric").matrix,
    "screen": lambda data: ls.screen(data).rows.select_dtypes("number").astype(float),
    "parallel": lambda data: ls.parallel_analysis(data, iterations=20).n_retained,
    "bootstrap": lambda data: (
        ls.bootstrap(data, ls.pca(data, 1, scale=True, missing="mean"), iterations=20).loadings.low
    ),
}


@pytest.mark.filterwarnings("ignore::loadstone.FitWarning")
@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("storage", ["half of a file", "repacked"])
def test_other_calls_give_the_dense_answer(tmp_path, storage, call):
    x = simulate(150, 10, populations=2, fst=0.3, missing=0.01, seed=3)
    data = GENOTYPES[storage](x, tmp_path)
    assert_allclose(CALLS[call](data), CALLS[call](data.to_frame()), atol=1e-7)
