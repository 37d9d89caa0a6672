"""What a PCA that is saved without its rows keeps in place of its p × p matrices."""

import numpy as np

from loadstone._base import InputError, Message
from loadstone._matrices.pairs import pair_count_notes, pair_warnings
from loadstone._pca.model import Model
from loadstone._pca.rotation import unrotated_components
from loadstone._solution.chi_square import degrees_of_freedom
from loadstone._solution.statistics import NAMES, FitStatistics, StoredStatistics


def without_matrices(model: Model) -> Model:
    """Drop the matrix analysed and the pair counts, but keep the notes on those counts."""
    counts = model.fit.pair_counts
    notes = *pair_warnings(counts, None, model.column_labels), *pair_count_notes(counts)
    model = model._replace(data_warnings=(*model.data_warnings, *notes))
    return model.with_fit(matrix=None, pair_counts=None)


def rotation_statistics(model: Model) -> StoredStatistics | None:
    """Compute the fit statistics that all rotations share, if they need the matrix."""
    if model.fit.matrix is None:
        return None
    try:
        statistics = unrotated_components(model).statistics
        return StoredStatistics(statistics.corrected, statistics.uncorrected)
    except InputError:  # Some components have no variance, or memory is short.
        return lost_statistics(model)


def lost_statistics(model: Model) -> StoredStatistics:
    """Make the statistics of a model whose matrix is gone: all are missing, and a note says why."""
    values = dict.fromkeys(NAMES, np.nan) | {
        "dof": degrees_of_freedom(*model.fit.eigenvectors.shape)
    }
    text = (
        "There are no fit statistics: they need the p × p matrix, and the model was saved with "
        "rows=False."
    )
    statistics = FitStatistics(values, [Message(text, code="no_matrix")])
    return StoredStatistics(statistics, statistics)
