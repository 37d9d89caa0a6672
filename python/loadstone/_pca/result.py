"""The result of `pca`."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from loadstone._archive.saving import ScoreWeights
from loadstone._base import Floats, Labels, Series, needing, require_memory
from loadstone._base.errors import InputError, NotAvailableError, name_columns, warn_caller
from loadstone._base.options import Convention, probability, real_number, whole_number
from loadstone._base.tables import axis_of, flip_signs, frame, numbered, ratio, series, table
from loadstone._core import RowModel
from loadstone._data import RowData, read_rows
from loadstone._data.cells import with_ones
from loadstone._data.covariate_table import Covariates
from loadstone._data.new_rows import read_new_rows
from loadstone._data.preprocessor import Preprocessor
from loadstone._data.regression import Regression, WithCovariates, require_regression
from loadstone._data.variant_matching import match_variants
from loadstone._pca.description import DimensionDescription, describe_dimension
from loadstone._pca.geometry import RowTables, VariableTables, by_variable
from loadstone._pca.jackknife import Calibration, calibrate
from loadstone._pca.lazy import with_computed_rows
from loadstone._pca.model import Model
from loadstone._pca.outliers import compute_t2_and_q, flag_outliers
from loadstone._pca.report import pca_report
from loadstone._pca.rotation import unrotated_components
from loadstone._pca.schema import SAVED_PCA
from loadstone._pca.supplement_tables import Supplementary
from loadstone._pca.truncation import truncated
from loadstone._pca.without_matrices import lost_statistics, rotation_statistics, without_matrices
from loadstone._report import Report, Result
from loadstone._rotation.options import Method, plan_rotation
from loadstone._rotation.rotated import rotate_loadings
from loadstone._scoring.onnx_file import onnx_bytes
from loadstone._scoring.scoring import SUGGEST_SCORING_RULE
from loadstone._scoring.spread import ScoreSpread
from loadstone._scoring.transformer import ScoringRule, Transformer
from loadstone._solution.solution import Solution
from loadstone._solution.statistics import StoredStatistics

if TYPE_CHECKING:
    from loadstone._pca.plots.charts import PCAPlots


class PCAResult(Result, Transformer):
    """A fitted PCA of n rows and p variables, with k components labelled PC1, PC2, ….

    `loadstone.pca` makes it. It never changes, and builds each table when that is first asked for.
    """

    __module__ = "loadstone"
    _saved_kind = SAVED_PCA

    def __init__(
        self,
        model: Model,
        calibration: Calibration | None = None,
        statistics: StoredStatistics | None = None,
    ) -> None:
        # A model that was saved without its rows has these in place of its scores and its matrix.
        self._saved_calibration, self._saved_statistics = calibration, statistics
        self._model = model

    def __reduce__(self) -> tuple[Any, ...]:
        return PCAResult, (self._model, self._saved_calibration, self._saved_statistics)

    @property
    def n_components(self) -> int:
        """The number of components kept."""
        return len(self._model.fit.eigenvalues)

    @property
    def n_obs(self) -> int | None:
        """The number of rows that the fit used, or a matrix's `n_obs`."""
        return self._model.n_obs or None

    @property
    def descriptions(self) -> dict[Hashable, str]:
        """The variables' longer labels, by name, from the data's `attrs["descriptions"]`."""
        return dict(self._model.descriptions)

    @property
    def solver(self) -> str:
        """The route that gave the answer: "covariance", "gram", "lanczos" or "qr"."""
        return self._model.fit.solver.name

    @property
    def converged(self) -> bool:
        """False only if `missing="iterative"` ran out of rounds."""
        return self._model.fit.imputation.converged

    @property
    def iterations(self) -> int:
        """The rounds that `missing="iterative"` took; otherwise 0."""
        return self._model.fit.imputation.rounds

    @property
    def total_variance(self) -> float:
        """The sum of the variances of the variables as analysed, and so of all eigenvalues."""
        return self._model.fit.total_variance

    @property
    def removed_outliers(self) -> pd.DataFrame:
        """The rows that `pca_without_outliers` removed: their `round`, `component` and `z`."""
        if self._model.removal is None:
            raise NotAvailableError("no outliers were looked for; use ls.pca_without_outliers")
        return self._model.removal.table()

    @table
    def eigenvalues(self) -> Series:
        """The components' variances, largest first."""
        return series(self._model.fit.eigenvalues, self._components, "eigenvalue")

    @table
    def singular_values(self) -> Series:
        """Of the centred and scaled data: √((n − ddof) × eigenvalue)."""
        model = self._model
        if not model.n_obs:
            raise NotAvailableError("singular values need the number of observations: give n_obs")
        values = model.sd * np.sqrt(model.n_obs - model.ddof)
        return series(values, self._components, "singular_value")

    @table
    def mean(self) -> Series:
        """What was subtracted from each column."""
        return series(self._model.means, self._model.column_labels, "mean")

    @table
    def scale(self) -> Series:
        """What each column was divided by."""
        return series(self._model.fit.scale, self._model.column_labels, "scale")

    @table
    def variance(self) -> pd.DataFrame:
        """Each component's `eigenvalue`, `sd`, and `proportion` and `cumulative` of the total."""
        model = self._model
        proportion = model.fit.eigenvalues / model.fit.total_variance
        values = np.column_stack([model.fit.eigenvalues, model.sd, proportion, proportion.cumsum()])
        names = pd.Index(["eigenvalue", "sd", "proportion", "cumulative"])
        return frame(values, self._components, names)

    @table
    def eigenvectors(self) -> pd.DataFrame:
        """The components' directions, p × k, each of unit length."""
        return by_variable(self._model, self._model.fit.eigenvectors)

    @table
    def loadings(self) -> pd.DataFrame:
        """Eigenvectors × √eigenvalue, p × k."""
        return by_variable(self._model, self._model.fit.eigenvectors * self._model.sd)

    @property
    def scores(self) -> pd.DataFrame:
        """The rows' coordinates, n × k. Each column's variance is its eigenvalue.

        For Dask data they are a lazy Dask DataFrame.
        """
        if (lazy := self._model.lazy) is None:
            return self.rows.coordinates
        if self._model.fit.scores is None:
            return self._scoring().lazy_frame(lazy)
        return lazy.as_frame(self.rows.coordinates, self._components)

    @property
    def standardized_scores(self) -> pd.DataFrame:
        """Scores with variance 1. They are 0 on a component that has no variance."""
        sd = self._model.sd
        return self.scores * ratio(np.ones_like(sd), sd, undefined=0)

    @cached_property
    def variables(self) -> VariableTables:
        """The variables' `coordinates`, `correlations`, `cos2` and `contributions`."""
        return VariableTables(self._model)

    @cached_property
    def rows(self) -> RowTables:
        """The rows' `coordinates`, `cos2`, `contributions` and `distance`."""
        return RowTables(self._computed if self._model.lazy else self._model)

    @cached_property
    def supplementary(self) -> Supplementary:
        """The `rows`, `variables` and `categories` that were projected, with no part in the fit."""
        return Supplementary(self._model.supplement, self._model.descriptions)

    def describe_dimension(
        self, component: str | int = "PC1", alpha: float = 0.05, *, n_obs: float | None = None
    ) -> DimensionDescription:
        """List the variables and categories that go with a component, as FactoMineR's `dimdesc`.

        Parameters
        ----------
        component : str or int, default "PC1"
            Its name, or its number from 1.
        alpha : float, default 0.05
            The largest p-value to list; 1 lists everything.
        n_obs : number, optional
            The sample size for FactoMineR's tests, such as the sum of weights that are counts. By
            default it is the number of rows, and the tests allow for unequal weights.

        Returns
        -------
        DimensionDescription
            With the tables `variables`, `groups` and `categories`.
        """
        axis = axis_of(component, self._components, "describe")
        if not 0 < real_number("alpha", alpha) <= 1:
            raise InputError(f"alpha must be above 0 and at most 1, not {alpha!r}")
        if n_obs is not None and not 2 < real_number("n_obs", n_obs) < np.inf:
            raise InputError(f"n_obs must be finite and above 2, not {n_obs!r}")
        return describe_dimension(self._model, axis, alpha, n_obs)

    def outliers(
        self,
        new: RowData,
        alpha: float = 0.05,
        *,
        missing: ScoringRule | None = None,
        covariates: Covariates | None = None,
    ) -> pd.DataFrame:
        """Measure how far new rows lie along the components (T²) and off them (Q).

        The limits depend on the fit alone. Each is exceeded by a share `alpha` of new rows drawn
        from the same population as the fitted ones, whatever its distribution.

        Parameters
        ----------
        new : DataFrame, Series, array of shape (m, p) or (p,), or Observations
        alpha : float, default 0.05
        missing, covariates : optional
            As for `transform`.

        Returns
        -------
        DataFrame
            For each row `t2`, `q`, `t2_limit`, `q_limit`, `t2_outlier` and `q_outlier`. The
            last two are missing where the row could not be scored.
        """
        given: Any = new
        if covariates is not None:
            self, regression = self._of_residuals
            given = WithCovariates(new, covariates, regression)
        alpha, preprocessor = probability("alpha", alpha), self._scoring(missing).preprocessor
        limits, rows = self._calibration.limits(alpha), preprocessor.read(given).rows
        scores, distances = self._model.project(rows, preprocessor, SUGGEST_SCORING_RULE)
        t2, q = compute_t2_and_q(self._model, scores, distances[:, 0])
        return flag_outliers(t2, q, *limits, rows.row_labels)

    def match_variants(self, new: RowData) -> Series:
        """Say what `transform` does with each of the fit's variants, given other `Genotypes`.

        It uses those that are "matched" or "swapped". Those that are "absent", "duplicate", "other
        alleles", "strand flip" or "ambiguous" count as missing.
        """
        model = self._model
        if model.genotypes is None or model.column_labels is None:
            raise NotAvailableError("this needs a fit of Genotypes")
        alleles = model.genotypes.alleles
        return match_variants(model.column_labels, alleles, read_rows(new)).as_series()

    @overload
    def inverse_transform(
        self, scores: pd.DataFrame, *, covariates: Covariates | None = None
    ) -> pd.DataFrame: ...
    @overload
    def inverse_transform(
        self, scores: NDArray[Any], *, covariates: Covariates | None = None
    ) -> Floats: ...
    @overload
    def inverse_transform(
        self, scores: ArrayLike, *, covariates: Covariates | None = None
    ) -> Any: ...
    def inverse_transform(self, scores: Any, *, covariates: Covariates | None = None) -> Any:
        """Rebuild rows, in the data's own units, from their scores.

        Parameters
        ----------
        scores : DataFrame, Series, or array of shape (m, k) or (k,)
            Labelled columns are matched by name. Missing scores give a missing row.
        covariates : DataFrame, Series or array, optional
            As for `transform`. Their effects are added back.

        Returns
        -------
        DataFrame, Series or array with p columns, as `scores` is.
        """
        model = self._model
        regression = None if covariates is None else require_regression(model.regression)
        if regression is None:
            Preprocessor.required(model.preprocessor)
        new = read_new_rows(scores, self._components, (), {})
        rows = new.rows
        if (width := rows.n_columns) != self.n_components:
            raise InputError(f"the fit has {self.n_components} components, and the scores {width}")
        size = 8.0 * rows.n_rows * (len(model.fit.scale) + 2 * width)
        require_memory(size, f"rebuilding {rows.n_rows:,} rows", "pass fewer at a time")
        values = with_ones(rows.panels, np.float64)
        if np.isinf(values).any():
            columns = name_columns(np.flatnonzero(np.isinf(values).any(axis=0)), self._components)
            raise InputError(f"the scores are infinite in {columns}")
        try:
            with np.errstate(over="raise"):
                rebuilt = values @ self._reconstruction_matrix
        except FloatingPointError:
            raise InputError("the scores are too large for floating point") from None
        if regression:
            rebuilt += regression.deviations(regression.design_of(covariates, new))
        labels = model.column_labels
        return new.wrap(rebuilt, pd.RangeIndex(len(model.fit.scale)) if labels is None else labels)

    @cached_property
    def _reconstruction_matrix(self) -> Floats:
        """Scores beside a column of ones, times this matrix, are rows in the data's units."""
        fit = self._model.fit
        axes = fit.eigenvectors.T * (fit.scale / self._model.sqrt_column_weights)
        return np.vstack([axes, self._model.means])

    def rotate(
        self, method: Method | None = "varimax", *, convention: Convention = None, **options: Any
    ) -> Solution:
        """Rotate the components, as psych's `principal` does. Their scores then have variance 1.

        `method` and the options are those of `loadstone.rotate`; None gives the unrotated solution.
        """
        model = self._model
        shape = model.fit.eigenvectors.shape
        plan = plan_rotation(method, options, shape, model.column_labels, convention, "components")
        unrotated = unrotated_components(model)
        unrotated = unrotated._replace(statistics=self._saved_statistics or unrotated.statistics)
        rotated = rotate_loadings(unrotated.loadings, plan)
        warn_caller(rotated.warnings)
        return Solution(unrotated, rotated, convention)

    def flip(self, *components: str) -> "PCAResult":
        """Return a new result in which the named components, such as "PC1", point the other way."""
        model, signs = self._model, flip_signs(components, self._components, "component")
        scores = None if model.fit.scores is None else model.fit.scores * signs
        flipped = model.with_fit(eigenvectors=model.fit.eigenvectors * signs, scores=scores)
        flipped = flipped._replace(supplement=model.supplement.flipped(signs))
        return PCAResult(flipped, self._saved_calibration, self._saved_statistics)

    def truncate(self, n_components: int) -> "PCAResult":
        """Return the fit of the leading components, as `loadstone.pca` would, without the data.

        Raises
        ------
        InputError
            If the fit has fewer components, or imputed its missing values iteratively.

        Examples
        --------
        >>> import loadstone as ls
        >>> ls.pca(ls.datasets.usarrests()).truncate(2).scores.shape
        (50, 2)
        """
        k = whole_number("n_components", n_components, 1)
        if k > self.n_components:
            raise InputError(f"the fit has only {self.n_components} components, not {k}")
        if k == self.n_components:
            return self
        model = truncated(self._model, k)
        return PCAResult(model, None, self._saved_statistics and lost_statistics(model))

    @property
    def plot(self) -> "PCAPlots":
        """The plots: `scree`, `variables`, `rows`, `biplot` and more."""
        with needing("plot"):
            from loadstone._pca.plots.charts import PCAPlots
        return PCAPlots(self)

    def _report(self) -> Report:
        return pca_report(self, self._model)

    def _onnx(self, notes: Sequence[str], **scoring: Any) -> bytes:
        return onnx_bytes(self, notes, **scoring)

    def _saved_parts(self, rows: bool) -> tuple[Any, ...]:
        # Without its scores, a loaded fit could not compute outlier limits or shrinkage itself.
        calibration = None
        if not rows or self._computed.fit.scores is None:
            with suppress(InputError):
                calibration = self._calibration
        if rows:
            return self._computed, calibration, self._saved_statistics
        statistics = self._saved_statistics or rotation_statistics(self._model)
        return without_matrices(self._model), calibration, statistics

    @cached_property
    def _computed(self) -> Model:
        """The model, with its scores even if they are lazy."""
        return with_computed_rows(self._model)

    @cached_property
    def _calibration(self) -> Calibration:
        if self._saved_calibration:
            return self._saved_calibration
        model = self._computed
        if model.fit.scores is None and model.options.scores and model.n_rows:
            raise NotAvailableError(
                "this needs the fitted rows' scores, and the model was saved with rows=False; "
                "if it was truncated since, truncate it before saving"
            )
        return calibrate(model)

    @property
    def _regression(self) -> Regression | None:
        return self._model.regression

    @cached_property
    def _of_residuals(self) -> tuple["PCAResult", Regression]:
        regression = require_regression(self._model.regression)
        return PCAResult(self._model._replace(regression=None), self._saved_calibration), regression

    def _shrinkage(self) -> Floats:
        return self._calibration.shrinkage

    def _score_spread(self) -> ScoreSpread:
        eigenvalues = self._model.fit.eigenvalues
        return ScoreSpread(eigenvalues, eigenvalues[0])

    def _row_model(self) -> RowModel:
        return self._model.row_model

    @property
    def _components(self) -> Labels:
        return numbered("PC", self.n_components)

    def _score_weights(self) -> ScoreWeights:
        preprocessor = Preprocessor.required(self._model.preprocessor)
        return ScoreWeights(preprocessor, self._model.fit.eigenvectors, self._components)
