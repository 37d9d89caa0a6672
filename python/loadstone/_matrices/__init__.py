"""Correlation and covariance matrices, as input to an analysis and as results."""
