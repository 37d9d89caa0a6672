"""Genotypes, which stay at two bits a call."""

from typing import Any

from loadstone._base import InputError, MissingCodes
from loadstone._data.containers.adapter import Adapter, Positions
from loadstone._data.containers.labelled import Labelled, LabelledAdapter
from loadstone._data.genotypes import FileCalls, Genotypes
from loadstone._data.repacking import choose_variants
from loadstone._data.rows import Rows


def is_genotypes(container: Any) -> bool:
    """Recognise genotypes, also with other labels or a selection laid over them."""
    values = container.values if isinstance(container, Labelled) else container
    return isinstance(values, (Genotypes, FileCalls))


class GenotypesAdapter(LabelledAdapter):
    """The samples and the variants label the calls."""

    def accepts(self, data: Any) -> bool:
        return isinstance(data, Genotypes)

    def unpack(self, data: Any) -> Labelled:
        if isinstance(data, Labelled):
            return data
        return Labelled(data._calls, data.index, data.columns)


class CallsAdapter(Adapter):
    """The calls are one panel."""

    def accepts(self, data: Any) -> bool:
        return isinstance(data, FileCalls)

    def width(self, data: Any) -> int:
        return int(data.shape[1])

    def read(self, data: Any, missing_codes: MissingCodes, positions: Positions = None) -> Rows:
        if {0, 1, 2} & set(missing_codes):
            raise InputError("genotypes mark their own missing calls, and take no missing_value")
        data.files.require_unchanged()
        calls = data if positions is None else choose_variants(data, positions)
        return Rows((calls,), data.shape[0])
