"""The nodes of an ONNX graph that regress covariates out of rows."""

import numpy as np

from loadstone._base import Floats, Labels
from loadstone._data.regression import Regression
from loadstone._scoring.graph import Graph

_DOUBLE = "float64"


def category_numbers(levels: Labels) -> Floats:
    """Return what stands for each category in a tensor: its own number, or its place from 1."""
    if levels.dtype.kind in "biuf" and (own := levels.astype(float)).is_unique:
        return own.to_numpy()
    return np.arange(1.0, len(levels) + 1)


def add_residuals(
    graph: Graph, rows: str, covariates: str, regression: Regression, fills_missing: bool
) -> str:
    """Add the residuals of float64 rows. They are NaN where `transform` refuses the covariates."""
    origin, to_terms, to_breaks = regression.coding.as_matrices()
    zero = graph.constant("zero", 0, _DOUBLE)
    coded = _add_coding(graph, covariates, regression.coding.levels)
    coded = graph.add("Sub", coded, graph.constant("origin", origin, _DOUBLE))
    if to_breaks.size:
        breaks = graph.add("MatMul", coded, graph.constant("relations", to_breaks, _DOUBLE))
        is_off = graph.add("Greater", graph.add("Abs", breaks), graph.constant("one", 1, _DOUBLE))
        is_sound = graph.add("Equal", _row_sums(graph, graph.cast(is_off, _DOUBLE)), zero)
        coded = graph.add("Where", is_sound, coded, graph.constant("nan", np.nan, _DOUBLE))
    effects = graph.constant("effects", to_terms @ regression.effects.T, _DOUBLE)
    rows = graph.add("Sub", rows, graph.constant("means", regression.means, _DOUBLE))
    rows = graph.add("Sub", rows, graph.constant("remainders", regression.remainders, _DOUBLE))
    if fills_missing:
        rows = graph.add("Where", graph.add("IsNaN", rows), zero, rows)
    return graph.add("Sub", rows, graph.add("MatMul", coded, effects))


def _add_coding(graph: Graph, covariates: str, levels: tuple[Labels | None, ...]) -> str:
    """Add the values that `Coding.as_matrices` takes."""
    parts: list[str] = []
    for j, own in enumerate(levels):
        column = graph.add("Gather", covariates, graph.constant("index", [j], "int64"), axis=1)
        if not parts:
            parts.append(graph.cast(graph.add("Equal", column, column), _DOUBLE))
        if own is not None:
            numbers = graph.constant("categories", category_numbers(own), _DOUBLE)
            column = graph.cast(graph.add("Equal", column, numbers), _DOUBLE)
            column = graph.add("Div", column, _row_sums(graph, column))  # A new one gives 0/0.
        parts.append(column)
    return graph.add("Concat", *parts, axis=1)


def _row_sums(graph: Graph, values: str) -> str:
    return graph.add("ReduceSum", values, graph.constant("axis", [1], "int64"))
