"""The options of reading a file, which Python and the command line share."""

import codecs
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from loadstone._base import InputError, Option
from loadstone._base.options import check_bool, choice, whole_number

MATRICES = "correlation", "covariance"

PASSIVE = "group", "weights", "supplementary", "covariates", "batches", "samples"
_FOR_ROWS = *PASSIVE, "transpose", "log", "most_variable"
_FOR_MATRICES = "n_obs", "ignore_diagonal"


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `loadstone.read`, and then those that only a command has."""

    matrix: str | None = None
    n_obs: int | None = None
    ignore_diagonal: bool = False
    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    labels: str | None = None
    na: Sequence[str] = ()
    levels: Sequence[Sequence[str]] = ()
    """Each scale of answers, from its lowest word to its highest."""
    transpose: bool = False
    log: bool = False
    most_variable: int | None = None
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    no_header: bool = False
    skip_rows: Sequence[int] = ()
    fill: bool = False
    keep_totals: bool = False

    group: str | None = None
    weights: str | None = None
    supplementary: Sequence[str] = ()
    covariates: Sequence[str] = ()
    batches: Sequence[str] = ()
    samples: Path | None = None
    keep: Path | None = None
    remove: Path | None = None
    extract: Path | None = None
    all_chromosomes: bool = False

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        """Check the options among `given`. None stands for the default."""
        names = [field.name for field in fields(cls) if given.get(field.name) is not None]
        self = cls(**{name: _check(name, given[name]) for name in names})
        if self.matrix:
            self.refuse((*_FOR_ROWS, "levels"), " needs rows of data, not a matrix")
        else:
            self.refuse(_FOR_MATRICES, " is for a matrix: add ", *either("matrix", *MATRICES))
        if self.no_header:
            self.refuse(["header_row"], " contradicts ", advise("no_header", True))
        return self

    def given(self, names: Iterable[str]) -> list[str]:
        """List those of these options that are set."""
        return [name for name in names if getattr(self, name)]

    def refuse(self, names: Iterable[str], *reason: object) -> None:
        """Raise InputError if any of these options is set."""
        if given := self.given(names):
            raise InputError(Option(given[0]), *reason)


def advise(name: str, value: object) -> Option:
    """Name an option with a value, as it is typed in Python and in a shell."""
    typed = None if value is True else str(value)
    if isinstance(value, list) and isinstance(value[0], str):
        typed = " ".join(q if (q := shlex.quote(text)) != text else f"'{text}'" for text in value)
    elif isinstance(value, list):
        typed = ",".join(map(str, value))
    return Option(name, typed, python=f"{name}={value!r}")


def either(name: str, first: str, second: str) -> tuple[object, ...]:
    """Name an option with each of two values."""
    return advise(name, first), " or ", advise(name, second)


def _check(name: str, value: Any) -> Any:
    match name:
        case "matrix" | "decimal":
            return choice(name, value, {c: c for c in (MATRICES if name == "matrix" else ".,")})
        case "n_obs" | "most_variable" | "header_row":
            return whole_number(name, value, 1)
        case "skip_rows":
            return [whole_number(name, row, 1) for row in _as_list(value)]
        case "na":
            return [_spell_code(entry) for entry in _as_list(value)]
        case "columns" | "exclude" | "supplementary" | "covariates" | "batches":
            entries = [str(entry).strip() for entry in _as_list(value)]
            if name == "columns" and not entries:
                raise InputError(Option(name), " names no column")
            return entries
        case "levels":
            return _check_levels(_as_list(value))
        case "labels" | "group" | "weights" | "sheet":
            return str(value)
        case "delimiter":
            return _check_delimiter(str(value))
        case "encoding":
            try:
                "".encode(value)
            except (LookupError, TypeError):
                raise InputError(Option(name), f": unknown encoding {value!r}") from None
            return codecs.lookup(value).name
        case "samples" | "keep" | "remove" | "extract":
            return value
    return check_bool(name, value)


def _spell_code(code: object) -> str:
    """Write a missing code as text. Beside decimal commas 99.999 has thousands, and 99.9990 not."""
    text = str(code).strip()
    return text + "0" * (not isinstance(code, str) and text[-4:-3] == ".")


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _check_levels(entries: list[Any]) -> list[list[str]]:
    is_nested = all(isinstance(entry, (list, tuple)) for entry in entries)
    scales = []
    for scale in entries if is_nested else [entries]:
        words = str(scale[0]).split(",") if len(scale) == 1 else map(str, scale)
        scales.append(keys := [" ".join(word.casefold().split()) for word in words])
        if len(keys) < 2 or len(set(keys)) < len(keys):
            problem = f" needs two or more different answers, from lowest to highest, not {scale!r}"
            raise InputError(Option("levels"), problem)
    return scales


def _check_delimiter(text: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
    if len(character.encode()) != 1 or character in '"\r\n':
        problem = f" must be one ASCII character, 'tab' or 'space', not {text!r}"
        raise InputError(Option("delimiter"), problem)
    return character
