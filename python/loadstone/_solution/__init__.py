"""The `Solution` that factors and rotated components share: loadings, scores and fit statistics."""
