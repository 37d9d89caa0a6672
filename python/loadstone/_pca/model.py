"""Everything that a fitted PCA holds. All the tables of a result are derived from it."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from loadstone import _core
from loadstone._base import Floats, Labels, Message, MissingCodes, require_memory
from loadstone._base.core import SUGGEST_ANY_RULE
from loadstone._data.preprocessor import Preprocessor, component_row_model
from loadstone._data.regression import Regression, with_missing_values
from loadstone._data.rows import CategoryTypes, Descriptions, LazyRows, Rows
from loadstone._pca.genotypes import GenotypeFit
from loadstone._pca.removal import Removal
from loadstone._pca.supplement import Supplement
from loadstone._solution.unrotated import Recipe

Adjustment: TypeAlias = Literal["own", "given", "none"]
"""Centres and scales are estimated from the data, are given by the caller, or are not applied."""


class Model(NamedTuple):
    """The core's result, which `loadstone/pca.hpp` explains, with its options and labels."""

    fit: _core.Pca
    options: _core.PcaOptions
    column_labels: Labels | None
    row_labels: Labels | None = None
    n_rows: int = 0
    """This counts the rows that were left out as incomplete too. It is 0 for a matrix."""
    missing_codes: MissingCodes = ()
    categories: CategoryTypes = {}
    lazy: LazyRows | None = None
    """The fitted rows, if their scores are to be computed on demand."""
    analysed: str = ""
    """The matrix that was given or computed, in words. This is empty for a direct fit of rows."""
    knows_means: bool = True
    row_weights: Floats | None = None
    """The weights of the scored rows, if they differ. The positive ones have a mean of 1."""
    supplement: Supplement = Supplement()
    descriptions: Descriptions = {}
    regression: Regression | None = None
    """With this, all else describes the residuals of a regression on covariates."""
    leverages: Floats | None = None
    """Those of the `n_rows` in that regression."""
    data_warnings: tuple[Message, ...] = ()
    """These concern the values of the rows, such as codes that were not declared as missing."""
    genotypes: GenotypeFit | None = None
    jackknifes_shrinkage: bool = False
    """A model saved in format 1 or 2 does, so that it scores new rows as its release did."""
    removal: Removal | None = None

    @classmethod
    def of_rows(cls, fit: _core.Pca, options: _core.PcaOptions, rows: Rows) -> "Model":
        """Label the fit of these rows."""
        return cls(
            fit,
            options,
            rows.columns,
            rows.row_labels,
            rows.n_rows,
            rows.missing_codes,
            rows.categories,
            descriptions=rows.descriptions,
        )

    def with_fit(self, **changes: Any) -> "Model":
        """Replace some fields of the core's result."""
        return self._replace(fit=self.fit._replace(**changes))

    @property
    def n_obs(self) -> int:
        """The number of rows used. It is 0 for a matrix that came without one."""
        return self.fit.rows_used

    @property
    def ddof(self) -> float:
        """Variances were divided by n − ddof."""
        return self.options.preparation.ddof

    @property
    def missing(self) -> _core.Missing:
        """The rule for missing values."""
        return self.options.preparation.missing

    @property
    def centering(self) -> Adjustment:
        """Where the centres came from."""
        return _adjustment(self.options.preparation.center)

    @property
    def row_dof(self) -> int:
        """The number of rows, less the terms of the centring or of the regression on covariates."""
        regression = self.regression
        return self.n_obs - (regression.coding.n_terms if regression else self.centering == "own")

    @property
    def scaling(self) -> Adjustment:
        """Where the scales came from."""
        return _adjustment(self.options.preparation.scale)

    @property
    def sqrt_column_weights(self) -> Floats:
        """What each scaled column was multiplied by."""
        weights = self.options.preparation.column_weights
        return np.ones_like(self.fit.scale) if weights is None else np.sqrt(weights)

    @property
    def sd(self) -> Floats:
        """Each component's standard deviation. It is 0 for a negative eigenvalue."""
        return np.sqrt(np.maximum(self.fit.eigenvalues, 0))

    @property
    def recipe(self) -> Recipe:
        """The options that would fit as many components again."""
        options = self.options._replace(components=len(self.fit.eigenvalues), variance_share=0)
        return Recipe(options, options.correlation)

    @property
    def means(self) -> Floats:
        """What was subtracted from each column, before any effects of covariates."""
        if self.regression:
            return self.regression.means
        return Preprocessor.required(self.preprocessor).standardization.center

    @property
    def preprocessor(self) -> Preprocessor | None:
        """How to prepare new rows, if the means are known."""
        if not self.knows_means:
            return None
        fit, row_model = self.fit, None
        if self.missing is _core.Missing.iterative:
            noise = fit.imputation.noise
            signal = np.sqrt(np.maximum(fit.eigenvalues - noise, 0))
            row_model = component_row_model(fit.eigenvectors * signal, noise)
        return Preprocessor(
            fit.standardization,
            self.column_labels,
            self.missing,
            self.missing_codes,
            self.categories,
            row_model,
            self.genotypes.alleles if self.genotypes else None,
            self.regression,
        )

    @property
    def row_model(self) -> _core.RowModel:
        """The model under which a row's scores are the least-squares fit to its observed values."""
        return component_row_model((self.fit.eigenvectors * self.sd)[:, self.fit.eigenvalues > 0])

    def project(
        self,
        rows: Rows,
        preprocessor: Preprocessor | None = None,
        if_missing: Message = SUGGEST_ANY_RULE,
    ) -> tuple[Floats, Floats]:
        """Return the scores of any rows, and a column of their distances from the centre."""
        size = 8.0 * rows.n_rows * (len(self.fit.eigenvalues) + 3)
        require_memory(size, f"the scores of {rows.n_rows:,} rows", "pass fewer at a time")
        squares, threads = np.empty((rows.n_rows, 1)), self.options.threads
        if not preprocessor and self.genotypes and self.missing is _core.Missing.mean:
            preprocessor = Preprocessor.required(self.preprocessor)._replace(
                missing=_core.Missing.iterative, row_model=self.row_model
            )
            rows = with_missing_values(rows)
        preprocessor = Preprocessor.required(preprocessor or self.preprocessor)
        scores = preprocessor.scores(rows, self.fit.eigenvectors, threads, squares, if_missing)
        return scores, self.distances_from(squares)

    def distances_from(self, squares: Floats) -> Floats:
        """Take the roots of squared distances. One that is only rounding error becomes 0."""
        negligible = _core.NEGLIGIBLE_SQUARED_DISTANCE * self.fit.total_variance
        return np.sqrt(np.where(squares <= negligible, 0, squares))

    def on_all_rows(self, values: Floats) -> Floats:
        """Put back the rows that were left out, as missing."""
        if self.fit.kept_rows is None:
            return values
        full = np.full((self.n_rows, *values.shape[1:]), np.nan)
        full[self.fit.kept_rows] = values
        return full


def _adjustment(option: bool | Floats) -> Adjustment:
    return "own" if option is True else "none" if option is False else "given"
