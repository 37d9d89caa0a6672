"""Type names that the whole package uses."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]

COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3

if TYPE_CHECKING:
    Categorical: TypeAlias = pd.Categorical[Any]
    Labels: TypeAlias = pd.Index[Any]
    Series: TypeAlias = pd.Series[Any]
else:
    Categorical, Labels, Series = pd.Categorical, pd.Index, pd.Series

PerColumn: TypeAlias = ArrayLike | Series | Mapping[Hashable, float]
"""One number for each column: in their order, or by name."""

MissingCodes: TypeAlias = tuple[float, ...]
"""The values that count as missing, in addition to NaN."""
