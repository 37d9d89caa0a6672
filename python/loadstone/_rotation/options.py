"""The rotation methods, their options, and what each convention makes of them."""

import math
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from loadstone import _core
from loadstone._base import Floats, InputError, Labels, listing
from loadstone._base.options import (
    Convention,
    check_bool,
    check_convention,
    check_seed,
    check_threads,
    choice,
    real_number,
    whole_number,
)
from loadstone._core import PromaxVariant, RotationMethod
from loadstone._data.cells import table_cells
from loadstone._data.labels import positions_of

Method: TypeAlias = Literal[
    "varimax", "quartimax", "equamax", "parsimax", "promax", "oblimin", "quartimin", "geomin",
    "crawford_ferguson", "bifactor", "target",
]  # fmt: skip


class _Definition(NamedTuple):
    """A method. Its defaults are the core's `usual_rotation` of its criterion."""

    criterion: RotationMethod
    options: tuple[str, ...] = ()
    """The options that it has beside `normalize` and `starts`."""
    kappa: Callable[[int, int], float] | None = None
    """The other orthomax methods fix κ from p and k, and take varimax's defaults."""


_CRAWFORD_FERGUSON = RotationMethod.crawford_ferguson
_METHODS = {
    "varimax": _Definition(RotationMethod.varimax),
    "quartimax": _Definition(_CRAWFORD_FERGUSON, kappa=lambda p, k: 0),
    "equamax": _Definition(_CRAWFORD_FERGUSON, kappa=lambda p, k: k / (2 * p)),
    "parsimax": _Definition(_CRAWFORD_FERGUSON, kappa=lambda p, k: (k - 1) / max(p + k - 2, 1)),
    "promax": _Definition(RotationMethod.promax, ("power",)),
    "oblimin": _Definition(RotationMethod.oblimin, ("gamma",)),
    "quartimin": _Definition(RotationMethod.oblimin),
    "geomin": _Definition(RotationMethod.geomin, ("epsilon", "orthogonal")),
    "crawford_ferguson": _Definition(_CRAWFORD_FERGUSON, ("kappa", "orthogonal")),
    "bifactor": _Definition(RotationMethod.bifactor, ("orthogonal",)),
    "target": _Definition(RotationMethod.target, ("target", "orthogonal")),
}

_PARAMETERS: dict[str, tuple[str, Callable[[float], bool]]] = {
    "power": ("above 1", lambda value: 1 < value < math.inf),
    "gamma": ("finite", math.isfinite),
    "epsilon": ("above 0", lambda value: 0 < value < math.inf),
    "kappa": ("from 0 to 1", lambda value: 0 <= value <= 1),
}
_ALL_OPTIONS = {"normalize", "starts", "orthogonal", "target", "seed", "threads", *_PARAMETERS}


class RotationPlan(NamedTuple):
    """A checked rotation: the method's name, and its options in the core's terms."""

    method: str
    options: _core.RotationOptions
    names: tuple[str, ...] = ()
    """The names that a target gives the factors."""

    def describe(self) -> str:
        """State the settings, as a paper would."""
        options, names = self.options, _METHODS[self.method].options
        details = [
            "orthogonal" if options.orthogonal else "oblique",
            *(f"{name} {options.parameter:g}" for name in names if name in _PARAMETERS),
            "Kaiser normalisation" if options.normalize else "no normalisation",
            "one start" if options.starts == 1 else f"best of {options.starts:,} starts",
        ]
        return f"{self.method} ({', '.join(details)})"


def plan_rotation(
    method: str | None,
    options: Mapping[str, Any],
    shape: tuple[int, ...],
    labels: Labels | None,
    convention: Convention,
    of: Literal["loadings", "components", "factors"],
) -> RotationPlan | None:
    """Check a rotation's options, of which one that is None takes its default.

    Only the loadings of a fit may go without a method, and then there is no plan.
    """
    if unknown := [name for name in options if name not in _ALL_OPTIONS]:
        raise InputError(f"unknown keyword: there is no {listing(unknown, 'option')}")
    check_convention(convention)
    specified = {name: value for name, value in options.items() if value is not None}
    seed = check_seed(specified.pop("seed", 0))
    threads = check_threads(specified.pop("threads", None))
    if method is None and of != "loadings":
        if specified:
            names = listing(sorted(specified), "option")
            raise InputError(f"there is no rotation to take the {names}")
        return None
    criterion, method_options, kappa = choice("rotation", method, _METHODS)
    allowed = ("normalize", "starts", *method_options)
    if misplaced := [name for name in specified if name not in allowed]:
        problem = f"{method} has no {listing(misplaced, 'option')}"
        raise InputError(f"{problem}; it has {listing(allowed, 'option')}")

    defaults = _core.usual_rotation(RotationMethod.varimax if kappa else criterion)
    parameter = kappa(*shape) if kappa else defaults.parameter
    for name in specified.keys() & _PARAMETERS:
        parameter, (requirement, holds) = real_number(name, specified[name]), _PARAMETERS[name]
        if not holds(parameter):
            raise InputError(f"{name} must be {requirement}, not {parameter}")
    by_varimax = criterion in (RotationMethod.varimax, RotationMethod.promax)
    normalize = {None: defaults.normalize, "r": by_varimax, "spss": True}[convention]
    starts = specified.get("starts", 1 if convention else defaults.starts)
    starts = whole_number("starts", starts, 1, 10**6)
    as_psych_fa = PromaxVariant.both if convention == "r" and of == "factors" else None
    promax_variant = PromaxVariant.power if convention == "spss" else as_psych_fa
    checked = _core.RotationOptions(
        method=criterion,
        parameter=parameter,
        orthogonal=check_bool("orthogonal", specified.get("orthogonal", defaults.orthogonal)),
        normalize=check_bool("normalize", specified.get("normalize", normalize)),
        starts=starts,
        target=_check_target(specified.get("target"), shape, labels)
        if method == "target"
        else None,
        promax_variant=promax_variant or defaults.promax_variant,
        varimax_as_r=convention == "r" and starts == 1,
        sort_by_pattern=convention == "r" and of == "components",
        seed=seed,
        threads=threads,
        # From a random start, oblimin's order would be random too.
        unsorted_oblique=convention == "spss"
        and (by_varimax or (criterion is RotationMethod.oblimin and starts == 1)),
    )
    return RotationPlan(str(method), checked, _factor_names(specified.get("target")))


def _factor_names(target: Any) -> tuple[str, ...]:
    """Take a target's column names as text, unless they are pandas' own 0, 1, … or are repeated."""
    if not isinstance(target, pd.DataFrame):
        return ()
    labels = target.columns.tolist()
    names = tuple(" ".join(map(str, x)) if isinstance(x, tuple) else str(x) for x in labels)
    is_default = names == tuple(map(str, range(len(names))))
    return () if is_default or len(set(names)) < len(names) else names


def _check_target(target: Any, shape: tuple[int, ...], labels: Labels | None) -> Floats:
    if target is None:
        raise InputError("a target rotation needs target=, with NaN for the cells that are free")
    cells = table_cells(target)
    if (actual := cells.shape) != shape:
        raise InputError(f"the target must have the loadings' shape, {shape}, and has {actual}")
    is_labelled = isinstance(target, pd.DataFrame) and not isinstance(target.index, pd.RangeIndex)
    if is_labelled and labels is not None:
        cells = cells[positions_of(labels, target.index, "the target's index")]
    if np.isinf(cells).any() or np.isnan(cells).all():
        raise InputError("the target must have some cells that are not missing, and none infinite")
    return cells
