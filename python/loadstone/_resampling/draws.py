"""The number of draws, their seed, and the progress bar."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from loadstone import _core
from loadstone._options import seed_number, switch, thread_count, whole_number

_PATIENCE = 1.5  # seconds


class Draws(NamedTuple):
    """Checked options of a simulation."""

    iterations: int
    seed: int
    threads: int
    progress: bool

    @classmethod
    def checked(
        cls, iterations: object, seed: object, threads: object, progress: object
    ) -> "Draws":
        """Check the options of a public call."""
        count = whole_number("iterations", iterations, 2, 10**7)
        return cls(count, seed_number(seed), thread_count(threads), switch("progress", progress))

    @contextmanager
    def running(self, name: str) -> Iterator["_core.Draws"]:
        """Give the core its options. A long run shows a bar in a terminal or a notebook."""
        start = time.monotonic()
        bar: Any = None

        def report(done: int) -> None:
            nonlocal bar
            if bar is None and self.progress and time.monotonic() - start > _PATIENCE:
                from tqdm.auto import tqdm  # a slow import

                bar = tqdm(
                    desc=name, total=self.iterations, initial=done, leave=False, disable=None
                )
            if bar is not None:
                bar.update(done - bar.n)

        try:
            yield self.iterations, self.seed, self.threads, report
        finally:
            if bar is not None:
                bar.close()
