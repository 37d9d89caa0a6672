"""`ls.read` gives labelled data from every format, and speaks Python in its errors."""

import io

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import loadstone as ls

ARRESTS = ls.datasets.usarrests()
SCALE = ["Disagree", "Neutral", "Agree"]


def test_a_table_keeps_its_text_labels_and_notes(save):
    frame = ls.read(save("Title\nwho,a,kind,b,c\nx,1,u,2,\ny,3,v,5,\nz,4,u,1,\n"))
    assert frame.to_dict("list") == {"a": [1, 3, 4], "kind": ["u", "v", "u"], "b": [2, 5, 1]}
    assert (frame.index.name, frame.index.tolist()) == ("who", ["x", "y", "z"])
    assert "title" in frame.attrs["notes"][0]
    assert "'c'" in frame.attrs["notes"][-1]
    assert ls.read("data.csv", columns=["b", "a"], na=5).count().to_dict() == {"b": 2, "a": 3}


def test_advice_is_spelt_for_its_reader(save, shell):
    save("a,b\n1,2\n--,3\n4,1\n5,7\n")
    with pytest.raises(ls.InputError, match=r"na=\['--'\].*skip_rows=\[3\] or exclude=\['a'\]"):
        ls.read("data.csv")
    assert "--na ' --'" in shell("pca data.csv", status=1)
    shell("pca data.csv --missing mean --na", " --")


@pytest.mark.parametrize(
    "options",
    [
        {"matrix": "yes"},
        {"n_obs": 5},
        {"columns": []},
        {"skip_rows": [0]},
        {"transpose": "no"},
        {"delimiter": "ab"},
        {"encoding": "hex"},
        {"levels": ["a", "A"]},
        {"sheet": "a"},
        {"log": True, "matrix": "covariance"},
    ],
)
def test_bad_options_are_named(save, options):
    with pytest.raises(ls.InputError, match=next(iter(options))):
        ls.read(save(ARRESTS.to_csv()), **options)


@pytest.mark.parametrize(("delimiter", "decimal"), [(",", "."), (";", ",")])
def test_every_digit_is_kept(save, delimiter, decimal):
    texts = ["0.00000000000000000012345", "0.000000000012345678901", "0.30000000000000004"]
    rows = (f"{text.replace('.', decimal)}{delimiter}{i}" for i, text in enumerate(texts))
    frame = ls.read(save("\n".join([f"a{delimiter}b", *rows])))
    assert frame["a"].tolist() == [float(text) for text in texts]


def test_ragged_text_is_parsed_once(save, monkeypatch):
    calls, read_csv = [], pd.read_csv
    monkeypatch.setattr(pd, "read_csv", lambda *a, **k: calls.append(1) or read_csv(*a, **k))
    frame = ls.read(save('who,a,b\n"x,\n1",1,2,,,\ny,3,5\n5" pipe,4,1\nNote: a, b, c, d, e\n'))
    assert frame["b"].to_dict() == {"x,\n1": 2, "y": 5, '5" pipe': 1}
    assert len(calls) == 1


def test_rows_keep_their_numbers_across_blocks(save):
    rows = [f'"a,\n{i}",{i % 7},{i % 5}' for i in range(20_000)]
    rows[15_000] = '"a, b",1'
    with pytest.raises(ls.InputError, match="line 15002 has too few"):
        ls.read(save("\n".join(["who,x,y", *rows])))
    assert len(ls.read("data.csv", skip_rows=15_002)) == 19_999


@pytest.mark.parametrize("encoding", [None, "cp1252", "latin1"])
def test_a_binary_file_is_called_so(save, encoding):
    with pytest.raises(ls.InputError, match="binary") as caught:
        ls.read(save(np.random.default_rng(0).bytes(5000), "data.rds"), encoding=encoding)
    assert "encoding" not in str(caught.value)


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    answers = np.digitize(rng.normal(size=(80, 1)) + rng.normal(size=(80, 4)), [-0.6, 0.6]) + 1
    return pd.DataFrame(answers, columns=["Q1", "Q2", "Q3", "Q4"])


@pytest.mark.parametrize("suffix", ["sav", "zsav", "por", "dta", "xpt"])
def test_statistical_packages(save, survey, suffix):
    pyreadstat = pytest.importorskip("pyreadstat")
    writer = getattr(pyreadstat, "write_" + {"zsav": "sav", "xpt": "xport"}.get(suffix, suffix))
    writer(survey.astype(float), f"a.{suffix}", column_labels=["I like it", None, None, "I pay"])
    frame = ls.read(f"a.{suffix}")
    np.testing.assert_array_equal(frame, survey)
    assert frame.attrs["descriptions"] == {"Q1": "I like it", "Q4": "I pay"}
    with pytest.raises(ls.InputError, match="cannot be read as a file of S"):
        ls.read(save(ARRESTS.to_csv(), f"b.{suffix}"))


def test_spss_missing_codes_and_value_labels(shell, survey):
    pyreadstat = pytest.importorskip("pyreadstat")
    coded = survey.assign(sex=[2, 1] * 40).astype(float)
    coded.loc[:2, "Q1"] = [9, 97, 98.5]
    pyreadstat.write_sav(
        coded,
        "a.sav",
        missing_ranges={"Q1": [9, {"lo": 97, "hi": 99}]},
        variable_value_labels={"Q1": dict(enumerate(SCALE, 1)), "sex": {1: "woman", 2: "man"}},
    )
    frame = ls.read("a.sav", columns="Q1:Q4")
    np.testing.assert_array_equal(frame["Q1"], [np.nan] * 3 + survey["Q1"][3:].tolist())
    assert frame.attrs["value_labels"] == {"Q1": dict(enumerate(SCALE, 1))}
    printed = shell("pca a.sav --group sex --missing listwise")
    assert 0 < printed.index("woman") < printed.index(" man")


def test_statas_tagged_missing_values(save):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = pd.DataFrame({"x": [1.0, "a", 3.0, 5.0], "y": [2.0, 1.0, 7.0, 4.0]})
    pyreadstat.write_dta(frame, "a.dta", missing_user_values={"x": ["a"]})
    np.testing.assert_array_equal(ls.read("a.dta")["x"], [1, np.nan, 3, 5])


@pytest.mark.parametrize("heading_rows", [2, 3])
def test_qualtrics(save, survey, heading_rows):
    own = {"StartDate": "2024-01-02 10:00", "Progress": 100, "Duration (in seconds)": range(80)}
    own |= {"ResponseId": [f"R_{i}" for i in range(80)], "LocationLatitude": 51.5}
    table = pd.concat([pd.DataFrame(own), survey], axis=1)
    questions = ["Start Date", "Progress", "Duration (in seconds)", "Response ID", "Latitude"]
    extra = [[*questions, "I like,\nI do", "b", "c", "d"], ['{"ImportId":"QID1"}'] * 9]
    extra = pd.DataFrame(extra[: heading_rows - 1], columns=table.columns)
    frame = ls.read(save(pd.concat([extra, table]).to_csv(index=False)))
    assert frame.to_dict("list") == survey.to_dict("list")
    assert (frame.index[0], frame.attrs["descriptions"]["Q1"]) == ("R_0", "I like, I do")
    assert ls.read("data.csv", columns=["Progress", "Q1"]).shape == (80, 2)


def test_answers_as_words(save, shell, survey):
    words = survey.map(lambda answer: SCALE[answer - 1])
    words.loc[3, "Q2"], words.loc[4, "Q3"] = "Don't know", words.loc[4, "Q3"].upper()
    save(words.to_csv(index=False))
    with pytest.raises(ls.InputError, match=r"'Agree', 'Disagree'.*levels="):
        ls.read("data.csv")
    with pytest.raises(ls.InputError, match=r"line 5, column 'Q2'.*not among the levels"):
        ls.read("data.csv", levels=SCALE)
    expected = survey.mask(words == "Don't know")
    np.testing.assert_array_equal(ls.read("data.csv", levels=SCALE, na="Don't know"), expected)
    assert "--levels" in shell("fa data.csv -k 1 --columns Q1:Q4", status=1)
    shell("fa data.csv -k 1 --levels Disagree,Neutral,Agree --na", "Don't know")


def test_each_column_takes_its_own_scale(save):
    save("a,b,c\nNever,No,1 low\nOften,Yes,2\nNever,Yes,3 high\n")
    levels = [["Never", "Sometimes", "Often"], ["No", "Yes"], ["1 low", "2", "3 high"]]
    frame = ls.read("data.csv", levels=levels)
    assert frame.to_dict("list") == {"a": [1, 3, 1], "b": [1, 2, 2], "c": [1, 2, 3]}


def test_an_identifier_is_pointed_out(save, survey):
    save(survey.assign(ParticipantID=np.arange(80) * 37 % 101).to_csv(index=False))
    with pytest.warns(ls.FitWarning, match="identifier.*labels='ParticipantID'"):
        ls.read("data.csv")
    assert ls.read("data.csv", labels="ParticipantID").shape == (80, 4)


@pytest.fixture
def counts(save):
    """A table as featureCounts writes it, and its sample sheet in another order."""
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(rng.gamma(1, 90, (60, 6))), columns=[*"abcdef"])
    counts = counts.rename(index="g{}".format).rename_axis("Geneid")
    exons = ";".join(map(str, range(11869, 11900)))
    genes = {"Chr": ["1;1", "X"] * 30, "Start": [exons, 5] * 30, "End": [exons, 9] * 30}
    genes = pd.DataFrame(genes | {"Strand": "+", "Length": range(900, 960)}, counts.index)
    save("# Program:featureCounts v2\n" + genes.join(counts).to_csv(sep="\t"), "counts.txt")
    rows = [f"{name},{'KO' if name in 'abc' else 'WT'},{i}" for i, name in enumerate("fedcbaz", 1)]
    save("\n".join(["sample,genotype,dose", *rows]), "samples.csv")
    return counts


def test_an_expression_table(counts):
    logs = np.log2(counts.T + 1)
    expected = logs.loc[:, logs.var() >= logs.var().nlargest(10).min()]
    frame = ls.read("counts.txt", transpose=True, log=True, most_variable=10)
    pd.testing.assert_frame_equal(frame, expected, check_names=False)
    assert "'Length'" in " ".join(frame.attrs["notes"])
    frame = ls.read("counts.txt", transpose=True, exclude=["b", "g0"])
    np.testing.assert_array_equal(frame, counts.drop(index="g0", columns="b").T)


def test_totals_and_unassigned_reads_are_no_genes_or_samples(save, counts):
    table = counts.assign(all=counts.sum(axis=1))
    table.loc["__no_feature"] = [900] * 6 + [5400]
    with pytest.warns(ls.FitWarning, match="column 'all'"):
        frame = ls.read(save(table.to_csv()), transpose=True)
    np.testing.assert_array_equal(frame, counts.T)


def test_a_sample_sheet_is_matched_by_name(save, shell, counts):
    command = "pca counts.txt --transpose --samples samples.csv --group genotype --weights dose"
    data = counts.rename_axis(None).T.assign(genotype=pd.Categorical(["KO"] * 3 + ["WT"] * 3))
    fit = ls.pca(data, supplementary_columns=["genotype"], row_weights=[6, 5, 4, 3, 2, 1])
    printed = shell(command)
    assert str(fit.supplementary.categories) in printed
    assert "sample 'z'" in printed
    assert ls.read("samples.csv").loc["a"].tolist() == ["KO", 6]
    assert "overwrite" in shell(f"{command} --out samples.csv", status=1)
    save("sample,genotype,dose\na,x,1\nb,x,1\nc,y,1\nd,y,1\ne,y,1\nF_,y,1\n", "samples.csv")
    assert "lacks sample 'f', and the data lacks its sample 'F_'" in shell(command, status=1)
    shell(f"{command} --exclude f")


def test_npy(save, shell):
    np.save("a.npy", values := ARRESTS.to_numpy())
    assert isinstance(ls.read("a.npy"), np.memmap)
    np.testing.assert_array_equal(ls.read("a.npy", transpose=True), values.T)
    np.testing.assert_array_equal(ls.read("a.npy", columns=[0, 2]), values[:, [0, 2]])
    assert "PC1 2.480" in " ".join(shell("pca a.npy").split())
    np.save("r.npy", ARRESTS.corr().to_numpy())
    np.testing.assert_allclose(ls.read("r.npy", matrix="correlation").matrix, ARRESTS.corr())
    np.save(pickled := io.BytesIO(), np.array([[{}, 1]]), allow_pickle=True)
    for content in (pickled.getvalue(), b"", b"a,b\n1,2\n"):
        with pytest.raises(ls.InputError, match="cannot be read as an array"):
            ls.read(save(content, "b.npy"))


@pytest.mark.filterwarnings("ignore")
def test_anndata(save, shell):
    anndata = pytest.importorskip("anndata")
    half = pd.Categorical(["A-M"] * 26 + ["N-Z"] * 24)
    obs = pd.DataFrame({"half": half, "size": np.arange(50.0)}, ARRESTS.index)
    var = pd.DataFrame({"highly_variable": [True, True, False, True]}, ARRESTS.columns)
    anndata.AnnData(scipy.sparse.csr_matrix(ARRESTS.to_numpy()), obs, var).write_h5ad("a.h5ad")
    assert ls.read("a.h5ad").isbacked
    data = ARRESTS.drop(columns="UrbanPop").join(obs)
    fit = ls.pca(data, supplementary_columns=["half", "size"])
    for choice in ("--columns highly_variable", "--exclude UrbanPop"):
        printed = shell(f"pca a.h5ad {choice} --group half --supplementary size")
        assert str(fit.supplementary.categories) in printed
        assert str(fit.supplementary.variables) in printed
    shell("fa a.h5ad -k 1 --group half --out a.html")
    with pytest.raises(ls.InputError, match="cannot be read as AnnData"):
        ls.read(save("a,b", "b.h5ad"))
