"""Runs the simulations that decide how many to keep, for `fa` and for the retention rules."""
