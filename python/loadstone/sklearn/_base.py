"""What the two estimators do alike, once they are fitted."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from loadstone import _core
from loadstone._base import Floats, InputError
from loadstone._base.options import check_threads
from loadstone._base.tables import numbered
from loadstone._data import Observations, read_rows
from loadstone._data.preprocessor import Preprocessor, centering
from loadstone._scoring.precision import Arithmetic, float32_arithmetic, float32_resolves
from loadstone._scoring.scoring import Scoring
from loadstone.sklearn._gaussian import Gaussian
from loadstone.sklearn._projection import ProjectionCache
from loadstone.sklearn._validation import DOUBLE, SINGLE, new_rows, require_finite
from sklearn import get_config


class LatentModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A normal model of rows with k latent variables. Its methods follow the fitted attributes."""

    components_: NDArray[Any]
    mean_: NDArray[Any]
    threads: int | None = None

    @cached_property
    def _cache(self) -> ProjectionCache:
        """A fit sets this, but the attributes may have been set without one."""
        return ProjectionCache()

    def _weights(self) -> Floats:
        """Return the p × k matrix that turns centred rows into scores."""
        raise NotImplementedError

    def _sources_of_weights(self) -> tuple[Floats, ...]:
        """Return the attributes that `_weights` reads."""
        raise NotImplementedError

    def _gaussian(self) -> Gaussian:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def transform(self, X: Any) -> Any:
        """Score rows of shape (m, p). The answer has shape (m, k)."""
        return self._project(*new_rows(self, X))

    def score_samples(self, X: Any) -> Floats:
        """Return each row's log-likelihood under the model."""
        cells, precision = new_rows(self, X)
        threads = check_threads(self.threads)
        try:
            densities = self._gaussian().log_densities(read_rows(Observations(cells)), threads)
        except InputError:
            require_finite(self, cells)
            raise
        return self._in_precision(densities, precision)

    def score(self, X: Any, y: object = None) -> float:
        """Return the rows' mean log-likelihood. `y` is ignored."""
        return float(self.score_samples(X).mean(dtype=float))

    def get_covariance(self) -> Floats:
        """Make the model's p × p covariance matrix."""
        check_is_fitted(self)
        return self._gaussian().covariance().astype(self.components_.dtype, copy=False)

    def get_precision(self) -> Floats:
        """Make the inverse of `get_covariance()`."""
        check_is_fitted(self)
        return self._gaussian().precision().astype(self.components_.dtype, copy=False)

    @property
    def _n_features_out(self) -> int:
        """scikit-learn's `get_feature_names_out` reads this."""
        return len(self.components_)

    def _project(self, cells: Any, precision: np.dtype[Any]) -> Floats:
        if not len(self.components_):
            require_finite(self, cells)
            return self._in_precision(np.empty((cells.shape[0], 0)), precision)
        in_float32 = (
            precision == SINGLE and self._variance_effects()[0] and self._is_single(precision)
        )
        sources = self.mean_, *self._sources_of_weights()
        scoring = self._cache.get(sources, in_float32, self._projection)
        threads = check_threads(self.threads)
        try:
            if (scores := scoring.score_fast(cells, None, threads)) is None:
                scores = scoring(cells, None, threads)
        except InputError:
            require_finite(self, cells)
            raise
        if type(scores) is not np.ndarray:
            scores = np.array(scores)  # A DataFrame's own array is read-only.
        return scores if precision is DOUBLE else self._in_precision(scores, precision)

    def _projection(self, in_float32: bool) -> Scoring:
        """Prepare to subtract the means from rows, and to multiply them by the weights."""
        means, weights = np.array(self.mean_, float), np.asarray(self._weights(), float)
        if len(means) != len(weights):
            raise InputError(f"mean_ has {len(means)} features, and components_ has {len(weights)}")
        labels, arithmetic = numbered("", weights.shape[1]), Arithmetic.DOUBLE
        if in_float32:
            variances = np.asarray(self.explained_variance_, float)
            arithmetic = float32_arithmetic(variances, 1, variances.max(), means)
        return Scoring(Preprocessor(centering(means)), weights, labels, arithmetic)

    def _in_precision(self, values: Floats, precision: np.dtype[Any]) -> Floats:
        return values.astype(SINGLE, copy=False) if self._is_single(precision) else values

    def _variance_effects(self) -> tuple[bool, Floats | None]:
        """Say if the variances allow float32 arithmetic, and return any factors that whiten."""
        if type(variances := getattr(self, "explained_variance_", None)) is not np.ndarray:
            return False, None
        key, cache = (variances.tobytes(), self.whiten), self._cache
        if (kept := cache.variance_effects)[0] != key:
            allows_float32 = float32_resolves(variances, variances.max(initial=0))
            kept = cache.variance_effects = (
                key,
                allows_float32,
                1 / self._sd() if self.whiten else None,
            )
        return kept[1:]

    def _score_few(self, rows: Any) -> Any:
        """Score a few plain rows on a PCA's own arrays, or return None.

        For so few, checking that the arrays still equal a cache would cost more than the product.
        """
        attributes = self.__dict__
        if "explained_variance_" not in attributes or "feature_names_in_" in attributes:
            return None
        is_resolved, factors = self._variance_effects()
        if not is_resolved and (self.whiten or self.components_.dtype != DOUBLE):
            return None
        return _core.score_on_axes(rows, self.mean_, self.components_, factors)

    def _is_single(self, precision: np.dtype[Any]) -> bool:
        """Say if both the fit and the rows are in float32, so that the answer is too."""
        return bool(precision == self.components_.dtype == SINGLE)


def _with_shortcut(transform: Callable[[LatentModel, Any], Any]) -> Any:
    """Go round scikit-learn's wrapper for `set_output`, which takes as long as scoring a row."""

    @wraps(transform)
    def shortcut(self: LatentModel, X: Any) -> Any:
        if (
            type(X) is np.ndarray
            and "_sklearn_output_config" not in self.__dict__
            and get_config()["transform_output"] == "default"
            and (scores := self._score_few(X)) is not None
        ):
            return scores
        return transform(self, X)

    return shortcut


LatentModel.transform = _with_shortcut(LatentModel.transform)  # type: ignore[method-assign]
