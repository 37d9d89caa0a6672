"""The two methods by which skl2onnx converts an estimator that is not in its registry."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from loadstone._base import InputError
from loadstone._data.preprocessor import Preprocessor, centering
from loadstone._scoring.graph import Graph, add_scoring


class OnnxMixin:
    """skl2onnx looks for these methods by name, so nothing is imported until it calls them."""

    def onnx_shape_calculator(self) -> Callable[[Any], None]:
        """Return the function that tells skl2onnx the type and shape of the scores."""
        return _declare_scores

    def onnx_converter(self) -> Callable[[Any, Any, Any], None]:
        """Return the function that adds `transform` to skl2onnx's graph."""
        return _convert


def _declare_scores(operator: Any) -> None:
    from skl2onnx.common.data_types import (
        DoubleTensorType,
        FloatTensorType,
        Int32TensorType,
        Int64TensorType,
    )

    check_is_fitted(estimator := operator.raw_operator)
    (k, p), rows = estimator.components_.shape, operator.inputs[0].type
    numeric = DoubleTensorType, FloatTensorType, Int32TensorType, Int64TensorType
    is_matrix = len(operator.inputs) == 1 and isinstance(rows, numeric) and len(rows.shape) == 2
    if not is_matrix or (isinstance(rows.shape[1], int) and rows.shape[1] != p):
        given = ", ".join(str(variable.type) for variable in operator.inputs)
        raise InputError(
            f"in ONNX, {type(estimator).__name__} takes one numeric tensor of shape [None, {p}], "
            f"not {given}"
        )
    if k == 0:
        raise InputError("a model without components cannot be converted to ONNX")
    scores = DoubleTensorType if isinstance(rows, DoubleTensorType) else FloatTensorType
    operator.outputs[0].type = scores([rows.shape[0], k])


def _convert(scope: Any, operator: Any, container: Any) -> None:
    from onnx.helper import np_dtype_to_tensor_dtype
    from skl2onnx.common.data_types import guess_numpy_type

    estimator, (given,), (scores,) = operator.raw_operator, operator.inputs, operator.outputs
    dtype = np.dtype(guess_numpy_type(scores.type)).name
    graph, rows = Graph(scope.get_unique_operator_name("loadstone") + "_"), given.full_name
    if type(given.type) is not type(scores.type):
        rows = graph.cast(rows, dtype)
    preprocessor = Preprocessor(centering(np.array(estimator.mean_, float)))
    add_scoring(graph, rows, preprocessor, np.asarray(estimator._weights(), float), dtype)
    graph.name_answer(scores.full_name)
    for name, array in graph.constants.items():
        container.add_initializer(name, np_dtype_to_tensor_dtype(array.dtype), array.shape, array)
    for kind, inputs, output, attributes in graph.nodes:
        name = scope.get_unique_operator_name(kind)
        container.add_node(kind, list(inputs), [output], name=name, **attributes)
