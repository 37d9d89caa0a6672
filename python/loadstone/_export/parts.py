"""What an export is made of, whatever its format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from loadstone._types import Series


class Table(NamedTuple):
    """A table that is built only when a writer reaches it."""

    name: str
    """At most 31 characters, since it names a sheet."""
    source: Callable[[], pd.DataFrame | Series]
    meaning: str = ""
    in_report: bool = True
    in_workbook: bool = True

    def build(self) -> pd.DataFrame:
        """Make the table, with one line of headings."""
        table = pd.DataFrame(self.source())
        if table.columns.nlevels > 1:
            table.columns = pd.Index([" / ".join(map(str, parts)) for parts in table.columns])
        return table


class Plot(NamedTuple):
    """A figure of the report. `draw` takes `ax=`."""

    caption: str
    draw: Callable[..., Any]
    inches: tuple[float, float] = (6, 4.5)


@dataclass
class Contents:
    """Everything that a result exports. The first table is its main one."""

    title: str
    settings: dict[str, str | float]
    notes: list[str]
    tables: list[Table]
    plots: Callable[[], list[Plot]]
    """Called only for a report, since it needs matplotlib."""

    def settings_table(self) -> Table:
        """Lay out the title, the settings and the notes as a table."""
        lines = [("Analysis", self.title), *self.settings.items()]
        lines += [("Note", note) for note in self.notes]
        table = pd.DataFrame(lines, columns=["setting", "value"]).set_index("setting")
        return Table("Settings", lambda: table)
