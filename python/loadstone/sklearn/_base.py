"""What the two estimators do alike, once they are fitted."""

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
from loadstone._data.sparse_cells import is_sparse
from loadstone._scoring.scoring import Scoring
from loadstone.sklearn._gaussian import Gaussian
from loadstone.sklearn._projection import ProjectionCache
from loadstone.sklearn._validation import DOUBLE, SINGLE, new_rows, require_finite


class LatentModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A normal model of rows with k latent variables. Its methods follow the fitted attributes."""

    components_: NDArray[Any]
    mean_: NDArray[Any]
    _cache: ProjectionCache
    threads: int | None = None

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
        try:
            cache = self._cache
        except AttributeError:  # The attributes were set without a fit.
            cache = self._cache = ProjectionCache()
        scoring = cache.get((self.mean_, *self._sources_of_weights()), self._projection)
        try:
            scores: Any = scoring.score_fast(cells, None)
            if scores is None and self._allows_float32(cells, precision):
                scores = scoring.in_float32(cells, check_threads(self.threads))
            if scores is None:
                scores = scoring(cells, None, check_threads(self.threads))
        except InputError:
            require_finite(self, cells)
            raise
        if type(scores) is not np.ndarray:
            scores = np.array(scores)  # A DataFrame's own array is read-only.
        return scores if precision is DOUBLE else self._in_precision(scores, precision)

    def _projection(self) -> Scoring:
        """Prepare to subtract the means from rows, and to multiply them by the weights."""
        means, weights = np.array(self.mean_, float), np.asarray(self._weights(), float)
        if len(means) != len(weights):
            raise InputError(f"mean_ has {len(means)} features, and components_ has {len(weights)}")
        return Scoring(Preprocessor(centering(means)), weights, numbered("", weights.shape[1]))

    def _in_precision(self, values: Floats, precision: np.dtype[Any]) -> Floats:
        return values.astype(SINGLE, copy=False) if self._is_single(precision) else values

    def _allows_float32(self, cells: Any, precision: np.dtype[Any]) -> bool:
        """Say if float32's error, 3e-7·σ₁, is small beside each score's standard deviation."""
        variances = getattr(self, "explained_variance_", None)
        if variances is None or not self._is_single(precision) or is_sparse(cells):
            return False
        return bool(variances.min() >= _core.LEAST_FLOAT32_EIGENVALUE_RATIO * variances.max())

    def _is_single(self, precision: np.dtype[Any]) -> bool:
        """Say if both the fit and the rows are in float32, so that the answer is too."""
        return bool(precision == self.components_.dtype == SINGLE)
