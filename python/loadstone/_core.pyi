from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Panels: TypeAlias = tuple[NDArray[Any], ...]

# center, scale, ddof, missing, components, variance share, scores, solver, threads, seed
PcaOptions: TypeAlias = tuple[
    bool | _Floats, bool | _Floats, float, int, int, float, bool, int, int, int
]

class CoreInputError(ValueError):
    args: tuple[str, list[int], bool]

class Scorer:
    def __init__(
        self,
        center: _Floats,
        multiplier: _Floats,
        offset: _Floats,
        fill: _Floats,
        weights: _Floats,
        /,
    ) -> None: ...
    def score(
        self,
        panels: _Panels,
        missing_value: float | None,
        missing: int,
        out: _Floats,
        threads: int,
        /,
    ) -> None: ...

def install_lapack(capsules: dict[str, object], get_threads: int, set_threads: int, /) -> None: ...
def kernels() -> str: ...
def pca(
    panels: _Panels, missing_value: float | None, options: PcaOptions, /
) -> tuple[Any, ...]: ...
def pca_of_matrix(matrix: _Floats, n_obs: int, options: PcaOptions, /) -> tuple[Any, ...]: ...
def covariance(
    panels: _Panels, missing_value: float | None, ddof: float, missing: int, threads: int, /
) -> tuple[_Floats, _Floats, int]: ...
