"""Checks of data before an analysis, and of solutions after it."""
