"""A PCA's components, as something to rotate."""

import numpy as np

from loadstone._errors import InputError
from loadstone._factor.scores import ScoreBasis
from loadstone._factor.statistics import Evidence
from loadstone._factor.unrotated import Unrotated
from loadstone._pca import report
from loadstone._pca.model import Model
from loadstone._types import Floats


def unrotated_components(model: Model) -> Unrotated:
    """Take A = V·√λ. Then R⁻¹A = V/√λ, also for a singular R, and Z times that has variance 1."""
    if (k := int((model.eigenvalues > 0).sum())) < len(model.eigenvalues):
        raise InputError(
            f"only {k} of the components have any variance; fit that many to rotate them"
        )
    loadings, identity = model.eigenvectors * model.sd, np.eye(k)
    scores = None if model.scores is None else model.on_all_rows(model.scores / model.sd)
    return Unrotated(
        kind="components",
        title=report.title(model),
        loadings=loadings,
        variances=model.spread**2,
        labels=model.column_labels,
        matrix=model.matrix,
        evidence=_evidence(model, loadings),
        determinacy=identity,
        basis=ScoreBasis("regression", model.eigenvectors / model.sd, identity, identity, scores),
        intake=model.intake,
        recipe=model.recipe,
        row_labels=model.row_labels,
        lazy=model.lazy,
        notes=tuple(report.notes(model)),
    )


def _evidence(model: Model, loadings: Floats) -> Evidence:
    n, p = model.n_obs or None, len(loadings)
    if model.constant_columns or model.centering != "own":  # the matrix holds no correlations
        return Evidence(loadings, n)
    too_wide = "with no more rows than variables, the matrix is singular" if n and n <= p else ""
    evidence = Evidence(
        loadings / model.spread[:, np.newaxis],
        n,
        pair_counts=model.pair_counts,
        no_likelihood=too_wide,
        no_test="components are not a fit of the factor model that it tests",
    )
    if model.matrix is not None:
        return evidence._replace(matrix=model.matrix / np.outer(model.spread, model.spread))
    if model.sum_of_squares and model.scaling == "own" and model.options.column_weights is None:
        left = model.sum_of_squares - (model.eigenvalues**2).sum()
        return evidence._replace(sums_of_squares=(left, model.sum_of_squares))
    return evidence
