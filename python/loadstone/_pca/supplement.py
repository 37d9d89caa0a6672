"""What a fit keeps of its supplementary data."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loadstone._base import Floats, Labels
from loadstone._base.tables import ratio
from loadstone._pca.effective_dof import EffectiveDof


class Placed(NamedTuple):
    """Supplementary rows, variables or categories."""

    labels: Labels
    coordinates: Floats
    lengths: Floats
    """In the space of all the components: a distance, or a variable's standard deviation."""

    @property
    def cosines(self) -> Floats:
        """With each component. They are missing for a length of zero."""
        return ratio(self.coordinates, self.lengths[:, np.newaxis])

    def flipped(self, signs: Floats) -> "Placed":
        """Reflect the components whose sign is −1."""
        return self._replace(coordinates=self.coordinates * signs)


class Categories(NamedTuple):
    """The categories of all the supplementary categorical variables, one after another."""

    centers: Placed
    shares: Floats
    """Of the rows' weight."""
    owners: NDArray[np.intp]
    """The number of each one's variable."""
    variances: Floats
    """Of the scores, divided by n."""
    n_obs: int
    membership: pd.DataFrame

    @property
    def correlations(self) -> Floats:
        """Of each category's indicator with each component."""
        shares = self.shares[:, np.newaxis]
        return ratio(self._deviations * np.sqrt(shares), np.sqrt((1 - shares) * self.variances))

    @property
    def eta2(self) -> Floats:
        """The variance between each variable's categories, as a share."""
        between = self.shares[:, np.newaxis] * self._deviations**2
        starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        return ratio(np.add.reduceat(between, starts), self.variances)

    @property
    def _deviations(self) -> Floats:
        coordinates = self.centers.coordinates
        return np.asarray(coordinates - np.average(coordinates, 0, self.shares))


class Supplement(NamedTuple):
    """What was placed on the components without a part in them."""

    rows: Placed | None = None
    variables: Placed | None = None
    variable_counts: Floats | None = None
    """The number of rows behind each variable's correlations."""
    categories: Categories | None = None
    effective_dof: EffectiveDof | None = None
    """If the rows' weights differ."""
    observed_r2: Floats | None = None
    """The variables' squared Pearson correlations over their own rows, where others placed them."""

    def flipped(self, signs: Floats) -> "Supplement":
        """Reflect the components whose sign is −1."""
        rows, variables, found = self.rows, self.variables, self.categories
        return self._replace(
            rows=rows and rows.flipped(signs),
            variables=variables and variables.flipped(signs),
            categories=found and found._replace(centers=found.centers.flipped(signs)),
        )
