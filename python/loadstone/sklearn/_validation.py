"""scikit-learn's rules for input, without its passes over the values, which the core checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from loadstone._base import InputError
from loadstone._base.options import choice, real_number, whole_number
from loadstone._data.cells import frame_panels, require_array_like
from loadstone._data.rounding import constant_columns
from loadstone._data.sparse_cells import is_sparse, sparse_panel
from loadstone._scoring.precision import DOUBLE as DOUBLE
from loadstone._scoring.precision import SINGLE as SINGLE


@contextmanager
def as_input_error() -> Iterator[None]:
    """Raise scikit-learn's ValueError as an InputError with the same message."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


def training_rows(estimator: Any, data: Any) -> tuple[Any, np.dtype[Any]]:
    """Record the feature count and names. Return the data for the core, and its precision."""
    if _is_plain_array(data):
        estimator.n_features_in_ = data.shape[1]
        vars(estimator).pop("feature_names_in_", None)
        return data, _precision(data.dtype)
    if plain := _plain_frame(data):
        with as_input_error():
            validate_data(estimator, data, skip_check_array=True)
        return plain
    return _convert(estimator, data, reset=True)


def new_rows(estimator: Any, data: Any) -> tuple[Any, np.dtype[Any]]:
    """Check the data's width and names against the fit's, and return as `training_rows` does."""
    if not hasattr(estimator, "components_"):
        check_is_fitted(estimator)
    names = getattr(estimator, "feature_names_in_", None)
    if names is None:
        if _is_plain_array(data) and data.shape[1] == len(estimator.mean_):
            return data, _precision(data.dtype)
        numbered = type(data) is pd.DataFrame and data.columns.dtype.kind == "i"  # It has no names.
        if numbered and data.shape[1] == len(estimator.mean_) and (plain := _plain_frame(data)):
            return plain
    elif (plain := _plain_frame(data)) and np.array_equal(data.columns, names):
        return plain
    return _convert(estimator, data, reset=False)


def require_finite(estimator: Any, cells: Any) -> None:
    """Raise scikit-learn's error for NaN or infinity. Call it once the core refuses the data."""
    values = cells if is_sparse(cells) else np.asarray(cells, float)
    with as_input_error(), np.errstate(all="ignore"):
        assert_all_finite(values, estimator_name=type(estimator).__name__, input_name="X")


def find_constants(cells: Any) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return each column's minimum, and whether it is constant, at least but for rounding."""
    extremes = cells.min(axis=0), cells.max(axis=0)
    minima, maxima = (np.array(x.toarray() if is_sparse(cells) else x, float) for x in extremes)
    minima, maxima = minima.ravel(), maxima.ravel()
    constant = minima == maxima
    # Only a column without zeros can vary by rounding, so a sparse matrix stays sparse.
    if len(others := np.flatnonzero(~constant & ((minima > 0) | (maxima < 0)))):
        values = (
            cells.tocsc()[:, others].toarray() if is_sparse(cells) else np.asarray(cells)[:, others]
        )
        constant[others] = constant_columns(values.astype(float))
    return minima, constant


def make_seed(random_state: object) -> int:
    """Check `random_state`, and make a seed of it."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return 0 if random_state is None else whole_number("random_state", random_state, 0, 2**32 - 1)


def check_tol(tol: object) -> None:
    """Check `tol`."""
    if not 0 <= real_number("tol", tol) < np.inf:
        raise InputError(f"tol must be finite and at least 0, not {tol!r}")


def check_choice(name: str, value: object, known: tuple[str, ...]) -> None:
    """Check an option that takes one of a few names, none of which changes the answer."""
    choice(name, value, dict.fromkeys(known))


def _is_plain_array(data: Any) -> bool:
    is_matrix = type(data) is np.ndarray and data.ndim == 2
    return is_matrix and data.size > 0 and data.dtype.kind in "fiub"


def _plain_frame(data: Any) -> tuple[Any, np.dtype[Any]] | None:
    """Take a frame of NumPy's numbers as one array, or as it is if that would be a large copy."""
    if type(data) is not pd.DataFrame or 0 in data.shape:
        return None
    dtypes = set(data.dtypes.to_numpy())
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in dtypes):
        return None
    panels = frame_panels(data) if len(data) > 1 else [data.to_numpy(DOUBLE)]
    return panels[0] if len(panels) == 1 else data, _precision(np.result_type(*dtypes))


def _convert(estimator: Any, data: Any, reset: bool) -> tuple[Any, np.dtype[Any]]:
    formats = get_tags(estimator).input_tags.sparse and ("csr", "csc")
    if formats and is_sparse(data):
        # SciPy's `min` and `max` would sum the duplicates of the caller's matrix in place.
        data = sparse_panel(data)
    elif not is_sparse(data):
        require_array_like(data)
    with as_input_error():
        checks = {"accept_sparse": formats, "dtype": [DOUBLE, SINGLE], "ensure_all_finite": False}
        cells = validate_data(estimator, data, reset=reset, **checks)
    return cells, cells.dtype


def _precision(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return SINGLE if dtype == SINGLE else DOUBLE
