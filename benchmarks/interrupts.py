"""Measures how long Ctrl-C can go unseen. Usage: python benchmarks/interrupts.py [P] [CASE...]

A timer's signal is always pending, so its handler runs whenever loadstone looks for one. The gaps
are in CPU time, on one thread.
"""

import signal
import sys
import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

import loadstone as ls


def cases(p):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((p + p // 4, p))
    x += rng.standard_normal((len(x), 5)) @ rng.uniform(-0.5, 0.5, (5, p))
    matrix = ls.correlation(x)
    return {
        "covariance": lambda: ls.pca(x, solver="covariance"),
        "gram": lambda: ls.pca(x[: p - 1], solver="gram"),
        "lanczos": lambda: ls.pca(x, 20, solver="lanczos"),
        "qr": lambda: ls.pca(x, 20, solver="qr"),
        "matrix": lambda: ls.pca(matrix),
        "singular": lambda: ls.fa(ls.correlation(x[: 3 * p // 4]), 5),
        "fa": lambda: ls.fa(x, 5),
        "kmo": lambda: ls.kmo(matrix),
    }


def times_of_checks(call):
    times = [time.process_time()]
    signal.signal(signal.SIGPROF, lambda *_: times.append(time.process_time()))
    signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
    call()
    signal.setitimer(signal.ITIMER_PROF, 0)
    return [*times, time.process_time()]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ls.FitWarning)
    with threadpool_limits(1):
        calls = cases(int(sys.argv[1]) if sys.argv[1:] else 5000)
        for name in sys.argv[2:] or calls:
            gaps = np.diff(times_of_checks(calls[name]))
            second, longest = np.sort([0, *gaps])[-2:]
            print(f"{name:10} {gaps.sum():5.1f} s, longest gaps {longest:.2f} and {second:.2f} s")
