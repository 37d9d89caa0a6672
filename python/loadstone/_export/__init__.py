"""Workbooks, delimited tables and the HTML report."""
