"""Warnings and notes about the pairs of variables whose correlations rest on little."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from loadstone import _core
from loadstone._base import Floats, Labels, Message

_MOST_NAMED = 5

# Anchors measure a direction if their squared loadings on it sum to this: one loading of 0.32.
_SALIENT_SQUARE = 0.1
# Scattered missing values can give each variable its own form, so only this many are checked.
_MOST_FORM_PAIRS = 200


def pair_warnings(
    counts: Floats | None, sparse_pairs: NDArray[np.integer] | None, labels: Labels | None
) -> Iterator[Message]:
    """Name the pairs that are unseen or thin, and those whose tables have empty cells."""
    if counts is not None and counts.min() < (limit := _core.thin_pair_limit(counts)):
        pairs = np.argwhere(np.triu(counts < limit, 1))
        rows = counts[pairs[:, 0], pairs[:, 1]]
        if len(unseen := pairs[rows == 0]):
            yield Message(
                f"There is no correlation for {_name_pairs(unseen, labels)}: the two are never "
                "observed together, or one is constant where they are. Analyses infer it from the "
                "other pairs.",
                code="unseen_pairs",
            )
        if len(thin := pairs[np.argsort(rows, kind="stable")[len(unseen) :]]):
            yield Message(
                f"Fewer than {np.ceil(limit):.0f} rows, and as few as {rows[rows > 0].min():.0f}, "
                f"are behind {_name_pairs(thin, labels)}. Analyses lean on the other pairs.",
                code="thin_pairs",
            )
    if sparse_pairs is not None:
        names = _name_pairs(sparse_pairs.reshape(-1, 2), labels)
        yield Message(
            f"Empty cells leave the correlation poorly determined for {names}. "
            "Merge rare levels, or drop rare items.",
            code="empty_cells",
        )


def anchor_warnings(
    counts: Floats | None, loadings: Floats, labels: Labels | None
) -> Iterator[Message]:
    """Warn if two variables that are not seen together both load where their anchors do not.

    Their anchors are the variables that are seen with both. The loadings of one side can then be
    rotated in those directions without changing the fit.
    """
    if counts is None or counts.min() > 0:
        return
    seen = counts > 0
    _, firsts, form_of = np.unique(np.packbits(seen, axis=1), True, True, axis=0)
    for forms in np.argwhere(np.triu(~seen[np.ix_(firsts, firsts)]))[:_MOST_FORM_PAIRS]:
        anchors = loadings[seen[firsts[forms]].all(axis=0)]
        if not len(anchors):  # A longer chain links the two forms.
            continue
        squares, directions = np.linalg.eigh(_core.product(anchors.T, anchors))
        free = (_core.product(loadings, directions)[:, squares < _SALIENT_SQUARE] ** 2).sum(axis=1)
        pair = np.array([np.where(form_of.ravel() == form, free, -1).argmax() for form in forms])
        if free[pair].min() > _SALIENT_SQUARE:
            names = _name_pairs(np.sort([pair]), labels)
            yield Message(
                f"The design does not determine the solution: {names} loads on factors that are "
                "not measured by any variable observed with both. Those factors may be merged, "
                "and their correlations are arbitrary.",
                code="unanchored",
            )
            return


def pair_count_notes(counts: Floats | None) -> Iterator[Message]:
    """Give the smallest and the largest number of rows behind a pairwise correlation."""
    if counts is not None and len(counts) > 1:
        rows = counts[np.tri(len(counts), k=-1, dtype=bool)]
        text = f"The smallest pair count is {rows.min():,.0f}, and the largest {rows.max():,.0f}."
        yield Message(text, code="pair_counts")


def _name_pairs(pairs: NDArray[np.integer], labels: Labels | None) -> str:
    """Name the first few pairs and count the rest: "the pairs ('a', 'b') and 7 more"."""
    names = [
        repr(tuple((pair if labels is None else labels[pair]).tolist()))
        for pair in pairs[:_MOST_NAMED]
    ]
    if len(pairs) == 1:
        return f"the pair {names[0]}"
    last = f"{len(pairs) - len(names):,} more" if len(pairs) > len(names) else names.pop()
    return f"the pairs {', '.join(names)} and {last}"
