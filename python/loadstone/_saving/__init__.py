"""Saved models. docs/file-format.md is the specification."""
