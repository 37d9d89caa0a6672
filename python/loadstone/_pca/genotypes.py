"""What a PCA does differently for genotypes: the variants that it uses, and their scales."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import Floats, InputError, Labels, call_core
from loadstone._data import Rows
from loadstone._data.genotype_reference import GenotypeReference
from loadstone._data.genotypes import calls_of
from loadstone._data.repacking import choose_variants, repacked_if_few
from loadstone._data.variant_matching import Alleles


class GenotypeFit(NamedTuple):
    """What a fit of genotypes knows beyond its numbers."""

    alleles: Alleles
    samples: Labels | None = None
    families: Labels | None = None
    ids: Labels | None = None
    """These three have an entry for each sample that was read, whether or not it was fitted."""
    monomorphic: int = 0
    uncalled: int = 0
    non_autosomal: int = 0
    """These count the variants that were left out."""
    scaled_by_frequency: bool = False
    source: GenotypeReference | None = None
    covariates: pd.DataFrame | None = None
    """These two give the fitted rows again. A loaded model has neither."""

    def remarks(self) -> Iterator[tuple[str, str]]:
        """Give the notes of a summary, with their codes."""
        if self.monomorphic or self.uncalled or self.non_autosomal:
            counts = f"{self.monomorphic:,} monomorphic, {self.uncalled:,} uncalled"
            if self.non_autosomal:
                counts += f", {self.non_autosomal:,} on X, Y or MT"
            yield "variants_left_out", f"Variants left out: {counts}."


def holds_genotypes(source: object) -> bool:
    """Say whether the checked input of an analysis is the calls of a file set."""
    return calls_of(source) is not None


def prepare_genotypes(
    rows: Rows, options: _core.PcaOptions, by_frequency: bool
) -> tuple[Rows, _core.PcaOptions, GenotypeFit]:
    """Leave out the variants that do not vary among the fitted samples, and scale the others."""
    calls = calls_of(rows)
    assert calls is not None
    preparation = options.preparation
    rows = rows._replace(panels=(packed := repacked_if_few(calls),))
    columns = _summarize(rows, preparation.row_weights, options.threads)
    is_called = columns.observed > 0
    frequency = np.where(is_called, columns.mean / 2, 0)
    varies, is_haploid = (frequency > 0) & (frequency < 1), calls.files.is_haploid()[calls.variants]
    is_wanted = ~is_haploid | is_haploid.all()  # A choice of only such variants is deliberate.
    if not len(kept := np.flatnonzero(varies & is_wanted)):
        raise InputError("every variant is monomorphic or uncalled in these samples")
    if len(kept) < rows.n_columns:
        assert rows.columns is not None
        rows = rows._replace(panels=(choose_variants(packed, kept),), columns=rows.columns[kept])
        for name in ("center", "scale", "column_weights"):
            if np.shape(values := getattr(preparation, name)) == frequency.shape:
                preparation = preparation._replace(**{name: values[kept]})
    by_frequency &= options.correlation is _core.CorrelationMethod.pearson
    if by_frequency:
        preparation = preparation._replace(scale=np.sqrt(2 * frequency * (1 - frequency))[kept])
    samples = calls.files.samples.take(calls.samples)
    known = GenotypeFit(
        Alleles.of_calls(choose_variants(calls, kept)),
        rows.row_labels,
        pd.Index(samples["family"]),
        pd.Index(samples["id"]),
        monomorphic=int((is_wanted & is_called & ~varies).sum()),
        uncalled=int((is_wanted & ~is_called).sum()),
        non_autosomal=int((~is_wanted).sum()),
        scaled_by_frequency=by_frequency,
        source=GenotypeReference.of(choose_variants(calls, kept)),
    )
    return rows, options._replace(preparation=preparation), known


def _summarize(rows: Rows, weights: Floats | None, threads: int) -> _core.ColumnSummaries:
    """Summarise the rows that have a part in the fit."""
    if weights is not None:
        rows, weights = rows.take(weights > 0), weights[weights > 0]
    weights = np.empty(0) if weights is None or np.ptp(weights) == 0 else weights / weights.max()
    return call_core(_core.summarize, rows, weights, threads)
