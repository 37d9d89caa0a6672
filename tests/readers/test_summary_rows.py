"""Rows of statistics are told from observations by their values."""

import numpy as np
import pandas as pd
import pytest

import loadstone as ls


def draw(kind, n=30, p=6, seed=0):
    rng = np.random.default_rng(seed)
    z = 0.8 * rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, p))
    answers = np.clip((3 + z + rng.normal(0, 0.7, p)).round(), 1, 5)
    values = {
        "normal": (50 + 5 * z).round(1),
        "skewed": np.exp(z).round(3),
        "ordinal": answers,
        "incomplete": np.where(rng.random(z.shape) < 0.1, np.nan, answers),
    }[kind]
    return pd.DataFrame(values, [f"P{i}" for i in range(n)]).add_prefix("x")


def with_rows(table, rows, labels=None):
    footer = pd.DataFrame(rows).set_axis(labels or [f"row{i}" for i in range(len(rows))])
    return pd.concat([table, footer])


def assert_left_out(path, table):
    with pytest.warns(ls.FitWarning, match="totals or other statistics"):
        np.testing.assert_array_equal(ls.read(path), table)


BLOCKS = {
    "mean": lambda d: [d.mean().round(2)],
    "mean and SD": lambda d: [d.mean().round(2), d.std().round(2)],
    "population SD": lambda d: [d.std(ddof=0)],
    "variance and SE": lambda d: [d.var().round(3), d.sem().round(3)],
    "sum and count": lambda d: [d.sum(), d.count()],
    "shape": lambda d: [d.skew().round(3), d.kurt().round(3)],
    "median among others": lambda d: [d.mean().round(2), d.median(), d.min(), d.max()],
    "describe": lambda d: d.describe(),
}


@pytest.mark.parametrize("kind", ["normal", "skewed", "ordinal", "incomplete"])
@pytest.mark.parametrize("block", BLOCKS)
def test_a_block_is_left_out_whatever_its_labels(save, kind, block):
    table = draw(kind)
    assert_left_out(save(with_rows(table, BLOCKS[block](table)).to_csv()), table)


@pytest.mark.parametrize("statistic", ["median", "min", "max", "count"])
def test_a_lone_order_statistic_or_count_of_measurements(save, statistic):
    table = draw("normal", seed=1)
    assert table.idxmin().nunique() > 1 < table.idxmax().nunique()  # else it repeats a real row
    assert_left_out(save(with_rows(table, [table.agg(statistic)]).to_csv()), table)


def test_a_label_settles_what_the_values_cannot(save):
    table = draw("ordinal")
    footer = [table.min(), table.max(), table.mean().round(2)]
    assert_left_out(save(with_rows(table, footer, ["Min", "Max", "M"]).to_csv()), table)


def test_above_or_within_the_table(save):
    table = draw("normal")
    for place in (0, 12):
        rows = pd.concat([with_rows(table[:place], [table.sum()]), table[place:]])
        assert_left_out(save(rows.to_csv()), table)
    assert len(ls.read("data.csv", keep_totals=True)) == 31


def test_labels_under_a_column_of_numbers(save):
    table = draw("normal").set_axis(range(101, 131))
    content = with_rows(table, [table.mean(), table.std()], ["M", "SD"]).to_csv(index_label="id")
    with pytest.warns(ls.FitWarning, match="identifier|statistics"):
        np.testing.assert_array_equal(ls.read(save(content)), table.reset_index())


def test_an_unknown_row_in_a_block_is_refused(save):
    table = draw("normal")
    save(with_rows(table, [table.mean(), table.quantile(0.9)]).to_csv())
    with pytest.raises(ls.InputError, match=r"line 32 may sum up.*skip_rows=\[32\] with any more"):
        ls.read("data.csv")


def test_a_sum_that_could_be_chance_is_refused(save):
    with pytest.raises(ls.InputError, match="line 6 may sum up"):
        ls.read(save("a,b\n1,2\n3,1\n2,2\n4,3\n10,8\n"))


def test_subtotals_are_refused(save):
    table = draw("normal")
    parts = (with_rows(part, [part.sum()], ["Subtotal"]) for part in (table[:10], table[10:]))
    with pytest.raises(ls.InputError, match=r"skip_rows=\[12, 33\]"):
        ls.read(save(pd.concat(parts).to_csv()))
    np.testing.assert_array_equal(ls.read("data.csv", skip_rows=[12, 33]), table)


@pytest.mark.parametrize("p", [3, 25])
@pytest.mark.parametrize("statistic", ["median", "min", "max"])
def test_a_respondent_can_equal_the_medians_or_extremes(save, p, statistic):
    table = draw("ordinal", 101, p)
    table = with_rows(table, [table.agg(statistic)])
    assert len(ls.read(save(table.to_csv()))) == 102
    footer = [table.mean().round(2), table.std().round(2)]
    assert_left_out(save(with_rows(table, footer).to_csv()), table)


def test_south_dakota_is_a_state(save):
    table = draw("normal").rename(index={"P29": "SD", "P0": "MD"})
    assert len(ls.read(save(table.to_csv()))) == 30
