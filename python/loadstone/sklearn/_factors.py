"""The core's factor analysis in the data's units, extended to data that leaves nothing to fit."""

from typing import Any, NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats, InputError
from loadstone._base.options import check_threads
from loadstone._core import Extraction
from loadstone._data import Observations, Preprocessor, Rows, read_rows
from loadstone._factor.extraction import fit_factors
from loadstone._pca.decomposition import fit_pca
from loadstone.sklearn._gaussian import Gaussian
from loadstone.sklearn._validation import find_constants, require_finite

# scikit-learn gives a constant column this noise variance, so that the likelihood stays finite.
_MIN_NOISE = 1e-12
# This bounds a uniqueness under maximum likelihood. R's 0.005 would spoil nearly noiseless data.
_MIN_UNIQUENESS = 1e-7
# This bounds a saturated model's uniqueness. With less, rounding would show in likelihoods.
_MIN_SATURATED_UNIQUENESS = 1e-8


class Factors(NamedTuple):
    """Unrotated factors. Variances are divided by n, as maximum likelihood has them."""

    mean: Floats
    sd: Floats
    loadings: Floats
    """These are standardised, and have a column for each factor that could be extracted."""
    noise: Floats
    log_likelihood: float
    converged: bool = True


def extract_factors(
    estimator: Any, cells: Any, count: int, extraction: Extraction, seed: int
) -> Factors:
    """Extract at most `count` factors. Constant columns have no part in them."""
    (n, p), threads = cells.shape, check_threads(estimator.threads)
    max_k = min(n, p) - 1  # This many factors reproduce any correlation matrix.
    if (k := min(count, max_k)) < 1:
        require_finite(estimator, cells)
        return _fit_null_model(np.asarray(cells, float))
    try:
        rows = read_rows(Observations(cells))
        if k == max_k:
            return _fit_saturated(rows, seed, threads)
        return _extract(rows, k, extraction, seed, threads)
    except InputError:
        require_finite(estimator, cells)
        mean, constant = find_constants(cells)
        varies = ~constant
        if varies.all():
            raise
    subset = extract_factors(estimator, np.asarray(cells)[:, varies], k, extraction, seed)
    sd, noise = np.zeros(p), np.full(p, _MIN_NOISE)
    loadings = np.zeros((p, subset.loadings.shape[1]))
    mean[varies], sd[varies], loadings[varies], noise[varies] = subset[:4]
    constants = -n * np.log(2 * np.pi * noise[~varies]).sum() / 2
    return Factors(mean, sd, loadings, noise, subset.log_likelihood + constants, subset.converged)


def _extract(rows: Rows, k: int, extraction: Extraction, seed: int, threads: int) -> Factors:
    n = rows.n_rows
    floor = _MIN_UNIQUENESS if extraction is Extraction.ml else _core.LEAST_UNIQUENESS
    factors = _core.FactorOptions(k, extraction, seed=seed, threads=threads, uniqueness_floor=floor)
    options = _core.SolutionOptions(factors, scores=None, missing=_core.Missing.error)
    fit = fit_factors(rows, options, with_test=False)[0]._unrotated
    center, multiplier, offset, _ = Preprocessor.required(fit.preprocessor).standardization
    mean, sd = center - offset / multiplier, np.sqrt((n - 1) / n) / multiplier
    loadings = fit.loadings
    uniquenesses = np.maximum(1 - np.einsum("ij,ij->i", loadings, loadings), floor)
    if extraction is Extraction.ml:  # scikit-learn sorts the factors by the diagonal of AᵀΨ⁻¹A.
        loadings = loadings[:, np.argsort(-(1 / uniquenesses) @ loadings**2, kind="stable")]

    noise = uniquenesses * sd**2
    model = Gaussian.from_factors(mean, loadings * sd[:, np.newaxis], noise)
    if fit.matrix is None:
        projected = model.project(rows, threads)[0].mean(axis=0)
    else:  # The correlations save a pass over the rows.
        weights = model.axes / np.sqrt(uniquenesses)[:, np.newaxis]
        projected = np.einsum("ij,ij->j", weights, _core.product(fit.matrix, weights))
    likelihood = n * float(model.log_density(projected, (1 / uniquenesses).sum()))
    return Factors(mean, sd, loadings, noise, likelihood, fit.converged)


def _fit_saturated(rows: Rows, seed: int, threads: int) -> Factors:
    """Of the many models that fit exactly, take the one with equal uniquenesses, which is a PCA.

    With ψ the least eigenvalue of R = VΛVᵀ, the loadings V·√(Λ − ψ) give R = AAᵀ + ψI.
    """
    n, p = rows.n_rows, rows.n_columns
    fit = fit_pca(rows, _core.PcaOptions(scores=False, seed=seed, threads=threads))[0].fit
    if fit.constant_columns is not None:
        raise InputError("there are no correlations, because some columns are constant")
    eigenvalues = np.pad(fit.eigenvalues, (0, p - len(fit.eigenvalues)))
    uniqueness, k = max(eigenvalues[-1], _MIN_SATURATED_UNIQUENESS), min(n, p) - 1
    modelled = np.maximum(eigenvalues, uniqueness)
    loadings = fit.eigenvectors[:, :k] * np.sqrt(modelled[:k] - uniqueness)
    z = fit.standardization
    mean, sd = z.center - z.offset * fit.scale, fit.scale * np.sqrt((n - 1) / n)
    terms = np.log(2 * np.pi * modelled) + 2 * np.log(sd) + eigenvalues / modelled
    return Factors(mean, sd, loadings, uniqueness * sd**2, -n * terms.sum() / 2)


def _fit_null_model(cells: Floats) -> Factors:
    """Fit the model without factors."""
    n, p = cells.shape
    variances = np.where(find_constants(cells)[1], 0, (cells - cells[0]).var(axis=0))
    noise = np.where(variances > 0, variances, _MIN_NOISE)
    likelihood = -n * (np.log(2 * np.pi * noise) + variances / noise).sum() / 2
    return Factors(cells.mean(axis=0), np.sqrt(variances), np.zeros((p, 0)), noise, likelihood)
