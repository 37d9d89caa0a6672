"""Looks up the columns that options name, and lists columns in notes."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from loadstone._base import InputError, Option, listing
from loadstone._readers.options import ReadOptions


def find_names(option: str, entries: str | Sequence[str] | None, names: list[str]) -> list[str]:
    """Look up names, lists such as a,b,c and ranges such as a:c. A lone string is one name."""
    if not entries:
        return []
    matches, is_single, known = [], isinstance(entries, str), set(names)
    for entry in [entries] if isinstance(entries, str) else entries:
        for name in [entry] if is_single or entry in known else map(str.strip, entry.split(",")):
            first, _, last = name.partition(":")
            if name in known:
                matches.append(name)
            elif len(similar := [n for n in known if n.casefold() == name.casefold()]) == 1:
                matches += similar
            elif not is_single and first in known and last in known:
                low, high = sorted((names.index(first), names.index(last)))
                matches += names[low : high + 1]
            else:
                close = get_close_matches(name, names, 1)
                hint = (
                    f"did you mean {close[0]!r}?" if close else f"it has {listing(names or [''])}"
                )
                raise InputError(Option(option), f": the file has no column {name!r}; {hint}")
    return list(dict.fromkeys(matches))


def select_names(names: list[str], options: ReadOptions) -> list[str]:
    """Apply `columns` and `exclude`."""
    excluded = set(find_names("exclude", options.exclude, names))
    wanted = find_names("columns", options.columns, names) or names
    return [name for name in wanted if name not in excluded]


def quote(names: Sequence[str], most: int = 50) -> str:
    """List names, and count those beyond the first `most`."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def left_out_notes(reasons: Mapping[str, Sequence[str]]) -> list[str]:
    """Name the columns that were left out for each reason."""
    return [f"Left out ({why}): {quote(names)}." for why, names in reasons.items() if names]
