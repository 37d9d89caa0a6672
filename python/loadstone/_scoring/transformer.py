"""The base class of every fitted model, which gives it `transform` and `save`."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias, TypedDict, Unpack, overload

import pandas as pd
from numpy.typing import ArrayLike, NDArray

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
from loadstone._scoring.scoring import Scoring

ScoringRule: TypeAlias = PcaMissingRule | Literal["available"]

_RULES = PCA_MISSING_RULES | {"available": Missing.iterative}


class _Options(TypedDict, total=False):
    missing: ScoringRule | None
    correct_shrinkage: bool
    out: Floats | None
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

    def _whitening(self) -> Floats:
        """Return what each score is multiplied by, to have a variance of 1."""
        raise InputError("whiten is for the components of a PCA, before rotation")

    def _shrinkage(self) -> Floats:
        """Return the standard deviation of new rows' scores, as a share of the fitted rows'."""
        raise InputError("correct_shrinkage is for the components of a PCA, before rotation")

    @cached_property
    def _scorings(self) -> dict[tuple[ScoringRule | None, bool], Scoring]:
        return {}

    @cached_property
    def _score_fast(self) -> Callable[[Any, Floats | None], Floats | None]:
        return self._scoring().score_fast

    def _scoring(self, missing: ScoringRule | None = None, corrected: bool = False) -> Scoring:
        rule = None if missing is None else choice("missing", missing, _RULES)
        key = missing, check_bool("correct_shrinkage", corrected)
        if key not in self._scorings:
            preprocessor, weights, labels = self._score_weights()
            if missing is None and preprocessor.alleles and preprocessor.missing is Missing.mean:
                missing, rule = "available", Missing.iterative  # Means would pull it to the centre.
            if missing == "available":
                preprocessor = preprocessor._replace(row_model=self._row_model())
            elif missing == "iterative" and preprocessor.missing is not rule:
                raise InputError('the fit was not iterative; pass missing="available"')
            preprocessor = preprocessor._replace(missing=rule or preprocessor.missing)
            weights = weights / self._shrinkage() if corrected else weights
            self._scorings[key] = Scoring(preprocessor, weights, labels)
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
    def transform(self, new: NDArray[Any], **options: Unpack[_Options]) -> Floats: ...
    @overload
    def transform(self, new: ArrayLike | Observations, **options: Unpack[_Options]) -> Any: ...
    def transform(
        self,
        new: Any,
        *,
        missing: ScoringRule | None = None,
        correct_shrinkage: bool = False,
        out: Floats | None = None,
        threads: int | None = None,
    ) -> Any:
        """Score new rows, centred and scaled as the fitted rows were.

        Parameters
        ----------
        new : DataFrame, Series, array of shape (m, p) or (p,), or Observations
            Or any other data that a fit takes. Labelled columns are matched by name, and extra
            ones ignored. An absent one counts as missing, under a rule that can still score a row.
        missing : {"error", "listwise", "pairwise", "mean", "available"}, optional
            By default the fit's rule. Under deletion an incomplete row's scores are missing;
            "available" scores it from the cells that it has. That is the default for a fit of
            `Genotypes` that imputed means.
        correct_shrinkage : bool, default False
            With many more columns than rows, new rows fall nearer the centre than the fitted rows
            did. This stretches each component of a PCA to undo that.
        out : float64 array of shape (m, k) or (k,), optional
            Takes the scores.
        threads : int, optional
            By default, the CPUs that this process may use.

        Returns
        -------
        DataFrame, Series or array, as `new` is. Dask data gives a lazy answer.
        """
        if correct_shrinkage is False and missing is None and threads is None:
            scores = self._score_fast(new, out)
            if scores is not None:
                return scores
        scoring = self._scoring(missing, correct_shrinkage)
        return scoring(new, out, check_threads(threads), warns=missing is None)
