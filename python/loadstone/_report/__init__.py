"""The `Report` by which a result describes itself, and the writers that read it."""
