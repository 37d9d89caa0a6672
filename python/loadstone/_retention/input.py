"""The input of the retention rules, with the computations that they share."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import InputError, Message, Option, name_columns
from loadstone._core import Missing
from loadstone._data import Rows
from loadstone._matrices.compute import (
    check_correlation_options,
    correlate,
    data_warnings,
    method_for,
    read_input,
)
from loadstone._matrices.covariance import Covariance
from loadstone._matrices.data import MatrixData
from loadstone._pca.decomposition import fit_pca
from loadstone._pca.fit import check_adjustment
from loadstone._pca.model import Model
from loadstone._report.report import Settings


class DataDescription(NamedTuple):
    """The data that a rule was applied to, for its report."""

    n_variables: int
    n_obs: int
    analysed: str
    missing: Missing | None
    """The rule for missing values, if it could have made a difference."""

    def __str__(self) -> str:
        rule = f", missing={self.missing.name}" if self.missing else ""
        size = f"{self.n_variables:,} variables and {self.n_obs:,} observations"
        return f"{size}, on {self.analysed}{rule}"

    def settings(self) -> Settings:
        """State the same for a report."""
        return {
            "Observations (n)": self.n_obs,
            "Variables (p)": self.n_variables,
            "Analysed": self.analysed,
            **({"Missing cells": self.missing.name} if self.missing else {}),
        }


class RetentionInput:
    """Rows or a matrix, and how they are to be analysed.

    The data itself is analysed on one thread, so that not even rounding depends on their number.
    """

    def __init__(
        self,
        data: Any,
        scale: Any,
        correlation: str,
        missing: str,
        threads: Any,
        empty_cells: _core.EmptyCells = _core.EmptyCells.shrunk,
    ) -> None:
        self.empty_cells = empty_cells
        options = check_correlation_options(correlation, missing, threads)
        method, self.missing, self.threads = options
        self.source = read_input(data)
        self.method = method_for(self.source, method)
        scale = not isinstance(data, Covariance) if scale is None else scale
        self.scale = check_adjustment("scale", scale, self.source.columns)
        if isinstance(self.source, MatrixData) and not self.source.n_obs:
            text = "this needs the number of observations: give the matrix its "
            raise InputError(text, Option("n_obs"))

    @cached_property
    def components(self) -> Model:
        """The PCA with every component."""
        preparation = _core.Preparation(scale=self.scale, missing=self.missing)
        options = _core.PcaOptions(preparation, scores=False, threads=1, correlation=self.method)
        model, _ = fit_pca(self.source, options, progress=True)
        if model.fit.constant_columns is not None:
            columns = name_columns(model.fit.constant_columns, model.column_labels)
            remedy = Option("drop_columns", python="drop them")
            raise InputError(f"the values are constant in {columns}; ", remedy)
        return model

    @cached_property
    def correlations(self) -> MatrixData:
        """The p × p matrix."""
        return correlate(self.source, self.method, self.missing, 1, self.empty_cells)

    @cached_property
    def warnings(self) -> tuple[Message, ...]:
        """What is doubtful about the values of the rows."""
        return data_warnings(self.source, self.threads)

    @property
    def standardized(self) -> bool:
        """Whether the components are those of correlations."""
        return bool(np.allclose(self.components.fit.column_sd, 1))

    @cached_property
    def has_missing(self) -> bool:
        """Whether missing values reach the analysis."""
        if isinstance(self.source, Rows):
            return self.missing is not Missing.listwise and self.source.has_missing(self.threads)
        return self.source.missing is not None

    def describe(self, n_obs: int, standardized: bool, has_missing: bool) -> DataDescription:
        """Describe the data as a rule analysed it."""
        source, rule = self.source, self.missing
        if isinstance(source, MatrixData) and source.preprocessor:
            rule = source.preprocessor.missing
        analysed = f"{self.method.name} correlations" if standardized else "covariances"
        matters = has_missing or rule is Missing.listwise
        return DataDescription(source.n_columns, n_obs, analysed, rule if matters else None)
