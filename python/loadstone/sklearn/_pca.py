"""`PCA`: scikit-learn's parameters and attributes, for the core's exact fit."""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from loadstone._base import Floats, InputError
from loadstone._base.options import check_bool, probability, whole_number
from loadstone.sklearn._base import LatentModel
from loadstone.sklearn._gaussian import Gaussian
from loadstone.sklearn._minka import likeliest_rank
from loadstone.sklearn._projection import ProjectionCache
from loadstone.sklearn._spectrum import Spectrum, fit_spectrum
from loadstone.sklearn._validation import (
    DOUBLE,
    SINGLE,
    as_input_error,
    check_choice,
    check_tol,
    make_seed,
    training_rows,
)

_SOLVERS = ("auto", "full", "covariance_eigh", "arpack", "randomized")
_NORMALIZERS = ("auto", "QR", "LU", "none")


class PCA(LatentModel):
    """Principal component analysis of centred, unscaled data, in place of scikit-learn's.

    Parameters
    ----------
    n_components : int, float, "mle" or None, default None
        A count, a share of the variance, or Minka's choice. None keeps min(n, p), and one fewer
        where scikit-learn would run ARPACK.
    whiten : bool, default False
        Give the scores a variance of 1.
    threads : int, optional
        The most threads to use. By default, the CPUs that this process may use, within
        `OMP_NUM_THREADS` and `threadpoolctl.threadpool_limits`.
    copy, svd_solver, tol, iterated_power, n_oversamples, power_iteration_normalizer, random_state
        Checked as in scikit-learn. The answer is always exact, and the data never changed.

    Attributes
    ----------
    components_ : array of shape (k, p)
        The largest entry of each, in magnitude, is positive.
    explained_variance_, explained_variance_ratio_, singular_values_ : arrays of shape (k,)
    mean_ : array of shape (p,)
    noise_variance_ : float
        The mean of the min(n, p) − k eigenvalues that were left out.
    n_components_, n_samples_, n_features_in_ : int
    feature_names_in_ : array of shape (p,)
        Only if the columns were named by strings.
    """

    __module__ = "loadstone.sklearn"

    def __init__(
        self,
        n_components: int | float | Literal["mle"] | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | Literal["auto"] = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: int | np.random.RandomState | None = None,
        threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit rows of shape (n, p), dense or sparse. `y` is ignored."""
        self._fit(*training_rows(self, X), with_scores=False)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Any:
        """Fit rows, and return their scores. `y` is ignored."""
        cells, precision = training_rows(self, X)
        # The scores of wide data come with the fit. For tall data they take a pass either way.
        scores = self._fit(cells, precision, with_scores=cells.shape[0] <= cells.shape[1])
        if scores is None:
            return self._project(cells, precision)
        return self._in_precision(scores / self._sd() if self.whiten else scores, precision)

    def inverse_transform(self, X: Any) -> Any:
        """Rebuild rows of shape (m, p) from their scores."""
        check_is_fitted(self)
        with as_input_error():
            scores = check_array(X, dtype=[DOUBLE, SINGLE], ensure_min_features=0, input_name="X")
        axes = self.components_
        if scores.shape[1] != len(axes):
            raise InputError(f"the fit has {len(axes)} components, and X has {scores.shape[1]}")
        if self.whiten:
            axes = axes * np.sqrt(self.explained_variance_)[:, np.newaxis]
        rebuilt = scores @ axes
        rebuilt += self.mean_
        return rebuilt

    def _fit(self, cells: Any, precision: np.dtype[Any], with_scores: bool) -> Floats | None:
        self._check_options()
        n, max_rank = cells.shape[0], min(cells.shape)
        wanted, seed = self._resolve_count(cells), make_seed(self.random_state)
        spectrum = fit_spectrum(self, cells, wanted or 1, with_scores, seed)
        k = len(spectrum.eigenvalues) if wanted else 0
        if self.n_components == "mle":
            k = likeliest_rank(spectrum.eigenvalues, n)
        if self._needs_whole_spectrum(spectrum, cells.shape, precision):
            spectrum = fit_spectrum(self, cells, max_rank, with_scores, seed)

        eigenvalues, axes = spectrum.eigenvalues[:k], spectrum.axes[:k]
        if len(spectrum.eigenvalues) == max_rank:
            left_out = spectrum.eigenvalues[k:].sum()
        else:
            left_out = max(spectrum.total_variance - eigenvalues.sum(), 0)
        signs = np.where(axes.max(axis=1) >= -axes.min(axis=1), 1.0, -1.0)
        self.components_ = np.multiply(axes, signs[:, np.newaxis], dtype=precision, order="C")
        self.mean_ = spectrum.mean.astype(precision)
        self.explained_variance_ = eigenvalues.astype(precision)
        shares = eigenvalues / (spectrum.total_variance or np.nan)
        self.explained_variance_ratio_ = shares.astype(precision)
        self.singular_values_ = (np.sqrt(eigenvalues) * (n - 1) ** 0.5).astype(precision)
        self.noise_variance_ = precision.type(left_out / max(max_rank - k, 1))
        self.n_components_, self.n_samples_, self._cache = k, n, ProjectionCache()
        return None if spectrum.scores is None else spectrum.scores[:, :k] * signs

    def _check_options(self) -> None:
        check_bool("copy", self.copy)
        check_bool("whiten", self.whiten)
        check_choice("svd_solver", self.svd_solver, _SOLVERS)
        check_tol(self.tol)
        if self.iterated_power != "auto":
            whole_number("iterated_power", self.iterated_power, 0)
        whole_number("n_oversamples", self.n_oversamples, 1)
        check_choice("power_iteration_normalizer", self.power_iteration_normalizer, _NORMALIZERS)

    def _resolve_count(self, cells: Any) -> int | float:
        """Return the number of components to compute, or a share of the variance."""
        (n, p), requested = cells.shape, self.n_components
        if requested is None:
            solver = self.svd_solver
            by_arpack = solver == "arpack" or (solver == "auto" and sparse.issparse(cells))
            return int(min(n, p) - by_arpack)
        if isinstance(requested, str):
            check_choice("n_components", requested, ("mle",))
            if n < p:
                raise InputError("n_components='mle' is only supported if n_samples >= n_features")
            return int(p)
        if isinstance(requested, (float, np.floating)):
            return probability("n_components, as a share of the variance,", requested)
        if (count := whole_number("n_components", requested, 0)) > min(n, p):
            raise InputError(
                f"n_components={count} must be between 0 and min(n_samples, n_features)="
                f"{min(n, p)}, as n_samples={n} and n_features={p}"
            )
        return count

    def _needs_whole_spectrum(
        self, spectrum: Spectrum, shape: tuple[int, int], precision: np.dtype[Any]
    ) -> bool:
        """Say if total − kept variance would lose the noise, which scikit-learn's SVD keeps."""
        if len(spectrum.axes) == min(shape) or (self.svd_solver != "full" and max(shape) > 500):
            return False
        tolerance = 1e-3 if precision == SINGLE else 1e-7
        return bool(spectrum.eigenvalues.sum() > (1 - tolerance) * spectrum.total_variance)

    def _sd(self) -> Floats:
        """Return what whitening divides by. A component without variance is left as it is."""
        variances = np.asarray(self.explained_variance_, float)
        rounding = np.finfo(self.components_.dtype).eps ** 2 * variances.max(initial=0)
        return np.sqrt(np.where(variances > rounding, variances, 1))

    def _weights(self) -> Floats:
        return self.components_.T / self._sd() if self.whiten else self.components_.T

    def _sources_of_weights(self) -> tuple[Floats, ...]:
        return (self.components_, self.explained_variance_) if self.whiten else (self.components_,)

    def _gaussian(self) -> Gaussian:
        variances, noise = np.asarray(self.explained_variance_, float), float(self.noise_variance_)
        signal = np.maximum(variances - noise, 0)
        if self.whiten:  # scikit-learn's model then has components of length √variance.
            signal *= variances
        mean, axes = np.asarray(self.mean_, float), np.asarray(self.components_.T, float)
        return Gaussian(mean, np.ones_like(mean), axes, signal + noise, noise)
