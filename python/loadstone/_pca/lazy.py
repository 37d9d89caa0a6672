"""The scores of lazy rows, which are computed only when they are asked for."""

from functools import partial
from typing import Any

import numpy as np

from loadstone._base import Labels
from loadstone._base.tables import numbered
from loadstone._data import Preprocessor
from loadstone._pca.model import Model


def with_computed_rows(model: Model) -> Model:
    """Bring lazy scores, and the rows' distances and labels, into memory."""
    if model.lazy is None or model.fit.scores is not None:
        return model
    for_workers = model._replace(lazy=None, options=model.options._replace(threads=1))
    labels = numbered("PC", len(model.fit.eigenvalues) + 1)  # The last column is the distance.
    project = partial(_project_block, for_workers.with_fit(matrix=None, pair_counts=None), labels)
    values, row_labels = model.lazy.compute(project, labels)
    if model.fit.kept_rows is not None:  # After a shuffle, the rows may have moved since the fit.
        model = model.with_fit(kept_rows=np.flatnonzero(~np.isnan(values[:, -1])))
        values = values[model.fit.kept_rows]
    model = model._replace(row_labels=row_labels)
    return model.with_fit(scores=values[:, :-1], distances=values[:, -1:])


def _project_block(model: Model, labels: Labels, block: Any) -> Any:
    new = Preprocessor.required(model.preprocessor).read(block)
    return new.wrap(np.hstack(model.project(new.rows)), labels)
