"""Refuses a request that cannot fit in memory, before any work is done for it.

The core checks its own needs against the same limit. These checks are for arrays made in Python.
"""

from functools import cache
from pathlib import Path

from loadstone import _core
from loadstone._base.core import call_core


@cache
def memory_limit() -> float:
    """Return the bytes that this machine has, or that its container or `ulimit -v` allows."""
    import psutil  # This import is slow.

    files = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")
    limits = [file.read_text().strip() for file in files if file.is_file()]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(str(psutil.Process().rlimit(psutil.RLIMIT_AS)[0]))  # −1 means no limit.
    return float(min([psutil.virtual_memory().total, *(int(x) for x in limits if x.isdigit())]))


_core.install_memory_limit(lambda: memory_limit())


def require_memory(size: float, request: str, remedy: str) -> None:
    """Raise InputError if the request takes more bytes than there are."""
    if size > _core.ALWAYS_AVAILABLE_BYTES:
        call_core(_core.check_memory, size, request, remedy)


def require_matrices(p: int, copies: int, remedy: str = "select fewer variables") -> None:
    """Raise InputError unless this many p × p matrices fit."""
    require_memory(8.0 * copies * p * p, f"the matrix of {p:,} variables", remedy)
