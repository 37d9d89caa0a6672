"""The options of a simulation: the number of draws, their seed, and the progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from loadstone import _core
from loadstone._base.options import check_bool, check_seed, check_threads, whole_number
from loadstone._base.progress import progress_bar


class Simulation(NamedTuple):
    """The checked options of a simulation."""

    iterations: int
    seed: int
    threads: int
    progress: bool

    @classmethod
    def checked(cls, iterations: object, seed: object, threads: object, progress: object) -> Self:
        """Check the options of a public call."""
        count = whole_number("iterations", iterations, 2, 10**7)
        seed, threads = check_seed(seed), check_threads(threads)
        return cls(count, seed, threads, check_bool("progress", progress))

    @contextmanager
    def running(self, name: str) -> Iterator[_core.Draws]:
        """Give the core its options. A long run shows a bar in a terminal or a notebook."""
        # More threads than CPUs would only take memory, and make Ctrl-C wait for more draws.
        threads = min(self.threads, _core.usable_cpus())
        with progress_bar(name, self.iterations, self.progress) as report:
            yield _core.Draws(self.iterations, seed=self.seed, threads=threads, progress=report)
