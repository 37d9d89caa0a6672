"""Scores rows in one fixed way: it standardises them, and multiplies them by a model's weights."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, InputError, Labels, Message, call_core
from loadstone._data import LazyRows, Preprocessor
from loadstone._data.labels import positions_of
from loadstone._data.read import lazy_rows

SUGGEST_SCORING_RULE = Message(
    'pass missing="available" to score a row from the cells that it has, missing="mean" to fill '
    'in the fitted means, or missing="listwise" to leave its scores missing'
)


class Scoring:
    """A callable that scores rows. It is small and pickles, so it can go to a cluster's workers."""

    def __init__(self, preprocessor: Preprocessor, weights: Floats, labels: Labels) -> None:
        self.preprocessor, self._weights, self.labels = preprocessor, weights, labels
        self._scorer = preprocessor.scorer(weights)
        self.score_fast = _core.make_fast_scorer(self._scorer, preprocessor.missing_codes)
        """This scores a plain array of a few rows in one call, and returns None for any other."""
        self._last_labels: tuple[Labels | None, Any] = None, slice(None)
        """A service sends the same columns each time, so their order is remembered."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Scoring, (self.preprocessor, self._weights, self.labels)

    def __call__(self, new: Any, out: Floats | None = None, threads: int = 1) -> Any:
        """Score rows, and answer in the same kind of container."""
        if out is None and (labelled := self._score_labelled_fast(new)) is not None:
            return labelled
        if type(new) is not np.ndarray and (lazy := lazy_rows(new)):
            return self._score_lazily(lazy, out)
        preprocessor = self.preprocessor
        new_rows = preprocessor.read(new)
        scores = new_rows.output_array(len(self.labels), out)
        call_core(
            self._scorer.score,
            *(new_rows.rows, preprocessor.missing, scores, threads, None),
            labels=preprocessor.columns,
            if_missing=SUGGEST_SCORING_RULE,
        )
        answer = new_rows.wrap(scores, self.labels)
        return out if out is not None and isinstance(answer, np.ndarray) else answer

    def in_float32(self, new: Any) -> NDArray[np.float32] | None:
        """Score dense rows in float32 throughout, or return None if a value is not finite."""
        new_rows = self.preprocessor.read(new)
        scores: Any = new_rows.output_array(len(self.labels), None, np.float32)
        return scores if call_core(self._scorer.score_in_float, new_rows.rows, scores, 0) else None

    def lazy_frame(self, rows: LazyRows) -> pd.DataFrame:
        """Return the scores of a fit's own rows, as a lazy data frame."""
        return rows.as_frame(rows.map(self, self.labels), self.labels)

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
            order = positions_of(columns, labels, f"the new {'row' if is_series else 'data'}")
            self._last_labels = labels, order
        if (scores := self.score_fast(np.ascontiguousarray(values[..., order]), None)) is None:
            return None
        if is_series:
            return pd.Series(scores, self.labels.view(), name=new.name, copy=False)
        return pd.DataFrame(scores, new.index.view(), self.labels.view(), copy=False)

    def _score_lazily(self, rows: LazyRows, out: Floats | None) -> Any:
        if out is not None:
            raise InputError("the scores of this data are lazy, and cannot go into out")
        columns, p = self.preprocessor.columns, len(self._weights)
        if columns is not None and rows.columns is not None:
            positions_of(columns, rows.columns, "the new data")
        elif rows.n_columns != p:
            width = rows.n_columns
            raise InputError(f"the model was fitted to {p} columns, and the new data has {width}")
        return rows.map(self, self.labels)
