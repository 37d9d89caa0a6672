"""A PCA of rows: picks between the core's direct fit and a matrix, and minds the storage."""

from typing import NamedTuple

from loadstone import _core
from loadstone._errors import InputError
from loadstone._input.rows import Rows
from loadstone._memory import require_memory
from loadstone._options import CorrelationMethod, PcaMissingRule
from loadstone._pca.model import Adjusted, Model, Options
from loadstone._pca.of_matrix import of_rows_by_matrix


class Settings(NamedTuple):
    """The options of `pca` that the core does not see in this form."""

    centering: Adjusted
    scaling: Adjusted
    correlation: CorrelationMethod
    missing: PcaMissingRule
    progress: bool


def of_rows(rows: Rows, options: Options, settings: Settings, needs_scores: bool) -> Model:
    """Fit. `needs_scores` has them computed now, whatever the options and the storage."""
    centering, scaling, correlation, missing, progress = settings
    slabs, lazy, scores = rows.slabs, None, options.scores
    if slabs:
        slabs.progress, slabs.options = progress, options
        lazy = rows.lazy if scores and not needs_scores else None
        # A wide array's scores are few, and come with the fit. A DataFrame's would lack labels.
        scores = scores and (not lazy or (rows.n_rows <= rows.n_columns and rows.columns is None))
    if (scores or needs_scores) != options.scores:
        options = options._replace(scores=not options.scores)
    _require_room(rows, options)

    if missing == "iterative":
        if correlation != "pearson":
            raise InputError("iterative imputation is for Pearson correlations")
        rows = rows.loaded("iterative imputation")
    elif correlation != "pearson" or (missing == "pairwise" and rows.has_gaps(options.threads)):
        rows = rows.loaded("a PCA of these correlations")
        model = of_rows_by_matrix(rows, correlation, missing, options, scaling)
        return model._replace(lazy=lazy)
    numbers = _core.pca(rows.panels, rows.missing_value, options)
    return Model(
        *numbers, rows.row_labels, rows.columns, centering, scaling, options.ddof, missing,
        rows.missing_value, rows.categories, rows.n_rows, options, lazy=lazy,
    )  # fmt: skip


def _require_room(rows: Rows, options: Options) -> None:
    n = rows.n_rows
    if n < 2000 and len(rows.panels) == 1 and rows.panels[0].shape[1] < 2000:
        return
    p = rows.n_columns
    # How many components a share of the variance takes is not known yet.
    k = 1 if options.variance_share else min(options.components or p, n, p)
    order = min(n, p)
    working = order * min(3 * order, 4 * k + 200)  # a full decomposition, or a Lanczos basis
    require_memory(
        8.0 * (k * (p + n * options.scores) + working),
        f"{k:,} components of {n:,} rows and {p:,} columns",
        "ask for fewer, as in ls.pca(data, 50), or pass scores=False",
    )
