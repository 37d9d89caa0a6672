"""Tracy–Widom tests of a PCA's eigenvalues (Patterson, Price and Reich 2006)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from loadstone._base import Floats, InputError, Message, Option, needing
from loadstone._base.options import check_threads, probability
from loadstone._base.tables import numbered
from loadstone._core import CorrelationMethod, Missing
from loadstone._data import RowData
from loadstone._data.covariate_table import Covariates
from loadstone._pca.model import Model
from loadstone._pca.result import PCAResult
from loadstone._report import Figure, Report, Result, Table
from loadstone._retention.spectrum import count_eigenvalues, remaining_sums
from loadstone._retention.tracy_widom_checks import check_assumptions, name_components
from loadstone._retention.tracy_widom_law import critical_value, upper_tail

if TYPE_CHECKING:
    from loadstone._retention.plots import TracyWidomPlots

FEWEST_EIGENVALUES = 10
"""With fewer left, their spread says too little about the effective number of variables."""

# An eigenvalue masks itself if its p-value is above the first number, but below the second when it
# has no part in the effective number.
_DOUBTFUL, _UNMISTAKABLE = 0.01, 1e-8


class TracyWidom(Result):
    """The test of each fitted component. `loadstone.tracy_widom` makes it."""

    def __init__(self, table: pd.DataFrame, alpha: float, size: str, notes: list[Message]) -> None:
        self._table, self._alpha, self._size, self._notes = table, alpha, size, notes

    @property
    def table(self) -> pd.DataFrame:
        """Each component's `eigenvalue`, `effective_n` of variables, `statistic` and `p_value`."""
        return self._table.copy()

    @property
    def n_significant(self) -> int:
        """The number of components before the first whose p-value is not below `alpha`."""
        return _count_significant(self._table["p_value"].to_numpy(), self._alpha)

    @property
    def is_lower_bound(self) -> bool:
        """Whether every component that was tested is significant, so that more may be."""
        return self.n_significant == int(self._table["p_value"].count())

    @property
    def plot(self) -> "TracyWidomPlots":
        """The plot `statistics`."""
        with needing("plot"):
            from loadstone._retention.plots import TracyWidomPlots
        return TracyWidomPlots(self._table["statistic"], self.n_significant, self._alpha)

    def _report(self) -> Report:
        count = f"{'at least ' * self.is_lower_bound}{self.n_significant}"
        caption = "Each component's Tracy–Widom statistic."
        return Report(
            f"Tracy–Widom tests of a PCA of {self._size}",
            [Table.of(self, "Tests", "table", "Each eigenvalue, against those after it.")],
            {"Significant components": count, "Level": self._alpha},
            [*self._describe_bound(), *self._notes],
            figures=lambda _: [Figure(caption, self.plot.statistics)],
            subtitle=[f"Significant components at level {self._alpha:g}: {count}"],
            summary_size=(max(20, self.n_significant + 3), 4),
        )

    def _describe_bound(self) -> Iterator[Message]:
        if self.n_significant == len(self._table):
            yield Message(
                f"Every fitted component is significant, so {self.n_significant} is only a lower "
                "bound. To find the number, fit again with a larger ",
                Option("n_components"),
                ".",
                code="lower_bound",
            )


def tracy_widom(
    fit: PCAResult,
    data: RowData | None = None,
    *,
    covariates: Covariates | None = None,
    alpha: float = 0.05,
    threads: int | None = None,
) -> TracyWidom:
    """Test whether each component of a PCA stands out from noise, as smartpca does.

    Parameters
    ----------
    fit : PCAResult
        Only its components are tested, so fit more than you expect to be significant.
    data : rows of data, optional
        What was fitted. The test needs Σλ² over all eigenvalues, which a large or iterative fit
        does not hold; computing it takes about n·p·min(n, p) operations. A fit of `Genotypes`
        finds its own files, unless it was loaded.
    covariates : DataFrame, Series or array, optional
        Those that the fit regressed out. They are needed whenever `data` is.
    alpha : float, default 0.05
    threads : int, optional
        By default, the CPUs that this process may use.

    Returns
    -------
    TracyWidom
        With `table`, `n_significant` and `is_lower_bound`. Its summary says if the data shows signs
        of what the test is not valid for, such as linkage disequilibrium or related samples.

    Raises
    ------
    InputError
        If the test does not apply to the fit, or `data` is needed, or is not what was fitted.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> cells = np.random.default_rng(0).standard_normal((100, 1000))
    >>> cells[:50, :200] += 1
    >>> ls.tracy_widom(ls.pca(cells, 5), cells).n_significant
    1
    """
    if not isinstance(fit, PCAResult):
        raise InputError(f"tracy_widom takes the result of ls.pca, not {type(fit).__name__}")
    alpha, model = probability("alpha", alpha), fit._model
    _require_testable(model)
    if covariates is not None and model.regression is None:
        raise InputError("the fit had no covariates; give them to ls.pca")
    shares = model.fit.eigenvalues / model.fit.total_variance
    rest = remaining_sums(model, data, covariates, check_threads(threads))
    statistics, effective, masked = _test(shares, *rest, *count_eigenvalues(model))
    p_values = np.array([upper_tail(statistic) for statistic in statistics])
    columns = model.fit.eigenvalues, effective, statistics, p_values
    names = ["eigenvalue", "effective_n", "statistic", "p_value"]
    table = pd.DataFrame(np.column_stack(columns), numbered("PC", len(shares)), names)
    notes = [
        *check_assumptions(model, _count_significant(p_values, alpha), effective),
        *_describe_exceptions(masked, np.isnan(statistics)),
    ]
    if model.removal:
        notes += [Message(text, code=code) for code, text in model.removal.remarks()]
    size = f"{model.n_obs:,} rows and {len(model.fit.eigenvectors):,} variables"
    return TracyWidom(table, alpha, size, notes)


def _require_testable(model: Model) -> None:
    instead = "; use ls.parallel_analysis"
    if not model.n_obs:
        raise InputError(
            "the test needs the matrix's number of observations: give ", Option("n_obs")
        )
    if model.missing is Missing.iterative:
        raise InputError(f"iterative imputation inflates the eigenvalues to be tested{instead}")
    if model.options.correlation not in (CorrelationMethod.pearson, CorrelationMethod.spearman):
        raise InputError(f"the test is not valid for polychoric or mixed correlations{instead}")
    if model.fit.pair_counts is not None and np.ptp(model.fit.pair_counts) > 0:
        remedy = Option("missing", "mean")
        raise InputError("the test is not valid after pairwise deletion; fit with ", remedy)
    weights = model.options.preparation.row_weights
    if weights is not None and len(weights) and np.ptp(weights[weights > 0]) > 0:
        raise InputError("the test is not valid for rows with unequal weights")
    if (count := count_eigenvalues(model)[0]) < FEWEST_EIGENVALUES:
        problem = f"the test needs {FEWEST_EIGENVALUES} eigenvalues, and this data has {count}"
        raise InputError(f"{problem}{instead}")


def _test(
    values: Floats, rest: float, rest_squares: float, order: int, length: int
) -> tuple[Floats, Floats, Floats]:
    """Return each eigenvalue's statistic and effective number, and mark those that were masked.

    Over the m eigenvalues from the tested one on, n′ = (m + 2)(Σλ)²/(mΣλ² − (Σλ)²). A dominant
    eigenvalue drives n′ towards 1, and so hides itself and the ones before it. Those get the n′ of
    the eigenvalues after it, but no more than the data's own dimension.
    """
    k = len(values)
    m = order - np.arange(k + 1.0)
    sums = np.append(values, rest)[::-1].cumsum()[::-1]
    squares = np.append(values**2, rest_squares)[::-1].cumsum()[::-1]
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = m * squares - sums**2
        effective = np.where(spread > 1e-12 * sums**2, (m + 2) * sums**2 / spread, np.nan)
        is_tested = (m[:k] >= FEWEST_EIGENVALUES) & (values > 0)
        normalized = np.where(is_tested, m[:k] * values / sums[:k], np.nan)
        own = _standardize(normalized, m[:k], effective[:k])
        after = np.fmin(effective[1:], length)
        # The lower half of a spectrum is too narrow to stand for noise.
        is_clear = _standardize(normalized, m[:k], after) > critical_value(_UNMISTAKABLE)
        last = np.flatnonzero(is_clear & (2 * m[:k] > order)).max(initial=-1)
        is_masked = (np.arange(k) <= last) & (own < critical_value(_DOUBTFUL))
        used = np.where(is_masked, after[last], np.where(is_tested, effective[:k], np.nan))
        return _standardize(normalized, m[:k], used), used, is_masked


def _standardize(normalized: Floats, m: Floats, n: Floats) -> Floats:
    """Apply Johnstone's centring and scaling to eigenvalues whose mean is 1."""
    a, b = np.sqrt(n - 1), np.sqrt(m)
    return np.asarray((normalized * n - (a + b) ** 2) / ((a + b) * np.cbrt(1 / a + 1 / b)))


def _count_significant(p_values: Floats, alpha: float) -> int:
    return int(np.logical_and.accumulate(p_values < alpha).sum())


def _describe_exceptions(is_masked: Floats, is_untested: Floats) -> Iterator[Message]:
    if is_masked.any():
        yield Message(
            f"For {name_components(is_masked)}, effective_n is estimated from later eigenvalues, "
            "because a dominant one would hide itself in smartpca's estimate.",
            code="masked",
        )
    if is_untested.any():
        yield Message(
            f"There is no test of {name_components(is_untested)}: fewer than "
            f"{FEWEST_EIGENVALUES} eigenvalues are left, or they do not vary.",
            code="untested",
        )
