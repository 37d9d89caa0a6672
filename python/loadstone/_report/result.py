"""The base class of every result."""

from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

from loadstone._base import InputError
from loadstone._base.files import checked_path
from loadstone._report.export import ONNX, export_graph, export_report
from loadstone._report.report import Report
from loadstone._report.summary import Summary, as_notebook_html, as_text


class ScoringOptions(TypedDict, total=False):
    """The options of `transform` that an ONNX file can have built in."""

    whiten: bool
    dtype: Any
    missing: Any
    correct_shrinkage: bool


class Result:
    """A subclass describes itself in `_report`, and can then be printed and exported."""

    def _report(self) -> Report:
        raise NotImplementedError

    def _onnx(self, notes: Sequence[str], **scoring: Unpack[ScoringOptions]) -> bytes:
        kind = type(self).__name__
        raise InputError(f"an ONNX file scores rows, so it needs a fitted model, not this {kind}")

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
        **scoring: Unpack[ScoringOptions],
    ) -> list[Path]:
        """Write the result to a file. If that fails, existing files stay as they were.

        Parameters
        ----------
        path : str or Path
            Its suffix chooses the format. ``.xlsx`` is a workbook with a sheet for each table.
            ``.csv`` and ``.tsv`` hold the main table, and the others go beside it, as
            ``<stem>-<table>.csv``. ``.html`` is a self-contained report with the plots.
            ``.onnx`` is a graph that does a fitted model's `transform`. A PCA of `Genotypes` also
            takes ``.eigenvec``, and writes an ``.eigenval`` file beside it.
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
        **scoring
            For ``.onnx`` only: `whiten`, `missing` and `correct_shrinkage`, as for `transform`,
            and `dtype`, which is the type of the graph's input and output, by default float64.

        Returns
        -------
        list of Path
            The files written, `path` first.

        Raises
        ------
        OSError
            If a file cannot be written.
        """
        if unknown := sorted(scoring.keys() - ScoringOptions.__optional_keys__):
            raise TypeError(f"export() got an unexpected keyword argument {unknown[0]!r}")
        if (file := checked_path(path)).suffix.lower() == ONNX:
            return export_graph(partial(self._onnx, **scoring), file, notes, keep)
        if scoring:
            raise InputError(f"{next(iter(scoring))} is only for an export to {ONNX}")
        return export_report(self._report(), path, color, notes, keep, individuals)

    def __repr__(self) -> str:
        return as_text(self._report())

    def _repr_html_(self) -> str:
        return as_notebook_html(self._report())
