"""The release, for reports and saved models to state."""

VERSION = "0.4.0"
