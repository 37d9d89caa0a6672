"""Sphinx's settings. The source is the whole repository, so that links work as they do in it."""

from typing import Any

import loadstone

project = "loadstone"
release = loadstone.__version__

root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "examples/README.md"]
exclude_patterns = [".*", "build"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
myst_heading_anchors = 3
smartquotes = False  # "pairwise" in a docstring is Python

default_role = "literal"
add_module_names = False
toc_object_entries_show_parents = "hide"
autodoc_default_options = {
    "members": True,
    "undoc-members": True,
    # All that is inherited, but for what comes from these.
    "inherited-members": "BaseException, BaseEstimator, _MetadataRequester, _SetOutputMixin",
}
autodoc_typehints = "none"  # the docstrings give the types in words
numpydoc_show_class_members = False

html_theme = "furo"
html_title = f"loadstone {release}"
html_show_copyright = False
html_copy_source = False


def hide_private_constructor(
    app: Any, kind: str, name: str, member: Any, *rest: Any
) -> tuple[str, None] | None:
    """Show no arguments for a class that documents none: only loadstone makes those."""
    return ("", None) if kind == "class" and "Parameters" not in member.__doc__ else None


def setup(app: Any) -> None:
    """Connect the hook. Sphinx calls this."""
    app.connect("autodoc-process-signature", hide_private_constructor)
