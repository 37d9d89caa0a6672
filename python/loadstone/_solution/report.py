"""The report of a solution."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import Message, Option, Series
from loadstone._data import Preprocessor
from loadstone._report.excerpts import leading_names
from loadstone._report.numbers import format_chi_square
from loadstone._report.report import Report, Settings, Table
from loadstone._rotation.rotated import Rotated
from loadstone._solution.unrotated import Unrotated

_SUMMARY_SIZE = 100, 20
_SCORE_METHODS = {
    _core.ScoreMethod.regression: "regression",
    _core.ScoreMethod.bartlett: "Bartlett",
    _core.ScoreMethod.anderson: "Anderson-Rubin",
    _core.ScoreMethod.tenberge: "ten Berge",
}
_MISSING_RULES = {
    _core.Missing.iterative: "imputed from the components",
    _core.Missing.error: "none",
    _core.Missing.listwise: "listwise deletion",
    _core.Missing.pairwise: "pairwise deletion",
    _core.Missing.mean: "filled with the column's mean",
}


def describe_missing_rule(preprocessor: Preprocessor | None) -> str:
    """Say how a fit treated missing values, for its settings."""
    return _MISSING_RULES[preprocessor.missing] if preprocessor else "not known: a matrix was given"


def solution_report(solution: Any, sort: bool, cutoff: float) -> Report:
    """Describe a `Solution`. `sort` and `cutoff` apply to the loadings that a summary prints."""
    unrotated: Unrotated = solution._unrotated
    rotated: Rotated = solution._rotated
    tables = {table.name: table for table in _tables(solution, unrotated, rotated)}
    p, pattern = len(rotated.loadings), partial(getattr, solution, "loadings")
    sort = sort and p <= _SUMMARY_SIZE[0]  # The leading variables of a longer table come grouped.
    loadings = Table("Loadings", lambda: _printed_loadings(solution, sort, cutoff))
    printed = [*leading_names(pattern, p), loadings.by_variable(pattern), tables["Variance"]]
    if not rotated.orthogonal:
        printed.append(Table.of(solution, "Correlations", "factor_correlations"))
    if unrotated.kind == "factors":
        printed.append(Table("Score adequacy", lambda: solution.score_adequacy.to_frame("R²").T))
    printed.append(Table("Fit", lambda: _statistics(solution).dropna()))

    methods = {"Rotation": rotated.description or "none"}
    if unrotated.basis and unrotated.kind == "factors":
        methods["Scores"] = _SCORE_METHODS[unrotated.basis.method]
    if solution._convention:
        methods["Convention"] = f"{solution._convention}, whose tests are uncorrected"
    if fit := _describe_fit(solution._statistics.values):
        methods["Model fit"] = fit
    return Report(
        unrotated.title,
        list(tables.values()),
        {**_settings(solution, unrotated, rotated), **methods},
        [*unrotated.warnings, *rotated.warnings, *unrotated.notes, *_notes(solution, unrotated)],
        figures=lambda color: solution.plot._figures(color),
        subtitle=[f"{name}: {value}" for name, value in methods.items()],
        summary_tables=printed,
        summary_size=_SUMMARY_SIZE,
        individuals_in_html=False,
        descriptions=unrotated.descriptions,
    )


def _describe_fit(values: dict[str, float]) -> str:
    """State the fit as papers do, or nothing if there is no test or index of it."""
    if np.isnan(values["rmsea"]):
        return ""
    parts = [format_chi_square(values["chi_square"], values["dof"], values["p_value"])]
    parts.append(f"RMSEA = {values['rmsea']:.3f}")
    if not np.isnan(values["rmsea_high"]):
        parts.append(f"90% CI [{values['rmsea_low']:.3f}, {values['rmsea_high']:.3f}]")
    names = (name for name in ("cfi", "tli", "srmr") if not np.isnan(values[name]))
    return ", ".join([*parts, *(f"{name.upper()} = {values[name]:.3f}" for name in names)])


def _settings(solution: Any, unrotated: Unrotated, rotated: Rotated) -> Settings:
    (p, k), (options, correlation) = unrotated.loadings.shape, unrotated.recipe
    settings: Settings = {
        "Observations (n)": unrotated.n_obs or "not given",
        "Variables (p)": p,
        unrotated.kind.capitalize(): k,
        "Variance explained": f"{(unrotated.loadings**2).sum() / unrotated.variances.sum():.1%}",
        "Extraction": "principal components",
    }
    if isinstance(options, _core.FactorOptions):
        settings["Extraction"] = options.extraction.name
        settings |= {"Analysed": f"{correlation.name} correlations", "Scaling": "to unit variance"}
        if options.max_iterations:
            settings["Most iterations"] = options.max_iterations
    settings["Missing cells"] = describe_missing_rule(unrotated.preprocessor)
    settings |= {"Converged": "yes" if solution.converged else "no", "Seed": options.seed}
    if rotated.options and rotated.options.seed != options.seed:
        settings["Seed of the rotation"] = rotated.options.seed
    return settings


def _notes(solution: Any, unrotated: Unrotated) -> Iterator[Message]:
    yield from solution._statistics.notes
    # Lazy scores are not counted, so that they stay lazy. A PCA has a note of its own.
    scores = unrotated.basis.scores if unrotated.basis and unrotated.kind == "factors" else None
    if scores is not None and (unscored := np.isnan(scores[:, 0]).sum()):
        yield Message(
            f"Scores are missing for the incomplete rows, {unscored:,} of {len(scores):,}; ",
            Option("transform", python='transform(data, missing="available")'),
            " scores them from the cells that they have.",
            code="unscored_rows",
        )
    if solution._convention == "spss" and not solution._rotated.orthogonal:
        text = "As in SPSS, ss_loadings are of the structure matrix, and cannot be added up."
        yield Message(text, code="overlapping_squares")
    if unrotated.kind == "factors" and solution.score_adequacy.isna().any():
        text = "A score adequacy is missing: the model fits too poorly for it to be an R²."
        yield Message(text, code="no_score_adequacy")


def _tables(solution: Any, unrotated: Unrotated, rotated: Rotated) -> Iterator[Table]:
    pattern = partial(getattr, solution, "loadings")
    yield Table.of(solution, "Loadings", "loadings", "The pattern matrix.").by_variable(pattern)
    caption = "The variance explained and left, by variable."
    yield Table("Communalities", lambda: pd.DataFrame(_by_variable(solution)), caption).by_variable(
        pattern
    )
    yield Table.of(solution, "Variance", "variance", "Sums of squared loadings, and their shares.")
    if not rotated.orthogonal:
        yield Table.of(solution, "Factor correlations", "factor_correlations")
        caption = "The loadings times the factor correlations."
        yield Table.of(solution, "Structure", "structure", caption).by_variable(pattern)
    yield Table("Fit", lambda: _statistics(solution))
    if rotated.description:
        caption = "The unrotated loadings times this are the loadings."
        yield Table.of(solution, "Rotation matrix", "rotation_matrix", caption)
    if unrotated.kind == "factors":
        caption = "The squared multiple correlation of each factor with the variables."
        if solution._score_moments:
            caption = "The squared correlation of each factor with its scores."
        yield Table.of(solution, "Score adequacy", "score_adequacy", caption)
    if unrotated.basis:
        caption = "The rows as analysed, times these, are scores."
        yield Table.of(solution, "Weights", "weights", caption).by_variable(pattern)
        if unrotated.basis.scores is not None or unrotated.lazy:
            yield Table.of(solution, "Scores", "_computed_scores")._replace(of_individuals=True)


def _by_variable(solution: Any) -> dict[str, Series]:
    parts = solution.communalities, solution.uniquenesses, solution.complexity
    return {part.name: part for part in parts}


def _statistics(solution: Any) -> Series:
    values = solution.statistics.to_dict()
    return pd.Series(values | {"dof": int(values["dof"])}, name="value", dtype=object)


def _printed_loadings(solution: Any, sort: bool, cutoff: float) -> pd.DataFrame:
    sizes = np.abs(solution._rotated.loadings)
    table: pd.DataFrame = solution.loadings.where(sizes >= cutoff)
    for name, part in _by_variable(solution).items():  # A factor may have one of these names.
        table.insert(table.shape[1], name, part.to_numpy(), allow_duplicates=True)
    return table.iloc[np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))] if sort else table
