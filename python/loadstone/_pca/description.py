"""`describe_dimension`: the variables and categories that go with a component."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from loadstone._base import Floats, InputError, Message, NotAvailableError
from loadstone._base.tables import ratio
from loadstone._pca.effective_dof import EffectiveDof
from loadstone._pca.model import Model
from loadstone._pca.supplement import Categories
from loadstone._report import Report, Result, Table


@dataclass(frozen=True, repr=False, eq=False)
class DimensionDescription(Result):
    """What goes with a component, at p ≤ alpha. A table with nothing to list is empty."""

    variables: pd.DataFrame
    """Active and supplementary: `correlation` and `p_value`, by falling correlation."""
    groups: pd.DataFrame
    """Supplementary categorical variables: `eta2` and `p_value`, by rising p."""
    categories: pd.DataFrame
    """`estimate` and `p_value`, from the surest positive estimate to the surest negative one."""
    settings: str

    def _report(self) -> Report:
        tables = [
            Table.of(self, name.title(), name) for name in ("variables", "groups", "categories")
        ]
        text = "Active variables made the component, so their p-values only rank them."
        return Report(
            self.settings,
            tables,
            notes=[Message(text, code="active_variables")],
            summary_tables=[table for table in tables if len(table.source())],
        )


def describe_dimension(
    model: Model, axis: int, alpha: float, n_obs: float | None
) -> DimensionDescription:
    """Test everything against component number `axis`, counted from 0."""
    if model.centering != "own":
        raise InputError("correlations with a component need a fit that is centred on its means")
    n = n_obs or model.n_obs
    if not n:
        raise NotAvailableError("the tests need the number of observations: give n_obs")
    if n < 3:
        raise InputError("the tests need at least three rows")
    p, extra = len(model.fit.column_sd), model.supplement
    labels = pd.RangeIndex(p) if model.column_labels is None else model.column_labels
    r = ratio(model.fit.eigenvectors[:, axis] * model.sd[axis], model.fit.column_sd).clip(-1, 1)
    effective_dof = None if n_obs else extra.effective_dof
    total = n - 1 if effective_dof is None else effective_dof.components[axis]  # degrees of freedom
    explained, totals = r**2, np.full(p, float(total))
    if extra.variables is not None and extra.variable_counts is not None:
        labels = labels.append(extra.variables.labels)
        r = np.append(r, extra.variables.cosines[:, axis])
        explained = np.append(
            explained, r[p:] ** 2 if extra.observed_r2 is None else extra.observed_r2[:, axis]
        )
        own = extra.variable_counts * (total + 1) / model.n_obs - 1
        totals = np.append(
            totals, own if effective_dof is None else np.minimum(own, effective_dof.variables)
        )
    p_values = _p_value(explained, 1, totals - 1)
    variables = pd.DataFrame({"correlation": r, "p_value": p_values}, labels)
    tables = (
        variables.iloc[np.argsort(-r, kind="stable")],
        *_of_categories(extra.categories, axis, n_obs, effective_dof),
    )
    variables, groups, categories = (found[found["p_value"] <= alpha] for found in tables)
    settings = f"What goes with PC{axis + 1}, at p ≤ {alpha:g} with n = {n:,.10g}"
    if effective_dof is not None:
        settings += f", which the weights make worth at most {total + 1:,.1f}"
    return DimensionDescription(variables, groups, categories, settings)


def _of_categories(
    found: Categories | None, axis: int, n_obs: float | None, effective_dof: EffectiveDof | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if found is None:
        none = np.empty((0, 2))
        return (
            pd.DataFrame(none, columns=["eta2", "p_value"]),
            pd.DataFrame(none, columns=["estimate", "p_value"]),
        )
    n = n_obs or found.n_obs
    levels, eta2 = np.bincount(found.owners), found.eta2[:, axis]
    between = (levels - 1).astype(np.float64)
    of_groups = of_categories = np.asarray(n - 1.0)  # degrees of freedom in all
    if effective_dof is not None:
        of_categories = np.minimum(effective_dof.categories, effective_dof.components[axis])
        of_groups = np.minimum(
            effective_dof.groups,
            effective_dof.components[axis] * ratio(effective_dof.between, between),
        )
        between = effective_dof.between
    groups = pd.DataFrame(
        {"eta2": eta2, "p_value": _p_value(eta2, between, of_groups - between)},
        found.membership.columns,
    )
    # An estimate is measured from the plain mean of the variable's centres, as in an ANOVA.
    centers, r = found.centers.coordinates[:, axis], found.correlations[:, axis]
    estimates = centers - (np.bincount(found.owners, centers) / levels)[found.owners]
    categories = pd.DataFrame(
        {"estimate": estimates, "p_value": _p_value(r**2, 1, of_categories - 1)},
        found.centers.labels,
    )
    return (
        groups.sort_values("p_value", kind="stable"),
        categories.iloc[np.argsort(-np.sign(estimates) * np.abs(r), kind="stable")],
    )


def _p_value(explained: Floats, dof: ArrayLike, residual_dof: ArrayLike) -> Floats:
    """Return the upper tail of the F that goes with this share of variance."""
    from scipy.special import betainc  # a slow import

    testable = (np.asarray(dof) > 0) & (np.asarray(residual_dof) > 0)
    a, b = (np.where(testable, value, np.nan) / 2 for value in (residual_dof, dof))
    return np.asarray(betainc(a, b, np.maximum(1 - explained, 0)))
