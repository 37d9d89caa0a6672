"""`Genotypes`: a PLINK 1 file set, or some of its samples and variants."""

import os
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Labels
from loadstone._base.files import checked_path
from loadstone._base.options import check_bool
from loadstone._data.cells import dense
from loadstone._data.packed_calls import PackedCalls
from loadstone._data.plink_files import FileSet, read_fields
from loadstone._data.repacking import choose_variants
from loadstone._data.rows import Rows
from loadstone._data.selection import Selection, selected_positions

Chosen: TypeAlias = Selection | os.PathLike[str] | None


@dataclass(frozen=True)
class FileCalls(PackedCalls):
    """Packed calls that know the files they are in, and so their alleles and families."""

    files: FileSet

    def __reduce__(self) -> tuple[Any, ...]:
        return FileCalls.of, (self.files, self.samples, self.variants, self.flipped)

    @classmethod
    def of(cls, files: FileSet, *chosen: NDArray[np.intp]) -> "FileCalls":
        """Take the `samples`, `variants` and `flipped` columns of a file set."""
        samples, variants, flipped = chosen
        return cls(files.calls, len(files.samples), samples, variants, flipped, files)


def calls_of(source: object) -> FileCalls | None:
    """Return the calls, if the checked input of an analysis is those of a file set."""
    panels = source.panels if isinstance(source, Rows) else ()
    return panels[0] if panels and isinstance(panels[0], FileCalls) else None


class Genotypes:
    """A PLINK 1 file set, read in place at two bits a call.

    The rows are samples, and the values count each variant's first allele. `loadstone.pca` divides
    them by √(2f(1 − f)) and imputes means, unless it is told otherwise.

    Parameters
    ----------
    path : str or Path
        The .bed, .bim or .fam file, or their common stem.
    samples, variants : list of labels, mask, or path, optional
        Those to keep. A path names a file as PLINK's `--keep` or `--extract` takes it, and as
        there, its entries that the data lacks are ignored.
    all_chromosomes : bool, default False
        As plink2 does, `pca` leaves out the X, Y and mitochondrial variants, which are 23, 24 and
        26 in a file that has no higher number. True keeps them.
    """

    __module__ = "loadstone"

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        samples: Chosen = None,
        variants: Chosen = None,
        all_chromosomes: bool = False,
    ) -> None:
        files = FileSet.open(path, check_bool("all_chromosomes", all_chromosomes))
        everything = (np.arange(count) for count in (len(files.samples), len(files.variants), 0))
        self._calls = FileCalls.of(files, *everything)
        self._calls = self.subset(samples, variants)._calls

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of samples and of variants."""
        return self._calls.shape

    @property
    def index(self) -> Labels:
        """The samples' ids, or "family:id" if the file's ids alone are not unique."""
        return self._calls.files.samples.index[self._calls.samples]

    @property
    def columns(self) -> Labels:
        """The variants' names. One that the file calls "." is "chromosome:position:alleles"."""
        return self._calls.files.variants.index[self._calls.variants]

    @property
    def samples(self) -> pd.DataFrame:
        """Each sample's `family`, `id`, `father`, `mother`, `sex` and `phenotype`, as text."""
        return self._calls.files.samples.take(self._calls.samples)

    @property
    def variants(self) -> pd.DataFrame:
        """Each variant's `chromosome`, `position`, `allele_1` (which is counted) and `allele_2`."""
        return self._calls.files.variants.take(self._calls.variants)

    def subset(self, samples: Chosen = None, variants: Chosen = None) -> "Genotypes":
        """Keep some samples or variants, given as to the constructor. No calls are copied."""
        calls = self._calls
        if samples is not None:
            if isinstance(samples, (str, os.PathLike)):
                samples = self._listed(checked_path(samples))
            calls = replace(calls, samples=calls.samples[_chosen("sample", samples, self.index)])
        if variants is not None:
            if isinstance(variants, (str, os.PathLike)):
                variants = self.columns.isin(_read_words(checked_path(variants)))
            calls = choose_variants(calls, _chosen("variant", variants, self.columns))
        other = copy(self)
        other._calls = calls
        return other

    def to_frame(self) -> pd.DataFrame:
        """Return the counts as floats, with NaN for missing calls: 32 times the file's size."""
        return pd.DataFrame(np.asarray(self), self.index, self.columns, copy=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        if copy is False:
            raise ValueError("packed genotypes cannot become an array without a copy")
        self._calls.files.require_unchanged()
        return np.asarray(dense(self._calls), dtype)

    def _listed(self, path: Path) -> NDArray[np.bool_]:
        """Mark the samples of a file whose lines start with a family and an id, or are an id."""
        listed, samples = read_fields(path, dtype=str), self.samples
        if listed.shape[1] == 1 or listed.iloc[0, 0] in ("#IID", "IID"):
            return (samples["id"].isin(listed[0]) | samples.index.isin(listed[0])).to_numpy()
        pairs = pd.MultiIndex.from_frame(samples[["family", "id"]])
        return pairs.isin(pd.MultiIndex.from_frame(listed[[0, 1]]))

    def __repr__(self) -> str:
        n, p = self.shape
        return f"Genotypes({str(self._calls.files.stem)!r}: {n:,} samples, {p:,} variants)"


def _chosen(noun: str, selection: Any, labels: Labels) -> NDArray[np.intp]:
    positions = selected_positions(f"{noun}s", selection, labels, len(labels), noun)
    if not len(positions):
        raise InputError(f"none of the data's {noun}s is among the {noun}s to keep")
    return positions


def _read_words(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", errors="replace").split()
