"""Runs the core's test of fit when its result is first needed."""

from typing import Any

from loadstone import _core
from loadstone._base import Floats, InputError, call_core
from loadstone._matrices.data import MatrixData


def run_test(matrix: MatrixData, loadings: Floats, threads: int) -> _core.FitTest:
    """Test as many factors as `loadings` has. The null moments are NaN without the rows."""
    assert matrix.method
    options = _core.CorrelationSettings(
        method=matrix.method,
        missing=matrix.preprocessor.missing if matrix.preprocessor else _core.Missing.pairwise,
        pair_counts=matrix.pair_counts,
        thresholds=list(matrix.thresholds),
        threads=threads,
    )
    if matrix.source is None:
        return call_core(_core.test_fit_of_matrix, matrix.own_values, loadings, options)
    return call_core(_core.test_fit, matrix.own_values, loadings, matrix.source.rows, options)


class DeferredTest:
    """It holds a copy of the rows until it has run. If a copy would be large, it runs at once."""

    def __init__(self, matrix: MatrixData, loadings: Floats, threads: int) -> None:
        kept = matrix.source and matrix.source.kept()
        self._state: Any = matrix._replace(source=kept or matrix.source), loadings, threads
        if matrix.source and not kept:
            self.result()

    def result(self) -> _core.FitTest | str:
        """Return the parts of the test, or the reason that it could not be run."""
        if type(state := self._state) is tuple:
            try:
                state = self._state = run_test(*state)
            except InputError as error:
                state = self._state = str(error)
        return state  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        return {"_state": self.result()}
