"""A fit's regression on its covariates, and the residuals that it leaves in any rows."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, InputError, NotAvailableError, listing
from loadstone._data.covariate_table import read_new_covariates, refuse_missing
from loadstone._data.design import Coding, Design
from loadstone._data.new_rows import NewRows
from loadstone._data.rows import Rows


class Regression(NamedTuple):
    """A row's residual is (x − means) − remainders − its terms · effectsᵀ."""

    coding: Coding
    means: Floats
    remainders: Floats
    """The exact means less `means`."""
    effects: Floats
    """This has a column for each group, and then one for each column of the basis."""
    explained_share: float

    def describe(self) -> str:
        """Name the covariates."""
        names, levels = self.coding.names.tolist(), self.coding.levels
        words = [
            repr(name) if own is None else f"{name!r} ({len(own):,} categories)"
            for name, own in zip(names[:10], levels, strict=False)
        ]
        return ", ".join(words) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")

    def refusal(self) -> NotAvailableError:
        """Make the error of a call that would otherwise ignore the covariates."""
        return NotAvailableError(
            f"the fit regressed out {listing(self.coding.names.tolist(), 'covariate')}, so rows "
            "cannot be used without theirs; transform, inverse_transform and outliers take them "
            "as covariates=, and nothing else does"
        )

    def design_of(self, covariates: Any, new: NewRows) -> Design:
        """Check and code the covariates of new rows."""
        return self.design_of_frame(read_new_covariates(covariates, new, self.coding.names))

    def design_of_frame(self, frame: pd.DataFrame) -> Design:
        """Code covariates that have been read."""
        refuse_missing(frame, "a row cannot be scored without its covariates")
        return self.coding.design(frame)

    def deviations(self, design: Design) -> Floats:
        """Return the fitted values less `means`."""
        count = len(self.coding.group_means)
        slopes = design.basis @ self.effects[:, count:].T
        return np.asarray(self.effects.T[design.groups] + slopes + self.remainders)

    def residuals(self, rows: Rows, design: Design, fills_missing: bool) -> Rows:
        """Return rows that the core reads as their residuals."""
        if rows.n_columns != (p := len(self.means)):
            width = rows.n_columns
            raise InputError(f"the model was fitted to {p} columns, and the new data has {width}")
        panel = Residuals(rows, self, *design, fills_missing)
        return rows._replace(panels=(panel,), missing_codes=(), lazy=None)


@dataclass(frozen=True)
class Residuals:
    """A panel whose cells the core computes as it reads them."""

    rows: Rows
    regression: Regression
    groups: NDArray[np.intp]
    basis: Floats
    fills_missing: bool
    """Whether a missing value counts as its column's mean."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self.rows.n_rows, self.rows.n_columns

    def __getitem__(self, mask: NDArray[np.bool_]) -> "Residuals":
        rows = self.rows.take(mask)
        return replace(self, rows=rows, groups=self.groups[mask], basis=self.basis[mask])


@dataclass(frozen=True)
class WithCovariates:
    """New data that a `Preprocessor` is to read as its residuals."""

    data: Any
    covariates: Any
    regression: Regression


def with_missing_values(rows: Rows) -> Rows:
    """Leave missing values missing, in rows that may be residuals."""
    if not isinstance(panel := rows.panels[0], Residuals):
        return rows
    return rows._replace(panels=(replace(panel, fills_missing=False),))


def require_regression(regression: Regression | None) -> Regression:
    """Return the regression of a fit that was given `covariates=` for new rows."""
    if regression is None:
        raise InputError("the fit had no covariates, so new rows take none")
    return regression
