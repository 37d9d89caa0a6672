"""How many components or factors to keep."""
