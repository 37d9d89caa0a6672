"""The command line: a file becomes a table, the table data, and the data a printed result."""
