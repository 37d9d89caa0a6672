"""`Genotypes`: a PLINK 1 file set, or some of its samples and variants."""

import os
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import InputError, Labels, require_memory
from loadstone._base.files import checked_path
from loadstone._data.packed_calls import PackedCalls
from loadstone._data.plink_files import FileSet, read_fields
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

    def choose_columns(self, positions: NDArray[np.intp]) -> "FileCalls":
        """Keep some of the variants, without reading any."""
        flipped = np.flatnonzero(np.isin(positions, self.flipped))
        return replace(self, variants=self.variants[positions], flipped=flipped)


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
    """

    __module__ = "loadstone"

    def __init__(
        self, path: str | os.PathLike[str], *, samples: Chosen = None, variants: Chosen = None
    ) -> None:
        files = FileSet.open(path)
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
                samples = _listed_samples(checked_path(samples), self.samples)
            calls = replace(calls, samples=calls.samples[_chosen("sample", samples, self.index)])
        if variants is not None:
            if isinstance(variants, (str, os.PathLike)):
                variants = self.columns.isin(checked_path(variants).read_text("utf-8-sig").split())
            calls = calls.choose_columns(_chosen("variant", variants, self.columns))
        other = copy(self)
        other._calls = calls
        return other

    def to_frame(self) -> pd.DataFrame:
        """Return the counts as floats, with NaN for missing calls: 32 times the file's size."""
        n, p = self.shape
        require_memory(10.0 * n * p, "the genotypes as floats", "keep fewer samples or variants")
        return pd.DataFrame(self._calls.toarray(), self.index, self.columns, copy=False)

    def __repr__(self) -> str:
        n, p = self.shape
        return f"Genotypes({str(self._calls.files.stem)!r}: {n:,} samples, {p:,} variants)"


def _chosen(noun: str, selection: Any, labels: Labels) -> NDArray[np.intp]:
    positions = selected_positions(f"{noun}s", selection, labels, len(labels), noun)
    if not len(positions):
        raise InputError(f"none of the data's {noun}s is among the {noun}s to keep")
    return positions


def _listed_samples(path: Path, samples: pd.DataFrame) -> NDArray[np.bool_]:
    """Mark the samples of a file whose lines start with a family and an id, or hold only an id."""
    listed = read_fields(path, dtype=str)
    if listed.shape[1] == 1 or listed.iloc[0, 0] == "#IID":
        return (samples["id"].isin(listed[0]) | samples.index.isin(listed[0])).to_numpy()
    pairs = pd.MultiIndex.from_frame(samples[["family", "id"]])
    return pairs.isin(pd.MultiIndex.from_frame(listed[[0, 1]]))
