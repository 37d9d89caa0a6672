"""What `PCA.partial_fit` knows of the rows so far, and the attributes that wait to be computed."""

from typing import Any, NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats, InputError
from loadstone._base.memory import require_matrices
from loadstone._base.options import check_threads
from loadstone._data import Observations, read_rows
from loadstone._data.moments import Moments
from loadstone._data.running_moments import RunningMoments, least_rows_to_merge
from loadstone._data.sparse_cells import is_sparse
from loadstone.sklearn._spectrum import Spectrum
from loadstone.sklearn._validation import DOUBLE, SINGLE, require_finite

# No sum of squares of smaller values overflows. Larger ones go to the core at once, to be checked.
_MOST_WAITING_VALUE = 1e140
# A larger covariance matrix would be most of a pickled estimator.
_MOST_PICKLED_FEATURES = 256


class Stream(NamedTuple):
    """The moments of the rows so far, and what kind of matrix they would make together."""

    moments: RunningMoments = RunningMoments()
    n_rows: int = 0
    is_single: bool = True
    is_sparse: bool = True

    def with_chunk(self, estimator: Any, cells: Any, precision: np.dtype[Any]) -> "Stream":
        """Add rows, of which no reference is kept."""
        (n, p), threads = cells.shape, check_threads(estimator.threads)
        if not self.n_rows:
            require_matrices(p, 4, "call fit, which needs no such matrix")
        values = None
        if n < least_rows_to_merge(p):
            values = np.array(cells.toarray() if is_sparse(cells) else cells, float)
        if values is not None and np.abs(values).max() < _MOST_WAITING_VALUE:
            moments = self.moments.with_small_chunk(values, threads)
        else:
            try:
                moments = self.moments.with_rows(read_rows(Observations(cells)), threads)
            except InputError:
                require_finite(estimator, cells)
                raise
        single, sparse = self.is_single and precision == SINGLE, self.is_sparse and is_sparse(cells)
        return Stream(moments, self.n_rows + n, single, sparse)

    @property
    def precision(self) -> np.dtype[Any]:
        """The type of the fitted attributes."""
        return SINGLE if self.is_single else DOUBLE


class FittedRows:
    """The by-products of `fit` from which `partial_fit` can go on. They cost `fit` nothing."""

    def __init__(self, spectrum: Spectrum, is_sparse: bool) -> None:
        self._mean, self._remainder = spectrum.mean, spectrum.mean_remainder
        self._matrix, self._is_sparse = spectrum.matrix, is_sparse
        self._leading = spectrum.eigenvalues[0], spectrum.axes[0].copy()
        self._is_constant = spectrum.total_variance == 0

    def __getstate__(self) -> dict[str, Any]:
        is_small = len(self._mean) <= _MOST_PICKLED_FEATURES
        return vars(self) if is_small else vars(self) | {"_matrix": None}

    def as_stream(self, estimator: Any) -> Stream:
        """Return the state that `partial_fit` of the fitted rows would have left."""
        n, single = estimator.n_samples_, estimator.components_.dtype == SINGLE
        require_matrices(len(self._mean), 4, "call fit, which needs no such matrix")
        moments = Moments(n, self._mean, self._remainder, self._covariance(estimator) * (n - 1))
        return Stream(RunningMoments(moments, single), n, single, self._is_sparse)

    def _covariance(self, estimator: Any) -> Floats:
        axes, p = estimator.components_, len(self._mean)
        if self._is_constant:
            return np.zeros((p, p))
        if self._matrix is not None:
            # The core may have formed it in float32, and corrected only the eigenpairs.
            value, axis = self._leading
            tolerance = 1e-6 if axes.dtype == SINGLE else 1e-13
            if np.linalg.norm(self._matrix @ axis / value - axis) <= tolerance:
                return self._matrix
        if len(axes) < min(estimator.n_samples_ - 1, p):
            raise InputError(
                "partial_fit cannot go on from this fit, which holds its leading components but "
                "no exact covariance matrix; pass the first rows to partial_fit too, in a new PCA"
            )
        loadings = axes.T * np.sqrt(np.asarray(estimator.explained_variance_, float))
        return _core.product(loadings, loadings.T)


class Deferred:
    """A fitted attribute that `partial_fit` leaves to be computed when it is first read.

    It defines no `__set__`, so a value in the estimator's own dictionary is found without it.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, estimator: Any, owner: type | None = None) -> Any:
        if estimator is None:
            return self
        if "_stream" not in vars(estimator):
            kind = type(estimator).__name__
            raise AttributeError(f"{kind!r} object has no attribute {self._name!r}")
        estimator._decompose_stream()
        return vars(estimator)[self._name]
