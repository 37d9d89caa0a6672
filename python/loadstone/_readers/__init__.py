"""Readers of data files: a file becomes a `RawTable` of cells, and that becomes labelled data."""
