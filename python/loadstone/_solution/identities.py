"""The identities by which a saved solution that has no checksums shows that it was altered."""

import numpy as np

from loadstone import _core
from loadstone._archive.identities import require, require_equal
from loadstone._base.options import Convention
from loadstone._rotation.rotated import Rotated
from loadstone._solution.unrotated import Unrotated


def check_solution(unrotated: Unrotated, rotated: Rotated, _: Convention) -> None:
    """Raise ValueError if the parts cannot be those of one fit."""
    turn, phi = rotated.matrix, rotated.factor_correlations
    # L = AT, and TΦTᵀ = I.
    require_equal(unrotated.loadings @ turn, rotated.loadings, "loadings and rotation", 1e-6)
    require_equal(turn @ phi @ turn.T, np.eye(len(turn)), "rotation and factor correlations", 1e-4)
    require(unrotated.variances >= 0, "a variance is negative")
    if (matrix := unrotated.matrix) is not None:
        require_equal(matrix, matrix.T, "matrix's triangles", 1e-4)
        require_equal(matrix.diagonal(), unrotated.variances, "matrix and variances", 1e-4)
    if unrotated.basis and unrotated.basis.scores is not None:
        require(~np.isinf(unrotated.basis.scores), "a score is infinite")
    is_factors = isinstance(unrotated.recipe.options, _core.FactorOptions)
    require(is_factors == (unrotated.kind == "factors"), "its kind and its options disagree")
    if (preprocessor := unrotated.preprocessor) is None:
        return
    ours, theirs, row_model = unrotated.labels, preprocessor.columns, preprocessor.row_model
    are_equal = ours is theirs if ours is None or theirs is None else ours.equals(theirs)
    require(are_equal, "its two lists of variables disagree")
    require(preprocessor.standardization.multiplier >= 0, "a scale is negative")
    if row_model is not None or preprocessor.missing is _core.Missing.iterative:
        require(row_model is not None and row_model.noise > 0, "it cannot fill missing cells")
