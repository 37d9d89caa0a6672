"""The report of a PCA: its title, settings, warnings, notes and tables."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from loadstone._base import Message, listing, name_columns
from loadstone._core import Missing
from loadstone._matrices.pairs import pair_count_notes, pair_warnings
from loadstone._pca.eigenvec import eigenvec_files
from loadstone._pca.model import Model
from loadstone._report.excerpts import leading_names
from loadstone._report.report import Report, Settings, Table
from loadstone._solution.report import describe_missing_rule

# Each adjustment has its words for the title, and for the settings.
_CENTERING = {
    "own": ("centred", "on the means"),
    "given": ("centred on given values", "on given values"),
    "none": ("not centred", "none"),
}
_SCALING = {
    "own": ("standardised", "to unit variance"),
    "given": ("scaled by given values", "by given values"),
    "none": ("not scaled", "none"),
}

# With more rows, the tables that follow from the scores would take most of a workbook's time and
# size, and would be wasted on the few rows that an HTML report shows.
_MOST_ROWS_FOR_DETAIL = 10_000


def pca_report(result: Any, model: Model) -> Report:
    """Describe a `PCAResult`."""
    tables = [*_tables(result, model), *result.supplementary._tables()]
    loadings, variance = tables[:2]
    removed = []
    if model.removal and model.removal.counts and model.removal.rows:
        caption = "Each row's first component beyond the threshold, and its score there in SDs."
        removed = [
            Table(
                "Removed outliers",
                model.removal.table,
                caption,
                of_individuals=True,
                summary_rows=100,
            )
        ]
    names = leading_names(lambda: result.loadings, len(model.fit.eigenvectors))
    return Report(
        pca_title(model),
        [*tables, *removed],
        _settings(model),
        pca_notes(model),
        figures=lambda color: result.plot._figures(color),
        summary_tables=[variance, *names, loadings, *removed],
        descriptions=model.descriptions,
        formats={".eigenvec": partial(eigenvec_files, model)} if model.genotypes else {},
    )


def pca_title(model: Model) -> str:
    """Say what was analysed, and how."""
    variables, scaling = f"{len(model.fit.eigenvectors):,} variables", _scaling(model)[0]
    if not model.analysed:
        details = f"{_CENTERING[model.centering][0]}, {scaling}, ddof={model.ddof:g}"
        return f"PCA of {model.n_obs:,} rows and {variables} ({details})"
    observations = f" and {model.n_obs:,} observations" if model.n_obs else ""
    return f"PCA of {variables}{observations}, on {model.analysed} ({scaling})"


def _scaling(model: Model) -> tuple[str, str]:
    if model.genotypes and model.genotypes.scaled_by_frequency:
        return "scaled by allele frequency", "by √(2f(1 − f)), for an allele frequency f"
    return _SCALING[model.scaling]


def pca_warnings(model: Model) -> list[Message]:
    """List what the user should be warned of."""
    fit = model.fit
    pairs = pair_warnings(fit.pair_counts, fit.sparse_pairs, model.column_labels)
    messages = [*model.data_warnings, *pairs]
    if fit.constant_columns is not None:
        columns = name_columns(fit.constant_columns, model.column_labels)
        given = ", given the covariates," if model.regression else ""
        text = f"The values are constant{given} in {columns}: no variance, and loadings of zero."
        messages.append(Message(text, code="constant_columns"))
    if not fit.imputation.converged:
        text = f"The iterative imputation did not converge in {fit.imputation.rounds:,} rounds"
        messages.append(Message(f"{text}; try fewer components.", code="not_converged"))
    if model.analysed and _is_indefinite(model):
        text = (
            "The matrix is not positive semi-definite, so shares of variance can exceed 1. "
            "A component with a negative eigenvalue has loadings of zero."
        )
        messages.append(Message(text, code="indefinite"))
    return messages


def pca_notes(model: Model) -> list[Message]:
    """List the warnings, and whatever else a reader of the results should know."""
    remarks = (Message(text, code=code) for code, text in _remarks(model))
    return [*pca_warnings(model), *remarks, *pair_count_notes(model.fit.pair_counts)]


def _remarks(model: Model) -> Iterator[tuple[str, str]]:
    fit, weights, supplement = model.fit, model.row_weights, model.supplement
    if model.genotypes:
        yield from model.genotypes.remarks()
    if model.removal:
        yield from model.removal.remarks()
    if regression := model.regression:
        share = f"{regression.explained_share:.1%} of the variance"
        share += " of the standardised columns" if model.scaling == "own" else ""
        text = f"Covariates regressed out: {regression.describe()}. They explained {share}"
        yield "covariates", f"{text}; the components are those of the residuals."
    if fit.kept_rows is not None:
        count = model.n_rows - len(fit.kept_rows)
        treatment = "without scores" if model.missing is Missing.pairwise else "left out"
        yield "incomplete_rows", f"Incomplete rows {treatment}: {count:,} of {model.n_rows:,}."
    if weights is not None:
        kish = weights.sum() ** 2 / (weights**2).sum()
        yield "row_weights", f"The rows are weighted; Kish's effective number is {kish:,.1f}."
    if model.options.preparation.column_weights is not None:
        yield "column_weights", "The columns are weighted."
    for noun, projection in (("row", supplement.rows), ("variable", supplement.variables)):
        if projection:
            names = listing(projection.labels.tolist(), noun)
            yield f"supplementary_{noun}s", f"Supplementary: {names}."
    if supplement.categories:
        names = listing(supplement.categories.membership.columns.tolist())
        yield "supplementary_categories", f"Supplementary categories: {names}."
    if (rounds := fit.imputation.rounds) and fit.imputation.converged:
        yield "imputed", f"Missing cells were imputed; that converged in {rounds} rounds."
    if model.n_rows and model.missing is Missing.mean:
        yield "mean_imputed", "Any missing cells were filled with their column's mean."


def _is_indefinite(model: Model) -> bool:
    """Look for what only a negative eigenvalue can cause, whether or not it is among those kept."""
    values, vectors = model.fit.eigenvalues, model.fit.eigenvectors
    # Rounding its entries leaves a singular matrix with eigenvalues just below zero.
    tolerance = 1e-9 * values[0]
    # This avoids BLAS, whose threads would then spin in the way of the next fit.
    explained = np.einsum("ij,ij,j->i", vectors, vectors, values)
    return bool(values[-1] < -tolerance or (explained > model.fit.column_sd**2 + tolerance).any())


def _settings(model: Model) -> Settings:
    fit = model.fit
    return {
        "Observations (n)": model.n_obs or "not given",
        "Variables (p)": len(fit.eigenvectors),
        "Components": len(fit.eigenvalues),
        "Variance explained": f"{fit.eigenvalues.sum() / fit.total_variance:.1%}",
        "Analysed": model.analysed or "rows of data",
        "Centring": _CENTERING[model.centering][1],
        "Scaling": _scaling(model)[1],
        "Divisor of variances": f"n − {model.ddof:g}" if model.ddof else "n",
        "Missing cells": describe_missing_rule(model.preprocessor),
        "Rotation": "none",
        "Solver": fit.solver.name,
        "Seed": model.options.seed,
    }


def _tables(result: Any, model: Model) -> Iterator[Table]:
    table, loadings = partial(Table.of, result), partial(getattr, result, "loadings")

    yield table("Loadings", "loadings", "Eigenvectors × √eigenvalue.").by_variable(loadings)
    yield table("Variance", "variance", "Proportions are of the total variance.")
    caption = "The components' directions, of unit length."
    yield table("Eigenvectors", "eigenvectors", caption).by_variable(loadings)
    for name, caption in {
        "correlations": "Of each variable with each component.",
        "cos2": "The share of each variable's variance that a component explains.",
        "contributions": "Each variable's share in a component, in percent.",
    }.items():
        yield table(f"Variable {name}", f"variables.{name}", caption).by_variable(loadings)
    if model.knows_means:
        yield Table(
            "Means and scales",
            lambda: pd.DataFrame({"mean": result.mean, "scale": result.scale}),
            "What was subtracted from each variable, and what it was then divided by.",
        ).by_variable(loadings)
    if model.fit.scores is None and not model.lazy:
        return
    for of_rows in _row_tables(result, model):
        yield of_rows._replace(of_individuals=True)


def _row_tables(result: Any, model: Model) -> Iterator[Table]:
    table, few = partial(Table.of, result), model.n_rows <= _MOST_ROWS_FOR_DETAIL
    yield table("Scores", "rows.coordinates", "The rows' coordinates.")
    for name, caption in {
        "cos2": "The share of each row's squared distance on a component.",
        "contributions": "Each row's share in a component, in percent.",
    }.items():
        yield table(f"Row {name}", f"rows.{name}", caption)._replace(in_html=few, in_workbook=few)
    distances = table("Row distances", "rows.distance", "From the centre, over all variables.")
    yield distances._replace(in_html=few)
