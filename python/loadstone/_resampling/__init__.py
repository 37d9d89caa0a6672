"""Work on the core's resampling engine."""
