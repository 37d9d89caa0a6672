"""Writes a saved model: its manifest, and the document that its kind's schema describes."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from loadstone import _core
from loadstone._archive.container import CHECKSUMS, MANIFEST, Reader, Writer
from loadstone._archive.fields import (
    MISSING_CODES,
    TEXT,
    Field,
    floats,
    list_of,
    member,
    optional,
    record,
)
from loadstone._archive.identities import require, require_equal
from loadstone._base import Floats, Labels
from loadstone._base.files import checked_path, replacing
from loadstone._base.version import VERSION
from loadstone._data import Preprocessor

FORMAT = 3
"""Files of every released format must open for ever. To change what a key means, or to add one that
an old file cannot do without, raise this number and migrate the old documents in `_load.py`."""

DOCUMENT = "model.json"

# The dimensions of arrays are named: p variables, k components or factors, and n rows.
VECTOR, MATRIX, SQUARE = floats("p"), floats("p", "k"), floats("k", "k")
MISSING_RULE = member(_core.Missing)
ROW_MODEL = optional(record(_core.RowModel, loadings=MATRIX, noise=VECTOR))


class ScoreWeights(NamedTuple):
    """All that is needed to score rows. The manifest has it, for a reader that wants no more."""

    preprocessor: Preprocessor
    weights: Floats
    labels: Labels


_SCORING = record(
    dict,
    columns=optional(list_of(TEXT)).at("preprocessor.columns"),
    scores=list_of(TEXT).at("labels"),
    missing=MISSING_RULE.at("preprocessor.missing"),
    missing_value=MISSING_CODES.at("preprocessor.missing_codes"),
    center=VECTOR.at("preprocessor.standardization.center"),
    multiplier=VECTOR.at("preprocessor.standardization.multiplier"),
    offset=VECTOR.at("preprocessor.standardization.offset"),
    fill=VECTOR.at("preprocessor.standardization.fill"),
    weights=MATRIX,
    row_model=ROW_MODEL.at("preprocessor.row_model"),
)


def check_scoring(stored: Any, reader: Reader, scoring: ScoreWeights | None) -> None:
    """Check that the manifest, which is all that other readers use, scores as the model does."""
    require((stored is None) == (scoring is None), "its manifest and its model disagree")
    if scoring is None:
        return
    saved, (preprocessor, weights, labels) = _SCORING.read(stored, reader), scoring
    for name, values in {"weights": weights, **preprocessor.standardization._asdict()}.items():
        require_equal(saved[name], values, f"manifest's and model's {name}", 1e-6)
    row_models = saved["row_model"] or (), preprocessor.row_model or ()
    for ours, theirs in zip(*row_models, strict=True):
        require_equal(ours, theirs, "two models of a row", 1e-6)
    rules = preprocessor.missing, preprocessor.missing_codes
    require((saved["missing"], saved["missing_codes"]) == rules, "its missing values disagree")
    for names, index in (saved["labels"], labels), (saved["columns"], preprocessor.columns):
        # The text of any other type of label depends on the versions of NumPy and pandas.
        pairs = zip(names or (), () if index is None else index.tolist(), strict=True)
        are_equal = all(name == str(label) for name, label in pairs if type(label) in (str, int))
        require(are_equal, "its manifest's and model's names disagree")


class SavedKind(NamedTuple):
    """A kind of model. Its schema describes the arguments of its class's constructor."""

    name: str
    schema: Field
    check: Callable[..., None]
    """This takes the same arguments, and raises ValueError if they cannot be those of one fit."""


def save_model(
    path: object, kind: SavedKind, parts: Sequence[Any], scoring: ScoreWeights | None, rows: bool
) -> None:
    """Write a model, whole or not at all. `rows` says whether to keep what belongs to its rows."""
    writer = Writer(rows)
    with replacing(checked_path(path)) as temporary:
        document = kind.schema.write(parts, writer)
        manifest = {
            "format": "loadstone",
            "version": FORMAT,
            "kind": kind.name,
            "writer": VERSION,
            "checksums": CHECKSUMS,
            "scoring": optional(_SCORING).write(scoring, writer),
        }
        with temporary.open("wb") as file:
            writer.write(file, {MANIFEST: manifest, DOCUMENT: document})
            file.flush()
            os.fsync(file.fileno())
