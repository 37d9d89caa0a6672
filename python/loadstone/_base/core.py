"""Calls into the C++ core. This is the one place where its errors become `InputError`."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from loadstone import _core
from loadstone._base.errors import InputError, name_columns
from loadstone._base.messages import Message, Option
from loadstone._base.types import Labels

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_LISTWISE, _MEAN = Option("missing", "listwise"), Option("missing", "mean")

# fmt: off
SUGGEST_DELETION = Message("pass ", _LISTWISE, " to leave out the incomplete rows")
SUGGEST_ANY_RULE = Message(
    SUGGEST_DELETION, ", or ", _MEAN, " to fill in the column means (pca and fa also take ",
    Option("missing", "pairwise"), ")",
)
_REMEDIES = {
    _core.Cause.constant_columns: Option("drop_columns", python="drop them"),
    _core.Cause.too_wide_for_pairwise: Message(
        "pass ", _MEAN, " or ", _LISTWISE,
        Option("ls.correlation", python=", or ask for that matrix with ls.correlation(data)"),
    ),
}
# fmt: on


def call_core(
    function: Callable[[*Arguments], T],
    *arguments: *Arguments,
    labels: Labels | None = None,
    if_missing: Message = SUGGEST_ANY_RULE,
) -> T:
    """Call a function of the core.

    If it refuses its input, the error names columns by their `labels`, and suggests the remedy
    `if_missing` for missing values.
    """
    try:
        return function(*arguments)
    except _core.CoreError as error:
        refusal: _core.Refusal = error.args[0]
    parts: list[object] = [refusal.message.removeprefix(refusal.option)]
    if refusal.option:
        parts.insert(0, Option(refusal.option))
    if len(refusal.columns):
        parts.append(f" in {name_columns(refusal.columns, labels)}")
    if remedy := (_REMEDIES | {_core.Cause.missing_cells: if_missing}).get(refusal.cause):
        parts += "; ", remedy
    raise InputError(*parts)
