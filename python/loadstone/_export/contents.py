"""Gathers what a result exports: its settings, notes, tables and plots."""

from functools import partial
from typing import Any

import pandas as pd

import loadstone
from loadstone._export import settings
from loadstone._export.figures import plots_of
from loadstone._export.parts import Contents, Table
from loadstone._export.tables import tables_of
from loadstone._factor.solution import Solution
from loadstone._pca.result import PCAResult
from loadstone._summary import Printable


def contents_of(result: Printable, color: Any) -> Contents:
    """Gather what a result exports, without building its large tables."""
    summary = result.summary()
    title, *lines = summary._title.splitlines()
    stated: settings.Settings = {}
    if isinstance(result, PCAResult):
        stated = settings.of_pca(result)
    elif isinstance(result, Solution):
        stated = settings.of_solution(result)
    # A summary's further lines are settings where they read "Rotation: varimax".
    notes = []
    for line in lines:
        name, colon, value = line.partition(": ")
        if colon:
            stated[name] = value
        else:
            notes.append(line)
    stated["Software"] = f"loadstone {loadstone.__version__}"
    tables = tables_of(result) or [
        Table(name[:1].upper() + name[1:] or "Table", partial(pd.DataFrame, table))
        for name, table in summary._tables.items()
    ]
    return Contents(
        title, stated, [*notes, *summary._notes], tables, partial(plots_of, result, color)
    )
