"""`pca`: checks the call, runs the core, and warns of what it found."""

import warnings

import numpy as np

from loadstone import _core
from loadstone._errors import FitWarning, InputError, explain
from loadstone._input.labels import per_column
from loadstone._input.matrices import Correlation, Covariance, SymmetricMatrix
from loadstone._input.rows import RowData, Rows, read_rows
from loadstone._options import (
    MISSING_RULES,
    MissingRule,
    choice,
    real_number,
    switch,
    thread_count,
    whole_number,
)
from loadstone._pca.model import SOLVERS, Model, Solver
from loadstone._pca.report import doubts
from loadstone._pca.result import PCAResult
from loadstone._types import Floats, Labels, PerColumn


def pca(
    data: RowData | Correlation | Covariance,
    n_components: int | float | None = None,
    *,
    scale: bool | PerColumn | None = None,
    center: bool | PerColumn = True,
    ddof: float = 1,
    missing: MissingRule = "error",
    scores: bool = True,
    solver: Solver = "auto",
    threads: int | None = None,
    seed: int = 0,
) -> PCAResult:
    """Find the principal components of rows of data, or of a ready matrix.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p), Observations, Correlation or Covariance
        Rows are observations. Floats are read in place, and never changed or kept.
    n_components : int or float, optional
        How many to keep. A share strictly between 0 and 1 keeps the fewest that explain that much
        of the variance. By default all min(n − 1, p).
    scale : bool, or one number per column, optional
        Divide each column by its standard deviation, or by the given number. By default
        everything is standardised but a `Covariance`.
    center : bool, or one number per column, default True
        Subtract each column's mean, or the given number.
    ddof : number, default 1
        Variances are divided by n − ddof: 1 as in prcomp and psych, 0 as in princomp and
        FactoMineR.
    missing : {"error", "listwise", "mean"}, default "error"
        Refuse missing cells, leave out their rows, or fill them with the column's mean.
    scores : bool, default True
        False skips `scores` and `rows`, and with them a pass over the data.
    solver : {"auto", "covariance", "gram", "lanczos", "qr"}, default "auto"
        The route to start on. All are exact: one that cannot be hands over to one that can.
    threads : int, optional
        By default, the CPUs that this process may use.
    seed : int, default 0
        For the random vectors that the solvers start from. It changes only the rounding.

    Returns
    -------
    PCAResult

    Raises
    ------
    InputError
        If the data or an option cannot be used.

    Warns
    -----
    FitWarning
        For constant columns, and for a matrix with negative eigenvalues.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.pca(ls.datasets.usarrests(), 2).variance.round(3)
         eigenvalue     sd  proportion  cumulative
    PC1        2.48  1.575       0.620       0.620
    PC2        0.99  0.995       0.247       0.868
    """
    source: SymmetricMatrix | Rows
    if isinstance(data, SymmetricMatrix):
        if center is not True:
            raise InputError("a matrix is centred already; give means as ls.Covariance(means=...)")
        source, columns, ddof = data, data._labels, data._ddof
        centers, centering = True if data._means is None else data._means, "own"
        scale = isinstance(data, Correlation) if scale is None else scale
    else:
        source = read_rows(data)
        columns = source.columns
        centers, centering = _adjustment("center", center, columns)
    scales, scaling = _adjustment("scale", True if scale is None else scale, columns)
    count, share = _how_many(n_components)
    options = (
        centers,
        scales,
        real_number("ddof", ddof),
        choice("missing", missing, MISSING_RULES),
        count,
        share,
        switch("scores", scores),
        choice("solver", solver, SOLVERS),
        thread_count(threads),
        whole_number("seed", seed, 0, 2**64 - 1),
    )
    origin: tuple[str, bool, int, Labels | None]
    try:
        if isinstance(source, Rows):
            numbers = _core.pca(source.panels, source.missing_value, options)
            origin, code = ("rows", True, source.n_rows, source.row_labels), source.missing_value
        else:
            numbers = _core.pca_of_matrix(source._values, source._n_obs or 0, options)
            kind = "correlation" if isinstance(source, Correlation) else "covariance"
            origin, code = (kind, source._means is not None, 0, None), None
    except _core.CoreInputError as refusal:
        raise explain(refusal, columns) from None

    model = Model._make((*numbers, *origin, columns, centering, scaling, ddof, missing, code))
    for doubt in doubts(model):
        warnings.warn(doubt, FitWarning, stacklevel=2)
    return PCAResult(model)


def _adjustment(name: str, value: object, columns: Labels | None) -> tuple[bool | Floats, str]:
    if value is True or value is False or isinstance(value, np.bool_):
        return (True, "own") if value else (False, "none")
    if value is None or np.isscalar(value):
        raise InputError(f"{name} must be True, False or one number for each column, not {value!r}")
    return per_column(name, value, columns), "given"


def _how_many(n_components: object) -> tuple[int, float]:
    """Return a count and a share of variance, of which 0 means not given."""
    if n_components is None:
        return 0, 0.0
    if not isinstance(n_components, (float, np.floating)):
        return whole_number("n_components", n_components, 1), 0.0
    if not 0 < n_components < 1:
        raise InputError(
            "n_components must be a whole number, or a share of variance strictly between 0 and 1, "
            f"not {n_components!r}"
        )
    return 0, float(n_components)
