"""`fa`: it checks the call, fits the model, and issues its warnings."""

from typing import Any, Literal

from loadstone import _core
from loadstone._base import Message, Option, warn_caller
from loadstone._base.draws import Simulation
from loadstone._base.options import (
    Convention,
    CorrelationMethod,
    MissingRule,
    check_convention,
    check_seed,
    choice,
    whole_number,
)
from loadstone._factor.extraction import fit_factors
from loadstone._matrices.compute import RowsOrMatrix, check_correlation_options, read_input
from loadstone._rotation.options import Method, plan_rotation
from loadstone._simulation.factors import DRAWS, recommend_factors
from loadstone._solution.solution import Solution

EXTRACTIONS = dict(_core.Extraction.__members__)
SCORE_METHODS = dict(_core.ScoreMethod.__members__)


def fa(
    data: RowsOrMatrix,
    n_factors: int | None = None,
    *,
    extraction: Literal["minres", "ml", "principal_axis"] = "minres",
    rotation: Method | None = "oblimin",
    correlation: CorrelationMethod = "pearson",
    missing: MissingRule = "pairwise",
    score_method: Literal["regression", "bartlett", "anderson", "tenberge"] | None = "regression",
    convention: Convention = None,
    max_iterations: int | None = None,
    threads: int | None = None,
    seed: int = 0,
    **rotation_options: Any,
) -> Solution:
    """Fit an exploratory factor model to rows of data, or to a ready matrix.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p), Observations, Correlation or Covariance
        Correlations are analysed, whichever is given. There may be more variables than rows.
    n_factors : int, optional
        By default `retention(data).n_factors`, and the summary says so. If that is 0, it is an
        error.
    extraction : {"minres", "ml", "principal_axis"}, default "minres"
    rotation : str or None, default "oblimin"
        Any method of `rotate`.
    correlation : {"pearson", "spearman", "polychoric", "mixed"}, default "pearson"
    missing : {"pairwise", "listwise", "mean", "error"}, default "pairwise"
        Under either kind of deletion, an incomplete row's scores are missing.
    score_method : {"regression", "bartlett", "anderson", "tenberge"} or None, default "regression"
    convention : {"r", "spss"}, optional
        Take that program's variants, stopping rules, single start and uncorrected tests, to
        reproduce published numbers.
    max_iterations : int, optional
        The most iterations of the extraction, like SPSS's ITERATE. By default 2,000, but for
        principal axis 50 under the convention "r" and 25 under "spss".
    threads : int, optional
        By default, the CPUs that this process may use.
    seed : int, default 0
        For the rotation's random starts, and the draws that choose `n_factors`.
    **rotation_options
        As for `rotate`.

    Returns
    -------
    Solution

    Warns
    -----
    FitWarning
        For a Heywood case, no convergence, no degrees of freedom, or a matrix that is singular or
        had to be smoothed; for pairs of variables that are seldom observed together, or whose
        tables have empty cells; and for far-out codes, such as 99, that may stand for missing
        values.

    Examples
    --------
    >>> import loadstone as ls
    >>> solution = ls.fa(ls.datasets.mtcars(), 2, extraction="ml")
    >>> solution.communalities[["mpg", "wt"]].round(2).tolist()
    [0.83, 0.83]
    """
    method, rule, n_threads = check_correlation_options(correlation, missing, threads)
    limit = (
        0 if max_iterations is None else whole_number("max_iterations", max_iterations, 1, 10**6)
    )
    factors = _core.FactorOptions(
        factors=1 if n_factors is None else whole_number("n_factors", n_factors, 1),
        extraction=choice("extraction", extraction, EXTRACTIONS),
        convention=check_convention(convention),
        seed=check_seed(seed),
        threads=n_threads,
        max_iterations=limit,
    )
    scores = None if score_method is None else choice("score_method", score_method, SCORE_METHODS)
    source = read_input(data)
    notes: tuple[Message, ...] = ()
    if n_factors is None:
        simulation = Simulation.checked(DRAWS, seed, threads, progress=True)
        chosen = recommend_factors(source, method, rule, simulation)
        notes = chosen.explain("factors", Option("n_factors"))
        factors = factors._replace(factors=chosen.number)
    options = _core.SolutionOptions(factors, scores=scores, correlation=method, missing=rule)
    rotation_options.update(seed=seed, threads=threads)
    shape = max(source.n_columns, 1), factors.factors
    plan = plan_rotation(rotation, rotation_options, shape, source.columns, convention, "factors")
    solution, warnings = fit_factors(source, options, plan, convention, screen=True)
    if notes:
        unrotated = solution._unrotated._replace(notes=(*notes, *solution._unrotated.notes))
        solution = Solution(unrotated, solution._rotated, convention)
    warn_caller(warnings)
    return solution
