"""Recognises columns that label or annotate the rows, and are not measurements."""

import re

import numpy as np
import pandas as pd

from loadstone._base import Message, Option, listing
from loadstone._readers.options import ReadOptions, advise
from loadstone._readers.spelling import MISSING, is_number, to_number
from loadstone._readers.table import RawTable

_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?(id|entrez.*)|pid|seqn|(gene|probe|subj(ect)?|participant|respondent|patient"
    r"|sample|case|record|response|user|student)[ _.-]?(id|no\.?|nr|num|number)?)|.*[a-z]I[Dd]"
)
# Aligners, counters and annotation packages write these beside the samples.
_OF_GENES = re.compile(
    r"((gene|transcript|tx|exon|effective|eff)[ _.]?)?(chr|chrom|chromosome(_name)?|seqnames?"
    r"|strand|(start|end|stop)([ _.]?pos(ition)?)?|position|length|width|gc[ _.]?content)",
    re.IGNORECASE,
)
UNASSIGNED_READS = re.compile(r"__[a-zA-Z_]+|N_(unmapped|multimapping|noFeature|ambiguous)")
"""HTSeq and STAR count, in rows with these names, the reads that belong to no gene."""

_OF_QUALTRICS = {
    *("StartDate", "EndDate", "Status", "IPAddress", "Progress", "Duration (in seconds)"),
    *("Duration__in_seconds_", "Finished", "RecordedDate", "ResponseId", "RecipientLastName"),
    *("RecipientFirstName", "RecipientEmail", "ExternalReference", "LocationLatitude"),
    *("LocationLongitude", "DistributionChannel", "UserLanguage", "Q_RecaptchaScore"),
}


def find_labels(table: RawTable, options: ReadOptions) -> str | None:
    """Find the row labels: a first column with no heading or of unique text. 007 is text."""
    name = table.names[0]
    if name in table.unnamed:
        return name
    if "ResponseId" in table.names and name in _OF_QUALTRICS:
        return "ResponseId"
    if table.cells[name].dtype.kind in "biuf":
        return name if options.transpose and _IDENTIFIER.fullmatch(name) else None
    labels = table.text(name)
    if not (options.transpose or options.matrix or labels[labels != ""].is_unique):
        return None
    sample = labels.head(1000)
    sample = sample[~sample.isin([*MISSING, *options.na])]
    words = sum(to_number(text, ".") is None and not is_number(text) for text in sample)
    return name if words > len(sample) / 2 or sample.str.fullmatch(r"0\d+").any() else None


def find_annotation(table: RawTable, names: list[str], options: ReadOptions) -> list[str]:
    """Find the columns that are surely annotation: Qualtrics' own, and what cannot be a sample."""
    if options.transpose:
        return [name for name in names if _OF_GENES.fullmatch(name) or _IDENTIFIER.fullmatch(name)]
    telling = _OF_QUALTRICS.intersection(table.names) - {"StartDate", "EndDate", "Status"}
    return [name for name in names if name in _OF_QUALTRICS] if len(telling) > 2 else []


def point_out(table: RawTable, numbers: pd.DataFrame) -> list[str]:
    """Name the columns of numbers that may be identifiers or annotation."""
    names, notes = numbers.columns.tolist(), list[str]()
    suspects = [name for name in names if name == names[0] or _IDENTIFIER.fullmatch(name)]
    if suspects := [name for name in suspects[:20] if _seems_identifier(numbers, name)]:
        remedy = advise("labels", suspects[0]), " or ", advise("exclude", suspects), "."
        problem = f"What looks like an identifier is among the data, in {listing(suspects)}; see "
        notes.append(Message(problem, *remedy, code="check"))
    has_positions = {"start", "end"} <= {name.lower() for name in table.names}
    if has_positions and (of_genes := [name for name in names if _OF_GENES.fullmatch(name)]):
        problem = (
            f"What looks like the annotation of genes is among the data, in {listing(of_genes)}"
        )
        options_to_see = "; see ", Option("transpose"), " and ", Option("exclude"), "."
        notes.append(Message(problem, *options_to_see, code="check"))
    return notes


def _seems_identifier(numbers: pd.DataFrame, name: str) -> bool:
    values = numbers[name].dropna().to_numpy(np.float64)
    if not (np.isfinite(values).all() and (values == values.round()).all()):
        return False
    if _IDENTIFIER.fullmatch(name):  # A "response" with few values is no identifier.
        return name.lower().endswith("id") or len(np.unique(values)) > len(values) / 2
    return len(values) > 9 and bool((np.diff(values) > 0).all())
