"""Scores rows in one fixed way: it standardises them, and multiplies them by a model's weights."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, Labels, Message, call_core, warn_caller
from loadstone._data import LazyRows, Preprocessor, Rows
from loadstone._data.absent_columns import restrict_to
from loadstone._data.labels import AbsentLabelsError, positions_of
from loadstone._data.new_rows import NewRows
from loadstone._data.read import lazy_rows
from loadstone._scoring.precision import DOUBLE, Arithmetic, round_into

_SUGGEST_PARTIAL_SCORES = (
    'pass missing="available" to score a row from the cells that it has, or missing="mean" to fill '
    "in the fitted means"
)
SUGGEST_SCORING_RULE = Message(
    _SUGGEST_PARTIAL_SCORES, '; missing="listwise" leaves its scores missing'
)


class Scoring:
    """A callable that scores rows. It is small and pickles, so it can go to a cluster's workers."""

    _intercept: Callable[[Rows], Floats] | None = None
    """What absent columns add to every row's scores."""

    def __init__(
        self,
        preprocessor: Preprocessor,
        weights: Floats,
        labels: Labels,
        arithmetic: Arithmetic = Arithmetic.DOUBLE,
    ) -> None:
        self.preprocessor, self._weights, self.labels = preprocessor, weights, labels
        self._arithmetic, self._dtype = arithmetic, arithmetic.dtype
        self._in_float32 = arithmetic in (Arithmetic.SINGLE, Arithmetic.FOLDED)
        self._scorer = preprocessor.scorer(weights)
        if arithmetic is Arithmetic.FOLDED:
            self._scorer.fold_standardization()
        codes, rule = preprocessor.missing_codes, preprocessor.missing
        self._score_plain = _core.make_fast_scorer(self._scorer, codes, rule, self._in_float32)
        self.score_fast = (
            self._round_plain if arithmetic is Arithmetic.ROUNDED else self._score_plain
        )
        """Given (rows, out, threads), this scores a plain array of floats, or returns None."""
        self._last_labels: tuple[Labels | None, Any] = None, slice(None)
        """A service sends the same columns each time, so their order is remembered."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Scoring, (self.preprocessor, self._weights, self.labels, self._arithmetic)

    def __call__(
        self, new: Any, out: NDArray[Any] | None = None, threads: int = 1, warns: bool = False
    ) -> Any:
        """Score rows, and answer in the same kind of container. `warns` is about absent columns."""
        if out is None and (labelled := self._score_labelled_fast(new)) is not None:
            return labelled
        if out is None and (tensor := self._score_tensor_fast(new, threads)) is not None:
            return tensor
        if type(new) is not np.ndarray and (lazy := lazy_rows(new)):
            return self._score_lazily(lazy, out, warns)
        try:
            new_rows = self.preprocessor.read(new)
        except AbsentLabelsError as error:
            self._allow_absent(error, warns)
            return self._score_present(error.available, new, out, threads)
        return self._score(new_rows, out, threads)

    def _score(self, new_rows: NewRows, out: NDArray[Any] | None, threads: int) -> Any:
        scores = new_rows.output_array(len(self.labels), out, self._dtype)
        arguments = new_rows.rows, scores, threads, self.preprocessor.missing
        if not (self._in_float32 and call_core(self._scorer.score_in_float, *arguments)):
            doubles = (
                scores if self._dtype == DOUBLE else new_rows.output_array(len(self.labels), None)
            )
            self._write_doubles(new_rows.rows, doubles, threads)
            if doubles is not scores:
                round_into(scores, doubles)
        answer = new_rows.wrap(scores, self.labels)
        return out if out is not None and isinstance(answer, np.ndarray) else answer

    def _write_doubles(self, rows: Rows, scores: Floats, threads: int) -> None:
        preprocessor = self.preprocessor
        if preprocessor.projects_calls(rows, self._weights):
            scores[:] = preprocessor.scores(rows, self._weights, threads)
        else:
            call_core(
                self._scorer.score,
                *(rows, preprocessor.missing, scores, threads, None),
                labels=preprocessor.columns,
                if_missing=SUGGEST_SCORING_RULE,
            )
        if self._intercept is not None:
            scores += self._intercept(rows)

    def _round_plain(self, new: Any, out: Any, threads: int) -> Any:
        if out is not None or (doubles := self._score_plain(new, None, threads)) is None:
            return None
        round_into(scores := np.empty_like(doubles, self._dtype), doubles)
        return scores

    def lazy_frame(self, rows: LazyRows) -> pd.DataFrame:
        """Return the scores of a fit's own rows, as a lazy data frame."""
        return rows.as_frame(rows.map(self, self.labels), self.labels)

    def _score_present(
        self, available: Labels, new: Any, out: NDArray[Any] | None, threads: int
    ) -> Any:
        """Score rows that have only these columns, in float64."""
        restricted = restrict_to(available, new, self.preprocessor, self._weights)
        arithmetic = Arithmetic.DOUBLE if self._dtype == DOUBLE else Arithmetic.ROUNDED
        scoring = Scoring(restricted.preprocessor, restricted.weights, self.labels, arithmetic)
        scoring._intercept = restricted.intercept
        return scoring._score(scoring.preprocessor.read(restricted.new), out, threads)

    def _allow_absent(self, error: AbsentLabelsError, warns: bool) -> None:
        """Refuse absent columns, unless the rule can score a row that has missing values."""
        if error.is_absent.all():
            raise InputError(f"{error}, which are all of the fit's") from None
        if self.preprocessor.missing not in (_core.Missing.mean, _core.Missing.iterative):
            raise InputError(f"{error}; {_SUGGEST_PARTIAL_SCORES}") from None
        if warns:
            text = (
                f"{error}, so those values count as missing; pass missing= to say that they should"
            )
            warn_caller([text])

    def _score_labelled_fast(self, new: Any) -> Any:
        """Score a Series or a short DataFrame of finite floats, or return None."""
        is_series, columns = type(new) is pd.Series, self.preprocessor.columns
        if not (is_series or (type(new) is pd.DataFrame and len(new.index) <= 64)):
            return None
        # Categories need coding, and a code for missing values is compared in each column's type.
        if self.preprocessor.categories or self.preprocessor.missing_codes:
            return None
        if self._intercept is not None:
            return None
        labels, values = new.index if is_series else new.columns, new.values
        if type(values) is not np.ndarray or values.dtype.kind != "f":
            return None
        last, order = self._last_labels
        if columns is not None and not (last is not None and labels.equals(last)):
            try:
                order = positions_of(columns, labels, f"the new {'row' if is_series else 'data'}")
            except AbsentLabelsError:
                return None
            self._last_labels = labels, order
        if (scores := self.score_fast(np.ascontiguousarray(values[..., order]), None, 1)) is None:
            return None
        if is_series:
            return pd.Series(scores, self.labels.view(), name=new.name, copy=False)
        return pd.DataFrame(scores, new.index.view(), self.labels.view(), copy=False)

    def _score_tensor_fast(self, new: Any, threads: int) -> Any:
        """Score a tensor of floats whose memory NumPy can share, or return None."""
        if (torch := sys.modules.get("torch")) is None or type(new) is not torch.Tensor:
            return None
        try:
            cells = new.numpy()
        except (TypeError, RuntimeError):
            return None
        scores = self.score_fast(cells, None, threads)
        return None if scores is None else torch.from_numpy(scores)

    def _score_lazily(self, rows: LazyRows, out: NDArray[Any] | None, warns: bool) -> Any:
        if out is not None:
            raise InputError("the scores of this data are lazy, and cannot go into out")
        columns, p = self.preprocessor.columns, len(self._weights)
        if columns is not None and rows.columns is not None:
            try:
                positions_of(columns, rows.columns, "the new data")
            except AbsentLabelsError as error:
                self._allow_absent(error, warns)
        elif rows.n_columns != p:
            width = rows.n_columns
            raise InputError(f"the model was fitted to {p} columns, and the new data has {width}")
        scores = rows.map(self, self.labels)
        return scores if self._dtype == DOUBLE else scores.astype(self._dtype)
