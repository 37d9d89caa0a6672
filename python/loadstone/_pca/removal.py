"""The record of the rows that `pca_without_outliers` removed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from loadstone._base import Floats, Labels, NotAvailableError


class RemovedRows(NamedTuple):
    """Each row's label, the component on which it first stood out, and its standardised score."""

    labels: Labels
    rounds: Floats
    components: Floats
    z: Floats


class Removal(NamedTuple):
    """The rule, and what it removed."""

    max_rounds: int
    threshold: float
    n_components: int
    counts: tuple[int, ...]
    """The rows removed in each round that removed any."""
    rows: RemovedRows | None
    """A model that was saved without its rows lacks these."""

    @property
    def rule(self) -> str:
        """The rule in words."""
        limit = f"beyond {self.threshold:g} SD on the first {self.n_components} components"
        return f"{limit}, in up to {self.max_rounds} rounds"

    def table(self) -> pd.DataFrame:
        """List the removed rows."""
        if (rows := self.rows) is None:
            raise NotAvailableError("the model was saved with rows=False, so it lists no outliers")
        numbers = {
            "round": rows.rounds.astype(np.int64),
            "component": rows.components.astype(np.int64),
        }
        return pd.DataFrame({**numbers, "z": rows.z}, rows.labels)

    def remarks(self) -> Iterator[tuple[str, str]]:
        """Give the notes of a summary, with their codes."""
        text = f"Outliers removed ({self.rule}): {sum(self.counts):,}"
        if self.counts:
            by_round = ", ".join(map(str, self.counts))
            text += f"; by round, {by_round}"
        yield "outliers_removed", f"{text}."
        if len(self.counts) == self.max_rounds:
            yield "rounds_used_up", "The last round still removed rows, so outliers may remain."
