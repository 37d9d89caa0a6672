"""The text of errors, warnings and notes, with the options that it names kept as fields."""

from collections.abc import Callable
from typing import NamedTuple, Self


class Option(NamedTuple):
    """An option that a message names. The command line spells it as a flag."""

    name: str
    value: str | None = None
    python: str | None = None
    """The wording for Python, where that is not `name` or `name="value"`."""

    def __str__(self) -> str:
        return self.python or (f'{self.name}="{self.value}"' if self.value else self.name)


class Message(str):
    """Text that is joined from parts. Code tells one note from another by its `code`."""

    parts: tuple[object, ...]
    code: str

    def __new__(cls, *parts: object, code: str = "") -> Self:
        self = super().__new__(cls, "".join(map(str, parts)))
        self.parts, self.code = parts, code
        return self


def spell(text: object, spell_option: Callable[[Option], str]) -> str:
    """Write out a message with another spelling of its options. Other text is left as it is."""
    if isinstance(text, Message):
        return "".join(spell(part, spell_option) for part in text.parts)
    return spell_option(text) if isinstance(text, Option) else str(text)
