"""Where the variables and the rows lie on the components."""

import numpy as np
import pandas as pd

from loadstone._base import Floats, NotAvailableError, Series
from loadstone._base.tables import frame, numbered, ratio, series, table
from loadstone._pca.model import Model
from loadstone._report import Report, Result, Table


def by_variable(model: Model, values: Floats) -> pd.DataFrame:
    """Label a p × k array."""
    return frame(values, model.column_labels, numbered("PC", values.shape[1]))


def by_row(model: Model, values: Floats) -> pd.DataFrame:
    """Label an array that has a row for each row of the fit."""
    components = numbered("PC", values.shape[1])
    return frame(model.on_all_rows(values), model.row_labels, components, copy=False)


def row_results(model: Model) -> tuple[Floats, Floats]:
    """Return the scores and the distances, or say why there are none."""
    if model.fit.scores is None or model.fit.distances is None:
        if_rows, if_matrix = "scores=False, or saved with rows=False", "a matrix, not rows of data"
        why = if_rows if model.n_rows else if_matrix
        raise NotAvailableError(f"there are no scores or results for rows: the fit was given {why}")
    return model.fit.scores, model.fit.distances[:, 0]


class VariableTables(Result):
    """The variables on the components. Each table is p × k."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @table
    def coordinates(self) -> pd.DataFrame:
        """The loadings, divided by the roots of any column weights."""
        model, sqrt_weights = self._model, self._model.sqrt_column_weights[:, np.newaxis]
        return by_variable(model, model.fit.eigenvectors * model.sd / sqrt_weights)

    @table
    def correlations(self) -> pd.DataFrame:
        """Of each variable with each component's scores. A constant variable's are missing."""
        sd = (self._model.fit.column_sd / self._model.sqrt_column_weights)[:, np.newaxis]
        return by_variable(self._model, ratio(self.coordinates.to_numpy(), sd))

    @table
    def cos2(self) -> pd.DataFrame:
        """The share of each variable's variance that each component explains."""
        return by_variable(self._model, self.correlations.to_numpy() ** 2)

    @table
    def contributions(self) -> pd.DataFrame:
        """Each variable's share in each component, in percent."""
        return by_variable(self._model, 100 * self._model.fit.eigenvectors**2)

    def _report(self) -> Report:
        names = "coordinates", "correlations", "cos2", "contributions"
        tables = [
            Table.of(self, name.capitalize(), name).by_variable(lambda: self.coordinates)
            for name in names
        ]
        return Report("Variables", tables, descriptions=self._model.descriptions)


class RowTables(Result):
    """The rows on the components. Each table is n × k, and rows that were left out are missing."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._scores, self._distances = row_results(model)

    @table
    def coordinates(self) -> pd.DataFrame:
        """The scores."""
        return by_row(self._model, self._scores)

    @table
    def cos2(self) -> pd.DataFrame:
        """The share of each row's squared distance on each component; missing at the centre."""
        return by_row(self._model, ratio(self._scores, self._distances[:, np.newaxis]) ** 2)

    @table
    def contributions(self) -> pd.DataFrame:
        """Each row's share in each component's variance, in percent; missing if that is zero."""
        model = self._model
        weights = 1 if model.row_weights is None else model.row_weights[:, np.newaxis]
        squares = weights * ratio(self._scores, model.sd) ** 2
        return by_row(model, 100 * ratio(squares, np.nansum(squares, axis=0)))

    @table
    def distance(self) -> Series:
        """From the centre, over all variables as they were analysed."""
        return series(self._model.on_all_rows(self._distances), self._model.row_labels, "distance")

    def _report(self) -> Report:
        names = "coordinates", "cos2", "contributions", "distance"
        return Report("Rows", [Table.of(self, name.capitalize(), name) for name in names])
