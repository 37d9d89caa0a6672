"""Gives the core SciPy's BLAS and LAPACK, so that loadstone carries none of its own."""

import ctypes
from importlib import import_module

from loadstone import _core

# Each library's functions that get and set its thread limit. Accelerate has none.
_THREAD_CONTROLS = (
    ("scipy_openblas_get_num_threads", "scipy_openblas_set_num_threads"),
    ("openblas_get_num_threads", "openblas_set_num_threads"),
    ("MKL_Get_Max_Threads", "MKL_Set_Num_Threads"),
    ("flexiblas_get_num_threads", "flexiblas_set_num_threads"),
)


def _thread_control(extension_path: str) -> list[int]:
    # A look-up in the extension also searches the libraries that it links.
    library = ctypes.CDLL(extension_path)
    for names in _THREAD_CONTROLS:
        if all(hasattr(library, name) for name in names):
            return [ctypes.cast(library[name], ctypes.c_void_p).value or 0 for name in names]
    return [0, 0]


def install() -> None:
    """Fill the core's table of routines."""
    blas = import_module("scipy.linalg.cython_blas")
    lapack = import_module("scipy.linalg.cython_lapack")
    try:
        capsules = blas.__pyx_capi__ | lapack.__pyx_capi__
        _core.install_lapack(capsules, *_thread_control(str(blas.__file__)))
    except (AttributeError, OSError, RuntimeError) as error:
        raise ImportError(
            f"loadstone cannot use this build of SciPy's LAPACK ({error}); install its own wheel"
        ) from None
