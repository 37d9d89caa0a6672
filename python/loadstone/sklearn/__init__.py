"""scikit-learn's `PCA` and `FactorAnalysis`, on loadstone's core."""

from loadstone._base import needing

with needing("sklearn"):
    from loadstone.sklearn._factor_analysis import FactorAnalysis
    from loadstone.sklearn._pca import PCA

__all__ = ["PCA", "FactorAnalysis"]
