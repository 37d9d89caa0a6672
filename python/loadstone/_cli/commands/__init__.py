"""One file for each command. It defines `PURPOSE`, `add_arguments(parser)` and `run`."""

NAMES = "pca", "fa", "retention", "screen", "tracy-widom"
