"""`rotate`, for a bare matrix of loadings, and its result."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import pandas as pd
from numpy.typing import ArrayLike

from loadstone._base import InputError, Labels, Message, needing, warn_caller
from loadstone._base.options import Convention
from loadstone._base.tables import frame, numbered, table
from loadstone._data.cells import table_cells
from loadstone._data.containers.pandas_frames import descriptions_of
from loadstone._data.rows import Descriptions
from loadstone._report import Figure, Report, Result, Table, list_figure_size
from loadstone._rotation.options import Method, plan_rotation
from loadstone._rotation.rotated import Rotated, rotate_loadings

if TYPE_CHECKING:
    from loadstone._rotation.plots import LoadingPlots


class Rotation(Result):
    """Rotated loadings. `loadstone.rotate` makes it."""

    __module__ = "loadstone"

    def __init__(
        self,
        rotated: Rotated,
        variables: Labels | None,
        before: Labels | None,
        after: Labels,
        descriptions: Descriptions,
    ) -> None:
        self._rotated, self._variables, self._descriptions = rotated, variables, descriptions
        self._unrotated_factors = before
        self._factors = pd.Index(rotated.names) if rotated.names else after

    @table
    def loadings(self) -> pd.DataFrame:
        """The pattern, p × k."""
        return frame(self._rotated.loadings, self._variables, self._factors)

    @table
    def factor_correlations(self) -> pd.DataFrame:
        """Φ, which is the identity for an orthogonal rotation."""
        return frame(self._rotated.factor_correlations, self._factors, self._factors)

    @table
    def rotation_matrix(self) -> pd.DataFrame:
        """The unrotated loadings times this are `loadings`."""
        return frame(self._rotated.matrix, self._unrotated_factors, self._factors)

    @property
    def descriptions(self) -> dict[Hashable, str]:
        """The variables' longer labels, by name, from the data's `attrs["descriptions"]`."""
        return dict(self._descriptions)

    @property
    def criterion(self) -> float:
        """The value that was minimised; for varimax and promax, maximised. NaN if unrotated."""
        return self._rotated.criterion

    @property
    def converged(self) -> bool:
        """Whether the best start converged."""
        return self._rotated.converged

    @property
    def starts_at_best(self) -> int:
        """How many of the starts reached the best criterion."""
        return self._rotated.starts_at_best

    @property
    def plot(self) -> "LoadingPlots":
        """The plot: `loadings`."""
        with needing("plot"):
            from loadstone._rotation.plots import LoadingPlots
        return LoadingPlots(self.loadings, "factor", self._descriptions)

    def _report(self) -> Report:
        rotated, size = self._rotated, list_figure_size(self._rotated.loadings)
        names = "loadings", "factor_correlations", "rotation_matrix"
        tables = [Table.of(self, name.replace("_", " ").capitalize(), name) for name in names]
        tables[0] = tables[0].by_variable(lambda: self.loadings)
        text = f"Criterion {self.criterion:.6g}; starts that reached it: {self.starts_at_best}."
        return Report(
            f"Rotation by {rotated.description}",
            tables,
            {"Seed": rotated.options.seed} if rotated.options else {},
            [Message(text, code="criterion"), *rotated.warnings],
            figures=lambda _: [Figure("The rotated loadings.", self.plot.loadings, size)],
            summary_tables=tables[: 1 if rotated.orthogonal else 2],
            descriptions=self._descriptions,
        )


def rotate(
    loadings: pd.DataFrame | ArrayLike,
    method: Method = "varimax",
    *,
    normalize: bool | None = None,
    starts: int | None = None,
    target: pd.DataFrame | ArrayLike | None = None,
    convention: Convention = None,
    threads: int | None = None,
    seed: int = 0,
    **options: Any,
) -> Rotation:
    """Rotate loadings towards simple structure.

    Parameters
    ----------
    loadings : DataFrame or array of shape (p, k)
        Of uncorrelated factors.
    method : str, default "varimax"
        "varimax", "quartimax", "equamax", "parsimax" or "bifactor", which are orthogonal;
        "promax", "oblimin", "quartimin", "geomin", "crawford_ferguson" or "target", which are not.
    normalize : bool, optional
        Kaiser normalisation. By default for varimax, the other orthomax methods and promax.
    starts : int, optional
        The identity, then random starts, of which the best is kept. By default 10.
    target : DataFrame or array of shape (p, k), optional
        For the method "target". Missing cells are free, and a DataFrame's columns name the factors.
    convention : {"r", "spss"}, optional
        Take that program's variant, stopping rule and single start.
    threads : int, optional
        By default, the CPUs that this process may use. The result is the same for any number.
    seed : int, default 0
        For the random starts.
    **options
        `power` for promax, `gamma` for oblimin, `epsilon` for geomin, `kappa` for
        Crawford-Ferguson, and `orthogonal` for the last two, bifactor and target.

    Returns
    -------
    Rotation

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.rotate([[0.6, 0.6], [0.5, 0.5], [0.4, -0.4]]).loadings.abs().round(2)
         F1    F2
    0  0.85  0.00
    1  0.71  0.00
    2  0.00  0.57
    """
    values = table_cells(loadings)
    if values.ndim != 2 or values.size == 0:
        shape = values.shape
        raise InputError(f"the loadings must be a table of variables by factors, not shape {shape}")
    variables = factors = None
    descriptions: Descriptions = {}
    if isinstance(loadings, pd.DataFrame):
        variables, factors = loadings.index.copy(deep=True), loadings.columns.copy(deep=True)
        descriptions = descriptions_of(loadings, variables)
    options.update(normalize=normalize, starts=starts, target=target, threads=threads, seed=seed)
    plan = plan_rotation(method, options, values.shape, variables, convention, "loadings")
    rotated = rotate_loadings(values, plan)
    warn_caller(rotated.warnings)
    return Rotation(rotated, variables, factors, numbered("F", values.shape[1]), descriptions)
