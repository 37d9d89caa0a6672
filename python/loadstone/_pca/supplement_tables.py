"""The tables of supplementary rows, variables and categories."""

from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from loadstone._base import Floats, NotAvailableError, Series
from loadstone._base.tables import frame, numbered, series, table
from loadstone._data.rows import Descriptions
from loadstone._pca.supplement import Categories, Projection, Supplement
from loadstone._report import Report, Result, Table


class _ProjectionTables(Result):
    _title: ClassVar[str]
    _table_names: ClassVar[tuple[str, ...]]

    def __init__(self, projection: Projection) -> None:
        self._projection = projection

    @table
    def coordinates(self) -> pd.DataFrame:
        """The coordinates on the components."""
        return self._labelled(self._projection.coordinates)

    @table
    def cos2(self) -> pd.DataFrame:
        """The share of each one's squared length that lies on each component."""
        return self._labelled(self._projection.cosines**2)

    def _report(self) -> Report:
        tables = [Table.of(self, name.capitalize(), name) for name in self._table_names]
        return Report(self._title, tables)

    def _labelled(self, values: Floats) -> pd.DataFrame:
        return frame(values, self._projection.labels, numbered("PC", values.shape[1]))


class SupplementaryVariables(_ProjectionTables):
    """Numeric columns that had no part in the fit."""

    _title, _table_names = "Supplementary variables", ("coordinates", "correlations", "cos2")

    def __init__(self, projection: Projection, descriptions: Descriptions) -> None:
        super().__init__(projection)
        self._descriptions = descriptions

    def _report(self) -> Report:
        tables = [each.by_variable(lambda: self.coordinates) for each in super()._report().tables]
        return Report(self._title, tables, descriptions=self._descriptions)

    @table
    def correlations(self) -> pd.DataFrame:
        """Of each variable with each component's scores."""
        return self._labelled(self._projection.cosines)


class SupplementaryRows(_ProjectionTables):
    """Rows that had no part in the fit."""

    _title = "Supplementary rows"
    _table_names: ClassVar[tuple[str, ...]] = "coordinates", "cos2", "distance"

    @table
    def distance(self) -> Series:
        """From the centre, over all variables as they were analysed."""
        return series(self._projection.lengths, self._projection.labels, "distance")


class SupplementaryCategories(SupplementaryRows):
    """The centres of groups of rows, labelled by variable and category."""

    _title = "Supplementary categories"
    _table_names = "coordinates", "cos2", "v_test", "eta2", "distance"

    def __init__(self, categories: Categories) -> None:
        super().__init__(categories.centers)
        self._categories = categories

    @table
    def v_test(self) -> pd.DataFrame:
        """FactoMineR's: with equal weights, each centre's coordinate in its standard errors."""
        return self._labelled(self._categories.correlations * np.sqrt(self._categories.n_obs - 1))

    @table
    def eta2(self) -> pd.DataFrame:
        """The share of each component's variance that lies between each variable's categories."""
        values = self._categories.eta2
        return frame(values, self._categories.membership.columns, numbered("PC", values.shape[1]))

    @table
    def membership(self) -> pd.DataFrame:
        """Each active row's category, with a column for each variable."""
        return self._categories.membership


class Supplementary(Result):
    """What was projected onto the components: `rows`, `variables` and `categories`."""

    def __init__(self, supplement: Supplement, descriptions: Descriptions) -> None:
        self._supplement, self._descriptions = supplement, descriptions

    @cached_property
    def rows(self) -> SupplementaryRows:
        """Their `coordinates`, `cos2` and `distance`."""
        if self._supplement.rows is None:
            raise NotAvailableError("the fit was given no supplementary_rows")
        return SupplementaryRows(self._supplement.rows)

    @cached_property
    def variables(self) -> SupplementaryVariables:
        """Their `coordinates`, `correlations` and `cos2`."""
        if self._supplement.variables is None:
            raise NotAvailableError("the fit was given no numeric supplementary_columns")
        return SupplementaryVariables(self._supplement.variables, self._descriptions)

    @cached_property
    def categories(self) -> SupplementaryCategories:
        """Their `coordinates`, `cos2`, `distance`, `v_test`, `eta2` and `membership`."""
        if self._supplement.categories is None:
            text = "the fit was given no supplementary_columns of text or of dtype category"
            raise NotAvailableError(text)
        return SupplementaryCategories(self._supplement.categories)

    def _tables(self) -> list[Table]:
        prefixes = {"rows": "Suppl. row", "variables": "Suppl. variable", "categories": "Category"}
        return [
            Table.of(part, f"{prefix} {name}", name, f"Of the supplementary {kind}.")._replace(
                of_individuals=kind == "rows",
                of_variables=kind == "variables",
                ranked_by=(lambda: self.variables.coordinates) if kind == "variables" else None,
            )
            for kind, prefix in prefixes.items()
            if (part := getattr(self, kind, None))
            for name in part._table_names
        ]

    def _report(self) -> Report:
        tables = self._tables()
        return Report("Supplementary data" if tables else "No supplementary data", tables)
