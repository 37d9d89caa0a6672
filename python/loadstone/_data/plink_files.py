"""Reads and checks the three files of a PLINK 1 file set."""

import csv
import errno
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import InputError, Labels, listing
from loadstone._base.files import checked_path

SUFFIXES = ".bed", ".bim", ".fam"
PLINK2_SUFFIXES = ".pgen", ".pvar", ".psam"

_MAGIC, _VARIANT_MAJOR = b"\x6c\x1b", 1
_BIM = {
    "chromosome": "category",
    "id": str,
    "centimorgans": np.float32,
    "position": np.int64,
    "allele_1": "category",
    "allele_2": "category",
}
_FAM = dict.fromkeys(["family", "id", "father", "mother", "sex", "phenotype"], str)


@dataclass(frozen=True, eq=False)
class FileSet:
    """The calls are mapped into memory, so the system reads them from disk as a pass needs them."""

    stem: Path
    calls: NDArray[np.uint8]
    samples: pd.DataFrame
    """The columns of the .fam file, by the samples' labels."""
    variants: pd.DataFrame
    """The chromosome, position and alleles, by the variants' names."""
    all_chromosomes: bool
    status: os.stat_result
    """That of the .bed file, when it was mapped."""

    @classmethod
    def open(cls, path: object, all_chromosomes: bool) -> "FileSet":
        """Open the files, given their stem or any one of them."""
        stem = _find_stem(checked_path(path))
        bed, bim, fam = (_beside(stem, suffix) for suffix in SUFFIXES)
        _check_header(bed)
        samples, variants = _read_samples(fam), _read_variants(bim)
        calls = _map_calls(bed, len(samples), len(variants))
        return cls(stem.absolute(), calls, samples, variants, all_chromosomes, bed.stat())

    def require_unchanged(self) -> None:
        """Refuse a file that was written over: its map has other calls, or crashes when read."""
        bed, then = _beside(self.stem, ".bed"), self.status
        # A file that was deleted, or replaced by another, is still whole in the map.
        is_same = bed.exists() and os.path.samestat(now := bed.stat(), then)
        if is_same and (now.st_size, now.st_mtime_ns) != (then.st_size, then.st_mtime_ns):
            raise InputError(f"{bed} has changed since it was opened; open it again")

    def is_haploid(self) -> NDArray[np.bool_]:
        """Mark the variants of X, Y and the mitochondria, unless all chromosomes are to count."""
        chromosomes: Any = self.variants["chromosome"].array
        names = [str(name).upper().removeprefix("CHR") for name in chromosomes.categories]
        is_human = not any(name.isdecimal() and int(name) > 26 for name in names)
        haploid = ["X", "Y", "M", "MT"] + ["23", "24", "26"] * is_human
        marks = np.array([name in haploid and not self.all_chromosomes for name in names])
        return np.asarray(marks[chromosomes.codes])

    def __reduce__(self) -> tuple[Any, ...]:
        self.require_unchanged()
        return _reopen, (self.stem, self.samples, self.variants, self.all_chromosomes)


def read_fields(path: Path, **options: Any) -> pd.DataFrame:
    """Read a file whose fields are separated by spaces or tabs, and are never quoted."""
    try:
        table: pd.DataFrame = pd.read_csv(
            path, sep=r"\s+", header=None, na_filter=False, quoting=csv.QUOTE_NONE, **options
        )
    except pd.errors.EmptyDataError:
        raise InputError(f"{path} is empty") from None
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is not in PLINK's format: {str(error).strip()}") from None
    return table


def _reopen(stem: Path, samples: pd.DataFrame, variants: pd.DataFrame, everything: bool) -> FileSet:
    calls = _map_calls(bed := _beside(stem, ".bed"), len(samples), len(variants))
    return FileSet(stem, calls, samples, variants, everything, bed.stat())


def _beside(stem: Path, suffix: str) -> Path:
    return Path(f"{stem}{suffix}")  # `with_suffix` would cut a stem such as "study.qc".


def _find_stem(path: Path) -> Path:
    has_suffix = path.suffix in SUFFIXES + PLINK2_SUFFIXES and not _beside(path, ".bed").exists()
    stem = path.with_suffix("") if has_suffix else path
    absent = [file for suffix in SUFFIXES if not (file := _beside(stem, suffix)).is_file()]
    if (has_suffix and path.suffix in PLINK2_SUFFIXES) or (
        absent and _beside(stem, ".pgen").exists()
    ):
        raise _plink2_error(stem)
    if absent:
        reason = f"{os.strerror(errno.ENOENT)} (genotypes need a .bed, a .bim and a .fam file)"
        raise FileNotFoundError(errno.ENOENT, reason, str(absent[0]))
    return stem


def _plink2_error(stem: Path) -> InputError:
    remedy = f"plink2 --pfile {stem} --make-bed --out {stem}"
    return InputError(f"{stem} is a PLINK 2 file set; convert it with: {remedy}")


def _check_header(bed: Path) -> None:
    with bed.open("rb") as file:
        header = file.read(3)
    if len(header) < 3:
        raise InputError(f"{bed} is truncated: it has {len(header)} bytes")
    if header[:2] != _MAGIC:
        raise InputError(f"{bed} is not a PLINK .bed file: it lacks the magic number 6c 1b")
    if header[2] > _VARIANT_MAJOR:
        raise _plink2_error(bed.with_suffix(""))
    if header[2] != _VARIANT_MAJOR:
        remedy = f"plink2 --bfile {bed.with_suffix('')} --make-bed --out NEW"
        raise InputError(f"{bed} is in the old sample-major mode; rewrite it with: {remedy}")


def _map_calls(bed: Path, n: int, p: int) -> NDArray[np.uint8]:
    width, size = (n + 3) // 4, bed.stat().st_size
    if size != (expected := 3 + width * p):
        cause = "is truncated, or disagrees" if size < expected else "disagrees"
        raise InputError(
            f"{bed} {cause} with its .bim or .fam file: it has {size:,} bytes, and the {p:,} "
            f"variants of the .bim by the {n:,} samples of the .fam take {expected:,}"
        )
    calls = np.asarray(np.memmap(bed, np.uint8, "r", 3, (p, width)))
    # A few lines lost from the .fam leave the size right, but put real calls in the padding, which
    # writers fill with one code throughout.
    if n % 4 and np.ptp(calls[:: max(1, p // 256), -1] >> n % 4 * 2):
        raise InputError(
            f"{bed} disagrees with its .fam file: it has calls for more than those {n:,} samples"
        )
    return calls


def _read_table(path: Path, types: dict[str, Any]) -> pd.DataFrame:
    if (width := read_fields(path, nrows=1, dtype=str).shape[1]) != len(types):
        raise InputError(f"{path} needs {len(types)} fields on a line, and has {width}")
    table = read_fields(path, names=list(types), dtype=types, low_memory=False)
    if (is_short := (table.iloc[:, -1] == "").to_numpy()).any():
        raise InputError(f"line {is_short.argmax() + 1:,} of {path} has too few fields")
    return table


def _read_samples(fam: Path) -> pd.DataFrame:
    table = _read_table(fam, _FAM)
    labels: Labels = pd.Index(table["id"])
    if not labels.is_unique:  # PLINK identifies a sample by its family too.
        labels = pd.Index(table["family"] + ":" + table["id"])
    if not labels.is_unique:
        repeated = listing(labels[labels.duplicated()].unique().tolist(), "sample")
        raise InputError(f"{fam} has the duplicate {repeated}; give each sample an id of its own")
    return table.set_axis(labels.rename(None))


def _read_variants(bim: Path) -> pd.DataFrame:
    table = _read_table(bim, _BIM)
    names = table.pop("id")
    if (is_unnamed := names == ".").any():
        # The alleles are sorted, so that a file which has them swapped gives the same name.
        chromosome, _, position, one, two = (c for _, c in table[is_unnamed].astype(str).items())
        alleles = (one + ":" + two).where(one < two, two + ":" + one)
        names = names.mask(is_unnamed, chromosome + ":" + position + ":" + alleles)
    return table.drop(columns="centimorgans").set_axis(pd.Index(names).rename(None))
