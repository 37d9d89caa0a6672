"""Runs the core's test of fit when its result is first needed."""

from typing import Any

import numpy as np

from loadstone import _core
from loadstone._base import Floats, InputError, call_core
from loadstone._core import Missing
from loadstone._matrices.compute import correlate
from loadstone._matrices.data import MatrixData


def run_test(matrix: MatrixData, loadings: Floats, threads: int) -> _core.FitTest:
    """Test as many factors as `loadings` has. The null moments are NaN without the rows."""
    assert matrix.method
    is_listwise = matrix.preprocessor and matrix.preprocessor.missing is Missing.listwise
    options = _core.CorrelationSettings(
        method=matrix.method,
        missing=Missing.listwise if is_listwise else Missing.pairwise,
        pair_counts=matrix.tested_counts(),
        thresholds=list(matrix.thresholds),
        threads=threads,
    )
    if matrix.source is None:
        return call_core(_core.test_fit_of_matrix, matrix.own_values, loadings, options)
    return call_core(_core.test_fit, matrix.own_values, loadings, matrix.source.rows, options)


def _require_same_rows(matrix: MatrixData, threads: int) -> None:
    """Lazy rows are read again, and their source may have changed since the fit."""
    if matrix.source and matrix.source.rows.lazy and matrix.method and matrix.preprocessor:
        again = correlate(matrix.source.rows, matrix.method, matrix.preprocessor.missing, threads)
        if not np.allclose(again.values, matrix.values, rtol=0, atol=1e-6):
            raise InputError("the data has changed since the fit")


class DeferredTest:
    """It holds a copy of the rows until it has run. If a copy would be large, it runs at once."""

    def __init__(self, matrix: MatrixData, loadings: Floats, threads: int) -> None:
        self.pair_counts = matrix.tested_counts()
        kept = matrix.source and matrix.source.kept()
        self._state: Any = matrix._replace(source=kept or matrix.source), loadings, threads
        if matrix.source and not kept:
            self.result()

    def result(self) -> _core.FitTest | str:
        """Return the parts of the test, or the reason that it could not be run."""
        if type(state := self._state) is tuple:
            try:
                _require_same_rows(state[0], state[2])
                state = self._state = run_test(*state)
            except (InputError, OSError) as error:
                state = self._state = str(error)
        return state  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_state": self.result()}
