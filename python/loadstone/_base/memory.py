"""Refuses a request that cannot fit in memory, before any work is done for it.

The core checks its own needs against the same limit. These checks are for arrays made in Python.
"""

from loadstone import _core
from loadstone._base.core import call_core

# BLAS maps buffers as it goes, and ends the process if `ulimit` denies it one.
_BLAS_RESERVE = 1e8


def memory_limit(root: str = "") -> float:
    """Return the machine's bytes, or what is left of those that a cgroup or `ulimit` allows.

    `root` is the folder that holds the cgroups' proc/ and sys/.
    """
    import psutil  # This import is slow.

    process = psutil.Process()
    used = process.memory_info()
    # The pages of mapped files can be dropped, so they do not count against a cgroup's limit.
    private = used.rss - getattr(used, "shared", 0)
    limits = [psutil.virtual_memory().total, _core.cgroup_limits(root).bytes - private]
    if hasattr(psutil, "RLIMIT_AS"):
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (allowed := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                limits.append(allowed - taken - _BLAS_RESERVE)
    return float(max(min(limits), 0))


_core.install_memory_limit(lambda: memory_limit())


def require_memory(size: float, request: str, remedy: str) -> None:
    """Raise InputError if the request takes more bytes than there are."""
    if size > _core.ALWAYS_AVAILABLE_BYTES:
        call_core(_core.check_memory, size, request, remedy)


def require_matrices(p: int, copies: int, remedy: str = "select fewer variables") -> None:
    """Raise InputError unless this many p × p matrices fit."""
    require_memory(8.0 * copies * p * p, f"the matrix of {p:,} variables", remedy)
