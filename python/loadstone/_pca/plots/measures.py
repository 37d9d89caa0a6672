"""cos2 and contributions over several components at once."""

import numpy as np

from loadstone._base import InputError, Series
from loadstone._pca.geometry import RowTables, VariableTables


def cos2_on(tables: RowTables | VariableTables, names: list[str]) -> Series:
    """Sum cos2 over these components."""
    return (tables.cos2[names] @ np.ones(len(names))).rename("cos²")


def contribution_on(tables: RowTables | VariableTables, eigenvalues: Series) -> Series:
    """Average the contributions to some components, weighted by their eigenvalues."""
    weights = eigenvalues[eigenvalues > 0]
    if weights.empty:
        names = joined(eigenvalues.index.tolist())
        raise InputError(f"nothing contributes to {names}, which has no variance")
    shares = tables.contributions[weights.index] @ (weights / weights.sum())
    return shares.rename("Contribution (%)")


def joined(names: list[str]) -> str:
    """Name several components as one."""
    return " + ".join(names) if len(names) <= 5 else f"{len(names)} components"
