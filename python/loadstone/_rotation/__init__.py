"""Rotation of loadings."""
