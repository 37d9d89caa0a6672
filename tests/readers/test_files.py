"""A file as people save it gives the clean file's data, or a message that names the remedy."""

import bz2
import gzip
import lzma
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

import loadstone as ls
from loadstone._base.messages import spell
from loadstone._cli.arguments import parse
from loadstone._cli.data import read_data
from loadstone._cli.flags import as_flag

ARRESTS = ls.datasets.usarrests().rename_axis(None).assign(Assault=lambda d: d.Assault * 10)
CLEAN = ARRESTS.to_csv(lineterminator="\n")
HEADER, *LINES = CLEAN.splitlines()
GERMAN = ARRESTS.to_csv(sep=";", decimal=",", lineterminator="\n")
TOTALS = ",".join(f"{total:.1f}" for total in ARRESTS.sum())


def lines(*parts):
    return "\n".join(parts) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content, *options, name="data.csv"):
        path = tmp_path / name
        if callable(content):
            content(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        options = parse(["pca", str(path), *options])
        try:
            return read_data(options)
        except ls.InputError as error:
            raise ls.InputError(spell(error.args[0], partial(as_flag, options=options))) from None

    return read


def assert_same(found, expected):
    assert found.index.tolist() == expected.index.tolist()
    assert found.columns.tolist() == expected.columns.tolist()
    np.testing.assert_allclose(found.to_numpy(float), expected.to_numpy(float), rtol=1e-15)


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "quoted decimal commas": ARRESTS.to_csv(decimal=","),
    "spaces after commas": CLEAN.replace(",", ", "),
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "empty rows": lines("", HEADER, "", *LINES[:5], ",,,,", "  ", *LINES[5:], "", ""),
    "empty columns": lines(*(f",{line},," for line in CLEAN.splitlines())),
    "delimiter ends each row": lines(HEADER, *(f"{line}," for line in LINES)),
    "title": lines("Arrests, by state, 1973", "Year,1973", "", HEADER, *LINES),
    "title and semicolons": "sep=;\nArrests, 1973;;;;\n" + GERMAN,
    "R's write.table": ARRESTS.to_csv(sep=" ", index_label=False, quoting=2),
    "R's header, with commas": CLEAN[1:],
    "saved twice by pandas": "Unnamed: 0" + CLEAN,
    "named labels": "State" + CLEAN,
    "thousands": ARRESTS.assign(Assault=ARRESTS.Assault.map("{:,}".format)).to_csv(),
    "German thousands": re.sub(r";(\d)(\d{3});", r";\1.\2;", GERMAN),
    "currency": ARRESTS.assign(Assault=ARRESTS.Assault.map("${:,}".format)).to_csv(),
    "totals": CLEAN + f"Total,{TOTALS}\n",
    "unnamed totals": CLEAN + f"US,{TOTALS}\n",
    "means": CLEAN + "Mean,7.8,1708,66,21\n",
    "notes": CLEAN + "\nSource: FBI, 1975\nRates per 100000\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_gives_the_clean_data(read, content):
    assert_same(read(content, name="DATA.CSV").active, ARRESTS)


SETTLED = {
    "encoding": (("État" + CLEAN).encode("cp1252"), "--encoding cp1252", "not utf-8 text"),
    "UTF-16": (CLEAN.encode("utf-16"), "--encoding utf-16", "not utf-8 text"),
    "units": (lines(HEADER, ",n,n,%,n", *LINES), "--skip-rows 2", "line 2, column 'Murder': 'n'"),
    "stale totals": (CLEAN + "Total,1,2,3,4\n", "--skip-rows 52", "line 52 may sum up"),
    "short row": (lines(HEADER, "Guam,1,2,3", *LINES), "--skip-rows 2", "line 2 has too few"),
}


@pytest.mark.parametrize(("content", "option", "cause"), SETTLED.values(), ids=SETTLED)
def test_the_message_names_the_option_that_settles_it(read, content, option, cause):
    with pytest.raises(ls.InputError, match=f"{cause}.*{option}"):
        read(content)
    assert_same(read(content, *option.split()).active, ARRESTS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (HEADER, "no rows of data"),
        (CLEAN + "Guam,1,2,3,4,5\n", "line 52 has 6 fields, and the table 5"),
        (CLEAN + "Guam,1,2,3,4,,,7\n", "line 52 has 8 fields"),
        (lines(HEADER, "Guam,1,5,2,3,4,5", *LINES), "line 2 has 7 fields"),
        (CLEAN.replace("Ohio", '"Ohio'), "quotation mark"),
        ("a,b\n$1,2\n€2,3\n$4,1\n", "mixes the units"),
        ("a;b\n1,5;2,5\n2.5;3,5\n4,5;1\n", "line 3, column 'a': '2.5' .*decimal mark"),
        ("a,b\n1,2\nx,3\n4,1\n", "line 3, column 'a': 'x'"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(ls.InputError, match=message):
        read(content)


def test_a_stray_word_is_named_and_can_mean_missing(read):
    content = "Title\n\n" + CLEAN.replace("Alaska,10.0", "Alaska,unknown").replace("44.5", "-99")
    with pytest.raises(ls.InputError, match=r"line 5, column 'Murder'.*--na 'unknown'"):
        read(content)
    found = read(content, "--na", "unknown", "--na", "-99").active
    assert found.isna().stack().pipe(lambda gaps: gaps[gaps].index.tolist()) == [
        ("Alaska", "Murder"),
        ("Alaska", "Rape"),
    ]


@pytest.mark.parametrize(
    ("last", "message"), [("1,?,3", "column 'b'"), ("1,2,3,4", "4 fields"), ("1,2", "too few")]
)
def test_faults_far_down_a_long_file(read, last, message):
    rows = 2**17  # where the parser starts a new chunk
    with pytest.raises(ls.InputError, match=f"line {rows + 2}.*{message}"):
        read("a,b,c\n" + "1.5,2,3\n" * rows + last + "\n")


def test_short_rows_can_be_filled(read):
    assert read(CLEAN + "Guam,1,2\n", "--fill").active.loc["Guam"].count() == 2


def test_a_row_called_total_can_be_data(read):
    assert read(CLEAN + "Total,1,2,3,4\n", "--keep-totals").active.index[-1] == "Total"


@pytest.mark.parametrize(
    ("cell", "comma", "point"), [("1,234", 1.234, 1234), ("1.234", 1234, 1.234)]
)
def test_decimals_or_thousands(read, cell, comma, point):
    content = f"a;b\n{cell};2\n5;3\n7;1\n"
    with pytest.raises(ls.InputError, match=f"line 2: '{cell}'.*--decimal"):
        read(content)
    assert read(content, "--decimal", ",").active.iloc[0, 0] == comma
    assert read(content, "--decimal", ".").active.iloc[0, 0] == point


def test_a_decimal_mark_that_shows_only_far_down(read):
    start = "a;b\n" + "1;2\n" * 200
    assert read(start + "1,5;3\n").active["a"].iloc[-1] == 1.5
    with pytest.raises(ls.InputError, match=r"column 'a': '1,500'.*--decimal"):
        read(start + "1,500;3\n")


def test_a_first_row_of_numbers_is_never_guessed(read):
    content = "2001,2002\n1,5\n2,3\n4,4\n"
    with pytest.raises(ls.InputError, match=r"--no-header.*--header-row 1"):
        read(content)
    assert read(content, "--no-header").active["V1"].tolist() == [2001, 1, 2, 4]
    assert read(content, "--header-row", "1").active["2001"].tolist() == [1, 2, 4]


def test_a_blank_corner_marks_numbers_as_headings(read):
    frame = pd.DataFrame(ARRESTS.to_numpy())
    assert_same(read(frame.to_csv()).active, frame.rename(index=str, columns=str))


@pytest.mark.parametrize("heading", ["", "code"])
@pytest.mark.parametrize("labels", [["NA", "DE", "null"], ["007", "7", "010"]])
def test_labels_stay_as_written(read, heading, labels):
    rows = (f"{label},{i},{i * i}" for i, label in enumerate(labels))
    assert read(lines(f"{heading},a,b", *rows)).active.index.tolist() == labels


def test_numbers_within_labels_do_not_hide_the_delimiter(read):
    found = read("who\ta\tb\nCase 1001 x\t1\t2\nCase 1002 x\t3\t1\n").active
    assert found.loc["Case 1002 x"].tolist() == [3, 1]


def test_repeated_headings_keep_both_columns(read):
    found = read(CLEAN.replace("Rape", "Murder")).active
    assert_same(found, ARRESTS.rename(columns={"Rape": "Murder (2)"}))


def test_other_columns_are_named(read):
    data = read("kind,a,day,b,c\nx,1,2024-01-02,5%,\nx,2,2024-01-03,−7%,\ny,4,2024-01-04,1%,\n")
    assert data.active.to_dict("list") == {"a": [1, 2, 4], "b": [0.05, -0.07, 0.01]}
    assert "'kind', 'day'" in data.notes[0]
    assert "'c'" in data.notes[1]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pandas' own call of calamine
def test_workbooks(read):
    def write(path, frame=ARRESTS):
        with pd.ExcelWriter(path, engine="openpyxl") as book:
            pd.DataFrame({"Read me": ["Arrests"]}).to_excel(book, sheet_name="About", index=False)
            frame.to_excel(book, sheet_name="Data", startrow=2, startcol=1)
            book.sheets["Data"]["A1"] = "Arrests in 1973"

    assert_same(read(write, "--sheet", "Data", name="a.xlsx").active, ARRESTS)
    with pytest.raises(ls.InputError, match=r"sheets 'About' and 'Data'.*--sheet"):
        read(write, name="a.xlsx")
    grouped = ARRESTS.assign(Assault=[f"1.{i}00" for i in range(10)] * 5)
    with pytest.raises(ls.InputError, match="decimals or thousands"):
        read(lambda path: write(path, grouped), "--sheet", "Data", name="a.xlsx")
    dirty = ARRESTS.astype(object)
    dirty.loc["Alaska", "Rape"] = "?"
    with pytest.raises(ls.InputError, match=r"row 5, column 'Rape': '\?'"):
        read(lambda path: write(path, dirty), "--sheet", "Data", name="a.xlsx")


@pytest.mark.filterwarnings("ignore:Passing a BlockManager")  # as pyarrow 14 does
def test_parquet(read):
    frame = ARRESTS.assign(day=pd.Timestamp("2024-01-02")).astype({"UrbanPop": "Int64"})
    data = read(frame.to_parquet, name="a.PARQUET")
    assert_same(data.active, ARRESTS)
    assert "'day'" in data.notes[0]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_file_that_is_not_what_its_suffix_says(read, name):
    with pytest.raises(ls.InputError, match="cannot be read as"):
        read(CLEAN, name=name)


MATRICES = {
    "full": ",a,b,c\na,1,.5,.3\nb,.5,1,.2\nc,.3,.2,1\n",
    "no row labels": "a,b,c\n1,.5,.3\n.5,1,.2\n.3,.2,1\n",
    "lower": ",a,b,c\na,1,,\nb,.5,1,\nc,.3,.2,1\n",
    "lower, ragged": "Table 1\n,a,b,c\na,1\nb,.5,1\nc,.3,.2,1\nNote: n = 50\n",
    "lower, no diagonal": ",a,b,c\na,,,\nb,.5,,\nc,.3,.2,\n",
    "lower, no headings": "a 1\nb .5 1\nc .3 .2 1\n",
    "lower, as R prints": "  a  b  c\na 1\nb .5 1\nc .3 .2 1\n",
    "upper": ";a;b;c\na;1;0,5;0,3\nb;;1;0,2\nc;;;1\n",
    "upper, flush left": "a,b,c\n1,.5,.3\n1,.2\n1\n",
    "numbered columns": ",1,2,3\na,1\nb,.5,1\nc,.3,.2,1\n",
    "numbered columns, named corner": "Variable,1,2,3\na,1\nb,.5,1\nc,.3,.2,1\n",
    "rows in another order": ",a,b,c\nb,.5,1,.2\na,1,.5,.3\nc,.3,.2,1\n",
}


@pytest.mark.parametrize("content", MATRICES.values(), ids=MATRICES)
def test_matrices(read, content):
    found = read(content, "--matrix", "correlation", "-n", "50").active
    expected = pd.DataFrame([[1, 0.5, 0.3], [0.5, 1, 0.2], [0.3, 0.2, 1]], [*"abc"], [*"abc"])
    assert_same(found.matrix, expected)
    assert found.n_obs == 50


def test_a_bare_triangle_and_a_choice_of_its_columns(read):
    found = read("4\n1 9\n2 3 16\n", "--matrix", "covariance", "--exclude", "V2").active
    assert found.matrix.to_numpy().tolist() == [[4, 2], [2, 16]]


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compressed_text(read, suffix, packer):
    name = f"data.csv.{suffix}"
    for text in (CLEAN, "\ufeffArrests\n\n" + GERMAN):
        packed = packer.compress(text.encode())
        assert_same(read(packed, name=name).active, ARRESTS)
    for damaged in (packed[:-20], packed[:12] + bytes(50), CLEAN):
        with pytest.raises(ls.InputError, match=name):
            read(damaged, name=name)


@pytest.mark.parametrize("name", ["data.zip", "data.csv.zst", "data.tar.gz", "data.xlsx.gz"])
def test_other_compressed_files_must_be_unpacked(read, name):
    with pytest.raises(ls.InputError, match="unpack it"):
        read(b"\x8b", name=name)
