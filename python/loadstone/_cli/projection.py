"""`loadstone pca --project`: a fit of genotypes, with other samples placed on its components."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from loadstone._data.genotypes import Genotypes
from loadstone._pca.eigenvec import eigenvec_files, write_eigenvec
from loadstone._pca.result import PCAResult
from loadstone._report import Report, Result, Table
from loadstone._report.report import Figure

_CAPTION = "By least squares on each sample's called variants, and corrected for shrinkage."


class Projected(Result):
    """It reports as the fit does, with one more table, figure and .eigenvec file."""

    def __init__(self, fit: PCAResult, other: Genotypes, threads: int | None) -> None:
        self._fit, self._samples = fit, other.samples
        self._scores = fit.transform(other, correct_shrinkage=True, threads=threads)

    def _report(self) -> Report:
        report = self._fit._report()
        table = Table("Projected scores", lambda: self._scores, _CAPTION, of_individuals=True)
        return replace(
            report,
            tables=[*report.tables, table],
            summary_tables=[*(report.summary_tables or ()), table],
            figures=lambda color: [*report.figures(color), *self._figures(color)],
            formats={**report.formats, ".eigenvec": self._eigenvec_files},
        )

    def _figures(self, color: Any) -> Sequence[Figure]:
        if self._fit.n_components < 2:
            return []
        draw = partial(self._fit.plot.rows, color=color, projected=self._scores)
        caption = "The projected samples among the fitted ones."
        return [Figure(caption, draw, (6, 6), of_individuals=True)]

    def _eigenvec_files(self, path: Path) -> dict[Path, Callable[[Path], None]]:
        model = self._fit._model
        write = partial(write_eigenvec, model, self._samples, self._scores.to_numpy())
        return eigenvec_files(model, path) | {path.with_suffix(".projected.eigenvec"): write}
