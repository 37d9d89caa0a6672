"""Times and peak memory."""

import ctypes
import re
import sys
import time
from pathlib import Path


def rest():
    """Let the last contestant's BLAS threads stop spinning."""
    time.sleep(0.25)


def best_time(call, hopeless=float("inf")):
    """The least time of at least three calls and half a second. A hopeless call runs only once."""
    rest()
    times = []
    while len(times) < 3 or sum(times) < 0.5:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        if times[0] > max(hopeless, 0.5):
            break
    return min(times)


def peak_growth(call):
    """The call's result, and how far it raised resident memory, in bytes. Linux only."""
    if sys.platform != "linux":
        return call(), float("nan")

    def status(field):
        return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])

    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status("VmRSS")
    result = call()
    return result, status("VmHWM") - before
