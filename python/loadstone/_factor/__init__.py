"""Exploratory factor analysis, and the `Solution` that it shares with rotated components."""
