"""Tables as R, SPSS, featureCounts and survey tools write them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import loadstone as ls

R = np.array([[1, 0.5, 0.3], [0.5, 1, 0.4], [0.3, 0.4, 1]])


def normal(n, p):
    values = np.random.default_rng(0).normal(50, 10, (n, p)).round(1)
    return pd.DataFrame(values).add_prefix("x")


@pytest.mark.parametrize("count", [1, 3])
def test_last_rows_of_zeros_are_data(save, count):
    data = normal(80, 8)
    data.iloc[-count:] = 0
    assert len(ls.read(save(data.to_csv(index=False)))) == 80


def test_the_end_of_a_sorted_table_is_data(save):
    rows = product([1, 0], range(1970, 2020), range(1, 33), range(4))
    data = pd.DataFrame(rows, columns=["won", "year", "seed", "copy"]).drop(columns="copy")
    data = data.query("won == 0 or seed < 32")
    assert len(ls.read(save(data.to_csv(index=False)))) == len(data)


def test_unlabelled_sums_of_percentages_are_left_out(save):
    shares = 100 * (data := normal(12, 5)) / data.sum()
    shares.loc[12] = 100
    with pytest.warns(ls.FitWarning, match="line 14"):
        assert len(ls.read(save(shares.round(2).to_csv(index=False)))) == 12


def test_row_labels_do_not_take_the_name_of_a_column(save):
    data = normal(9, 3).set_axis(["V1", "V2", "V3"], axis=1)
    found = ls.read(save(data.to_csv()), columns="V1:V3")
    assert found.columns.tolist() == ["V1", "V2", "V3"]
    np.testing.assert_array_equal(found, data)


@pytest.mark.parametrize("kind", ["correlation", "covariance"])
def test_an_exported_matrix_reads_back_with_its_descriptions(save, kind):
    data = normal(30, 4)
    data.attrs["descriptions"] = texts = {"x0": "Sleeps well, mostly", "x2": "Worries"}
    (matrix := getattr(ls, kind)(data)).export("matrix.csv")
    found = ls.read("matrix.csv", matrix=kind)
    np.testing.assert_allclose(found.matrix, matrix.matrix, rtol=1e-14)
    assert ls.pca(found).descriptions == texts


@pytest.mark.parametrize(
    ("stub", "title"), [("", "Pearson Correlation"), (",", "Correlation Coefficient")]
)
def test_correlations_as_spss_prints_them(save, stub, title):
    lines = ["Correlations", f"{stub},,a,b,c"]
    for name, row in zip(
        "abc", ["1,.500**,.300*", ".500**,1,.400**", ".300*,.400**,1"], strict=True
    ):
        lines += [f"{stub}{name},{title},{row}", f"{stub},Sig. (2-tailed),.001,.002,.020"]
        lines += [f"{stub},N,60,60,60"]
    lines += ["**. Correlation is significant at the 0.01 level (2-tailed)."]
    found = ls.read(save("\n".join(lines)), matrix="correlation").matrix
    pd.testing.assert_frame_equal(found, pd.DataFrame(R, [*"abc"], [*"abc"]))


def test_a_small_triangle_above_statistics_is_no_data(save, shell):
    name = save(",a,b,c\na,1,,\nb,.5,1,\nc,.3,.4,1\nM,3.2,3.1,2.9\nSD,1.1,.9,.8\nα,.8,.7,.9\n")
    assert "--matrix correlation" in shell("fa -k 1", name, status=1)
    np.testing.assert_array_equal(ls.read(name, matrix="correlation").matrix, R)


def test_a_scale_with_words_at_its_ends_asks_for_levels(save):
    levels = ["1 - Never", "2", "3", "4", "5 - Always"]
    codes = np.random.default_rng(0).choice(5, (60, 3), p=[0.1, 0.25, 0.3, 0.25, 0.1])
    name = save(pd.DataFrame(np.array(levels)[codes]).add_prefix("q").to_csv(index=False))
    with pytest.raises(ls.InputError, match="levels="):
        ls.read(name)
    np.testing.assert_array_equal(ls.read(name, levels=levels), codes + 1)


def test_qualtrics_columns_are_left_out_whatever_else_is_excluded(save):
    data = normal(9, 3).assign(Progress=100, Finished=1, UserLanguage="EN")
    found = ls.read(save(data.to_csv(index=False)), exclude="Finished")
    assert found.columns.tolist() == ["x0", "x1", "x2"]


@pytest.fixture
def counts(save):
    files = ["bam/S1.sorted.bam", "S10_Aligned.sortedByCoord.out.bam", "./S2.bam", "S3.bam"]
    data = normal(30, 5).round().set_axis(["Length", *files], axis=1).add_prefix("g", axis=0)
    data = data.assign(Start="11869;12613", End="12227;12721")
    return save(data.to_csv(sep="\t", index_label="Geneid"), "counts.txt")


def test_a_sample_sheet_matches_the_names_of_alignment_files(counts, save, shell):
    save("sample,kind\nS3,b\nS10,b\nS2,a\nS1,a\n", "short.csv")
    files = ls.read(counts, transpose=True).index
    save(pd.DataFrame({"file": files, "kind": [*"abab"]}).to_csv(index=False), "long.csv")
    command = "pca counts.txt --transpose --group kind --samples"
    assert shell(command, "short.csv") == shell(command, "long.csv")


def test_gene_lengths_are_pointed_out_beside_lists_of_positions(counts):
    with pytest.warns(ls.FitWarning, match="annotation of genes.*'Length'"):
        ls.read(counts)


def test_labels_of_supplementary_columns_reach_the_export(save, shell, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    pyreadstat.write_sav(normal(30, 4), "x.sav", column_labels={"x0": "Sleep", "x3": "Income"})
    shell("pca x.sav --supplementary x3 --out out.csv")
    written = "".join(path.read_text("utf-8") for path in tmp_path.glob("out*.csv"))
    assert "Sleep" in written
    assert "Income" in written


def test_a_fit_says_how_to_drop_a_files_text(save):
    data = ls.read(save(normal(30, 4).assign(town=["a", "b"] * 15).to_csv(index=False)))
    with pytest.raises(ls.InputError, match=r"\.drop\(columns=\['town'\]\).*ls\.read"):
        ls.fa(data, 1)


def test_equal_deviations_of_binary_columns_are_left_out(save):
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (400, 3))).add_prefix("q")
    table = pd.concat([data, data.agg(["mean", "std"]).round(2)])
    with pytest.warns(ls.FitWarning, match="lines 402 and 403"):
        assert len(ls.read(save(table.to_csv(index=False)))) == 400


def test_a_numeric_code_is_not_read_with_the_files_decimal_mark(tmp_path):
    (tmp_path / "x.csv").write_text("a;b\n1,5;99,999\n2,5;99999\n3,5;4,25\n")
    assert ls.read(tmp_path / "x.csv", na=99.999)["b"].isna().tolist() == [True, False, False]
