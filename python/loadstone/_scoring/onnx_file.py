"""Makes the ONNX file of a fitted model: its scoring graph, and metadata that names the columns."""

import json
from collections.abc import Sequence
from typing import Any

from loadstone._base import InputError, Labels, needing
from loadstone._base.version import VERSION
from loadstone._core import Missing
from loadstone._data import Preprocessor
from loadstone._data.cells import level_numbers
from loadstone._data.regression import Regression
from loadstone._scoring.covariate_graph import add_residuals, category_numbers
from loadstone._scoring.graph import ELEMENT_TYPES, OPSET, Graph, add_scoring, codes_to_nan
from loadstone._scoring.precision import score_type
from loadstone._scoring.scoring import Scoring
from loadstone._scoring.transformer import ScoringRule, Transformer

_INPUT, _COVARIATES, _OUTPUT = "X", "covariates", "scores"
# This is the version that came with opset 13. A runtime refuses one that is newer than itself.
_IR_VERSION = 7
# A protocol buffer holds less than 2 GiB.
_MOST_BYTES = 2e9


def onnx_bytes(
    model: Transformer,
    notes: Sequence[str],
    *,
    whiten: bool = False,
    dtype: Any = None,
    missing: ScoringRule | None = None,
    correct_shrinkage: bool = False,
) -> bytes:
    """Serialise the graph that does what `transform` does with these options."""
    with needing("onnx"):
        from onnx import helper, numpy_helper
    regression, precision = model._regression, score_type(dtype, None)
    model = model._of_residuals[0] if regression else model
    scoring, dtype = model._scoring(missing, correct_shrinkage, whiten, precision), precision.name
    graph, (p, k) = _graph_of(scoring, regression, dtype), scoring._weights.shape
    inputs = [helper.make_tensor_value_info(_INPUT, ELEMENT_TYPES[dtype], ["rows", p])]
    if regression:
        shape: list[str | int] = ["rows", len(regression.coding.names)]
        inputs.append(helper.make_tensor_value_info(_COVARIATES, ELEMENT_TYPES["float64"], shape))
    if (size := sum(array.nbytes for array in graph.constants.values())) > _MOST_BYTES:
        raise InputError(
            f"an ONNX file holds at most 2 GB, and this model takes {size / 1e9:.1f}; "
            "export fewer components, or in float32"
        )
    nodes = [
        helper.make_node(operator, inputs, [output], output, **attributes)
        for operator, inputs, output, attributes in graph.nodes
    ]
    file = helper.make_model(
        helper.make_graph(
            nodes,
            "loadstone",
            inputs,
            [helper.make_tensor_value_info(_OUTPUT, ELEMENT_TYPES[dtype], ["rows", k])],
            [numpy_helper.from_array(array, name) for name, array in graph.constants.items()],
        ),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=_IR_VERSION,
        producer_name="loadstone",
        producer_version=VERSION,
        doc_string="\n".join(notes),
    )
    metadata = _metadata(scoring.preprocessor, scoring.labels) | {"whiten": bool(whiten)}
    if regression:
        metadata["covariates"] = _describe_covariates(regression)
    helper.set_model_props(file, {key: json.dumps(value) for key, value in metadata.items()})
    return bytes(file.SerializeToString())


def _graph_of(scoring: Scoring, regression: Regression | None, dtype: str) -> Graph:
    """Make a graph whose input and output have this type. It computes in float64 if it must."""
    graph, preprocessor = Graph(), scoring.preprocessor
    rows = codes_to_nan(graph, _INPUT, preprocessor.missing_codes, dtype)
    is_single = scoring._in_float32 and not regression
    working = (
        "float32" if is_single and preprocessor.missing is not Missing.iterative else "float64"
    )
    rows = rows if working == dtype else graph.cast(rows, working)
    if regression:
        fills_missing = preprocessor.missing is Missing.mean
        rows = add_residuals(graph, rows, _COVARIATES, regression, fills_missing)
        if fills_missing:  # A residual is now NaN only if its covariates were refused.
            preprocessor = preprocessor._replace(missing=Missing.error)
    scores = add_scoring(graph, rows, preprocessor, scoring._weights, working)
    if working != dtype:
        graph.cast(scores, dtype)
    graph.name_answer(_OUTPUT)
    return graph


def _describe_covariates(regression: Regression) -> list[dict[str, Any]]:
    def numbers(levels: Labels) -> dict[str, float]:
        return dict(zip(map(str, levels), category_numbers(levels).tolist(), strict=True))

    return [
        {"name": str(name), "categories": None if levels is None else numbers(levels)}
        for name, levels in zip(regression.coding.names, regression.coding.levels, strict=True)
    ]


def _metadata(preprocessor: Preprocessor, labels: Labels) -> dict[str, Any]:
    """Say what a caller must know to fill the input, as a tensor has no names or categories."""
    columns, alleles = preprocessor.columns, preprocessor.alleles
    return {
        "columns": None if columns is None else list(map(str, columns)),
        "counted_alleles": None if alleles is None else list(map(str, alleles.counted)),
        "scores": list(map(str, labels)),
        "categories": {
            str(name): dict(zip(map(str, dtype.categories), level_numbers(dtype), strict=True))
            for name, dtype in preprocessor.categories.items()
        },
    }
