"""One adapter for each kind of container. `_data.read` has the table of them."""
