"""Finds a fit's variants among other genotypes, by name and by alleles."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import InputError, Labels, Message, Series, listing
from loadstone._data.genotypes import FileCalls, calls_of
from loadstone._data.rows import Rows

# A variant is used if it has one of the first two outcomes.
_OUTCOMES = "matched", "swapped", "absent", "duplicate", "other alleles", "strand flip", "ambiguous"
_MATCHED, _SWAPPED, _ABSENT, _DUPLICATE, _OTHER, _STRAND_FLIP, _AMBIGUOUS = range(len(_OUTCOMES))
_REASONS = {
    _ABSENT: "absent",
    _DUPLICATE: "with duplicate names",
    _OTHER: "with other alleles",
    _STRAND_FLIP: "on the other strand",
    _AMBIGUOUS: "A/T or C/G, whose strand is then unknown",
}

# An allele's code is its place here, or a later one. PLINK writes 0 for an allele that no sample
# has. The complement of the base with code c has the code 5 − c.
_KNOWN = pd.Index(["0", "A", "C", "G", "T"])

Codes = NDArray[np.intp]


class Alleles(NamedTuple):
    """The allele that each column counts, and its other allele."""

    counted: Labels
    other: Labels

    @classmethod
    def of(cls, rows: Rows) -> Self | None:
        """Return the alleles, if the rows are the calls of a file set."""
        return None if (calls := calls_of(rows)) is None else cls.of_calls(calls)

    @classmethod
    def of_calls(cls, calls: FileCalls) -> Self:
        """Return the alleles of calls that are as the file has them."""
        table = calls.files.variants
        return cls(*(pd.Index(table[f"allele_{i}"].array.take(calls.variants)) for i in (1, 2)))


class Matching(NamedTuple):
    """What became of each of a fit's variants."""

    names: Labels
    outcomes: Codes
    positions: Codes
    """The column of the other genotypes, for a variant that is used."""

    def as_series(self) -> Series:
        """Put the outcomes in words."""
        words = pd.Categorical.from_codes(self.outcomes, pd.Index(_OUTCOMES))
        return pd.Series(words, self.names.view(), name="match")

    def warnings(self) -> list[Message]:
        """Count the variants that are not used, by their reason."""
        if not (is_unused := self.outcomes > _SWAPPED).any():
            return []
        text = (
            f"{is_unused.sum():,} of the fit's {len(is_unused):,} variants do not match, and count "
            f"as missing: {self._reasons()}."
        )
        return [Message(text, code="unmatched_variants")]

    def applied_to(self, rows: Rows) -> Rows:
        """Give the other genotypes the fit's columns, without reading a call."""
        if not (is_used := self.outcomes <= _SWAPPED).any():
            raise InputError(f"none of the fit's variants matches: {self._reasons()}")
        calls = calls_of(rows)
        assert calls is not None
        variants = np.where(is_used, calls.variants[self.positions], -1)
        flipped = np.flatnonzero(self.outcomes == _SWAPPED)
        panel = FileCalls.of(calls.files, calls.samples, variants, flipped)
        return rows._replace(panels=(panel,), columns=self.names)

    def _reasons(self) -> str:
        names = {code: self.names[self.outcomes == code] for code in _REASONS}
        return "; ".join(
            f"{len(some):,} {_REASONS[code]} ({listing(some.tolist(), 'variant')})"
            for code, some in names.items()
            if len(some)
        )


def match_variants(names: Labels, alleles: Alleles, rows: Rows) -> Matching:
    """Look for the variants that have these names and alleles among the columns of genotypes."""
    theirs = Alleles.of(rows)
    if theirs is None or rows.columns is None:
        raise InputError("variants can be matched only in Genotypes")
    a, b, all_c, all_d = _encode(*alleles, *theirs)
    if names.equals(rows.columns):
        positions = np.arange(len(names))
    else:
        positions = _locate(names, (a, b), rows.columns, (all_c, all_d))
    c, d = all_c[positions], all_d[positions]
    same, swapped = _agree(a, b, c, d), _agree(a, b, d, c)
    c, d = _complement(c), _complement(d)
    is_flip = _agree(a, b, c, d) | _agree(a, b, d, c)
    cases = [positions == -1, positions == -2, same, swapped, is_flip]
    outcomes = np.select(cases, [_ABSENT, _DUPLICATE, _MATCHED, _SWAPPED, _STRAND_FLIP], _OTHER)
    # For A/T and C/G a flip of strand looks like a swap. They are trusted if no other is flipped.
    if (outcomes == _STRAND_FLIP).any():
        outcomes[(outcomes <= _SWAPPED) & (a == _complement(b))] = _AMBIGUOUS
    return Matching(names, outcomes, np.maximum(positions, 0))


def _encode(*columns: Labels) -> list[Codes]:
    """Give each allele a code, whatever its case."""
    factorized = [column.factorize() for column in columns]
    texts = [pd.Index([str(text).upper() for text in unique]) for _, unique in factorized]
    texts = [unique.where(unique != ".", "0") for unique in texts]
    known = _KNOWN.append(texts).unique()
    return [known.get_indexer(t)[codes] for t, (codes, _) in zip(texts, factorized, strict=True)]


def _complement(codes: Codes) -> Codes:
    return np.where((codes > 0) & (codes < 5), 5 - codes, codes)


def _agree(a: Codes, b: Codes, c: Codes, d: Codes) -> NDArray[np.bool_]:
    """Say where c/d is a/b. Either c or d may be the allele that no sample has."""
    return np.asarray(((c == a) & ((d == b) | (d == 0))) | ((c == 0) & (d == b)))


def _locate(
    names: Labels, alleles: tuple[Codes, Codes], others: Labels, theirs: tuple[Codes, Codes]
) -> Codes:
    """Find each name among the others. One that is absent gets −1, and one that is unclear −2."""
    p, ids = len(names), names.append(others).factorize()[0]
    ours, found = (np.bincount(part, minlength=len(ids))[ids] for part in (ids[:p], ids[p:]))
    # The alleles can tell apart variants of one name, as those of a site with several are.
    keys = ids.copy()
    if (repeats := (ours > 1) | (found > 1)).any():
        pairs = np.sort(np.hstack([alleles, theirs])[:, repeats], axis=0)
        triples = np.vstack([ids[repeats], pairs])
        keys[repeats] = len(ids) + np.unique(triples, axis=1, return_inverse=True)[1].ravel()
    counts = [np.bincount(part, minlength=2 * len(ids))[keys[:p]] for part in (keys[:p], keys[p:])]
    columns = np.zeros(2 * len(ids), np.intp)
    columns[keys[p:]] = np.arange(len(others))
    is_clear = (counts[0] == 1) & (counts[1] == 1)
    return np.where(is_clear, columns[keys[:p]], np.where(found[:p] == 0, -1, -2))
