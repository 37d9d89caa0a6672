"""`describe_dimension`: the variables and categories that are associated with a component."""

from collections.abc import Hashable
from dataclasses import dataclass, field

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
    """What is associated with a component, at p ≤ alpha. A table with nothing to list is empty."""

    variables: pd.DataFrame
    """Active and supplementary: `correlation` and `p_value`, by falling correlation."""
    groups: pd.DataFrame
    """Supplementary categorical variables: `eta2` and `p_value`, by rising p."""
    categories: pd.DataFrame
    """`estimate` and `p_value`, by significance: positive estimates first, negative ones last."""
    settings: str
    descriptions: dict[Hashable, str] = field(default_factory=dict)
    """The variables' longer labels, by name."""

    def _report(self) -> Report:
        names = "variables", "groups", "categories"
        tables = [
            Table.of(self, name.title(), name)._replace(of_variables=name != "categories")
            for name in names
        ]
        text = "Active variables made the component, so their p-values only rank them."
        notes = [Message(text, code="active_variables")]
        nonempty = [table for table in tables if len(table.source())]
        return Report(
            self.settings,
            tables,
            notes=notes,
            summary_tables=nonempty,
            descriptions=self.descriptions,
        )


def describe_dimension(
    model: Model, axis: int, alpha: float, n_obs: float | None
) -> DimensionDescription:
    """Test each variable and category against component number `axis`, counted from 0."""
    if model.centering != "own":
        raise InputError("correlations with a component need a fit that is centred on its means")
    n = n_obs or model.n_obs
    if not n:
        raise NotAvailableError("the tests need the number of observations: give n_obs")
    if n < 3:
        raise InputError("the tests need at least three rows")
    p, supplement = len(model.fit.column_sd), model.supplement
    labels = pd.RangeIndex(p) if model.column_labels is None else model.column_labels
    r = ratio(model.fit.eigenvectors[:, axis] * model.sd[axis], model.fit.column_sd).clip(-1, 1)
    effective = None if n_obs else supplement.effective_dof
    component_dof = n - 1 if effective is None else effective.components[axis]
    r2, total_dof = r**2, np.full(p, float(component_dof))
    if supplement.variables is not None and supplement.variable_counts is not None:
        labels = labels.append(supplement.variables.labels)
        r, observed_r2 = np.append(r, supplement.variables.cosines[:, axis]), supplement.observed_r2
        r2 = np.append(r2, r[p:] ** 2 if observed_r2 is None else observed_r2[:, axis])
        # A variable's sample size is in proportion to its number of observed values.
        dof = supplement.variable_counts * (component_dof + 1) / model.n_obs - 1
        dof = dof if effective is None else np.minimum(dof, effective.variables)
        total_dof = np.append(total_dof, dof)
    variables = pd.DataFrame({"correlation": r, "p_value": _f_test(r2, 1, total_dof - 1)}, labels)
    variables = variables.iloc[np.argsort(-r, kind="stable")]
    tables = variables, *_test_categories(supplement.categories, axis, n_obs, effective)
    variables, groups, categories = (table[table["p_value"] <= alpha] for table in tables)
    settings = f"What goes with PC{axis + 1}, at p ≤ {alpha:g} with n = {n:,.10g}"
    if effective is not None:
        settings += f", with an effective sample size of at most {component_dof + 1:,.1f}"
    return DimensionDescription(variables, groups, categories, settings, dict(model.descriptions))


def _test_categories(
    categories: Categories | None, axis: int, n_obs: float | None, effective: EffectiveDof | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Test each categorical variable by one-way ANOVA, and each category against the rest."""
    if categories is None:
        empty = pd.DataFrame(np.empty((0, 2)), columns=["eta2", "p_value"])
        return empty, empty.rename(columns={"eta2": "estimate"})
    variable_codes, eta2 = categories.variable_codes, categories.eta2[:, axis]
    n_levels = np.bincount(variable_codes)
    between_dof = (n_levels - 1).astype(np.float64)
    anova_dof = category_dof = np.asarray((n_obs or categories.n_obs) - 1.0)
    if effective is not None:
        component_dof, reduction = effective.components[axis], ratio(effective.between, between_dof)
        category_dof = np.minimum(effective.categories, component_dof)
        anova_dof = np.minimum(effective.groups, component_dof * reduction)
        between_dof = effective.between
    p_values = _f_test(eta2, between_dof, anova_dof - between_dof)
    anova = pd.DataFrame({"eta2": eta2, "p_value": p_values}, categories.membership.columns)
    # An estimate is measured from the unweighted mean of the variable's centres (sum contrasts).
    centers, r = categories.centers.coordinates[:, axis], categories.correlations[:, axis]
    estimates = centers - (np.bincount(variable_codes, centers) / n_levels)[variable_codes]
    p_values = _f_test(r**2, 1, category_dof - 1)
    effects = pd.DataFrame({"estimate": estimates, "p_value": p_values}, categories.centers.labels)
    order = np.argsort(-np.sign(estimates) * np.abs(r), kind="stable")
    return anova.sort_values("p_value", kind="stable"), effects.iloc[order]


def _f_test(r2: Floats, dof: ArrayLike, residual_dof: ArrayLike) -> Floats:
    """Return the p-value of F = (R²/dof) / ((1 − R²)/residual_dof)."""
    from scipy.special import betainc  # This import is slow.

    testable = (np.asarray(dof) > 0) & (np.asarray(residual_dof) > 0)
    a, b = (np.where(testable, value, np.nan) / 2 for value in (residual_dof, dof))
    return np.asarray(betainc(a, b, np.maximum(1 - r2, 0)))
