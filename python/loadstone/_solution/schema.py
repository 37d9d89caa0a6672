"""The keys of a saved solution. `_archive.saving` says when they may change."""

from typing import Any

from loadstone import _core
from loadstone._archive import fields
from loadstone._archive.fields import (
    FLAG,
    MISSING_CODES,
    NUMBER,
    TEXT,
    WHOLE,
    floats,
    if_rows_saved,
    optional,
    record,
)
from loadstone._archive.labels import CATEGORIES, LABEL, labels
from loadstone._archive.regression import REGRESSION
from loadstone._archive.saving import MATRIX, MISSING_RULE, ROW_MODEL, SQUARE, VECTOR, SavedKind
from loadstone._base import Message
from loadstone._base.options import CONVENTIONS
from loadstone._data import Preprocessor
from loadstone._data.variant_matching import Alleles
from loadstone._rotation.rotated import Rotated
from loadstone._solution.identities import check_solution
from loadstone._solution.statistics import FitStatistics, StoredStatistics
from loadstone._solution.unrotated import Recipe, Unrotated

CORRELATION_METHOD = fields.member(_core.CorrelationMethod)
CATEGORY_TYPES = fields.mapping(LABEL, CATEGORIES)
DESCRIPTIONS = fields.mapping(LABEL, TEXT)
ALLELES = record(Alleles, counted=labels("p"), other=labels("p"))
_ROW_WEIGHTS = fields.row_weights(floats("given rows"))
# These numbers of bits hold the largest values that calls allow.
_SEED, _THREADS, _STARTS = fields.whole(64), fields.whole(13), fields.whole(20)


_TEXT_AND_CODE = fields.parts(text=TEXT, code=TEXT)


def _read_note(stored: Any, reader: Any) -> Message:
    text, code = _TEXT_AND_CODE.read(stored, reader)
    return Message(text, code=code)


def _read_names(stored: Any, reader: Any) -> tuple[str, ...]:
    names = tuple(fields.list_of(TEXT).read(stored, reader))
    if names:
        reader.check_size("k", len(names))
    if len(set(names)) < len(names):
        raise ValueError("two factors have the same name")
    return names


NOTE = fields.Field(
    lambda note, writer: _TEXT_AND_CODE.write((note, note.code), writer), _read_note
)
_NAMES = fields.Field(fields.list_of(TEXT).write, _read_names)

PCA_OPTIONS = record(
    lambda **values: _core.PcaOptions(fields.pop_into(_core.Preparation, values), **values),
    center=fields.or_bool(VECTOR).at("preparation.center"),
    scale=fields.or_bool(VECTOR).at("preparation.scale"),
    ddof=fields.FINITE.at("preparation.ddof"),
    missing=MISSING_RULE.at("preparation.missing"),
    components=WHOLE,
    variance_share=NUMBER,
    scores=FLAG,
    solver=fields.member(_core.Solver),
    threads=_THREADS,
    seed=_SEED,
    row_weights=_ROW_WEIGHTS.at("preparation.row_weights"),
    column_weights=optional(VECTOR).at("preparation.column_weights"),
)
_FACTOR_OPTIONS = record(
    _core.FactorOptions,
    factors=fields.count("k"),
    extraction=fields.member(_core.Extraction),
    convention=fields.member(_core.Convention),
    seed=_SEED,
    threads=_THREADS,
    max_iterations=fields.whole(20),
)


def _write_options(options: Any, writer: Any) -> Any:
    field = PCA_OPTIONS if isinstance(options, _core.PcaOptions) else _FACTOR_OPTIONS
    return field.write(options, writer)


def _read_options(stored: Any, reader: Any) -> Any:
    return (_FACTOR_OPTIONS if "factors" in stored else PCA_OPTIONS).read(stored, reader)


_RECIPE = record(
    lambda options, correlation, row_weights: Recipe(options, correlation),
    options=fields.Field(_write_options, _read_options),
    correlation=CORRELATION_METHOD,
    row_weights=_ROW_WEIGHTS,
)
_MOMENTS = optional(floats("k", "k", finite=False))
_BASIS = record(
    _core.ScoreBasis,
    method=fields.member(_core.ScoreMethod),
    weights=MATRIX,
    with_loadings=SQUARE,
    covariance=SQUARE,
    scores=if_rows_saved(floats("n", "k", finite=False)),
    with_factors=_MOMENTS,
    expected_covariance=_MOMENTS,
)
_PREPROCESSOR = record(
    Preprocessor,
    standardization=record(
        _core.Standardization, center=VECTOR, multiplier=VECTOR, offset=VECTOR, fill=VECTOR
    ),
    columns=optional(labels("p")),
    missing=MISSING_RULE,
    missing_value=MISSING_CODES.at("missing_codes"),
    categories=CATEGORY_TYPES,
    row_model=ROW_MODEL,
    alleles=optional(ALLELES),
    regression=REGRESSION,
)
# The statistics themselves are stored, because their correction needs the rows.
_STATISTICS = record(
    FitStatistics, values=fields.mapping(TEXT, NUMBER), notes=fields.list_of(NOTE, list)
)
STORED_STATISTICS = record(StoredStatistics, corrected=_STATISTICS, uncorrected=_STATISTICS)
_VARIABLES = fields.positions("p", into=lambda values: tuple(values.tolist()))

_UNROTATED = record(
    lambda **values: Unrotated(statistics=fields.pop_into(StoredStatistics, values), **values),
    kind=fields.one_of(["factors", "components"]),
    title=TEXT,
    loadings=MATRIX,
    variances=VECTOR,
    labels=optional(labels("p")),
    matrix=optional(floats("p", "p")),
    n_obs=optional(WHOLE),
    corrected_statistics=_STATISTICS.at("statistics.corrected"),
    published_statistics=_STATISTICS.at("statistics.uncorrected"),
    determinacy=SQUARE,
    basis=optional(_BASIS),
    intake=optional(_PREPROCESSOR).at("preprocessor"),
    recipe=_RECIPE,
    row_labels=if_rows_saved(labels("n")),
    converged=FLAG,
    heywood=_VARIABLES,
    dependent=_VARIABLES,
    smoothed=FLAG,
    doubts=fields.list_of(NOTE).at("warnings"),
    notes=fields.list_of(NOTE),
    descriptions=DESCRIPTIONS,
)
_ROTATION_OPTIONS = record(
    _core.RotationOptions,
    criterion=fields.member(_core.RotationMethod).at("method"),
    parameter=NUMBER,
    orthogonal=FLAG,
    normalize=FLAG,
    starts=_STARTS,
    target=optional(floats("p", "k", finite=False)),
    promax_variant=fields.member(_core.PromaxVariant),
    varimax_as_r=FLAG,
    sort_by_pattern=FLAG,
    unsorted_oblique=FLAG,
    seed=_SEED,
    threads=_THREADS,
)
_ROTATED = record(
    Rotated,
    loadings=MATRIX,
    matrix=SQUARE,
    factor_correlations=SQUARE,
    criterion=NUMBER,
    converged=FLAG,
    starts_at_best=WHOLE,
    description=TEXT,
    settings=optional(_ROTATION_OPTIONS).at("options"),
    names=_NAMES,
)

_CONVENTION = optional(fields.one_of(CONVENTIONS))
_PARTS = fields.parts(unrotated=_UNROTATED, rotated=_ROTATED, convention=_CONVENTION)

SAVED_SOLUTION = SavedKind("solution", _PARTS, check_solution)
