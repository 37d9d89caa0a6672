"""The scores of Dask data, which are computed only when they are asked for."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from loadstone._input.intake import Intake
from loadstone._pca.geometry import by_row
from loadstone._pca.model import Model
from loadstone._scoring import Scoring
from loadstone._tables import numbered


def lazy_scores(model: Model, scoring: Scoring) -> pd.DataFrame:
    """Return the scores as a Dask DataFrame."""
    from loadstone._storage.cluster import as_lazy_frame

    assert model.lazy is not None
    if model.scores is None:
        return scoring.lazy_frame(model.lazy)
    return as_lazy_frame(by_row(model, model.scores), scoring.labels)


def with_computed_rows(model: Model) -> Model:
    """Bring lazy scores, and the rows' distances and labels, into memory."""
    if model.lazy is None or model.scores is not None:
        return model
    from loadstone._storage.cluster import map_rows

    light = model._replace(lazy=None, matrix=None, options=model.options._replace(threads=1))
    width = len(model.eigenvalues) + 1
    found = map_rows(model.lazy.data, partial(_place, light), numbered("PC", width)).compute()
    values = np.asarray(found)[slice(None) if model.kept_rows is None else model.kept_rows]
    labels = found.index if isinstance(found, pd.DataFrame) else None
    return model._replace(scores=values[:, :-1], distances=values[:, -1:], row_labels=labels)


def _place(model: Model, block: Any) -> Any:
    rows = Intake.required(model.intake).read(block)
    return rows.answer(np.hstack(model.place(rows)), numbered("PC", len(model.eigenvalues) + 1))
