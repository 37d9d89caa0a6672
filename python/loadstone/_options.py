"""Checks of the options that several calls take. Each returns the value in the core's terms."""

import contextlib
import operator
from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from loadstone._errors import InputError

T = TypeVar("T")

MissingRule: TypeAlias = Literal["error", "listwise", "mean", "pairwise"]
PcaMissingRule: TypeAlias = MissingRule | Literal["iterative"]
CorrelationMethod: TypeAlias = Literal["pearson", "spearman", "polychoric", "mixed"]
Convention: TypeAlias = Literal["r", "spss"] | None

# Numbered as the core's `Missing`, `Convention` and `CorrelationMethod`.
MISSING_RULES = {"error": 0, "listwise": 1, "mean": 2, "pairwise": 3}
PCA_MISSING_RULES = MISSING_RULES | {"iterative": 4}
CONVENTIONS = {"r": 1, "spss": 2}
CORRELATION_METHODS = {"pearson": 0, "spearman": 1, "polychoric": 2, "mixed": 3}


def choice(name: str, value: object, known: Mapping[str, T]) -> T:
    """Look up an option that takes one of a few names."""
    if isinstance(value, str) and value in known:
        return known[value]
    raise InputError(f"unknown {name}={value!r}; the choices are {', '.join(map(repr, known))}")


def switch(name: str, value: object) -> bool:
    """Check an option that is on or off."""
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    raise InputError(f"{name} must be True or False, not {value!r}")


def whole_number(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int:
    """Check an option that counts something."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or number < least or value is True or value is False:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if number > most:
        raise InputError(f"{name} must be at most {most:,}, not {value!r}")
    return number


def real_number(name: str, value: object) -> float:
    """Check an option that is any number."""
    if isinstance(value, (int, float, Real)) and not isinstance(value, bool):
        with contextlib.suppress(OverflowError):
            return float(value)
    raise InputError(f"{name} must be a number within floating point, not {value!r:.40}")


def probability(name: str, value: object) -> float:
    """Check a quantile or a level."""
    if not 0 < (number := real_number(name, value)) < 1:
        raise InputError(f"{name} must be strictly between 0 and 1, not {value!r}")
    return number


def thread_count(threads: object) -> int:
    """Check `threads`. To the core, 0 means the CPUs that this process may use."""
    return 0 if threads is None else min(whole_number("threads", threads, 1), 4096)


def seed_number(seed: object) -> int:
    """Check `seed`."""
    return whole_number("seed", seed, 0, 2**64 - 1)


def convention_number(convention: object) -> int:
    """Check `convention`, and number it as the core's `Convention`."""
    return 0 if convention is None else choice("convention", convention, CONVENTIONS)
