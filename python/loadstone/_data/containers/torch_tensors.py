"""PyTorch's tensors, dense or sparse, on any device."""

import sys
from importlib import import_module
from typing import Any

from loadstone._base import Floats, InputError, Labels, MissingCodes
from loadstone._data.containers.adapter import is_instance_of
from loadstone._data.containers.labelled import Labelled, LabelledAdapter
from loadstone._data.containers.sliced import Sliced


class TorchAdapter(LabelledAdapter):
    """A tensor is read in place if NumPy can share it. The scores of new rows are a CPU tensor."""

    def accepts(self, data: Any) -> bool:
        return is_instance_of(data, "torch", "Tensor")

    def unpack(self, data: Any) -> Labelled:
        if data.is_meta or data.is_nested or data.is_quantized:
            kind = "meta" if data.is_meta else "nested" if data.is_nested else "quantized"
            raise InputError(f"the data is a {kind} tensor; convert it to an ordinary one")
        if data.layout is not sys.modules["torch"].strided:
            return Labelled(_as_sparse(data))
        if data.ndim != 2 or (data.is_cpu and not _needs_widening(data)):
            return Labelled(_as_array(data))
        dtype, by_row = _as_array(data[:0]).dtype, data.stride(0) >= data.stride(1)
        copies = Sliced.dense(lambda *where: _as_array(data[where]), data.shape, dtype, by_row)
        return Labelled(copies.whole_if_small())

    def as_stored(self, data: Any, codes: MissingCodes) -> MissingCodes:
        if not _needs_widening(data):
            return codes
        return tuple(sys.modules["torch"].tensor(codes).to(data.dtype).float().tolist())

    def wrap(self, data: Any, values: Floats, labels: Labels) -> Any:
        return sys.modules["torch"].from_numpy(values)


def _needs_widening(tensor: Any) -> bool:
    """Say whether NumPy lacks the type, as it does bfloat16. float32 holds such values exactly."""
    is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
    return bool(is_narrow and tensor.dtype is not sys.modules["torch"].float16)


def _as_array(tensor: Any) -> Any:
    return (tensor.detach().float() if _needs_widening(tensor) else tensor).numpy(force=True)


def _as_sparse(tensor: Any) -> Any:
    torch, sparse = sys.modules["torch"], import_module("scipy.sparse")
    if tensor.ndim != 2 or tensor.dense_dim():
        raise InputError("a sparse tensor must have two dimensions, both of them sparse")
    if tensor.layout is torch.sparse_csr:
        parts = tensor.values(), tensor.col_indices(), tensor.crow_indices()
        return sparse.csr_array(tuple(map(_as_array, parts)), tuple(tensor.shape))
    entries = tensor.to_sparse_coo().coalesce()
    positions = tuple(_as_array(entries.indices()))
    return sparse.coo_array((_as_array(entries.values()), positions), tuple(tensor.shape))
