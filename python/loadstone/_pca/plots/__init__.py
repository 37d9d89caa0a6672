"""`PCAResult.plot`."""
