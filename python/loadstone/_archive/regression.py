"""The keys of a saved regression on covariates."""

from typing import Any

from loadstone._archive.fields import FINITE, floats, list_of, optional, record
from loadstone._archive.labels import labels
from loadstone._data.design import Coding, sizes_of
from loadstone._data.regression import Regression


def _build_regression(**values: Any) -> Regression:
    regression = Regression(**values)
    coding = regression.coding
    if (
        len(coding.names) != len(coding.levels)
        or sizes_of(coding.levels) != coding.group_means.shape
        or regression.effects.shape[1] != coding.n_terms
    ):
        raise ValueError("its covariates and their effects disagree")
    if not all(own is None or (len(own) and own.is_unique) for own in coding.levels):
        raise ValueError("the categories of a covariate are amiss")
    return regression


_CODING = record(
    Coding,
    names=labels(),
    levels=list_of(optional(labels())),
    origin=floats("coded"),
    group_means=floats("groups", "coded"),
    to_basis=floats("coded", "basis"),
    to_constants=floats("coded", "constants"),
)
REGRESSION = optional(
    record(
        _build_regression,
        coding=_CODING,
        means=floats("p"),
        remainders=floats("p"),
        effects=floats("p", "terms"),
        explained_share=FINITE,
    )
)
