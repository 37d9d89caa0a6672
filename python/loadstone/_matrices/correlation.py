"""Ready correlation matrices, and what covariance matrices share with them."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from loadstone import _core
from loadstone._base import Option, needing
from loadstone._base.options import CorrelationMethod, MissingRule, whole_number
from loadstone._data.containers.pandas_frames import descriptions_of
from loadstone._data.labels import label_view
from loadstone._matrices.data import MatrixData, describe_matrix
from loadstone._matrices.pairs import pair_count_notes
from loadstone._matrices.symmetric import read_symmetric
from loadstone._report import Figure, Report, Result, Table

if TYPE_CHECKING:
    from loadstone._matrices.plots import MatrixPlots

# This tolerance lets a correlation that was computed in float32 pass.
_TOLERANCE = 1e-6


class SymmetricMatrix(Result):
    """What `Correlation` and `Covariance` share. It holds its own copy of the matrix."""

    _data: MatrixData

    def _read(self, matrix: Any, n_obs: int | None, method: _core.CorrelationMethod | None) -> None:
        values, labels = read_symmetric(matrix, diagonal=1.0 if method else None)
        n_obs = None if n_obs is None else whole_number("n_obs", n_obs, 2)
        texts = descriptions_of(matrix, matrix.columns) if isinstance(matrix, pd.DataFrame) else {}
        self._data = MatrixData(values, labels, n_obs, method, descriptions=texts)

    @classmethod
    def _of(cls, data: MatrixData) -> Self:
        """Wrap a computed matrix, which needs no checks."""
        self = cls.__new__(cls)
        self._data = data
        return self

    @property
    def matrix(self) -> pd.DataFrame:
        """The full p × p matrix. A pair of variables without a correlation has NaN."""
        return self._data.labelled(self._data.observed_values())

    @property
    def n_obs(self) -> int | None:
        """The number of observations behind the matrix, if it is known."""
        return self._data.n_obs

    @property
    def descriptions(self) -> dict[Hashable, str]:
        """The variables' longer labels, by name, from the data's `attrs["descriptions"]`."""
        return dict(self._data.descriptions)

    @property
    def plot(self) -> "MatrixPlots":
        """The plot: `heatmap`."""
        with needing("plot"):
            from loadstone._matrices.plots import MatrixPlots
        return MatrixPlots(self._data, type(self).__name__)

    def _other_tables(self) -> list[Table]:
        raise NotImplementedError

    def _report(self) -> Report:
        data, kind = self._data, "Correlation" if self._data.method else "Covariance"
        observations = f", from {data.n_obs:,} observations" if data.n_obs else ""
        tables = [Table(f"{kind}s", lambda: self.matrix), *self._other_tables()]
        tables = [table.by_variable() for table in tables]
        size = (7, 6) if data.descriptions else (6, 6)
        return Report(
            f"{kind} matrix of {data.n_columns:,} variables{observations}",
            tables,
            {"Analysed": describe_matrix(data.method, data.missing)},
            [*data.warnings(), *pair_count_notes(data.pair_counts)],
            figures=lambda _: [Figure("The matrix, as a heat map.", self.plot.heatmap, size)],
            summary_tables=tables[:1],
            descriptions=data.descriptions,
        )


class Correlation(SymmetricMatrix):
    """A correlation matrix, to analyse in place of rows of data.

    Parameters
    ----------
    matrix : DataFrame, array of shape (p, p), or list of rows
        The full matrix, or one triangle: rows of unequal length, or the other triangle all
        blank (NaN) or all zero. A blank diagonal is taken as ones.
    n_obs : int, optional
        The number of observations behind it.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.pca(ls.Correlation([[1], [0.724, 1]])).eigenvalues.round(3).tolist()
    [1.724, 0.276]
    """

    __module__ = "loadstone"

    def __init__(self, matrix: pd.DataFrame | ArrayLike, n_obs: int | None = None) -> None:
        self._read(matrix, n_obs, _core.CorrelationMethod.pearson)
        data = self._data
        data.refuse(
            np.abs(data.values.diagonal() - 1) > _TOLERANCE,
            "a correlation matrix has ones on its diagonal (put them in place of any "
            "reliabilities; for covariances, use ",
            Option("matrix", "covariance", python="ls.Covariance"),
            "), and this one does not",
        )
        is_too_large = np.abs(data.values).max(axis=0) > 1 + _TOLERANCE
        data.refuse(is_too_large, "there are correlations beyond ±1")

    @property
    def method(self) -> CorrelationMethod:
        """How `loadstone.correlation` made it. A ready matrix counts as Pearson's."""
        assert self._data.method
        return cast("CorrelationMethod", self._data.method.name)

    @property
    def missing(self) -> MissingRule | None:
        """The rule for missing values that `loadstone.correlation` was given; else None."""
        preprocessor = self._data.preprocessor
        return cast("MissingRule", preprocessor.missing.name) if preprocessor else None

    @property
    def pair_counts(self) -> pd.DataFrame | None:
        """The number of rows behind each entry, if it is known; 0 if the entry is NaN."""
        data = self._data
        if data.n_obs is None:
            return None
        counts = data.n_obs if data.pair_counts is None else data.pair_counts
        return data.labelled(np.full(data.values.shape, counts, np.int64))

    @property
    def thresholds(self) -> pd.DataFrame | None:
        """A row for each variable, with the normal quantiles between an ordinal item's levels."""
        data = self._data
        if not data.thresholds:
            return None
        values = np.full((data.n_columns, max(map(len, data.thresholds))), np.nan)
        for row, cuts in zip(values, data.thresholds, strict=True):
            row[: len(cuts)] = cuts
        return pd.DataFrame(values, label_view(data.columns), range(1, values.shape[1] + 1))

    def _other_tables(self) -> list[Table]:
        tables = []
        if self._data.pair_counts is not None:
            tables.append(Table.of(self, "Pair counts", "pair_counts"))
        if self._data.thresholds:
            tables.append(Table.of(self, "Thresholds", "thresholds"))
        return tables
