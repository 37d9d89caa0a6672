"""Plots, on matplotlib. A result's `plot` property imports this when it is first used."""
