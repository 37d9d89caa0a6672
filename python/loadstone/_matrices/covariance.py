"""Covariance matrices: ready ones, those of streams, and their sums."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from loadstone._base import InputError, PerColumn, Series
from loadstone._base.options import check_threads, choice, real_number
from loadstone._core import Missing
from loadstone._data.cells import level_numbers
from loadstone._data.labels import label_view, per_label, positions_of
from loadstone._data.moments import Moments
from loadstone._data.preprocessor import Preprocessor, centering
from loadstone._data.rounding import holds_float32, is_constant, without_rounding
from loadstone._data.rows import Descriptions
from loadstone._data.streams import stream_moments
from loadstone._matrices.correlation import SymmetricMatrix
from loadstone._matrices.data import MatrixData
from loadstone._report import Table


class Covariance(SymmetricMatrix):
    """A covariance matrix, to analyse in place of rows of data.

    Parameters
    ----------
    matrix : DataFrame, array of shape (p, p), or list of rows
        The full matrix, or one triangle, as for `Correlation`.
    n_obs : int, optional
        The number of observations behind it.
    means : array of shape (p,), Series or mapping, optional
        The variables' means. A fit needs them to score new rows.
    """

    __module__ = "loadstone"

    def __init__(
        self,
        matrix: pd.DataFrame | ArrayLike,
        n_obs: int | None = None,
        means: PerColumn | None = None,
    ) -> None:
        self._read(matrix, n_obs, method=None)
        data = self._data
        data.refuse(data.values.diagonal() < 0, "there are negative variances")
        sd = np.sqrt(data.values.diagonal())
        # The tolerance is for a matrix that was printed to a few digits.
        is_too_large = (np.abs(data.values) > 1.05 * np.outer(sd, sd)).any(axis=0)
        data.refuse(is_too_large, "the covariances imply correlations beyond ±1")
        if means is not None:
            center = per_label("means", means, data.columns)
            if len(center) != data.n_columns:
                expected = f"one number for each of the {data.n_columns} columns"
                raise InputError(f"means needs {expected}, and has {len(center)}")
            data.refuse(~np.isfinite(center), "the means are not finite")
            n = max(data.n_obs or 2, 2)
            constant = is_constant(center, sd * np.sqrt(n - 1), n, single=False)
            self._data = data._replace(
                values=without_rounding(data.values, constant),
                preprocessor=Preprocessor(centering(center), data.columns),
            )

    @classmethod
    def from_chunks(
        cls,
        chunks: Iterable[Any],
        *,
        ddof: float = 1,
        missing: Literal["error", "listwise"] = "error",
        threads: int | None = None,
    ) -> "Covariance":
        """Compute the covariance matrix of a stream of rows, in one pass.

        Parameters
        ----------
        chunks : iterable of DataFrames, arrays, sparse matrices or Observations
            Of any size; a Series or a one-dimensional array is one row. Labelled columns are
            matched by name.
        ddof : number, default 1
        missing : {"error", "listwise"}, default "error"
        threads : int, optional
            By default, the CPUs that this process may use.

        Returns
        -------
        Covariance
            With its `n_obs` and `means`. `a + b` is the result for the rows of both.

        Examples
        --------
        >>> import loadstone as ls
        >>> first = ls.Covariance.from_chunks([[[2, 2], [1, -1]], [-1, 1]])
        >>> (first + ls.Covariance.from_chunks([[-2, -2]])).matrix.round(2)
              0     1
        0  3.33  2.00
        1  2.00  3.33
        """
        rule = choice("missing", missing, {"error": Missing.error, "listwise": Missing.listwise})
        if not 0 <= real_number("ddof", ddof) <= 1:
            raise InputError(f"ddof must be from 0 to 1, not {ddof!r}")
        moments, rows = stream_moments(chunks, rule is Missing.listwise, check_threads(threads))
        preprocessor = Preprocessor.of(rows, centering(moments.mean), rule)
        return cls._of_moments(moments, preprocessor, ddof, rows.descriptions)

    def __add__(self, other: "Covariance") -> "Covariance":
        if not isinstance(other, Covariance):
            return NotImplemented
        (a, first), (b, second) = self._moments(), other._moments()
        if len(a.mean) != len(b.mean):
            raise InputError(f"the matrices have {len(a.mean)} and {len(b.mean)} columns")
        labels, other_labels = first.columns, second.columns
        if labels is not None and other_labels is not None and not other_labels.equals(labels):
            order = positions_of(labels, other_labels, "the second matrix")
            scatter = b.scatter[order][:, order]
            b = Moments(b.n_rows, b.mean[order], b.mean_remainder[order], scatter)
        _require_same_coding(first, second)
        labelled = second if first.columns is None else first
        is_flat = (a.scatter.diagonal() == 0) & (b.scatter.diagonal() == 0)
        both = a.merged(b).without_rounding(is_flat & holds_float32(np.array([a.mean, b.mean])))
        descriptions = other.descriptions | self.descriptions
        total = self._of_moments(both, labelled, self._data.ddof, descriptions)._data
        warnings = dict.fromkeys([*self._data.data_warnings, *other._data.data_warnings])
        return self._of(total._replace(data_warnings=tuple(warnings)))

    def __radd__(self, zero: int) -> "Covariance":
        return self if isinstance(zero, int) and zero == 0 else NotImplemented  # `sum` starts at 0.

    @property
    def means(self) -> Series | None:
        """The variables' means, if they are known."""
        if (preprocessor := self._data.preprocessor) is None:
            return None
        center = preprocessor.standardization.center
        return pd.Series(center, label_view(preprocessor.columns), copy=True)

    def _moments(self) -> tuple[Moments, Preprocessor]:
        data = self._data
        if data.n_obs is None or data.preprocessor is None:
            raise InputError("to be merged, a covariance matrix needs its n_obs and its means")
        z, scatter = data.preprocessor.standardization, data.values * (data.n_obs - data.ddof)
        return Moments(data.n_obs, z.center, -z.offset, scatter), data.preprocessor

    @classmethod
    def _of_moments(
        cls, moments: Moments, preprocessor: Preprocessor, ddof: float, descriptions: Descriptions
    ) -> "Covariance":
        n, mean, remainder, scatter = moments
        preprocessor = preprocessor._replace(standardization=centering(mean, remainder))
        values = scatter / (n - ddof if n > 1 else 1)  # One row has no variance, but can be merged.
        data = MatrixData(values, preprocessor.columns, n, None, preprocessor, ddof)
        overflowed = ~np.isfinite(values.diagonal())
        data.refuse(overflowed, "the variances are too large for floating point")
        return cls._of(data._replace(descriptions=descriptions))

    def _other_tables(self) -> list[Table]:
        means = Table("Means", lambda: pd.DataFrame({"mean": self.means}))
        return [means] if self._data.preprocessor else []


def _require_same_coding(first: Preprocessor, second: Preprocessor) -> None:
    """Refuse ordered categories that give one level two numbers, or one number to two levels."""
    for name, dtype in first.categories.items():
        pairs = set[tuple[Any, float]]()
        for coding in (dtype, second.categories.get(name, dtype)):
            pairs.update(zip(coding.categories, level_numbers(coding), strict=True))
        if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
            raise InputError(
                f"the matrices number the categories of column {name!r} differently; "
                "give it the same categories in every part"
            )
