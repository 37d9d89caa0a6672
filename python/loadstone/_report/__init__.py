"""The `Report` by which a result describes itself, and the writers that read it."""

from loadstone._report.report import Figure, Report, Table, list_figure_size
from loadstone._report.result import Result

__all__ = ["Figure", "Report", "Result", "Table", "list_figure_size"]
