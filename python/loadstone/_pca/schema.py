"""The keys of a saved PCA. `_archive.saving` says when they may change.

Beside p, k and n, its dimensions are s, the rows that have scores, and the supplementary counts.
"""

from functools import partial
from typing import Any

import numpy as np

from loadstone import _core
from loadstone._archive import fields
from loadstone._archive.fields import (
    FINITE,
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
from loadstone._archive.labels import MEMBERSHIP, labels
from loadstone._archive.regression import REGRESSION
from loadstone._archive.saving import MATRIX, MISSING_RULE, VECTOR, SavedKind
from loadstone._pca.effective_dof import EffectiveDof
from loadstone._pca.genotypes import GenotypeFit
from loadstone._pca.identities import check_pca
from loadstone._pca.jackknife import Calibration
from loadstone._pca.model import Model
from loadstone._pca.removal import Removal, RemovedRows
from loadstone._pca.supplement import Categories, Projection, Supplement
from loadstone._solution.schema import (
    ALLELES,
    CATEGORY_TYPES,
    CORRELATION_METHOD,
    DESCRIPTIONS,
    NOTE,
    PCA_OPTIONS,
    STORED_STATISTICS,
)

# These arrays have NaN for what is undefined, such as the scores of an incomplete row.
_gapped = partial(floats, finite=False)


def _projection(n: str) -> fields.Field:
    return record(Projection, labels=labels(n), coordinates=_gapped(n, "k"), lengths=_gapped(n))


_CATEGORIES = record(
    Categories,
    centers=_projection("categories"),
    shares=floats("categories"),
    membership=MEMBERSHIP,
    owners=fields.positions("groupings", "categories").at("variable_codes"),
    variances=_gapped("k"),
    n_obs=WHOLE,
)
_EFFECTIVE_DOF = record(
    EffectiveDof,
    components=_gapped("k"),
    variables=_gapped("variables"),
    categories=_gapped("categories"),
    groups=_gapped("groupings"),
    between=_gapped("groupings"),
)
_SUPPLEMENT = record(
    Supplement,
    rows=if_rows_saved(_projection("rows")),
    variables=optional(_projection("variables")),
    variable_counts=optional(floats("variables")),
    categories=optional(_CATEGORIES),
    worth=optional(_EFFECTIVE_DOF).at("effective_dof"),
    tested=optional(_gapped("variables", "k")).at("observed_r2"),
)


def _build_model(centering: str, scaling: str, options: _core.PcaOptions, **values: Any) -> Model:
    """Assemble a model. The file's `centering` and `scaling` only repeat what its options say."""
    ddof, missing = values.pop("ddof"), values.pop("missing")
    preparation = options.preparation._replace(ddof=ddof, missing=missing)
    options = options._replace(preparation=preparation, correlation=values.pop("correlation"))
    weights = preparation.column_weights
    values["multiplier"] = (1 if weights is None else np.sqrt(weights)) / values["scale"]
    values["standardization"] = fields.pop_into(_core.Standardization, values)
    # The last two fields serve only to put the analysed matrix in words, which the file has.
    values |= {"from_correlations": False, "has_missing": False}
    model = Model(fields.pop_into(_core.Pca, values), options, **values)
    scores = model.fit.scores
    if scores is not None and model.fit.kept_rows is None and len(scores) != model.n_rows:
        raise ValueError("its sizes disagree")
    return model


def _build_calibration(**values: Any) -> Calibration:
    if len(values["ranks"]) < 4:
        raise ValueError("its limits for outliers rest on fewer than four rows")
    return Calibration(**values)


_POSITIONS = fields.positions("p", into=lambda values: values if len(values) else None)
_IMPUTATION = record(_core.Imputation, rounds=WHOLE, converged=FLAG, noise=FINITE)
_ADJUSTMENT = fields.one_of(["own", "given", "none"])
_SAMPLES = if_rows_saved(labels("samples"))
_GENOTYPES = record(
    GenotypeFit,
    alleles=ALLELES,
    samples=_SAMPLES,
    families=_SAMPLES,
    ids=_SAMPLES,
    monomorphic=WHOLE,
    uncalled=WHOLE,
    non_autosomal=WHOLE,
    scaled_by_frequency=FLAG,
)
_REMOVED = floats("removed rows")
_REMOVED_ROWS = record(
    RemovedRows, labels=labels("removed rows"), rounds=_REMOVED, components=_REMOVED, z=_REMOVED
)
_REMOVAL = record(
    Removal,
    max_rounds=WHOLE,
    threshold=FINITE,
    n_components=WHOLE,
    counts=fields.list_of(WHOLE),
    rows=if_rows_saved(_REMOVED_ROWS),
)

_MODEL = record(
    _build_model,
    eigenvalues=floats("k").at("fit.eigenvalues"),
    eigenvectors=MATRIX.at("fit.eigenvectors"),
    total_variance=FINITE.at("fit.total_variance"),
    center=VECTOR.at("fit.standardization.center"),
    offset=VECTOR.at("fit.standardization.offset"),
    fill=VECTOR.at("fit.standardization.fill"),
    scale=VECTOR.at("fit.scale"),
    spread=VECTOR.at("fit.column_sd"),
    constant_columns=_POSITIONS.at("fit.constant_columns"),
    n_obs=WHOLE.at("fit.rows_used"),
    n_rows=fields.count("n"),
    kept_rows=if_rows_saved(fields.selection("n", "s")).at("fit.kept_rows"),
    scores=if_rows_saved(_gapped("s", "k")).at("fit.scores"),
    distances=if_rows_saved(_gapped("s", "one")).at("fit.distances"),
    weights=if_rows_saved(floats("s")).at("row_weights"),
    solver=fields.member(_core.Solver).at("fit.solver"),
    matrix=optional(floats("p", "p")).at("fit.matrix"),
    pair_counts=optional(floats("p", "p")).at("fit.pair_counts"),
    sparse_pairs=optional(_POSITIONS).at("fit.sparse_pairs"),
    sum_of_squares=NUMBER.at("fit.sum_of_squares"),
    residual_inflation=NUMBER.at("fit.residual_inflation"),
    residual_inflations=optional(_gapped("k")).at("fit.residual_inflations"),
    imputation=_IMPUTATION.at("fit.imputation"),
    row_labels=if_rows_saved(labels("n")),
    column_labels=optional(labels("p")),
    centering=_ADJUSTMENT,
    scaling=_ADJUSTMENT,
    ddof=FINITE,
    missing=MISSING_RULE,
    missing_value=MISSING_CODES.at("missing_codes"),
    categories=CATEGORY_TYPES,
    options=PCA_OPTIONS,
    correlation=CORRELATION_METHOD.at("options.correlation"),
    analysed=TEXT,
    knows_means=FLAG,
    supplement=_SUPPLEMENT,
    regression=REGRESSION,
    leverages=if_rows_saved(floats("n")),
    descriptions=DESCRIPTIONS,
    data_warnings=fields.list_of(NOTE),
    genotypes=optional(_GENOTYPES),
    jackknifes_shrinkage=FLAG,
    removal=optional(_REMOVAL),
)
_RANKED = _gapped("ranks")
_CALIBRATION = record(
    _build_calibration, ranks=_RANKED, t2=_RANKED, q=_RANKED, shrinkage=_gapped("k")
)
_PARTS = fields.parts(
    model=_MODEL, calibration=optional(_CALIBRATION), statistics=optional(STORED_STATISTICS)
)

SAVED_PCA = SavedKind("pca", _PARTS, check_pca)
