"""Where a fit's genotypes came from, so that a later analysis can read them again."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loadstone._base import InputError, Option
from loadstone._data.genotypes import FileCalls
from loadstone._data.plink_files import SUFFIXES, FileSet
from loadstone._data.repacking import repacked_if_few
from loadstone._data.rows import Rows


class GenotypeReference(NamedTuple):
    """It holds no calls and no open file, so a fit can outlive its files."""

    stem: Path
    stamps: list[tuple[int, int] | None]
    chosen: tuple[NDArray[np.intp], ...]
    """The `samples`, `variants` and `flipped` columns of the calls."""

    @classmethod
    def of(cls, calls: FileCalls) -> "GenotypeReference":
        """Refer to these calls, in the files as they are now."""
        stem = calls.files.stem
        return cls(stem, _stamps(stem), (calls.samples, calls.variants, calls.flipped))

    def read(self) -> Rows:
        """Open the files again, unless they have changed."""
        if None in self.stamps or _stamps(self.stem) != self.stamps:
            raise InputError(
                f"the files of {self.stem} have changed or gone since the fit; fit them again, "
                "or pass the fitted genotypes as ",
                Option("data"),
            )
        calls = FileCalls.of(FileSet.open(f"{self.stem}.bed", all_chromosomes=True), *self.chosen)
        return Rows((repacked_if_few(calls),), calls.shape[0])


def _stamps(stem: Path) -> list[tuple[int, int] | None]:
    """Return each file's size and time of modification, or None for one that is absent."""
    files = (Path(f"{stem}{suffix}") for suffix in SUFFIXES)
    return [(f.stat().st_size, f.stat().st_mtime_ns) if f.is_file() else None for f in files]
