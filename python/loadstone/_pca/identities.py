"""The identities by which a saved PCA that has no checksums shows that it was altered."""

import numpy as np

from loadstone._archive.identities import TOLERANCE, require, require_equal
from loadstone._core import Missing
from loadstone._pca.jackknife import Calibration
from loadstone._pca.model import Model


def check_pca(model: Model, calibration: Calibration | None, _: object) -> None:
    """Raise ValueError if the parts cannot be those of one fit."""
    fit = model.fit
    values, vectors, sd = fit.eigenvalues, fit.eigenvectors, fit.column_sd
    require(values[0] > 0 and np.diff(values) <= TOLERANCE * values[0], "its eigenvalues are amiss")
    require((fit.scale > 0) & (sd >= 0), "a scale is not positive")
    require(fit.imputation.noise >= 0, "a variance is negative")
    require(model.ddof < model.n_obs or not model.n_rows, "its ddof exceeds its number of rows")
    require_equal(fit.total_variance, float(sd @ sd), "variances and their total", TOLERANCE)

    # VᵀVx = x and MVx = VΛx for one random x, at a cost in proportion to the file's size.
    x = np.random.default_rng(0).uniform(1, 2, len(values)) * (values != 0)
    require_equal((vectors @ x) @ vectors * (x > 0), x, "eigenvectors", TOLERANCE)
    if fit.matrix is not None:
        parts = "eigenvalues, eigenvectors and matrix"
        require_equal(fit.matrix @ (vectors @ x), vectors @ (values * x), parts, TOLERANCE)
    if not model.analysed:
        require(values.sum() <= (1 + TOLERANCE) * fit.total_variance, "its eigenvalues are amiss")
    if fit.scores is not None:
        _check_scores(model)
    if calibration:
        ranks, t2, q, shrinkage = calibration
        require(~(np.diff([ranks, t2, q]) < 0), "its limits for outliers are out of order")
        require(shrinkage >= 0, "a shrinkage is negative")


def _check_scores(model: Model) -> None:
    fit, weights = model.fit, model.row_weights
    require(fit.distances is not None, "it has scores without distances")
    assert fit.scores is not None and fit.distances is not None  # noqa: PT018
    squares = fit.scores**2
    excess = squares.sum(axis=1) - (1 + TOLERANCE) * fit.distances[:, 0] ** 2
    if model.missing is Missing.pairwise:
        excess = excess[~np.isnan(fit.distances[:, 0])]
    require(excess <= TOLERANCE * fit.total_variance, "its scores and distances disagree")
    # Scores of imputed rows, or on the components of other correlations, have other variances.
    if not model.analysed and model.missing is not Missing.iterative:
        sums = squares.sum(axis=0) if weights is None else weights @ squares
        variances = sums / (model.n_obs - model.ddof)
        require_equal(variances, fit.eigenvalues, "scores and eigenvalues", TOLERANCE)
