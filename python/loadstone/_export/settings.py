"""The settings that someone needs to publish an analysis, or to repeat it."""

from loadstone._factor.extract import EXTRACTIONS
from loadstone._factor.solution import Solution
from loadstone._input.intake import Intake
from loadstone._pca.model import Options
from loadstone._pca.result import PCAResult

Settings = dict[str, str | float]

_MISSING = {
    "iterative": "imputed from the components",
    "error": "none",
    "listwise": "listwise deletion",
    "pairwise": "pairwise deletion",
    "mean": "filled with the column's mean",
}
_CENTERING = {"own": "on the means", "given": "on given values", "none": "none"}
_SCALING = {"own": "to unit variance", "given": "by given values", "none": "none"}


def of_pca(fit: PCAResult) -> Settings:
    """State how a PCA was fitted."""
    model = fit._model
    kept = fit.eigenvalues.sum() / fit.total_variance
    return {
        "Observations (n)": fit.n_obs or "not given",
        "Variables (p)": len(model.eigenvectors),
        "Components": fit.n_components,
        "Variance explained": f"{kept:.1%}",
        "Analysed": model.analysed or "rows of data",
        "Centring": _CENTERING[model.centering],
        "Scaling": _SCALING[model.scaling],
        "Divisor of variances": f"n − {model.ddof:g}" if model.ddof else "n",
        "Missing cells": _missing_rule(model.intake),
        "Rotation": "none",
        "Solver": fit.solver,
        "Seed": model.options.seed,
    }


def of_solution(solution: Solution) -> Settings:
    """State what a solution's summary leaves unsaid."""
    unrotated, rotation = solution._unrotated, solution._rotated.settings
    p, k = unrotated.loadings.shape
    options = unrotated.recipe.options
    fitted: Settings
    if isinstance(options, Options):
        fitted, seed = {"Extraction": "principal components"}, options.seed
    else:
        _, number, _, seed, *_ = options  # the core's `FactorOptions`
        extraction = next(name for name, value in EXTRACTIONS.items() if value == number)
        fitted = {
            "Extraction": extraction,
            "Analysed": f"{unrotated.recipe.correlation} correlations",
            "Scaling": _SCALING["own"],
        }
    return {
        "Observations (n)": solution.n_obs or "not given",
        "Variables (p)": p,
        unrotated.kind.capitalize(): k,
        "Variance explained": f"{solution.variance['cumulative'].iloc[-1]:.1%}",
        **fitted,
        "Missing cells": _missing_rule(unrotated.intake),
        "Converged": "yes" if solution.converged else "no",
        "Seed": seed,
        **({"Seed of the rotation": rotation.seed} if rotation and rotation.seed != seed else {}),
    }


def _missing_rule(intake: Intake | None) -> str:
    return "not known: a matrix was given" if intake is None else _MISSING[intake.missing]
