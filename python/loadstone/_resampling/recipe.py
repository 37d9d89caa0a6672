"""How a result was fitted, so that the bootstrap can do it again."""

from typing import NamedTuple

from loadstone import _core
from loadstone._options import CorrelationMethod
from loadstone._types import Floats


class Recipe(NamedTuple):
    """The rest is in the fit's `Intake`, and in its rotation's `Settings`."""

    options: "_core.PcaOptions | _core.FactorOptions"
    correlation: CorrelationMethod
    row_weights: Floats | None = None
    """For every row of the data, and 0 for a supplementary one."""
