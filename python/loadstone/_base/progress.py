"""A progress bar that appears only in a long run, in a terminal or a notebook."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_DELAY = 1.5  # seconds


@contextmanager
def progress_bar(
    name: str, total: int, shown: bool, start: float | None = None
) -> Iterator[Callable[[int], None]]:
    """Give a function that takes the number of steps done. The run began now, or at `start`."""
    due = (time.monotonic() if start is None else start) + _DELAY
    bar: Any = None

    def report(done: int) -> None:
        nonlocal bar
        if bar is None and shown and time.monotonic() > due:
            from tqdm.auto import tqdm  # This import is slow.

            bar = tqdm(desc=name, total=total, initial=done, leave=False, disable=None)
        if bar is not None:
            bar.update(done - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
