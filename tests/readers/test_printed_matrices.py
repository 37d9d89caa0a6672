"""A correlation table is read as journals print it, or its faulty cell is named."""

import numpy as np
import pytest

import loadstone as ls

EXPECTED = [[1, -0.35, 0.61], [-0.35, 1, 0.4], [0.61, 0.4, 1]]

# A bar stands for the end of a line.
TABLES = {
    "stars": "Variable,1,2,3|1. a,1,,|2. b,-.35**,1,|3. c,.61***,.40*,1|* p < .05, ** p < .01",
    "dashes": "Table 2|Variable,1.,2.,3.|1. a,—|2. b,−.35,—|3. c,.61,.40†,—|Note. N = 80.",
    "last column omitted": "Variable,1,2|1. a,,|2. b,–.35,|3. c,.61,.40",
    "first column omitted": ",(2),(3)|(1) a,-.35,.61|(2) b,,.40|(3) c,,",
    "means first": "Variable,M,SD,1,2,3|1. a,3.1,.8,-|2. b,2.2,1.1,-.35,-|3. c,4,.9,.61,.40,-",
    "means last": ",1,2,3,Mean,SD,α|a,1,,,3,1,.8|b,-.35,1,,2,1,.7|c,.61,.4,1,4,2,.9",
    "means below": "Variable,1,2,3|1 a,1|2 b,-.35,1|3 c,.61,.4,1|M,3.1,2.2,4|SD,.8,1.1,.9",
    "section headings": ",1,2,3|Traits|1. a,1|2. b,-.35,1|Outcome|3. c,.61,.4,1",
    "numbers apart": "No,Variable,1,2,3|1,a,1|2,b,-.35,1|3,c,.61,.4,1",
    "named, with stars": ",a,b,c|a,1,-.35**,.61**|b,-.35**,1,.40**|c,.61**,.40**,1",
    "named, with means": ",M,SD,a,b,c|a,3,1,1,,|b,2,1,-.35,1,|c,4,2,.61,.4,1",
    "named, extra rows": ",a,b,c|a,1,-.35,.61|b,-.35,1,.4|c,.61,.4,1|Mean,3,2,4|Weight,.1,.2,.3",
    "named, no empty row or column": ",a,b|b,-.35,|c,.61,.4",
    "named, upper": ",b,c|a,-.35,.61|b,,.4",
    "padded with zeros": ",a,b,c|a,1,0,0|b,-.35,1,0|c,.61,.4,1",
    "decimal commas": "Variable;1;2;3|1. a;-|2. b;-,35**;-|3. c;,61**;,40*;-",
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_layouts(save, shell, table):
    found = ls.read(save(table.replace("|", "\n")), matrix="correlation", n_obs=80)
    assert found.matrix.columns.tolist() == ["a", "b", "c"]
    np.testing.assert_array_equal(found.matrix, EXPECTED)
    assert found.n_obs == 80


@pytest.mark.parametrize(
    "name", ["stars", "dashes", "means first", "means below", "named, with stars"]
)
def test_without_the_option_it_is_asked_for(save, shell, name):
    save(TABLES[name].replace("|", "\n"))
    assert "--matrix" in shell("pca data.csv", status=1)


@pytest.mark.parametrize("form", ["({})", "[{}]", "{}"])
def test_reliabilities(save, form):
    a, b, c = (form.format(alpha) for alpha in (".86", ".7", ".91"))
    save(f"Variable,1,2,3\n1. a,{a}\n2. b,-.35,{b}\n3. c,.61,.4,{c}\n")
    with pytest.warns(ls.FitWarning, match="reliabilities"):
        np.testing.assert_array_equal(ls.read("data.csv", matrix="correlation").matrix, EXPECTED)


def test_a_plain_diagonal_below_one_could_be_variances(save):
    save(",a,b,c\na,.86\nb,-.35,.7\nc,.61,.4,.91\n")
    with pytest.raises(ls.InputError, match=r"ignore_diagonal=True.*matrix='covariance'"):
        ls.read("data.csv", matrix="correlation")
    found = ls.read("data.csv", matrix="correlation", ignore_diagonal=True)
    np.testing.assert_array_equal(found.matrix, EXPECTED)


@pytest.mark.parametrize("fault", ["typo", "zeros", "Mean", "M"])
def test_a_flawed_matrix_is_not_analysed_as_rows(save, shell, fault):
    cars = ls.datasets.mtcars()
    table = cars.corr().round(2)
    if fault == "typo":
        table.iloc[0, 1] += 0.09
    elif fault == "zeros":
        table = table.where(np.tri(11, dtype=bool), 0)
    else:
        table.loc[fault], table.loc["SD"] = cars.mean().round(2), cars.std().round(2)
    save(table.to_csv())
    assert "--matrix correlation" in shell("pca data.csv", status=1)
    if fault != "typo":
        found = ls.read("data.csv", matrix="correlation").matrix
        np.testing.assert_array_equal(found, cars.corr().round(2))


def test_a_variable_can_have_the_name_of_a_statistic(save):
    save(",E,M,N\nE,1\nM,-.35,1\nN,.61,.4,1\nSD,1,2,3\n")
    np.testing.assert_array_equal(ls.read("data.csv", matrix="correlation").matrix, EXPECTED)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (".16,.4,1", "line 2, column 'c' has 0.61, and line 4, column 'a' has 0.16"),
        ("61,.4,1", "line 4, column 'a': a correlation of 61"),
        ("(.61),.4,1", "line 4, column 'a': brackets off the diagonal"),
        (".6l,.4,1", "line 4, column 'a': '.6l' is not a number"),
    ],
)
def test_a_faulty_cell_is_named(save, last, message):
    with pytest.raises(ls.InputError, match=message):
        ls.read(save(f",a,b,c\na,1,-.35,.61\nb,-.35,1,.4\nc,{last}\n"), matrix="correlation")
