"""The optional parts' libraries, and what to say when one is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

# Each extra of pyproject.toml: what it serves, and the packages that it installs.
_EXTRAS = {
    "plot": ("Plots", "matplotlib textalloc"),
    "export": ("Workbooks and reports", "xlsxwriter jinja2 matplotlib textalloc"),
    "dask": ("Dask collections", '"dask[array,dataframe,distributed]"'),
    "files": ("Excel, Parquet, SPSS, Stata and SAS files", "python-calamine pyarrow pyreadstat"),
    "anndata": ("AnnData files", "anndata"),
    "onnx": ("ONNX files", "onnx"),
    "sklearn": ("The scikit-learn estimators", "scikit-learn"),
}


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import within into an error that gives the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        purpose, packages = _EXTRAS[extra]
        raise ImportError(
            f"{purpose} need the extra loadstone[{extra}]; run: pip install {packages}"
        ) from error
