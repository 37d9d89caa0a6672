"""Cuts a fitted PCA to its leading components, which do not depend on those that follow."""

from typing import TypeVar

import numpy as np

from loadstone import _core
from loadstone._base import Floats, InputError, call_core
from loadstone._core import Missing
from loadstone._data import Rows
from loadstone._pca.model import Model
from loadstone._pca.supplement import Projection, Supplement

_MaybeArray = TypeVar("_MaybeArray", Floats, Floats | None)


def truncated(model: Model, k: int) -> Model:
    """Return the model that a fit of k components would be."""
    if model.missing is Missing.iterative:
        raise InputError(
            "a fit with iterative imputation cannot be truncated, because its imputed values "
            f"depend on the number of components; fit {k} again"
        )
    fit, inflations = model.fit, _leading(model.fit.residual_inflations, k)
    if inflations is not None and np.isnan(inflations[-1]):
        inflations = _deferred_inflations(model, k)
    options = model.options._replace(components=k, variance_share=0.0)
    model = model._replace(options=options, supplement=_truncated_supplement(model.supplement, k))
    return model.with_fit(
        eigenvalues=_leading(fit.eigenvalues, k),
        eigenvectors=_leading(fit.eigenvectors, k),
        scores=_leading(fit.scores, k),
        residual_inflation=fit.residual_inflation if inflations is None else float(inflations[-1]),
        residual_inflations=inflations,
    )


def _deferred_inflations(model: Model, k: int) -> Floats | None:
    """Find the inflations of residuals, which a fit of all p components does not spend time on.

    Its scores give back the standardised rows. Inflations matter only if n² ≤ 1000·p, so those are
    at most 1,000 × 1,000.
    """
    if (scores := model.fit.scores) is None:
        return None
    rows = Rows((_core.product(scores, model.fit.eigenvectors.T),), len(scores))
    preparation = model.options.preparation._replace(
        center=model.centering == "own", row_weights=model.row_weights
    )
    options = _core.PcaOptions(preparation, components=k, threads=model.options.threads)
    return call_core(_core.pca, rows, options).residual_inflations


def _leading(values: _MaybeArray, k: int) -> _MaybeArray:
    """Copy the first k along the last axis. A view would keep the rest in memory."""
    return values if values is None else values[..., :k].copy("K")


def _truncated_supplement(supplement: Supplement, k: int) -> Supplement:
    def cut(projection: Projection) -> Projection:
        return projection._replace(coordinates=_leading(projection.coordinates, k))

    if categories := supplement.categories:
        variances = _leading(categories.variances, k)
        categories = categories._replace(centers=cut(categories.centers), variances=variances)
    dof = supplement.effective_dof
    return supplement._replace(
        rows=supplement.rows and cut(supplement.rows),
        variables=supplement.variables and cut(supplement.variables),
        categories=categories,
        effective_dof=dof and dof._replace(components=_leading(dof.components, k)),
        observed_r2=_leading(supplement.observed_r2, k),
    )
