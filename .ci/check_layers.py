"""Checks the layers of the C++ core, and that Python's import circles stay small.

import-linter checks the layers of the Python package, as pyproject.toml lists them.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent

# A folder may include only from lower layers. The folders of one layer may not include each other.
CPP_LAYERS = [
    ["types"],
    ["kernels", "parallel"],
    ["linalg"],
    ["data"],
    ["passes", "sparse", "genotypes"],
    ["correlation", "rotation"],
    ["pca"],
    ["factor"],
    ["resampling"],
    ["model"],
    ["loadstone"],
]
# A public header belongs to the folder of its name, or to the one given here.
PUBLIC_HEADERS = {
    **dict.fromkeys(["cells", "errors", "matrix", "source", "standardization", "views"], "types"),
    **dict.fromkeys(["covariance", "residual_spectrum", "scorer"], "pca"),
    **dict.fromkeys(["fit_test", "solution"], "factor"),
    **dict.fromkeys(["nest", "parallel_analysis"], "resampling"),
}


def upward_includes() -> Iterator[str]:
    """List the includes that go to a higher layer, or to a neighbour in the same one."""
    level = {folder: number for number, layer in enumerate(CPP_LAYERS) for folder in layer}
    sources = {path: path.relative_to(ROOT).parts[2] for path in ROOT.glob("cpp/src/**/*.[ch]pp")}
    for path in ROOT.glob("cpp/include/loadstone/*.hpp"):
        sources[path] = PUBLIC_HEADERS.get(path.stem, path.stem)
    for path, own in sorted(sources.items()):
        for folder, name in re.findall(r'#include "(\w+)/([\w/]+)\.hpp"', path.read_text("utf-8")):
            other = PUBLIC_HEADERS.get(name, name) if folder == "loadstone" else folder
            if other != own and level[other] >= level[own]:
                yield f"{path.relative_to(ROOT)} must not include {folder}/{name}.hpp"


def import_graph() -> dict[str, set[str]]:
    """Map each module to those that it imports, within functions and for type checkers too."""
    paths = {
        ".".join(path.relative_to(ROOT / "python").with_suffix("").parts): path
        for path in (ROOT / "python").rglob("*.py*")
        if path.suffix in (".py", ".pyi")
    }
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    graph: dict[str, set[str]] = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names} & paths.keys()
            elif isinstance(node, ast.ImportFrom) and node.module in paths:
                members = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[name] |= {member if member in paths else node.module for member in members}
    return graph


def large_circles() -> Iterator[str]:
    """List the import circles that hold more than one result and its own plots."""
    graph = import_graph()
    reach = {name: set(imported) for name, imported in graph.items()}
    for middle in graph:  # This is Warshall's transitive closure.
        for reached in reach.values():
            if middle in reached:
                reached |= reach[middle]
    circles = {frozenset(other for other in reach[name] if name in reach[other]) for name in graph}
    for circle in circles:
        folders = {name.partition(".")[2].partition(".")[0] for name in circle}
        if len(folders) > 1 or sum("plots" not in name for name in circle) > 1:
            yield f"these modules import one another: {', '.join(sorted(circle))}"


if __name__ == "__main__":
    sys.exit("\n".join([*upward_includes(), *large_circles()]) or None)
