"""Signs that the noise is not what a Tracy–Widom test assumes: independent rows and variables."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from loadstone._base import Floats, Message, listing
from loadstone._pca.model import Model
from loadstone._retention.spectrum import count_eigenvalues

# A vector of noise, or of broad structure, spreads over a third of its entries or more. One that
# spreads over less than this share is localised.
_LOCALIZED = 1 / 6
_LOW_POWER = 30  # Among fewer eigenvalues, those of real components dominate the estimate of n′.
_SMALL_GROUP = 20  # More rows than this are a population, however many others there are.


def name_components(mask: ArrayLike) -> str:
    """Name the first few of the marked components."""
    return listing((np.flatnonzero(mask) + 1).tolist(), "component")


def check_assumptions(model: Model, count: int, effective: Floats) -> Iterator[Message]:
    """Describe what may invalidate the tests, of which the first `count` are significant."""
    fit, (order, length) = model.fit, count_eigenvalues(model)
    tested = effective[: count + 1][~np.isnan(effective[: count + 1])]
    # Under independence n′ is about the longer dimension, with a relative error near 2/order.
    if len(tested) and tested[-1] < (0.95 - 4 / order) * length:
        cause, remedy = "correlated or unequally variable noise", "Check with ls.parallel_analysis"
        if model.genotypes:
            cause = "linkage disequilibrium or uneven call rates"
            remedy = "Prune the variants (plink2 --indep-pairwise) and filter the samples (--mind)"
        if count >= len(tested) or tested[-1] < order:
            cause = f"structure beyond the fitted components, or of {cause}"
        yield Message(
            f"The effective number is only {tested[-1]:,.0f} of {length:,}, a sign of {cause}. "
            f"Such noise can make components significant without any structure. {remedy}.",
            code="dependent_noise",
        )
    if order < _LOW_POWER:
        yield Message(
            f"With only {order} eigenvalues the test has little power, and can miss even large "
            "components. Use ls.parallel_analysis for data of this size.",
            code="low_power",
        )
    if fit.scores is not None:
        limit = min(_LOCALIZED * model.n_obs, _SMALL_GROUP)
        if (is_local := _participation(fit.scores[:, :count]) < limit).any():
            cause = "outliers, heavy tails or duplicates"
            if model.genotypes:
                cause = "relatives, outliers or rare variants (plink2 --king-cutoff, --maf)"
            yield Message(
                f"A few rows make up {name_components(is_local)}. That is a sign of {cause}, "
                "which the test cannot tell from structure.",
                code="few_rows",
            )
    limit = _LOCALIZED * len(fit.eigenvectors)
    if model.genotypes and (is_local := _participation(fit.eigenvectors[:, :count]) < limit).any():
        yield Message(
            f"A small share of the variants makes up {name_components(is_local)}. That is a sign "
            "of linkage disequilibrium or rare variants, which the test cannot tell from ancestry.",
            code="few_variants",
        )


def _participation(vectors: Floats) -> Floats:
    """Return each column's participation ratio (Σx²)²/Σx⁴: how many entries it spreads over."""
    squares = (vectors / np.nanmax(np.abs(vectors), axis=0)) ** 2
    return np.asarray(np.nansum(squares, axis=0) ** 2 / np.nansum(squares**2, axis=0))
