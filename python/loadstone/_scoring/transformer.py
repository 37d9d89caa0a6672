"""The base class of every fitted model, which gives it `transform` and `save`."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias, TypedDict, Unpack, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike, NDArray

from loadstone._archive.saving import SavedKind, ScoreWeights, save_model
from loadstone._base import Floats, InputError, NotAvailableError
from loadstone._base.options import (
    PCA_MISSING_RULES,
    PcaMissingRule,
    check_bool,
    check_threads,
    choice,
)
from loadstone._core import Missing, RowModel
from loadstone._data import Observations
from loadstone._data.covariate_table import Covariates
from loadstone._data.regression import Regression, WithCovariates
from loadstone._scoring.precision import DOUBLE, SINGLE, Arithmetic, score_type
from loadstone._scoring.scoring import Scoring
from loadstone._scoring.spread import ScoreSpread

ScoringRule: TypeAlias = PcaMissingRule | Literal["available"]
_FastScorer: TypeAlias = Callable[[Any, Any, int], Any]

_RULES = PCA_MISSING_RULES | {"available": Missing.iterative}


class _Options(TypedDict, total=False):
    covariates: Covariates | None
    missing: ScoringRule | None
    correct_shrinkage: bool
    whiten: bool
    dtype: DTypeLike | None
    out: NDArray[np.floating[Any]] | None
    threads: int | None


class Transformer:
    """`loadstone.load` finds each direct subclass by the name of its `_saved_kind`."""

    _saved_kind: ClassVar[SavedKind]

    def _saved_parts(self, rows: bool) -> tuple[Any, ...]:
        """Return the arguments of the constructor, as they are to be saved."""
        raise NotImplementedError

    def _score_weights(self) -> ScoreWeights:
        """Return what scores rows, or raise NotAvailableError."""
        raise NotImplementedError

    def _row_model(self) -> RowModel:
        """Return the model that predicts a row's missing values from its other values."""
        raise NotImplementedError

    def _shrinkage(self) -> Floats:
        """Return the standard deviation of new rows' scores, as a share of the fitted rows'."""
        raise InputError("correct_shrinkage is for the components of a PCA, before rotation")

    def _score_spread(self) -> ScoreSpread:
        """Return the covariance of the fitted rows' scores."""
        raise NotImplementedError

    @property
    def _regression(self) -> Regression | None:
        """The regression on covariates, if the fit had any."""
        raise NotImplementedError

    @cached_property
    def _of_residuals(self) -> tuple["Transformer", Regression]:
        """The same model for rows that are residuals, and the regression that gives those."""
        raise NotImplementedError

    @cached_property
    def _scorings(self) -> dict[tuple[ScoringRule | None, bool, bool, np.dtype[Any]], Scoring]:
        return {}

    @cached_property
    def _score_fast(self) -> _FastScorer:
        return self._scoring().score_fast

    @cached_property
    def _fast_scorers(self) -> dict[tuple[bool, Any], _FastScorer]:
        """These are kept by `whiten` and by `dtype` as it was given, which saves checking them."""
        return {}

    def _scoring(
        self,
        missing: ScoringRule | None = None,
        corrected: bool = False,
        whiten: bool = False,
        dtype: np.dtype[Any] = DOUBLE,
    ) -> Scoring:
        rule = None if missing is None else choice("missing", missing, _RULES)
        corrected, whiten = check_bool("correct_shrinkage", corrected), check_bool("whiten", whiten)
        if (key := (missing, corrected, whiten, dtype)) not in self._scorings:
            preprocessor, weights, labels = self._score_weights()
            if missing is None and preprocessor.alleles and preprocessor.missing is Missing.mean:
                missing, rule = "available", Missing.iterative  # Means would pull it to the centre.
            if missing == "available":
                preprocessor = preprocessor._replace(row_model=self._row_model())
            elif missing == "iterative" and preprocessor.missing is not rule:
                raise InputError('the fit was not iterative; pass missing="available"')
            preprocessor = preprocessor._replace(missing=rule or preprocessor.missing)
            weights = self._score_spread().whitened(weights) if whiten else weights
            arithmetic, z = Arithmetic.DOUBLE, preprocessor.standardization
            if dtype == SINGLE:
                arithmetic = self._score_spread().float32_arithmetic(z, weights, whiten)
            weights = weights / self._shrinkage() if corrected else weights
            self._scorings[key] = Scoring(preprocessor, weights, labels, arithmetic)
        return self._scorings[key]

    def save(self, path: str | os.PathLike[str], *, rows: bool = True) -> None:
        """Write the model to a file, at exactly this path, for `loadstone.load` or C++ to open.

        Parameters
        ----------
        path : str or Path
            A file that is there is replaced only once the new one is whole.
        rows : bool, default True
            False leaves out the fitted rows' scores, labels and weights, and the p × p matrix that
            was analysed. New rows are scored, and judged as outliers, as before.
        """
        parts = self._saved_parts(rows := check_bool("rows", rows))
        try:
            scoring = self._score_weights()
        except NotAvailableError:
            scoring = None
        save_model(path, self._saved_kind, parts, scoring, rows)

    @overload
    def transform(self, new: pd.DataFrame, **options: Unpack[_Options]) -> pd.DataFrame: ...
    @overload
    def transform(self, new: NDArray[Any], **options: Unpack[_Options]) -> NDArray[Any]: ...
    @overload
    def transform(self, new: ArrayLike | Observations, **options: Unpack[_Options]) -> Any: ...
    def transform(
        self,
        new: Any,
        *,
        covariates: Covariates | None = None,
        missing: ScoringRule | None = None,
        correct_shrinkage: bool = False,
        whiten: bool = False,
        dtype: DTypeLike | None = None,
        out: NDArray[np.floating[Any]] | None = None,
        threads: int | None = None,
    ) -> Any:
        """Score new rows, centred and scaled as the fitted rows were.

        Parameters
        ----------
        new : DataFrame, Series, array of shape (m, p) or (p,), or Observations
            Or any other data that a fit takes. Labelled columns are matched by name, and extra
            ones ignored. An absent one counts as missing, under a rule that can still score a row.
        covariates : DataFrame, Series or array, optional
            The new rows' covariates, which a fit that regressed some out requires. Rows and
            columns are matched by name, and extra ones ignored.
        missing : {"error", "listwise", "pairwise", "mean", "available"}, optional
            By default the fit's rule. Under deletion an incomplete row's scores are missing;
            "available" scores it from the cells that it has. That is the default for a fit of
            `Genotypes` that imputed means.
        correct_shrinkage : bool, default False
            With many more columns than rows, new rows fall nearer the centre than the fitted rows
            did. This stretches each component of a PCA to undo that.
        whiten : bool, default False
            Make the fitted rows' scores uncorrelated, with variance 1. A component is divided by
            its standard deviation, and one without variance scores 0. Correlated scores, with
            covariance S, are multiplied by the symmetric S^(−½), which changes them least.
        dtype : {"float64", "float32"}, optional
            The type of the scores: by default that of `out`, or float64. float32 also multiplies
            in float32, at twice the speed, unless a score's variance is too small for that.
        out : float64 or float32 array of shape (m, k) or (k,), optional
            Takes the scores.
        threads : int, optional
            By default, the CPUs that this process may use.

        Returns
        -------
        DataFrame, Series or array, as `new` is. Dask data gives a lazy answer.
        """
        if covariates is not None:
            self, regression = self._of_residuals
            new = WithCovariates(new, covariates, regression)
        if correct_shrinkage is False and missing is None and threads is None:
            if dtype is None and whiten is False:
                scores = self._score_fast(new, out, 0)
            else:
                scores = self._fast_scorer(whiten, dtype)(new, out, 0)
            if scores is not None:
                return scores
        scoring = self._scoring(missing, correct_shrinkage, whiten, score_type(dtype, out))
        limit = check_threads(threads)
        scores = scoring.score_fast(new, out, limit)
        return scoring(new, out, limit, warns=missing is None) if scores is None else scores

    def _fast_scorer(self, whiten: bool, dtype: Any) -> _FastScorer:
        try:
            return self._fast_scorers[check_bool("whiten", whiten), dtype]
        except (KeyError, TypeError):  # An invalid dtype may not be hashable.
            pass
        scorer = self._scoring(None, False, whiten, score_type(dtype, None)).score_fast
        return self._fast_scorers.setdefault((whiten, dtype), scorer)
