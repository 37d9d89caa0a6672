"""Runs the core's factor analysis, and says what its result warns of and how it can be tested."""

from collections.abc import Iterator

import numpy as np

from loadstone import _core
from loadstone._base import Message, call_core, name_columns
from loadstone._base.options import Convention
from loadstone._data import Preprocessor, Rows
from loadstone._factor.fit_inputs import inputs_of_matrix, inputs_of_wide_rows
from loadstone._matrices.compute import (
    correlate,
    data_warnings,
    load_for_correlations,
    matrix_data,
    method_for,
)
from loadstone._matrices.data import MatrixData, describe_matrix
from loadstone._matrices.pairs import anchor_warnings, pair_count_notes
from loadstone._rotation.options import RotationPlan
from loadstone._rotation.rotated import Rotated
from loadstone._solution.chi_square import degrees_of_freedom
from loadstone._solution.solution import Solution
from loadstone._solution.statistics import LazyStatistics
from loadstone._solution.unrotated import Recipe, Unrotated

# Wide rows with missing values need a p × p matrix. Past this many columns, that must be asked for.
_WIDEST_PAIRWISE = 2000

_MODEL_INVERSE = Message(
    "Scores use the model's correlation matrix, as the data's has no sound inverse.",
    code="model_inverse",
)


def fit_factors(
    source: Rows | MatrixData,
    options: _core.SolutionOptions,
    plan: RotationPlan | None = None,
    convention: Convention = None,
    with_test: bool = True,
    screen: bool = False,
) -> tuple[Solution, list[Message]]:
    """Fit a factor model, and return it with its warnings. `plan` is the rotation.

    A caller that will not read the statistics saves a copy of the rows by `with_test=False`.
    `screen` also looks for far-out codes, which a caller that drops the warnings need not pay for.
    """
    rows, threads = source if isinstance(source, Rows) else None, options.extraction.threads
    options = options._replace(
        rotation=plan.options if plan else None,
        correlation=method_for(source, options.correlation),
        row_scores=_core.RowScores.none if rows and rows.lazy else _core.RowScores.basis,
        widest_pairwise=_WIDEST_PAIRWISE,
    )
    method, missing, labels = options.correlation, options.missing, source.columns
    matrix = None
    if rows is None:
        matrix = correlate(source, method, missing, threads)
        values, preprocessor = matrix.own_values, matrix.preprocessor
        counted = options._replace(
            extraction=options.extraction._replace(pair_counts=matrix.pair_counts),
            pearson=matrix.pearson,
            attenuation=matrix.attenuation,
        )
        fit = call_core(_core.fa_of_matrix, values, matrix.n_obs or 0, counted, labels=labels)
    else:
        loaded = load_for_correlations(rows, method, missing, threads)
        fit = call_core(_core.fa, loaded, options, labels=labels)
        preprocessor = Preprocessor.of(rows, fit.standardization, missing)
        if fit.correlations.matrix is not None:
            matrix = matrix_data(fit.correlations, loaded, method, missing)

    factors, n, p = fit.unrotated, fit.rows_used or None, source.n_columns
    if n and n <= p:  # The matrix is singular for any variables, so none is named as the cause.
        factors = factors._replace(dependent=factors.dependent[:0])
    if matrix is None:
        inputs = inputs_of_wide_rows(factors, fit.rows_used)
    else:
        tested = matrix if with_test else matrix._replace(source=None)
        inputs = inputs_of_matrix(factors, tested, threads)
    observations = f" and {n:,} observations" if n else ""
    analysed = describe_matrix(method, matrix.missing if matrix else None)
    extraction = options.extraction.extraction.name
    # A ready matrix has those of its rows among its own warnings.
    of_data = data_warnings(rows, threads) if screen and rows else ()
    unrotated = Unrotated(
        kind="factors",
        title=f"Factor analysis of {p:,} variables{observations}: {extraction}, on {analysed}",
        loadings=factors.loadings,
        variances=np.ones(p),
        labels=labels,
        n_obs=n,
        matrix=inputs.matrix,
        statistics=LazyStatistics(inputs),
        determinacy=fit.determinacy,
        basis=fit.basis if options.scores else None,
        preprocessor=preprocessor,
        recipe=Recipe(options.extraction, method),
        row_labels=rows.row_labels if rows else None,
        lazy=rows.lazy if rows else None,
        converged=factors.converged,
        heywood=tuple(factors.heywood.tolist()),
        dependent=tuple(factors.dependent.tolist()),
        smoothed=factors.smoothed is not None,
        warnings=(
            *of_data,
            *_matrix_warnings(factors, matrix),
            *_warnings(factors, source, extraction),
        ),
        notes=tuple(_notes(fit, matrix)),
        descriptions=source.descriptions,
    )
    rotated = Rotated.of(fit.rotated, plan)
    return Solution(unrotated, rotated, convention), [*unrotated.warnings, *rotated.warnings]


def _notes(fit: _core.Solution, matrix: MatrixData | None) -> Iterator[Message]:
    if matrix:
        yield from pair_count_notes(matrix.pair_counts)
    if fit.inverted_model:
        yield _MODEL_INVERSE


def _matrix_warnings(factors: _core.Factors, matrix: MatrixData | None) -> Iterator[Message]:
    if matrix:
        yield from matrix.warnings()
        yield from anchor_warnings(matrix.pair_counts, factors.loadings, matrix.columns)


def _warnings(factors: _core.Factors, source: Rows | MatrixData, method: str) -> Iterator[Message]:
    if factors.smoothed is not None:
        text = "The correlation matrix is not positive definite, and was smoothed."
        yield Message(text, code="smoothed")
    if len(factors.dependent):
        columns = name_columns(factors.dependent, source.columns)
        text = f"The correlation matrix is singular: {columns} depend on one another."
        yield Message(text, code="singular")
    if not factors.converged:
        yield Message(f"The {method} extraction did not converge.", code="not_converged")
    if len(factors.heywood):
        columns = name_columns(factors.heywood, source.columns)
        yield Message(f"Heywood case: no unique variance is left in {columns}.", code="heywood")
    p, k = factors.loadings.shape
    if (dof := degrees_of_freedom(p, k)) <= 0:
        yield Message(
            f"{k} factors of {p} variables leave {dof} degrees of freedom: "
            "the fit cannot be tested, and the solution may not be unique.",
            code="no_dof",
        )
