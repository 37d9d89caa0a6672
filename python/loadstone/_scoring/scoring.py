"""Scores rows in one fixed way: it standardises them, and multiplies them by a model's weights."""

import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, Labels, Message, call_core
from loadstone._base.errors import FitWarning
from loadstone._data import LazyRows, Preprocessor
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
        new_rows = self._read(new, warns)
        scores = new_rows.output_array(len(self.labels), out, self._dtype)
        self._write_scores(new_rows, scores, threads)
        answer = new_rows.wrap(scores, self.labels)
        return out if out is not None and isinstance(answer, np.ndarray) else answer

    def _write_scores(self, new_rows: NewRows, scores: NDArray[Any], threads: int) -> None:
        rows, preprocessor, scorer = new_rows.rows, self.preprocessor, self._scorer
        rule = preprocessor.missing
        if preprocessor.projects_calls(rows, self._weights):
            scores[:] = preprocessor.scores(rows, self._weights, threads)
            return
        if self._in_float32 and call_core(scorer.score_in_float, rows, scores, threads, rule):
            return
        doubles = scores if self._dtype == DOUBLE else new_rows.output_array(len(self.labels), None)
        call_core(
            scorer.score,
            *(rows, rule, doubles, threads, None),
            labels=preprocessor.columns,
            if_missing=SUGGEST_SCORING_RULE,
        )
        if doubles is not scores:
            round_into(scores, doubles)

    def _round_plain(self, new: Any, out: Any, threads: int) -> Any:
        if out is not None or (doubles := self._score_plain(new, None, threads)) is None:
            return None
        round_into(scores := np.empty_like(doubles, self._dtype), doubles)
        return scores

    def lazy_frame(self, rows: LazyRows) -> pd.DataFrame:
        """Return the scores of a fit's own rows, as a lazy data frame."""
        return rows.as_frame(rows.map(self, self.labels), self.labels)

    def _read(self, new: Any, warns: bool) -> NewRows:
        try:
            return self.preprocessor.read(new)
        except AbsentLabelsError as error:
            self._allow_absent(error, warns)
            return self.preprocessor.read_partial(new, ~error.is_absent)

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
            warnings.warn(text, FitWarning, stacklevel=5)

    def _score_labelled_fast(self, new: Any) -> Any:
        """Score a Series or a short DataFrame of finite floats, or return None."""
        is_series, columns = type(new) is pd.Series, self.preprocessor.columns
        if not (is_series or (type(new) is pd.DataFrame and len(new.index) <= 64)):
            return None
        # Categories need coding, and a code for missing values is compared in each column's type.
        if self.preprocessor.categories or self.preprocessor.missing_codes:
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
