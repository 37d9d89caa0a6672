"""Exact, fast principal component analysis, with results labelled by pandas."""

from loadstone import _lapack, datasets
from loadstone._errors import FitWarning, InputError
from loadstone._input.matrices import Correlation, Covariance
from loadstone._input.rows import Observations
from loadstone._moments import covariance
from loadstone._pca.fit import pca
from loadstone._pca.result import PCAResult

__version__ = "0.1.0"

__all__ = [
    "Correlation",
    "Covariance",
    "FitWarning",
    "InputError",
    "Observations",
    "PCAResult",
    "covariance",
    "datasets",
    "pca",
]

_lapack.install()
