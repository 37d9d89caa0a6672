"""Gives the core SciPy's BLAS and LAPACK, so that loadstone carries none of its own."""

import ctypes
from functools import partial
from importlib import import_module

from loadstone import _core


def _address(library: ctypes.CDLL, name: str) -> int:
    """Return the address of a symbol in the library or in one that it links, or 0."""
    return ctypes.cast(getattr(library, name, 0), ctypes.c_void_p).value or 0


def install() -> None:
    """Fill the core's table of routines."""
    blas = import_module("scipy.linalg.cython_blas")
    lapack = import_module("scipy.linalg.cython_lapack")
    try:
        capsules = blas.__pyx_capi__ | lapack.__pyx_capi__
        _core.install_lapack(capsules, partial(_address, ctypes.CDLL(blas.__file__)))
    except (AttributeError, OSError, RuntimeError) as error:
        raise ImportError(
            f"loadstone cannot use this build of SciPy's LAPACK ({error}); install its own wheel"
        ) from None
