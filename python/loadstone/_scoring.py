"""Scores for rows, from any fitted model: standardise, then multiply by its weights."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from loadstone import _core
from loadstone._errors import InputError, NotAvailableError, explain
from loadstone._input.cells import joined
from loadstone._input.new_rows import NewRows
from loadstone._input.rows import Observations, Rows
from loadstone._options import MISSING_RULES, MissingRule, choice, thread_count
from loadstone._types import Floats, Labels


class Intake(NamedTuple):
    """How a fit read its rows, and so how it reads new ones."""

    standardization: tuple[Floats, Floats, Floats, Floats]
    """The core's `Standardization`: center, multiplier, offset and fill."""
    columns: Labels | None
    missing: MissingRule
    missing_value: float | None
    categories: Mapping[Hashable, pd.CategoricalDtype]

    @classmethod
    def centering(cls, means: Floats, columns: Labels | None) -> "Intake":
        """Make the intake that only subtracts these means."""
        zeros = np.zeros_like(means)
        return cls((means, zeros + 1, zeros, zeros), columns, "error", None, {})

    def scaled(self, scale: Floats) -> "Intake":
        """Make the intake that also divides by `scale`."""
        center, multiplier, offset, fill = self.standardization
        return self._replace(
            standardization=(center, multiplier / scale, offset / scale, fill / scale)
        )

    @staticmethod
    def required(intake: "Intake | None") -> "Intake":
        """Return the intake of a fit, or say why a fit of a bare matrix has none."""
        if intake is None:
            raise NotAvailableError(
                "this needs the variables' means, which the matrix came without; fit the rows of "
                "data, ls.correlation(data), or an ls.Covariance(matrix, means=...)"
            )
        return intake

    def cross_products(self, data: Any, n_obs: int | None, weights: Floats | None) -> Floats:
        """Return ZᵀZ for these rows, standardised and weighted as the fit's were."""
        rows = NewRows(data, self.columns, self.missing_value, self.categories)
        center, multiplier, offset, fill = self.standardization
        cells = joined(rows.panels, rows.missing_value)
        weights = np.ones(len(cells)) if weights is None else weights / weights.max()
        if len(weights) != len(cells):
            raise InputError(
                f"the fit was given {len(weights)} rows, and this data has {len(cells)}"
            )
        cells, weights = cells[weights > 0], weights[weights > 0]
        if cells.shape[1] != len(center) or len(cells) < 2 or np.isinf(cells).any():
            raise InputError(
                f"the data must be the finite rows of the fit, with {len(center)} columns"
            )
        z = (cells - center) * multiplier + offset
        z = np.where(np.isnan(z), fill, z) if self.missing == "mean" else z
        z = (z * np.sqrt(weights)[:, np.newaxis])[~np.isnan(z).any(axis=1)]
        if len(z) != n_obs:
            raise InputError(f"the fit used {n_obs} rows, and this data has {len(z)}")
        products: Floats = z.T @ z
        return products

    def scores(
        self,
        rows: Rows | NewRows,
        weights: Floats,
        threads: int,
        squared_distances: Floats | None = None,
    ) -> Floats:
        """Score rows that have been read. The core's refusals are for the caller to explain."""
        scores = np.empty((rows.n_rows, weights.shape[1]))
        rule = MISSING_RULES[self.missing]
        scorer = _core.Scorer(*self.standardization, weights)
        scorer.score(rows.panels, rows.missing_value, rule, scores, threads, squared_distances)
        return scores


class Transformer:
    """Gives a result its `transform`."""

    def _scoring(self) -> tuple[Intake, Floats, Labels]:
        """Return the intake, the p × k weights and the scores' labels, or say why not."""
        raise NotImplementedError

    @cached_property
    def _scorer(self) -> tuple[_core.Scorer, Intake, Labels]:
        intake, weights, labels = self._scoring()
        return _core.Scorer(*intake.standardization, weights), intake, labels

    @overload
    def transform(
        self,
        new: pd.DataFrame,
        *,
        missing: MissingRule | None = None,
        out: Floats | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame: ...
    @overload
    def transform(
        self,
        new: NDArray[Any],
        *,
        missing: MissingRule | None = None,
        out: Floats | None = None,
        threads: int | None = None,
    ) -> Floats: ...
    @overload
    def transform(
        self,
        new: ArrayLike | Observations,
        *,
        missing: MissingRule | None = None,
        out: Floats | None = None,
        threads: int | None = None,
    ) -> Any: ...
    def transform(
        self,
        new: Any,
        *,
        missing: MissingRule | None = None,
        out: Floats | None = None,
        threads: int | None = None,
    ) -> Any:
        """Score new rows, centred and scaled as the fitted rows were.

        Parameters
        ----------
        new : DataFrame, Series, array of shape (m, p) or (p,), or Observations
            Labelled columns are matched by name, and extra ones ignored.
        missing : {"error", "listwise", "pairwise", "mean"}, optional
            By default the fit's rule. Under deletion an incomplete row's scores are missing.
        out : float64 array of shape (m, k) or (k,), optional
            Takes the scores.
        threads : int, optional
            By default, the CPUs that this process may use.

        Returns
        -------
        DataFrame, Series or array, as `new` is.
        """
        scorer, intake, labels = self._scorer
        rule = choice("missing", intake.missing if missing is None else missing, MISSING_RULES)
        rows = NewRows(new, intake.columns, intake.missing_value, intake.categories)
        scores = rows.output(len(labels), out)
        try:
            scorer.score(rows.panels, rows.missing_value, rule, scores, thread_count(threads), None)
        except _core.CoreInputError as refusal:
            raise explain(refusal, intake.columns) from None
        answer = rows.answer(scores, labels)
        return out if out is not None and isinstance(answer, np.ndarray) else answer
