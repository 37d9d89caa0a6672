"""Makes the ONNX file of a fitted model: its scoring graph, and metadata that names the columns."""

import json
from collections.abc import Sequence
from typing import Any

from loadstone._base import InputError, Labels, needing
from loadstone._base.version import VERSION
from loadstone._data import Preprocessor
from loadstone._data.cells import level_numbers
from loadstone._scoring.graph import ELEMENT_TYPES, OPSET, Graph, add_scoring
from loadstone._scoring.precision import score_type
from loadstone._scoring.transformer import ScoringRule, Transformer

_INPUT, _OUTPUT = "X", "scores"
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
    dtype, scoring = (
        score_type(dtype, None).name,
        model._scoring(missing, correct_shrinkage, whiten),
    )
    weights = scoring._weights
    graph, (p, k) = Graph(), weights.shape
    add_scoring(graph, _INPUT, scoring.preprocessor, weights, dtype)
    graph.name_answer(_OUTPUT)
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
            [helper.make_tensor_value_info(_INPUT, ELEMENT_TYPES[dtype], ["rows", p])],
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
    helper.set_model_props(file, {key: json.dumps(value) for key, value in metadata.items()})
    return bytes(file.SerializeToString())


def _metadata(preprocessor: Preprocessor, labels: Labels) -> dict[str, Any]:
    """Say what a caller must know to fill the input, as a tensor has no names or categories."""
    columns = preprocessor.columns
    return {
        "columns": None if columns is None else list(map(str, columns)),
        "scores": list(map(str, labels)),
        "categories": {
            str(name): dict(zip(map(str, dtype.categories), level_numbers(dtype), strict=True))
            for name, dtype in preprocessor.categories.items()
        },
    }
