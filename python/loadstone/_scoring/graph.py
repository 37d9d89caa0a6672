"""Scoring as a graph of ONNX's operators at opset 13. It is plain data, so it needs no library."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from loadstone._base import Floats, InputError, MissingCodes
from loadstone._base.tables import ratio
from loadstone._core import Missing, RowModel
from loadstone._data import Preprocessor

OPSET = 13
ELEMENT_TYPES = {"float32": 1, "float64": 11}
"""These are the numbers that ONNX's `TensorProto.DataType` gives them."""


class Node(NamedTuple):
    """An operator with one output."""

    operator: str
    inputs: tuple[str, ...]
    output: str
    attributes: dict[str, Any]


class Graph:
    """Nodes in the order of their use, and named constants. The last node gives the answer."""

    def __init__(self, prefix: str = "") -> None:
        self.nodes: list[Node] = []
        self.constants: dict[str, NDArray[Any]] = {}
        self._prefix = prefix

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        output = f"{self._prefix}{operator}_{len(self.nodes)}"
        self.nodes.append(Node(operator, inputs, output, attributes))
        return output

    def constant(self, name: str, values: ArrayLike, dtype: DTypeLike) -> str:
        """Add a constant, and return its name."""
        with np.errstate(over="ignore"):
            array = np.array(values, dtype, order="C")
        if (np.isinf(array) & np.isfinite(values)).any():
            raise InputError(f"the model's {name} are too large for {array.dtype}; use float64")
        self.constants[name := f"{self._prefix}{name}_{len(self.constants)}"] = array
        return name

    def cast(self, tensor: str, dtype: str) -> str:
        """Add a node that converts a tensor to this type."""
        return self.add("Cast", tensor, to=ELEMENT_TYPES[dtype])

    def name_answer(self, name: str) -> None:
        """Rename the output of the last node."""
        self.nodes[-1] = self.nodes[-1]._replace(output=name)


def add_scoring(
    graph: Graph, rows: str, preprocessor: Preprocessor, weights: Floats, dtype: str
) -> str:
    """Add the nodes that score `rows`, an m × p tensor of this type with NaN for missing values.

    A graph cannot raise an error, so a row that the rule for missing values refuses scores NaN.
    The rule `iterative` needs float64, because a row's system may be ill-conditioned.
    """
    center, multiplier, offset, fill = preprocessor.standardization
    if (rule := preprocessor.missing) is Missing.iterative:
        return _add_imputed_scoring(graph, rows, preprocessor, weights)
    # Centring comes before the product, so that large means cost no digits. With c the centre as
    # this type rounds it, z = (x − c)·multiplier + shift, and the shift becomes a bias.
    rounded = graph.constant("centres", center, dtype)
    shift = (graph.constants[rounded] - center) * multiplier + offset
    centered = graph.add("Sub", rows, rounded)
    if rule is Missing.mean:
        means = graph.constant("means", ratio(fill - shift, multiplier, 0), dtype)
        centered = graph.add("Where", graph.add("IsNaN", centered), means, centered)
    scaled = graph.constant("weights", multiplier[:, np.newaxis] * weights, dtype)
    return graph.add("Gemm", centered, scaled, graph.constant("biases", shift @ weights, dtype))


def codes_to_nan(graph: Graph, rows: str, codes: MissingCodes, dtype: str) -> str:
    """Replace the codes for missing values, which are compared as the rows' type rounds them."""
    for code in codes:
        if np.isinf(code) or abs(code) <= float(np.finfo(dtype).max):
            is_code = graph.add("Equal", rows, graph.constant("codes", code, dtype))
            rows = graph.add("Where", is_code, graph.constant("nan", np.nan, dtype), rows)
    return rows


def _add_imputed_scoring(
    graph: Graph, rows: str, preprocessor: Preprocessor, weights: Floats
) -> str:
    assert preprocessor.row_model is not None
    (center, multiplier, offset, _), double = preprocessor.standardization, "float64"
    z = graph.add("Sub", rows, graph.constant("centres", center, double))
    z = graph.add("Mul", z, graph.constant("multipliers", multiplier, double))
    z = graph.add("Add", z, graph.constant("offsets", offset, double))
    z = _impute(graph, z, preprocessor.row_model)
    return graph.add("MatMul", z, graph.constant("weights", weights, double))


def _impute(graph: Graph, z: str, model: RowModel) -> str:
    """Fill the missing values m from the observed o: z_m = B_m·(B_oᵀΨ⁻¹B_o + I)⁻¹·B_oᵀΨ⁻¹z_o."""
    (loadings, noise), double = model, "float64"
    k, zero = loadings.shape[1], graph.constant("zero", 0, double)
    second, third = (graph.constant("axis", [axis], "int64") for axis in (1, 2))
    is_missing = graph.add("IsNaN", z)
    observed = graph.add("Where", is_missing, zero, graph.constant("one", 1, double))
    projector = graph.constant("projector", loadings / noise[:, np.newaxis], double)
    transposed = graph.constant("loadings", loadings.T, double)

    masked = graph.add("Mul", graph.add("Unsqueeze", observed, second), transposed)
    identity = graph.constant("identity", np.eye(k), double)
    matrices = graph.add("Add", graph.add("MatMul", masked, projector), identity)
    sides = graph.add("MatMul", graph.add("Where", is_missing, zero, z), projector)
    systems = graph.add("Concat", matrices, graph.add("Unsqueeze", sides, third), axis=2)
    predicted = graph.add("MatMul", _solve(graph, systems, k), transposed)
    # A row without any value has no scores.
    is_empty = graph.add("Equal", graph.add("ReduceSum", observed, second), zero)
    predicted = graph.add("Where", is_empty, graph.constant("nan", np.nan, double), predicted)
    return graph.add("Where", is_missing, predicted, z)


def _solve(graph: Graph, systems: str, k: int) -> str:
    """Solve m positive definite systems [A | b], of k × (k + 1), by Gauss–Jordan elimination."""
    for j in range(k):
        index = graph.constant("index", [j], "int64")
        row, column = (graph.add("Gather", systems, index, axis=axis) for axis in (1, 2))
        row = graph.add("Div", row, graph.add("Gather", row, index, axis=2))
        others = graph.add("Sub", systems, graph.add("Mul", column, row))
        is_pivot = graph.constant("pivot", np.arange(k)[:, np.newaxis] == j, bool)
        systems = graph.add("Where", is_pivot, row, others)
    return graph.add("Gather", systems, graph.constant("index", k, "int64"), axis=2)
