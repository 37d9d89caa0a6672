"""The data layer: it checks any container once, and puts it in the form that the core reads."""

from loadstone._data.observations import Observations, RowData
from loadstone._data.preprocessor import Preprocessor
from loadstone._data.read import load_rows, read_rows
from loadstone._data.rows import LazyRows, Rows

__all__ = ["LazyRows", "Observations", "Preprocessor", "RowData", "Rows", "load_rows", "read_rows"]
