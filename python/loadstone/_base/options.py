"""Checks of the options that several calls take. Each returns the value in the core's terms."""

import operator
from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from loadstone import _core
from loadstone._base.errors import InputError
from loadstone._base.messages import Option

T = TypeVar("T")

MissingRule: TypeAlias = Literal["error", "listwise", "mean", "pairwise"]
PcaMissingRule: TypeAlias = MissingRule | Literal["iterative"]
CorrelationMethod: TypeAlias = Literal["pearson", "spearman", "polychoric", "mixed"]
Convention: TypeAlias = Literal["r", "spss"] | None

PCA_MISSING_RULES = dict(_core.Missing.__members__)
MISSING_RULES = {name: rule for name, rule in PCA_MISSING_RULES.items() if name != "iterative"}
CORRELATION_METHODS = dict(_core.CorrelationMethod.__members__)
CONVENTIONS = {"r": _core.Convention.r, "spss": _core.Convention.spss}


def choice(name: str, value: object, choices: Mapping[str, T]) -> T:
    """Look up an option that takes one of a few names."""
    if isinstance(value, str) and value in choices:
        return choices[value]
    raise InputError(f"unknown {name}={value!r}; the choices are {', '.join(map(repr, choices))}")


def check_bool(name: str, value: object) -> bool:
    """Check an option that is on or off."""
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    raise InputError(Option(name), f" must be True or False, not {value!r}")


def whole_number(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int:
    """Check an option that counts something."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or number < least or value is True or value is False:
        raise InputError(
            Option(name), f" must be a whole number of at least {least}, not {value!r}"
        )
    if number > most:
        raise InputError(Option(name), f" must be at most {most:,}, not {value!r}")
    return number


def real_number(name: str, value: object) -> float:
    """Check an option that is any number."""
    if isinstance(value, (int, float, Real)) and not isinstance(value, bool):
        try:
            return float(value)
        except OverflowError:
            pass
    raise InputError(Option(name), f" must be a number within floating point, not {value!r:.40}")


def probability(name: str, value: object) -> float:
    """Check a quantile or a level."""
    if not 0 < (number := real_number(name, value)) < 1:
        raise InputError(Option(name), f" must be strictly between 0 and 1, not {value!r}")
    return number


def check_threads(threads: object) -> int:
    """Check `threads`. To the core, 0 means as many as the limits on this process allow."""
    return 0 if threads is None else min(whole_number("threads", threads, 1), 4096)


def check_seed(seed: object) -> int:
    """Check `seed`."""
    return whole_number("seed", seed, 0, 2**64 - 1)


def check_convention(convention: object) -> _core.Convention:
    """Check `convention`."""
    if convention is None:
        return _core.Convention.none
    return choice("convention", convention, CONVENTIONS)
