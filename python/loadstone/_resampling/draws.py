"""The number of draws, their seed, and the progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from loadstone import _core
from loadstone._options import seed_number, switch, thread_count, whole_number
from loadstone._progress import progress_bar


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
        with progress_bar(name, self.iterations, self.progress) as report:
            yield self.iterations, self.seed, self.threads, report
