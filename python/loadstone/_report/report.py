"""The description that a result gives of itself. Summaries, exports and commands read only this."""

from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import pandas as pd

from loadstone._base import Message, Series
from loadstone._data.descriptions import shorten
from loadstone._data.rows import Descriptions

Settings: TypeAlias = dict[str, str | float]

MOST_LISTED = 40
"""A plot of loadings shows up to this many variables by default."""

_LISTS_OF_ROWS = (
"supplementary_rows", "incomplete_rows", "duplicate_rows", "straight_rows", "outlying_rows"
)  # fmt: skip


class Table(NamedTuple):
    """A table that is built only when a writer reaches it."""

    name: str
    """This has at most 31 characters in an export, because it names a sheet."""
    source: Callable[[], pd.DataFrame | Series]
    caption: str = ""
    in_html: bool = True
    in_workbook: bool = True
    of_individuals: bool = False
    """Whether it has a line for each row of the data."""
    of_variables: bool = False
    """Whether its rows are variables, so that writers add their descriptions."""
    ranked_by: Callable[[], pd.DataFrame] | None = None
    """The loadings of its rows. If it must be cut, it keeps each component's leading variables."""
    summary_rows: int | None = None
    """A summary prints up to this many of its rows, in place of the report's own limit."""

    @classmethod
    def of(cls, result: object, name: str, attribute: str, caption: str = "") -> Self:
        """Make the table that is an attribute of a result, such as "variables.cos2"."""
        return cls(name, partial(attrgetter(attribute), result), caption)

    def by_variable(self, ranked_by: Callable[[], pd.DataFrame] | None = None) -> Self:
        """Mark a table whose rows' labels are variables, or are tuples that end in one."""
        return self._replace(of_variables=True, ranked_by=ranked_by)

    def build(self) -> pd.DataFrame:
        """Make the table, with one line of headings."""
        table = pd.DataFrame(self.source())
        if table.columns.nlevels > 1:
            table.columns = pd.Index([" / ".join(map(str, parts)) for parts in table.columns])
        return table


def _with_descriptions(
    source: Callable[[], pd.DataFrame | Series], texts: Descriptions, heading: str | None
) -> pd.DataFrame:
    """Build a table, with the variables' descriptions as the last level of its rows' labels."""
    table = pd.DataFrame(source())
    column = [
        texts.get(label) or texts.get(label[-1] if isinstance(label, tuple) else label, "")
        for label in table.index
    ]
    if not any(column):
        return table
    return table.set_index(pd.Index(column, dtype=object, name=heading), append=True)


class Figure(NamedTuple):
    """A figure that is drawn only when a writer reaches it. `draw` takes `ax=`."""

    caption: str
    draw: Callable[..., Any]
    inches: tuple[float, float] = (6, 4.5)
    of_individuals: bool = False
    """Whether it shows the rows of the data. If so, `draw` also takes `labels=`."""


def names_individuals(note: Message) -> bool:
    """Say whether a note lists rows of the data."""
    return note.code in _LISTS_OF_ROWS


def list_figure_size(variables: Sized, line_height: float = 0.16) -> tuple[float, float]:
    """Return the size in inches of a figure that gives a line to each variable that it shows."""
    return 6, max(3, 1.2 + line_height * min(len(variables), MOST_LISTED))


@dataclass(frozen=True)
class Report:
    """Everything that a result has to say. Making one builds no large table and draws nothing."""

    title: str
    tables: Sequence[Table]
    """These are exported. The first is the main one."""
    settings: Mapping[str, str | float] = field(default_factory=dict)
    """An export states all of these, so that the analysis can be repeated."""
    notes: Sequence[Message] = ()
    figures: Callable[[Any], Sequence[Figure]] = lambda color: ()
    """This takes the `color` of `export`, and may import matplotlib."""

    subtitle: Sequence[str] = ()
    """A summary prints these lines in place of the settings."""
    summary_tables: Sequence[Table] | None = None
    """A summary prints these, or by default all the tables."""
    summary_size: tuple[int, int] = (20, 8)
    """A summary cuts each table to this many rows and columns."""

    individuals_in_html: bool = True
    """Whether the HTML report shows the rows of the data, unless `export` is told."""
    descriptions: Descriptions = field(default_factory=dict)
    """These go beside the names, in the tables whose rows are variables."""
    formats: Mapping[str, Callable[[Path], dict[Path, Callable[[Path], None]]]] = field(
        default_factory=dict
    )
    """The result's own formats, by suffix. Each names its files for a path, with their writers."""

    def described(self, tables: Sequence[Table], width: int, heading: str | None) -> list[Table]:
        """Give these tables the variables' descriptions, of at most `width` characters."""
        texts = shorten(self.descriptions, width)
        return [
            table._replace(source=partial(_with_descriptions, table.source, texts, heading))
            if texts and table.of_variables
            else table
            for table in tables
        ]

    def without_individuals(self) -> Self:
        """Leave out the rows. A plot of them stays, without labels, if it is given groups."""

        def figures(color: Any) -> list[Figure]:
            return [
                figure._replace(draw=partial(figure.draw, labels=0))
                if figure.of_individuals
                else figure
                for figure in self.figures(color)
                if color is not None or not figure.of_individuals
            ]

        tables = [table for table in self.tables if not table.of_individuals]
        notes = [note for note in self.notes if not names_individuals(note)]
        return replace(self, tables=tables, notes=notes, figures=figures)

    def settings_table(self) -> Table:
        """Lay out the title, the settings and the notes as a table."""
        lines = [("Analysis", self.title), *self.settings.items()]
        lines += [("Note", str(note)) for note in self.notes]
        table = pd.DataFrame(lines, columns=["setting", "value"]).set_index("setting")
        return Table("Settings", lambda: table)
