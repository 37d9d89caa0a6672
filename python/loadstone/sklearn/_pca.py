"""`PCA`: scikit-learn's parameters and attributes, for the core's exact fit."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from loadstone._base import Floats, InputError
from loadstone._base.options import check_bool, check_threads, probability, whole_number
from loadstone.sklearn._base import LatentModel
from loadstone.sklearn._gaussian import Gaussian
from loadstone.sklearn._minka import likeliest_rank
from loadstone.sklearn._onnx import OnnxMixin
from loadstone.sklearn._projection import ProjectionCache
from loadstone.sklearn._spectrum import Spectrum, fit_spectrum, spectrum_of_moments
from loadstone.sklearn._stream import Deferred, FittedRows, Stream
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


class PCA(OnnxMixin, LatentModel):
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
    n_samples_seen_ : int
        Only after `partial_fit`.
    feature_names_in_ : array of shape (p,)
        Only if the columns were named by strings.
    """

    __module__ = "loadstone.sklearn"

    components_: Any = Deferred()
    mean_: Any = Deferred()
    explained_variance_: Any = Deferred()
    explained_variance_ratio_: Any = Deferred()
    singular_values_: Any = Deferred()
    noise_variance_: Any = Deferred()
    n_components_: Any = Deferred()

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

    def __sklearn_is_fitted__(self) -> bool:
        return "components_" in vars(self) or "_stream" in vars(self)

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit rows of shape (n, p), dense or sparse. `y` is ignored."""
        self._fit(*training_rows(self, X), with_scores=False)
        return self

    def partial_fit(self, X: Any, y: object = None) -> Self:
        """Add rows of shape (m, p), dense or sparse, to those so far. `y` is ignored.

        The result is that of `fit` on all the rows, however they were divided. A call only updates
        their means and covariances, and the components are computed when they are next needed.
        """
        self._check_options()
        state: dict[str, Any] = self.__dict__
        is_first = not self.__sklearn_is_fitted__()
        cells, precision = training_rows(self if is_first else PCA(), X)
        p = cells.shape[1]
        is_plain = X is cells and type(X) is np.ndarray and "feature_names_in_" not in state
        if not (is_first or (is_plain and p == state.get("n_features_in_"))):
            with as_input_error():
                validate_data(self, X, reset=False, skip_check_array=True)
        if isinstance(self.n_components, (int, np.integer)) and self.n_components > p:
            raise InputError(f"n_components={self.n_components} must be at most n_features={p}")
        _resolve_count(self.n_components, (p, p), False)  # This checks it as if rows were plenty.
        stream = Stream() if is_first else state.get("_stream") or self._stream_after_fit()
        stream = stream.with_chunk(self, cells, precision)
        for name in (*_DEFERRED, "_fitted_rows"):
            state.pop(name, None)
        self._stream, self._cache = stream, ProjectionCache()
        # A later `set_params` must not change what this call has fitted.
        self._stream_request = self.n_components, self._by_arpack(stream.is_sparse)
        self.n_samples_ = self.n_samples_seen_ = stream.n_rows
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
        n, is_sparse = cells.shape[0], sparse.issparse(cells)
        wanted = _resolve_count(self.n_components, cells.shape, self._by_arpack(is_sparse))
        seed = make_seed(self.random_state)
        find = partial(fit_spectrum, self, cells, scores=with_scores, seed=seed)
        spectrum, k = self._decompose(find, wanted, self.n_components, cells.shape, precision)
        attributes, signs = _fitted_attributes(spectrum, k, n, precision)
        for name in ("_stream", "_stream_request", "n_samples_seen_"):
            self.__dict__.pop(name, None)
        self.__dict__.update(attributes)
        self.n_samples_, self._cache = n, ProjectionCache()
        self._fitted_rows = FittedRows(spectrum, is_sparse)
        return None if spectrum.scores is None else spectrum.scores[:, :k] * signs

    def _stream_after_fit(self) -> Stream:
        if "_fitted_rows" not in vars(self):
            raise InputError(
                "partial_fit cannot go on from attributes that were set by hand or by an earlier "
                "release; pass all the rows to a new PCA"
            )
        return self._fitted_rows.as_stream(self)

    def _decompose_stream(self) -> None:
        """Compute the attributes that `partial_fit` deferred. One that was set since is kept."""
        stream, (requested, by_arpack) = self._stream, self._stream_request
        moments = stream.moments.total(check_threads(self.threads))
        assert moments is not None
        shape = stream.n_rows, len(moments.mean)
        try:
            wanted = _resolve_count(requested, shape, by_arpack)
        except InputError as error:
            raise NotFittedError(f"partial_fit needs more rows: {error}") from None
        find = partial(spectrum_of_moments, self, moments)
        spectrum, k = self._decompose(find, wanted, requested, shape, stream.precision)
        for name, value in _fitted_attributes(spectrum, k, shape[0], stream.precision)[0].items():
            self.__dict__.setdefault(name, value)

    def _decompose(
        self,
        find: Callable[[int | float], Spectrum],
        wanted: int | float,
        requested: object,
        shape: tuple[int, int],
        precision: np.dtype[Any],
    ) -> tuple[Spectrum, int]:
        """Return enough of the spectrum, and the number of components to keep."""
        spectrum = find(wanted or 1)
        k = len(spectrum.eigenvalues) if wanted else 0
        if requested == "mle":
            k = likeliest_rank(spectrum.eigenvalues, shape[0])
        if self._needs_whole_spectrum(spectrum, shape, precision):
            spectrum = find(min(shape))
        return spectrum, k

    def _check_options(self) -> None:
        check_bool("copy", self.copy)
        check_bool("whiten", self.whiten)
        check_choice("svd_solver", self.svd_solver, _SOLVERS)
        check_tol(self.tol)
        if self.iterated_power != "auto":
            whole_number("iterated_power", self.iterated_power, 0)
        whole_number("n_oversamples", self.n_oversamples, 1)
        check_choice("power_iteration_normalizer", self.power_iteration_normalizer, _NORMALIZERS)

    def _by_arpack(self, is_sparse: bool) -> bool:
        """Say if scikit-learn would run ARPACK, which finds one component fewer."""
        return self.svd_solver == "arpack" or (self.svd_solver == "auto" and is_sparse)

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
        axes: Floats = self.components_.T
        return axes / self._sd() if self.whiten else axes

    def _sources_of_weights(self) -> tuple[Floats, ...]:
        return (self.components_, self.explained_variance_) if self.whiten else (self.components_,)

    def _gaussian(self) -> Gaussian:
        variances, noise = np.asarray(self.explained_variance_, float), float(self.noise_variance_)
        signal = np.maximum(variances - noise, 0)
        if self.whiten:  # scikit-learn's model then has components of length √variance.
            signal *= variances
        mean, axes = np.asarray(self.mean_, float), np.asarray(self.components_.T, float)
        return Gaussian(mean, np.ones_like(mean), axes, signal + noise, noise)


_DEFERRED = [name for name, value in vars(PCA).items() if isinstance(value, Deferred)]


def _resolve_count(requested: object, shape: tuple[int, int], by_arpack: bool) -> int | float:
    """Return the number of components to compute, or a share of the variance."""
    n, p = shape
    if requested is None:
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


def _fitted_attributes(
    spectrum: Spectrum, k: int, n: int, precision: np.dtype[Any]
) -> tuple[dict[str, Any], Floats]:
    """Return the attributes of k components of n rows, and the signs that those were given."""
    eigenvalues, axes = spectrum.eigenvalues[:k], spectrum.axes[:k]
    max_rank = min(n, len(spectrum.mean))
    if len(spectrum.eigenvalues) == max_rank:
        left_out = spectrum.eigenvalues[k:].sum()
    else:
        left_out = max(spectrum.total_variance - eigenvalues.sum(), 0)
    signs = np.where(axes.max(axis=1) >= -axes.min(axis=1), 1.0, -1.0)
    shares = eigenvalues / (spectrum.total_variance or np.nan)
    attributes = {
        "components_": np.multiply(axes, signs[:, np.newaxis], dtype=precision, order="C"),
        "mean_": spectrum.mean.astype(precision),
        "explained_variance_": eigenvalues.astype(precision),
        "explained_variance_ratio_": shares.astype(precision),
        "singular_values_": (np.sqrt(eigenvalues) * (n - 1) ** 0.5).astype(precision),
        "noise_variance_": precision.type(left_out / max(max_rank - k, 1)),
        "n_components_": k,
    }
    return attributes, signs
