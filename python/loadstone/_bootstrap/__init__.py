"""Bootstrap intervals for a PCA or a solution."""
