"""Rotated loadings, with a record of how they were rotated."""

from typing import NamedTuple

import numpy as np

from loadstone import _core
from loadstone._base import Floats, Message, call_core
from loadstone._rotation.options import RotationPlan


class Rotated(NamedTuple):
    """The fields of the core's `Rotation`, followed by its settings."""

    loadings: Floats
    matrix: Floats
    factor_correlations: Floats
    criterion: float
    converged: bool
    starts_at_best: int
    description: str = ""
    """This is empty if there was no rotation."""
    options: _core.RotationOptions | None = None
    names: tuple[str, ...] = ()
    """This is empty if the factors are only numbered."""

    @classmethod
    def of(cls, rotation: _core.Rotation, plan: RotationPlan | None) -> "Rotated":
        """Add the plan to the core's result. The core does not rotate loadings that are all 0."""
        rotated = cls(**rotation._asdict(), names=plan.names if plan else ())
        if plan is None or not rotation.loadings.any():
            return rotated
        return rotated._replace(description=plan.describe(), options=plan.options)

    @property
    def orthogonal(self) -> bool:
        """Whether the factors stay uncorrelated."""
        return self.options is None or self.options.orthogonal

    @property
    def warnings(self) -> list[Message]:
        """What the user should be warned of."""
        text = f"The rotation did not converge: {self.description}."
        return [] if self.converged else [Message(text, code="rotation_not_converged")]

    def flipped(self, signs: Floats) -> "Rotated":
        """Reflect the factors whose sign is −1."""
        return self._replace(
            loadings=self.loadings * signs,
            matrix=self.matrix * signs,
            factor_correlations=self.factor_correlations * np.outer(signs, signs),
        )


def rotate_loadings(loadings: Floats, plan: RotationPlan | None) -> Rotated:
    """Rotate as planned, or leave the loadings as they are if there is no plan."""
    if plan is None:
        identity = np.eye(loadings.shape[1])
        return Rotated(loadings, identity, identity, np.nan, converged=True, starts_at_best=1)
    return Rotated.of(call_core(_core.rotate, loadings, plan.options), plan)
