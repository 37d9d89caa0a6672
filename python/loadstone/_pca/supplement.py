"""What a fit keeps of its supplementary data."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, Labels
from loadstone._base.tables import ratio
from loadstone._pca.effective_dof import EffectiveDof


class Projection(NamedTuple):
    """Supplementary rows, variables or categories, projected onto the components."""

    labels: Labels
    coordinates: Floats
    lengths: Floats
    """The norms before projection: a distance, or a variable's standard deviation."""

    @property
    def cosines(self) -> Floats:
        """The cosines of the angles with the components. They are missing for a length of zero."""
        return ratio(self.coordinates, self.lengths[:, np.newaxis])

    def flipped(self, signs: Floats) -> "Projection":
        """Reflect the components whose sign is −1."""
        return self._replace(coordinates=self.coordinates * signs)


class Categories(NamedTuple):
    """The categories of all the supplementary categorical variables, one after another."""

    centers: Projection
    shares: Floats
    """Each category's share of the total row weight."""
    variable_codes: NDArray[np.intp]
    """The position of each category's variable among the columns of `membership`."""
    variances: Floats
    """The weighted variances of the scores, with divisor n."""
    n_obs: int
    membership: pd.DataFrame

    @property
    def correlations(self) -> Floats:
        """The correlation of each category's indicator with each component."""
        shares = self.shares[:, np.newaxis]
        return ratio(self._deviations * np.sqrt(shares), np.sqrt((1 - shares) * self.variances))

    @property
    def eta2(self) -> Floats:
        """The share of each component's variance that lies between each variable's categories."""
        between = self.shares[:, np.newaxis] * self._deviations**2
        starts = np.flatnonzero(np.diff(self.variable_codes, prepend=-1))
        return ratio(np.add.reduceat(between, starts), self.variances)

    @property
    def _deviations(self) -> Floats:
        coordinates = self.centers.coordinates
        return np.asarray(coordinates - np.average(coordinates, 0, self.shares))


class Supplement(NamedTuple):
    """The supplementary data of a fit, projected onto its components."""

    rows: Projection | None = None
    variables: Projection | None = None
    variable_counts: Floats | None = None
    """The number of rows behind each variable's correlations."""
    categories: Categories | None = None
    effective_dof: EffectiveDof | None = None
    """This is present only if the row weights differ."""
    observed_r2: Floats | None = None
    """For tests: Pearson's r² over observed values, if `variables` used imputed data or other r."""

    def flipped(self, signs: Floats) -> "Supplement":
        """Reflect the components whose sign is −1."""
        rows, variables, categories = self.rows, self.variables, self.categories
        rows, variables = rows and rows.flipped(signs), variables and variables.flipped(signs)
        categories = categories and categories._replace(centers=categories.centers.flipped(signs))
        return self._replace(rows=rows, variables=variables, categories=categories)
