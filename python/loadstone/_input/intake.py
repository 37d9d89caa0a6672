"""How a fit read its rows, and so how it reads new ones."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._errors import InputError, NotAvailableError
from loadstone._input.cells import joined
from loadstone._input.new_rows import NewRows
from loadstone._input.rows import Rows
from loadstone._options import PCA_MISSING_RULES, PcaMissingRule
from loadstone._types import Floats, Labels


class RowModel(NamedTuple):
    """The core's `RowModel`: a standardised row is loadings·u plus noise of these variances."""

    loadings: Floats
    noise: Floats

    @classmethod
    def of_components(cls, loadings: Floats, noise: float = 0) -> "RowModel":
        """Without noise, a row's scores are those that fit its cells best, by least squares."""
        variances = np.einsum("ij,ij->j", loadings, loadings)
        # A little settles which scores to take where a row has fewer cells than components.
        least = max(1e-9 * variances.min(), 1e-13 * variances.max(), 1e-300)
        return cls(loadings, np.full(len(loadings), max(noise, least)))


class Intake(NamedTuple):
    """The standardisation, the labels, and the treatment of missing cells."""

    standardization: tuple[Floats, Floats, Floats, Floats]
    """The core's `Standardization`: center, multiplier, offset and fill."""
    columns: Labels | None
    missing: PcaMissingRule
    missing_value: float | None
    categories: Mapping[Hashable, pd.CategoricalDtype]
    row_model: RowModel | None = None
    """What fills missing cells under the rule "iterative"."""

    @classmethod
    def centering(
        cls, means: Floats, columns: Labels | None, remainders: Floats | None = None
    ) -> "Intake":
        """Make the intake that only subtracts these means, and what rounding left of them."""
        zeros = np.zeros_like(means)
        offset = zeros if remainders is None else -remainders
        return cls((means, zeros + 1, offset, zeros), columns, "error", None, {})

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

    def read(self, new: Any) -> NewRows:
        """Check new rows, and put their columns in the fit's order."""
        return NewRows(new, self.columns, self.missing_value, self.categories)

    def scorer(self, weights: Floats) -> _core.Scorer:
        """Prepare the core to multiply standardised rows by these weights."""
        return _core.Scorer(self.standardization, weights, self.row_model)

    def cross_products(self, data: Any, n_obs: int | None, weights: Floats | None) -> Floats:
        """Return ZᵀZ for these rows, standardised and weighted as the fit's were."""
        rows = self.read(data)
        center, multiplier, offset, fill = self.standardization
        cells = joined(rows.panels, rows.missing_value)
        weights = np.ones(len(cells)) if weights is None else weights / weights.max()
        if len(weights) != len(cells):
            raise InputError(
                f"the fit was given {len(weights)} rows, and this data has {len(cells)}"
            )
        has_weight = weights > 0
        cells, weights = cells[has_weight], weights[has_weight]
        if cells.shape[1] != len(center) or len(cells) < 2 or np.isinf(cells).any():
            raise InputError(
                f"the data must be the finite rows of the fit, with {len(center)} columns"
            )
        z = (cells - center) * multiplier + offset
        if self.missing == "iterative" and np.isnan(z).any():
            z = self.scores(rows, np.eye(len(center)), 0)[has_weight]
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
        rule, scorer = PCA_MISSING_RULES[self.missing], self.scorer(weights)
        scorer.score(rows.panels, rows.missing_value, rule, scores, threads, squared_distances)
        return scores
