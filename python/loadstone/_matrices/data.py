"""A symmetric matrix as analyses take it, with all that is known of the rows behind it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, Labels, Message, name_columns
from loadstone._core import CorrelationMethod, Design, Missing
from loadstone._data import Preprocessor
from loadstone._data.labels import label_view
from loadstone._data.rows import Descriptions
from loadstone._matrices.pairs import pair_warnings
from loadstone._matrices.source_rows import SourceRows

# With fewer rows than these, a correlation is too far from normal for any test to hold.
_LEAST_ROWS_OF_VARIABLE, _LEAST_ROWS_OF_PAIR = 25, 8


class MatrixData(NamedTuple):
    """The contents of a `Correlation` or a `Covariance`."""

    values: Floats
    """These are finite and ready for analysis: thin pairs have borrowed from the others."""
    columns: Labels | None
    n_obs: int | None
    method: CorrelationMethod | None
    """This is None for covariances. A ready correlation matrix counts as Pearson's."""
    preprocessor: Preprocessor | None = None
    """This is known if the means are."""
    ddof: float = 1
    missing: Missing | None = None
    """The rule that was applied, `pairwise` or `mean`, if missing values reached the matrix."""
    missing_bits: NDArray[np.uint8] | None = None
    """Those missing values, as a row of packed bits for each variable."""
    pair_counts: Floats | None = None
    """The count is 0 for a pair without a correlation."""
    thresholds: Sequence[Floats] = ()
    unblended: Floats | None = None
    """These are `values` with its own correlation for each pair that has one, if that differs."""
    sparse_pairs: NDArray[np.int64] | None = None
    """These are i, j, i, j, … for the pairs whose tables have cells that may be empty by chance."""
    pearson: Floats | None = None
    attenuation: Floats | None = None
    """Scores need these two, if the correlations are not those of the values themselves."""
    source: SourceRows | None = None
    """Whatever outlives the call must replace this with `source.kept()`."""
    descriptions: Descriptions = {}
    data_warnings: tuple[Message, ...] = ()
    """These concern the values of the rows, such as codes that were not declared as missing."""

    @property
    def n_columns(self) -> int:
        """The number of variables."""
        return len(self.values)

    @property
    def own_values(self) -> Floats:
        """The matrix before thin pairs borrowed. It is finite, for fits that weight the pairs."""
        return self.values if self.unblended is None else self.unblended

    def observed_values(self) -> Floats:
        """Return a copy of the matrix for users, with NaN for a pair without a correlation."""
        if self.pair_counts is None:
            return self.values.copy()
        return np.where(self.pair_counts > 0, self.own_values, np.nan)

    def warnings(self) -> list[Message]:
        """Name the doubtful values, and the pairs whose correlations rest on little."""
        pairs = pair_warnings(self.pair_counts, self.sparse_pairs, self.columns)
        return [*self.data_warnings, *pairs]

    def why_untestable(self) -> str:
        """Say why no χ² test of these correlations can hold, or nothing if one can."""
        if self.missing is Missing.mean:
            return "filling in means distorts the correlations; delete pairwise"
        if self.source is None and (self.missing or self.method is not CorrelationMethod.pearson):
            return "the matrix no longer has its rows (it was pickled, or is of large data)"
        return self.why_too_thin()

    def why_too_thin(self) -> str:
        """Name any variables that have too few rows in every pair for the fit to be judged."""
        if self.pair_counts is None:
            return ""
        most = np.where(np.eye(self.n_columns, dtype=bool), 0, self.pair_counts).max(axis=0)
        if not len(thin := np.flatnonzero(most < min(_LEAST_ROWS_OF_VARIABLE, most.max() / 4))):
            return ""
        return f"there are too few observations of {name_columns(thin, self.columns)}; drop them"

    def tested_counts(self) -> Floats | None:
        """Return the pair counts for a test, which leaves out the pairs of very few rows."""
        if (counts := self.pair_counts) is None:
            return None
        return np.where(counts < min(_LEAST_ROWS_OF_PAIR, counts.max() / 4), 0, counts)

    def labelled(self, values: NDArray[np.generic]) -> pd.DataFrame:
        """Label a p × p array, without copying it."""
        return pd.DataFrame(values, label_view(self.columns), label_view(self.columns), copy=False)

    def refuse(self, is_bad: NDArray[np.bool_], *problem: object) -> None:
        """Raise InputError, and name the columns, if any has the problem."""
        if is_bad.any():
            raise InputError(*problem, f" in {name_columns(np.flatnonzero(is_bad), self.columns)}")

    def design(self) -> Design:
        """Say what simulated data must share with the rows behind the matrix."""
        n, cells = self.n_obs or 0, None
        if self.missing_bits is not None:
            mask = np.unpackbits(self.missing_bits, axis=1, count=n).T
            cells = np.asfortranarray(np.where(mask, np.nan, 0))
        return Design(
            rows=n,
            cols=self.n_columns,
            method=self.method or CorrelationMethod.pearson,
            missing=self.missing or Missing.pairwise,
            thresholds=list(self.thresholds),
            cells=cells,
        )


def describe_matrix(method: CorrelationMethod | None, missing: Missing | None) -> str:
    """Say in words what kind of matrix was analysed."""
    if method is None:
        return "covariances"
    treatment = {None: "", Missing.pairwise: ", pairwise", Missing.mean: ", means filled in"}
    return f"{method.name} correlations{treatment[missing]}"
