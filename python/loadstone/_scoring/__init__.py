"""Scores for new rows, from any fitted model."""
