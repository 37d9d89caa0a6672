"""Converts a PCA to the unrotated solution that rotations start from."""

import numpy as np

from loadstone._base import Floats, InputError
from loadstone._core import CorrelationMethod, ScoreBasis, ScoreMethod
from loadstone._pca.model import Model
from loadstone._pca.report import pca_notes, pca_title
from loadstone._solution.statistics import FitInputs, LazyStatistics
from loadstone._solution.unrotated import Unrotated


def unrotated_components(model: Model) -> Unrotated:
    """Take A = V·√λ. Then R⁻¹A = V/√λ, also for a singular R, and Z times that has variance 1."""
    if (k := int((model.fit.eigenvalues > 0).sum())) < len(model.fit.eigenvalues):
        problem = f"only {k} of the components have any variance"
        raise InputError(f"{problem}; fit that many to rotate them")
    loadings, identity = model.fit.eigenvectors * model.sd, np.eye(k)
    weights = model.fit.eigenvectors / model.sd
    scores = None if model.fit.scores is None else model.on_all_rows(model.fit.scores / model.sd)
    # Components of ranks or of latent variables are not their scores, which sum the raw values. A
    # PCA does not keep what would relate the two.
    moments = (
        identity if model.recipe.correlation is CorrelationMethod.pearson else identity * np.nan
    )
    return Unrotated(
        kind="components",
        title=pca_title(model),
        loadings=loadings,
        variances=model.fit.column_sd**2,
        labels=model.column_labels,
        matrix=model.fit.matrix,
        n_obs=model.n_obs or None,
        statistics=LazyStatistics(_fit_inputs(model, loadings)),
        determinacy=identity,
        basis=ScoreBasis(
            ScoreMethod.regression, weights, identity, identity, scores, moments, moments
        ),
        preprocessor=model.preprocessor,
        recipe=model.recipe,
        row_labels=model.row_labels,
        lazy=model.lazy,
        descriptions=model.descriptions,
        notes=tuple(pca_notes(model)),
    )


def _fit_inputs(model: Model, loadings: Floats) -> FitInputs:
    fit, n, p = model.fit, model.n_obs or None, len(loadings)
    if fit.constant_columns is not None or model.centering != "own":
        return FitInputs(loadings, n)  # The analysed matrix cannot be scaled to correlations.
    too_wide = "with no more rows than variables, the matrix is singular" if n and n <= p else ""
    inputs = FitInputs(
        loadings / fit.column_sd[:, np.newaxis],
        n,
        pair_counts=fit.pair_counts,
        why_no_likelihood=too_wide,
        why_no_test="components are not a fit of the factor model that it tests",
    )
    if fit.matrix is not None:
        return inputs._replace(matrix=fit.matrix / np.outer(fit.column_sd, fit.column_sd))
    is_standardized = model.scaling == "own" and model.options.preparation.column_weights is None
    if fit.sum_of_squares and is_standardized:
        residual = fit.sum_of_squares - (fit.eigenvalues**2).sum()
        return inputs._replace(sums_of_squares=(residual, fit.sum_of_squares))
    return inputs
