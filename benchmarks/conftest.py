"""Prints the table of ratios, with the kernels that ran."""

import os

import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from loadstone import _core

ROWS = pytest.StashKey[list]()


@pytest.fixture
def report(request, benchmark):
    def add(**row):
        benchmark.extra_info.update(row)
        request.config.stash.setdefault(ROWS, []).append(row)

    return add


def pytest_terminal_summary(terminalreporter, config):
    if ROWS not in config.stash:
        return
    blas = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    terminalreporter.section("the fastest peer's time over loadstone's")
    terminalreporter.line(f"loadstone's kernels: {_core.kernels()}; OpenBLAS's: {', '.join(blas)}")
    if "OPENBLAS_CORETYPE" in os.environ:
        terminalreporter.line("OPENBLAS_CORETYPE is set, which may slow the peers.", red=True)
    table = pd.DataFrame(config.stash[ROWS])
    terminalreporter.line(table.to_string(index=False, na_rep="", float_format="{:.4g}".format))
