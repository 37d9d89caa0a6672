"""The `Report` by which a result describes itself, and the writers that read it."""

from loadstone._report.report import Figure, Report, Table, size_for_list
from loadstone._report.result import Result

__all__ = ["Figure", "Report", "Result", "Table", "size_for_list"]
