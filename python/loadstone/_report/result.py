"""The base class of every result."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from loadstone._report.export import export_report
from loadstone._report.report import Report
from loadstone._report.summary import Summary, as_notebook_html, as_text


class Result:
    """A subclass describes itself in `_report`, and can then be printed and exported."""

    def _report(self) -> Report:
        raise NotImplementedError

    def summary(self) -> Summary:
        """Describe the result and its settings, for printing."""
        return Summary(self._report())

    def export(
        self,
        path: str | PathLike[str],
        *,
        color: Any = None,
        notes: Iterable[str] = (),
        keep: Iterable[str | PathLike[str]] = (),
        individuals: bool | None = None,
    ) -> list[Path]:
        """Write the result to a file. If that fails, existing files stay as they were.

        Parameters
        ----------
        path : str or Path
            Its suffix chooses the format. ``.xlsx`` is a workbook with a sheet for each table.
            ``.csv`` and ``.tsv`` hold the main table, and the others go beside it, as
            ``<stem>-<table>.csv``. ``.html`` is a self-contained report with the plots. A PCA of
            `Genotypes` also takes ``.eigenvec``, and writes an ``.eigenval`` file beside it.
        color : optional
            A group for each row, which colours the rows in the report's plots. A Series or a
            mapping is matched by name.
        notes : sequence of str, optional
            Lines to add to the settings, such as where the data came from.
        keep : sequence of paths, optional
            Files that must not be overwritten, such as the data's.
        individuals : bool, optional
            Whether to write a fit's rows: their labels, their scores, and the plots of them. By
            default a `Solution`'s HTML report leaves them out, and every other export has them.

        Returns
        -------
        list of Path
            The files written, `path` first.

        Raises
        ------
        OSError
            If a file cannot be written.
        """
        return export_report(self._report(), path, color, notes, keep, individuals)

    def __repr__(self) -> str:
        return as_text(self._report())

    def _repr_html_(self) -> str:
        return as_notebook_html(self._report())
