"""Exact, fast principal component analysis and factor analysis, with labelled results."""

from loadstone import datasets
from loadstone._base import lapack as _lapack
from loadstone._base.errors import FitWarning, InputError
from loadstone._base.version import VERSION as _VERSION
from loadstone._bootstrap.bootstrap import bootstrap
from loadstone._checks.congruence import congruence
from loadstone._checks.describe import describe
from loadstone._checks.screen import screen
from loadstone._checks.sphericity import sphericity
from loadstone._checks.suitability import kmo
from loadstone._data.genotypes import Genotypes
from loadstone._data.observations import Observations
from loadstone._factor.fit import fa
from loadstone._load import load
from loadstone._matrices.compute import correlation, covariance
from loadstone._matrices.correlation import Correlation
from loadstone._matrices.covariance import Covariance
from loadstone._pca.fit import pca
from loadstone._pca.outlier_rounds import pca_without_outliers
from loadstone._pca.result import PCAResult
from loadstone._read import read
from loadstone._retention.parallel import parallel_analysis
from loadstone._retention.retention import retention
from loadstone._retention.tracy_widom import tracy_widom
from loadstone._retention.vss import vss
from loadstone._rotation.rotate import Rotation, rotate
from loadstone._solution.solution import Solution

__version__ = _VERSION

__all__ = [
    "Correlation",
    "Covariance",
    "FitWarning",
    "Genotypes",
    "InputError",
    "Observations",
    "PCAResult",
    "Rotation",
    "Solution",
    "bootstrap",
    "congruence",
    "correlation",
    "covariance",
    "datasets",
    "describe",
    "fa",
    "kmo",
    "load",
    "parallel_analysis",
    "pca",
    "pca_without_outliers",
    "read",
    "retention",
    "rotate",
    "screen",
    "sphericity",
    "tracy_widom",
    "vss",
]

_lapack.install()
