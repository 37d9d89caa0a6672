"""What a PCA does differently for genotypes: the variants that it uses, and their scales."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import Floats, InputError, Labels, call_core
from loadstone._data import Rows
from loadstone._data.genotypes import FileCalls
from loadstone._data.repacking import repacked_if_few


class GenotypeFit(NamedTuple):
    """What a fit of genotypes knows beyond its numbers."""

    counted_alleles: Labels
    other_alleles: Labels
    """These two have an entry for each of the fit's columns."""
    samples: Labels | None
    families: Labels | None
    ids: Labels | None
    """These three have an entry for each sample that was read, whether or not it was fitted."""
    monomorphic: int
    uncalled: int
    """These count the variants that were left out."""
    scaled_by_frequency: bool

    def remarks(self) -> Iterator[tuple[str, str]]:
        """Give the notes of a summary, with their codes."""
        if self.monomorphic or self.uncalled:
            counts = f"{self.monomorphic:,} monomorphic and {self.uncalled:,} uncalled"
            yield "variants_left_out", f"Variants left out: {counts}."


def holds_genotypes(source: object) -> bool:
    """Say whether the checked input of an analysis is the calls of a file set."""
    return isinstance(source, Rows) and any(isinstance(p, FileCalls) for p in source.panels[:1])


def prepare_genotypes(
    rows: Rows, options: _core.PcaOptions, by_frequency: bool
) -> tuple[Rows, _core.PcaOptions, GenotypeFit]:
    """Leave out the variants that do not vary among the fitted samples, and scale the others."""
    calls: Any = rows.panels[0]
    preparation = options.preparation
    rows = rows._replace(panels=(packed := repacked_if_few(calls),))
    columns = _summarize(rows, preparation.row_weights, options.threads)
    is_called = columns.observed > 0
    frequency = np.where(is_called, columns.mean / 2, 0)
    if not len(kept := np.flatnonzero((frequency > 0) & (frequency < 1))):
        raise InputError("every variant is monomorphic or uncalled in these samples")
    if len(kept) < rows.n_columns:
        assert rows.columns is not None
        flipped = np.flatnonzero(np.isin(kept, packed.flipped))
        packed = replace(packed, variants=packed.variants[kept], flipped=flipped)
        rows = rows._replace(panels=(packed,), columns=rows.columns[kept])
        for name in ("center", "scale", "column_weights"):
            if np.shape(values := getattr(preparation, name)) == frequency.shape:
                preparation = preparation._replace(**{name: values[kept]})
    if by_frequency:
        preparation = preparation._replace(scale=np.sqrt(2 * frequency * (1 - frequency))[kept])
    variants = calls.files.variants.take(calls.variants[kept])
    samples = calls.files.samples.take(calls.samples)
    known = GenotypeFit(
        pd.Index(variants["allele_1"]),
        pd.Index(variants["allele_2"]),
        rows.row_labels,
        pd.Index(samples["family"]),
        pd.Index(samples["id"]),
        monomorphic=int(is_called.sum()) - len(kept),
        uncalled=int((~is_called).sum()),
        scaled_by_frequency=by_frequency,
    )
    return rows, options._replace(preparation=preparation), known


def _summarize(rows: Rows, weights: Floats | None, threads: int) -> _core.ColumnSummaries:
    """Summarise the rows that have a part in the fit."""
    if weights is not None:
        rows, weights = rows.take(weights > 0), weights[weights > 0]
    weights = np.empty(0) if weights is None or np.ptp(weights) == 0 else weights / weights.max()
    return call_core(_core.summarize, rows, weights, threads)
