"""`Solution`: factors or components, rotated or not, and everything that follows from them."""

from collections.abc import Hashable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._archive.saving import ScoreWeights
from loadstone._base import Floats, InputError, NotAvailableError, Series, needing, warn_caller
from loadstone._base.memory import require_matrices
from loadstone._base.options import Convention, check_bool, real_number
from loadstone._base.tables import flip_signs, frame, numbered, ratio, series, table
from loadstone._data import RowData
from loadstone._data.labels import label_view
from loadstone._data.preprocessor import Preprocessor, component_row_model
from loadstone._data.regression import Regression, require_regression
from loadstone._report import Report
from loadstone._report.report import names_individuals
from loadstone._report.summary import Summary
from loadstone._rotation.options import Method, plan_rotation
from loadstone._rotation.rotate import Rotation
from loadstone._rotation.rotated import Rotated, rotate_loadings
from loadstone._scoring.onnx_file import onnx_bytes
from loadstone._scoring.scoring import Scoring
from loadstone._scoring.spread import ScoreSpread
from loadstone._scoring.transformer import Transformer
from loadstone._solution.analysed_matrix import analysed_matrix, can_be_formed_again
from loadstone._solution.report import solution_report
from loadstone._solution.schema import SAVED_SOLUTION
from loadstone._solution.statistics import FitStatistics
from loadstone._solution.unrotated import Unrotated

if TYPE_CHECKING:
    from loadstone._solution.plots import SolutionPlots

_index_of = cache(pd.Index)  # Building an Index takes longer than some fits.


class Solution(Rotation, Transformer):
    """k factors (F1, …), rotated components (RC1, …) or unrotated ones (PC1, …) of p variables.

    `loadstone.fa` and `PCAResult.rotate` make it. It never changes, and computes each part when
    that is first asked for. A target's column names replace the numbered ones.
    """

    __module__ = "loadstone"
    _saved_kind = SAVED_SOLUTION

    def __init__(self, unrotated: Unrotated, rotated: Rotated, convention: Convention) -> None:
        self._unrotated, self._convention, k = unrotated, convention, len(rotated.matrix)
        before = numbered("F" if unrotated.kind == "factors" else "PC", k)
        renamed = unrotated.kind == "components" and rotated.description
        after = numbered("RC", k) if renamed else before
        super().__init__(rotated, unrotated.labels, before, after, unrotated.descriptions)

    def __reduce__(self) -> tuple[Any, ...]:
        return Solution, (self._unrotated, self._rotated, self._convention)

    @table
    def structure(self) -> pd.DataFrame:
        """L·Φ: the variables' covariances, as analysed, with the factors."""
        return self._by_variable(self._rotated.loadings @ self._rotated.factor_correlations)

    @table
    def weights(self) -> pd.DataFrame:
        """The rows as analysed, times these, are the scores; p × k."""
        return self._by_variable(_core.product(self._basis.weights, self._mixing))

    @property
    def scores(self) -> pd.DataFrame:
        """The rows' scores, n × k. Those of a row that was deleted as incomplete are missing.

        For Dask data they are a lazy Dask DataFrame.
        """
        lazy = self._unrotated.lazy
        return self._scoring().lazy_frame(lazy) if lazy else self._computed_scores

    @table
    def _computed_scores(self) -> pd.DataFrame:
        unrotated = self._with_scores
        if (scores := (unrotated.basis or self._basis).scores) is None:
            raise NotAvailableError(
                "there are no scores: the fit was given a matrix or scores=False, "
                "or saved with rows=False"
            )
        rotated = _core.product(scores, self._mixing)
        return frame(rotated, unrotated.row_labels, self._factors, copy=False)

    @table
    def communalities(self) -> Series:
        """The variance of each variable that the factors explain."""
        values = (self._unrotated.loadings**2).sum(axis=1)
        return series(values, self._unrotated.labels, "communality")

    @table
    def uniquenesses(self) -> Series:
        """The variance of each variable that the factors do not explain."""
        values = self._unrotated.variances - self.communalities.to_numpy()
        return series(values, self._unrotated.labels, "uniqueness")

    @table
    def complexity(self) -> Series:
        """Hofmann's count of the factors that each variable loads on; missing if it has none."""
        squares = self._rotated.loadings**2
        values = ratio(squares.sum(axis=1) ** 2, (squares**2).sum(axis=1))
        return series(values, self._unrotated.labels, "complexity")

    @table
    def score_adequacy(self) -> Series:
        """The squared correlation of each factor with its `scores`, under the model.

        It is missing where a poor fit makes that exceed 1. Without scores, or under a convention,
        it is diag(SᵀR⁻¹S): the factor's R² on the variables as they were analysed.
        """
        mix = self._rotated.matrix @ self._rotated.factor_correlations
        if (moments := self._score_moments) is None:
            values = np.diag(mix.T @ self._unrotated.determinacy @ mix)
        else:
            with_factors, covariance = (moment @ self._mixing for moment in moments)
            variances = np.diag(self._mixing.T @ covariance)
            values = ratio(np.diag(mix.T @ with_factors) ** 2, variances, 0)
        possible = np.where(values > 1 + 1e-6, np.nan, values)
        return series(values if self._convention else possible, self._factors, "score_adequacy")

    @table
    def variance(self) -> pd.DataFrame:
        """Each factor's `ss_loadings`, diag(ΦLᵀL), and the shares that it makes up.

        Under the convention "spss", `ss_loadings` sums the squares of `structure`. Those sums
        overlap if the factors correlate, so the shares stay those of diag(ΦLᵀL).
        """
        explained = self._explained
        squares = (
            (self.structure.to_numpy() ** 2).sum(axis=0)
            if self._convention == "spss"
            else explained
        )
        share = explained / self._unrotated.variances.sum()
        of_retained = ratio(explained, explained.sum())
        values = np.column_stack([squares, share, share.cumsum(), of_retained])
        names = pd.Index(["ss_loadings", "proportion", "cumulative", "proportion_of_retained"])
        return frame(values, self._factors, names)

    @table
    def statistics(self) -> Series:
        """The fit statistics. The summary says why any is missing."""
        values = self._statistics.values
        return series(
            np.array(list(values.values()), float), _index_of(tuple(values)), "statistics"
        )

    @property
    def n_obs(self) -> int | None:
        """The number of rows that the fit used, or a matrix's `n_obs`."""
        return self._unrotated.n_obs

    @property
    def converged(self) -> bool:
        """Whether both the extraction and the rotation converged."""
        return self._unrotated.converged and self._rotated.converged

    @property
    def heywood(self) -> list[Hashable]:
        """The variables that have no unique variance left."""
        return self._labels_at(self._unrotated.heywood)

    @property
    def dependent(self) -> list[Hashable]:
        """The variables that make the correlation matrix singular."""
        return self._labels_at(self._unrotated.dependent)

    @property
    def smoothed(self) -> bool:
        """Whether the matrix was indefinite, and had to be smoothed."""
        return self._unrotated.smoothed

    def reproduced(self) -> pd.DataFrame:
        """Make the p × p matrix LΦLᵀ, which has the communalities on its diagonal."""
        self._require_matrices(1)
        loadings, labels = self._unrotated.loadings, self._unrotated.labels
        return pd.DataFrame(
            loadings @ loadings.T, label_view(labels), label_view(labels), copy=False
        )

    def residuals(self, data: RowData | None = None) -> pd.DataFrame:
        """Make the matrix analysed less `reproduced()`, which has the uniquenesses on its diagonal.

        Parameters
        ----------
        data : DataFrame, array or Observations, optional
            The rows of the fit. They are needed, and read, only if it never formed that matrix
            or was saved with ``rows=False``.
        """
        self._require_matrices(3)
        return self.reproduced().rsub(analysed_matrix(self._unrotated, data))

    def rotate(self, method: Method | None = "varimax", **options: Any) -> "Solution":
        """Rotate the unrotated loadings in another way, or with None not at all.

        The options are those of `loadstone.rotate`. `convention` is this solution's unless given.
        """
        unrotated, convention = self._unrotated, options.pop("convention", self._convention)
        loadings, labels = unrotated.loadings, unrotated.labels
        plan = plan_rotation(method, options, loadings.shape, labels, convention, unrotated.kind)
        rotated = rotate_loadings(loadings, plan if loadings.any() else None)
        warn_caller(rotated.warnings)
        return Solution(unrotated, rotated, convention)

    def flip(self, *factors: str) -> "Solution":
        """Return a new solution in which the named factors, such as "F1", point the other way."""
        signs = flip_signs(factors, self._factors, self._unrotated.noun)
        return Solution(self._unrotated, self._rotated.flipped(signs), self._convention)

    def truncate(self, n_components: int) -> NoReturn:
        """Raise InputError: only a PCA's leading components stay the same without the others."""
        is_factors = self._unrotated.kind == "factors"
        remedy = "fit fewer factors" if is_factors else "truncate the PCA, and then rotate it"
        raise InputError(
            f"a solution cannot be truncated, because each {self._unrotated.noun} depends on how "
            f"many there are; {remedy}"
        )

    @property
    def plot(self) -> "SolutionPlots":
        """The plots: `loadings`, `variables`, `biplot` and `diagram`."""
        with needing("plot"):
            from loadstone._solution.plots import SolutionPlots
        return SolutionPlots(self)

    def summary(self, sort: bool = False, cutoff: float = 0.0) -> Summary:
        """Describe the solution and its settings, for printing.

        Parameters
        ----------
        sort : bool, default False
            Group the variables by the factor that they load on most, largest loadings first.
        cutoff : float, default 0
            Leave loadings blank that are smaller than this in magnitude.
        """
        return Summary(self._report(sort, cutoff))

    def _report(self, sort: bool = False, cutoff: float = 0.0) -> Report:
        return solution_report(self, check_bool("sort", sort), real_number("cutoff", cutoff))

    def _onnx(self, notes: Sequence[str], **scoring: Any) -> bytes:
        return onnx_bytes(self, notes, **scoring)

    def _saved_parts(self, rows: bool) -> tuple[Any, ...]:
        unrotated = self._with_scores if rows else self._unrotated
        notes = (note for note in unrotated.notes if rows or not names_individuals(note))
        matrix = unrotated.matrix if rows or not can_be_formed_again(unrotated) else None
        unrotated = unrotated._replace(notes=tuple(notes), matrix=matrix)
        return unrotated, self._rotated, self._convention

    @cached_property
    def _with_scores(self) -> Unrotated:
        """The unrotated solution, with its scores in memory even if its rows are lazy."""
        unrotated, basis = self._unrotated, self._unrotated.basis
        if not (unrotated.lazy and unrotated.preprocessor and basis and basis.scores is None):
            return unrotated
        scoring = Scoring(unrotated.preprocessor, basis.weights, self._factors)
        scores, labels = unrotated.lazy.compute(scoring, self._factors)
        return unrotated._replace(basis=basis._replace(scores=scores), row_labels=labels)

    @property
    def _basis(self) -> _core.ScoreBasis:
        if self._unrotated.basis is None:
            text = "there are no scores or weights: the fit was given score_method=None"
            raise NotAvailableError(text)
        return self._unrotated.basis

    @cached_property
    def _mixing(self) -> Floats:
        """K, which turns the basis B into this rotation's score weights B·K."""
        basis, rotation, phi = self._basis, self._rotated.matrix, self._rotated.factor_correlations
        return _core.score_mixing(
            basis.method, basis.with_loadings, basis.covariance, rotation, phi
        )

    @property
    def _score_moments(self) -> tuple[Floats, Floats] | None:
        """The covariances of the basis's scores with the factors and with one another."""
        basis = None if self._convention else self._unrotated.basis
        if basis is None or basis.with_factors is None or basis.expected_covariance is None:
            return None
        return basis.with_factors, basis.expected_covariance

    @property
    def _explained(self) -> Floats:
        """diag(ΦLᵀL), which sums to the variance that all the factors explain."""
        loadings = self._rotated.loadings
        return np.diag(self._rotated.factor_correlations @ (loadings.T @ loadings))

    @property
    def _statistics(self) -> FitStatistics:
        statistics = self._unrotated.statistics
        return statistics.uncorrected if self._convention else statistics.corrected

    def _score_weights(self) -> ScoreWeights:
        preprocessor = Preprocessor.required(self._unrotated.preprocessor)
        return ScoreWeights(preprocessor, self.weights.to_numpy(), self._factors)

    def _score_spread(self) -> ScoreSpread:
        common = (self._unrotated.loadings**2).sum(axis=0).max()
        covariance = self._mixing.T @ self._basis.covariance @ self._mixing
        return ScoreSpread(covariance, max(common, self._unrotated.variances.max()))

    @property
    def _regression(self) -> Regression | None:
        preprocessor = self._unrotated.preprocessor
        return preprocessor.regression if preprocessor else None

    @cached_property
    def _of_residuals(self) -> tuple["Solution", Regression]:
        regression, preprocessor = (
            require_regression(self._regression),
            self._unrotated.preprocessor,
        )
        assert preprocessor is not None
        unrotated = self._unrotated._replace(preprocessor=preprocessor._replace(regression=None))
        return Solution(unrotated, self._rotated, self._convention), regression

    def _row_model(self) -> _core.RowModel:
        loadings = self._unrotated.loadings
        if self._unrotated.kind == "components":
            return component_row_model(loadings)
        uniquenesses = np.maximum(self.uniquenesses.to_numpy(), _core.LEAST_UNIQUENESS)
        return _core.RowModel(loadings, uniquenesses)

    def _require_matrices(self, copies: int) -> None:
        instead = "multiply some rows of structure by those of loadings"
        require_matrices(len(self._unrotated.loadings), copies, instead)

    def _by_variable(self, values: Floats) -> pd.DataFrame:
        return frame(values, self._unrotated.labels, self._factors)

    def _labels_at(self, positions: Sequence[int]) -> list[Hashable]:
        labels = self._unrotated.labels
        return list(positions) if labels is None else labels.take(list(positions)).tolist()
