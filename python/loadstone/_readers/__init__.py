"""Readers that turn a text file, a workbook or a Parquet file into a table."""
