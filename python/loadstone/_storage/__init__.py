"""Data that is not a dense table in memory: sparse, on disk, streamed, or on a cluster."""
