"""`FactorAnalysis`: scikit-learn's parameters and attributes, and our extractions and rotations."""

import warnings
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from loadstone import _core
from loadstone._base import Floats, InputError
from loadstone._base.options import check_bool, choice, whole_number
from loadstone._factor.fit import EXTRACTIONS
from loadstone._rotation.options import Method, RotationPlan, plan_rotation
from loadstone._rotation.rotated import rotate_loadings
from loadstone.sklearn._base import LatentModel
from loadstone.sklearn._factors import extract_factors
from loadstone.sklearn._gaussian import Gaussian
from loadstone.sklearn._onnx import OnnxMixin
from loadstone.sklearn._projection import ProjectionCache
from loadstone.sklearn._validation import check_choice, check_tol, make_seed, training_rows

# scikit-learn rotates these in the data's units, and without Kaiser's normalisation.
_IN_DATA_UNITS = ("varimax", "quartimax")


class FactorAnalysis(OnnxMixin, LatentModel):
    """Factor analysis that runs to convergence, in place of scikit-learn's.

    Parameters
    ----------
    n_components : int, optional
        By default p. At most min(n, p) are returned, of which the last is then 0.
    rotation : str, optional
        "varimax" and "quartimax" are scikit-learn's. Any other method of `loadstone.rotate` works
        on the standardised loadings, as in `loadstone.fa`.
    extraction : {"ml", "minres", "principal_axis"}, default "ml"
    rotation_options : dict, optional
        As for `loadstone.rotate`, such as {"normalize": True}.
    random_state : int, RandomState or None, default 0
        For the rotation's random starts.
    threads : int, optional
        The most threads to use. By default, the CPUs that this process may use, within
        `OMP_NUM_THREADS` and `threadpoolctl.threadpool_limits`.
    tol, copy, max_iter, noise_variance_init, svd_method, iterated_power
        Checked as in scikit-learn. They do not change the answer.

    Attributes
    ----------
    components_ : array of shape (k, p)
        The pattern, in the data's units.
    factor_correlations_ : array of shape (k, k)
        The identity, unless the rotation is oblique.
    noise_variance_, mean_ : arrays of shape (p,)
    loglike_ : list of one float
        The log-likelihood of the fitted rows.
    n_iter_ : int
        The length of `loglike_`.
    n_features_in_ : int
    feature_names_in_ : array of shape (p,)
        Only if the columns were named by strings.
    """

    __module__ = "loadstone.sklearn"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        tol: float = 1e-2,
        copy: bool = True,
        max_iter: int = 1000,
        noise_variance_init: Any = None,
        svd_method: str = "randomized",
        iterated_power: int = 3,
        rotation: Method | None = None,
        random_state: int | np.random.RandomState | None = 0,
        extraction: Literal["ml", "minres", "principal_axis"] = "ml",
        rotation_options: Mapping[str, Any] | None = None,
        threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.tol = tol
        self.copy = copy
        self.max_iter = max_iter
        self.noise_variance_init = noise_variance_init
        self.svd_method = svd_method
        self.iterated_power = iterated_power
        self.rotation = rotation
        self.random_state = random_state
        self.extraction = extraction
        self.rotation_options = rotation_options
        self.threads = threads

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit dense rows of shape (n, p). `y` is ignored."""
        cells, _ = training_rows(self, X)
        n, p = cells.shape
        self._check_options(p)
        requested = p if self.n_components is None else self.n_components
        k = min(whole_number("n_components", requested, 0), n, p)
        seed = make_seed(self.random_state)
        self._rotation_plan((p, k), seed)  # This checks the options before the extraction.
        factors = extract_factors(self, cells, k, EXTRACTIONS[self.extraction], seed)

        sd, extracted = factors.sd[:, np.newaxis], factors.loadings.shape[1]
        pattern, phi, converged = np.zeros((p, k)), np.eye(k), factors.converged
        pattern[:, :extracted] = factors.loadings * sd
        if factors.loadings.any() and (plan := self._rotation_plan((p, extracted), seed)):
            units = sd / sd.max() if self.rotation in _IN_DATA_UNITS else 1
            rotated = rotate_loadings(factors.loadings * units, plan)
            pattern[:, :extracted] = pattern[:, :extracted] @ rotated.matrix
            phi[:extracted, :extracted] = rotated.factor_correlations
            converged &= rotated.converged
        if not converged:
            message = "FactorAnalysis did not converge; try fewer components."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.components_, self.factor_correlations_ = pattern.T.copy(), phi
        self.mean_, self.noise_variance_ = factors.mean, factors.noise
        self.loglike_, self.n_iter_, self._cache = [factors.log_likelihood], 1, ProjectionCache()
        return self

    def _check_options(self, p: int) -> None:
        check_tol(self.tol)
        check_bool("copy", self.copy)
        whole_number("max_iter", self.max_iter, 1)
        if self.noise_variance_init is not None and np.shape(self.noise_variance_init) != (p,):
            raise InputError(f"noise_variance_init needs one value for each of the {p} features")
        check_choice("svd_method", self.svd_method, ("lapack", "randomized"))
        whole_number("iterated_power", self.iterated_power, 0)
        choice("extraction", self.extraction, EXTRACTIONS)
        if not isinstance(self.rotation_options, Mapping | None):
            raise InputError(f"rotation_options must be a dict, not {self.rotation_options!r}")

    def _rotation_plan(self, shape: tuple[int, int], seed: int) -> RotationPlan | None:
        normalize = False if self.rotation in _IN_DATA_UNITS else None
        defaults = {"seed": seed, "threads": self.threads, "normalize": normalize}
        options = {**defaults, **(self.rotation_options or {})}
        return plan_rotation(self.rotation, options, shape, None, None, "factors")

    def _phi(self) -> Floats:
        """Return Φ. Code written for scikit-learn sets or cuts `components_` without it."""
        k, phi = len(self.components_), getattr(self, "factor_correlations_", None)
        if phi is not None and len(phi) == k:
            return np.asarray(phi)
        if phi is not None and not np.allclose(phi, np.eye(len(phi))):
            raise InputError(
                f"components_ has {k} correlated factors, and factor_correlations_ has {len(phi)}"
            )
        return np.eye(k)

    def _weights(self) -> Floats:
        # The weights give the factors' expectation given a row: Ψ⁻¹L·(I + ΦLᵀΨ⁻¹L)⁻¹Φ.
        phi, weighted = self._phi(), self.components_ / self.noise_variance_
        inner = np.eye(len(phi)) + phi @ _core.product(weighted, self.components_.T)
        return _core.product(weighted.T, np.asarray(np.linalg.solve(inner, phi), float))

    def _sources_of_weights(self) -> tuple[Floats, ...]:
        return self.components_, self.noise_variance_, self._phi()

    def _gaussian(self) -> Gaussian:
        variances, directions = np.linalg.eigh(self._phi())
        root = directions * np.sqrt(np.maximum(variances, 0))
        return Gaussian.from_factors(self.mean_, self.components_.T @ root, self.noise_variance_)
