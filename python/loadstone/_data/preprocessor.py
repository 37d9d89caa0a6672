"""How a fit prepared its rows, and so how it prepares new ones."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError, Labels, Message, MissingCodes, NotAvailableError
from loadstone._base.core import SUGGEST_ANY_RULE, call_core
from loadstone._core import Missing, RowModel, Scorer, Standardization
from loadstone._data.called_projection import project_called, suits_packed_route
from loadstone._data.covariate_table import with_row_labels
from loadstone._data.labels import positions_of
from loadstone._data.new_rows import NewRows, read_new_genotypes, read_new_rows
from loadstone._data.observations import Observations
from loadstone._data.packed_calls import PackedCalls
from loadstone._data.read import adapter_for, lazy_rows, read_rows, unwrap
from loadstone._data.regression import Regression, WithCovariates
from loadstone._data.rows import CategoryTypes, Rows
from loadstone._data.variant_matching import Alleles


def centering(means: Floats, remainders: Floats | None = None) -> Standardization:
    """Make the standardisation that subtracts these means and their rounding remainders."""
    zeros = np.zeros_like(means)
    offset = zeros if remainders is None else -remainders
    return Standardization(center=means, multiplier=zeros + 1, offset=offset, fill=zeros)


def component_row_model(loadings: Floats, noise: float = 0) -> RowModel:
    """Model a row by components. Without noise, its scores are the least-squares fit to it."""
    variances = np.einsum("ij,ij->j", loadings, loadings)
    # A floor on the noise makes the scores unique for a row with fewer values than components.
    floor = max(1e-9 * variances.min(), 1e-13 * variances.max(), 1e-300)
    return RowModel(loadings, np.full(len(loadings), max(noise, floor)))


class Preprocessor(NamedTuple):
    """The standardisation, the column labels, and the treatment of missing values."""

    standardization: Standardization
    columns: Labels | None = None
    missing: Missing = Missing.error
    missing_codes: MissingCodes = ()
    categories: CategoryTypes = {}
    row_model: RowModel | None = None
    """This imputes missing values under the rule `iterative`."""
    alleles: Alleles | None = None
    """A fit of genotypes has these."""
    regression: Regression | None = None
    """With this, the standardisation is for residuals, and the preprocessor refuses any rows. One
    without it reads `WithCovariates` as those residuals."""

    @classmethod
    def of(cls, rows: Rows, standardization: Standardization, missing: Missing) -> "Preprocessor":
        """Make the preprocessor of a fit of these rows."""
        known = rows.columns, missing, rows.missing_codes, rows.categories
        return cls(standardization, *known, alleles=Alleles.of(rows))

    @staticmethod
    def required(preprocessor: "Preprocessor | None") -> "Preprocessor":
        """Return a fit's preprocessor, or say why the fit cannot score rows by themselves."""
        if preprocessor is None:
            raise NotAvailableError(
                "this needs the variables' means, which the matrix came without; fit the rows of "
                "data, ls.correlation(data), or an ls.Covariance(matrix, means=...)"
            )
        preprocessor._refuse_covariates()
        return preprocessor

    def _refuse_covariates(self) -> None:
        if self.regression:
            raise self.regression.refusal()

    def scaled(self, scale: Floats) -> "Preprocessor":
        """Make the preprocessor that also divides by `scale`."""
        center, multiplier, offset, fill = self.standardization
        z = Standardization(center, multiplier / scale, offset / scale, fill / scale)
        return self._replace(standardization=z)

    def read(self, new: Any) -> NewRows:
        """Check new rows, and put their columns in the fit's order."""
        if isinstance(new, WithCovariates):
            return self._as_residuals(new, self._read_in_slabs(new.data) or self.read(new.data))
        self._refuse_covariates()
        if self.alleles and (matched := read_new_genotypes(new, self.columns, self.alleles)):
            return matched
        return read_new_rows(new, self.columns, self.missing_codes, self.categories)

    def _read_in_slabs(self, new: Any) -> NewRows | None:
        """Read lazy rows without loading them. Their scores will be in memory."""
        if self.categories or not (lazy := lazy_rows(new)):
            return None
        positions = None
        if not (self.columns is None or lazy.columns is None or lazy.columns.equals(self.columns)):
            chosen = positions_of(self.columns, lazy.columns, "the new data")
            positions = np.arange(lazy.n_columns)[chosen]
        if self.missing_codes and not unwrap(new)[1]:
            new = Observations(new, self.missing_codes)
        rows = with_row_labels(read_rows(new, positions))
        like = np.empty((0, 0)) if rows.row_labels is None else pd.DataFrame(index=rows.row_labels)
        return NewRows(rows, False, like, adapter_for(like))

    def _as_residuals(self, given: WithCovariates, new: NewRows) -> NewRows:
        design = given.regression.design_of(given.covariates, new)
        fills = self.missing is Missing.mean
        return new._replace(rows=given.regression.residuals(new.rows, design, fills))

    def scorer(self, weights: Floats) -> Scorer:
        """Prepare the core to multiply standardised rows by these weights."""
        self._refuse_covariates()
        return call_core(Scorer, self.standardization, weights, self.row_model)

    def projects_calls(self, rows: Rows, weights: Floats) -> bool:
        """Say whether `scores` takes these rows by least squares on their packed calls."""
        if self.missing is not Missing.iterative or self.row_model is None:
            return False
        is_packed = bool(rows.panels) and isinstance(rows.panels[0], PackedCalls)
        return (
            is_packed
            and rows.n_columns == len(weights)
            and suits_packed_route(self.row_model, weights)
        )

    def scores(
        self,
        rows: Rows,
        weights: Floats,
        threads: int,
        squared_distances: Floats | None = None,
        if_missing: Message = SUGGEST_ANY_RULE,
    ) -> Floats:
        """Score rows that have been read, and write their squared lengths if those are wanted."""
        if self.row_model and self.projects_calls(rows, weights):
            calls: Any = rows.panels[0]
            z = self.standardization
            scores, imputed = project_called(calls, z, self.row_model, weights, threads)
            if squared_distances is not None:
                called = Preprocessor(z._replace(fill=0 * z.fill), missing=Missing.mean)
                called.scores(rows, weights[:, :1], threads, squared_distances)
                squared_distances[:, 0] += imputed
            return scores
        scores = np.empty((rows.n_rows, weights.shape[1]))
        score, arguments = self.scorer(weights).score, (scores, threads, squared_distances)
        call_core(score, rows, self.missing, *arguments, labels=self.columns, if_missing=if_missing)
        return scores

    def cross_products(self, data: Any, n_obs: int | None, weights: Floats | None) -> Floats:
        """Return ZᵀZ for the fitted rows, standardised and weighted as the fit did."""
        rows, (center, multiplier, offset, fill) = self.read(data).rows, self.standardization
        values, n, p = rows.to_array(), rows.n_rows, len(center)
        weights = np.ones(n) if weights is None else weights / weights.max()
        if len(weights) != n:
            raise InputError(f"the fit was given {len(weights)} rows, and this data has {n}")
        has_weight = weights > 0
        values, weights = values[has_weight], weights[has_weight]
        if values.shape[1] != p or len(values) < 2 or np.isinf(values).any():
            raise InputError(f"the data must be the finite rows of the fit, with {p} columns")
        z = (values - center) * multiplier + offset
        if self.missing is Missing.iterative and np.isnan(z).any():
            z = self.scores(rows, np.eye(p), 0)[has_weight]
        z = np.where(np.isnan(z), fill, z) if self.missing is Missing.mean else z
        z = (z * np.sqrt(weights)[:, np.newaxis])[~np.isnan(z).any(axis=1)]
        if len(z) != n_obs:
            raise InputError(f"the fit used {n_obs} rows, and this data has {len(z)}")
        return np.asarray(z.T @ z)
