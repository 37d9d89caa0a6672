"""The file of a saved model, for any kind of model. docs/file-format.md is its specification."""
