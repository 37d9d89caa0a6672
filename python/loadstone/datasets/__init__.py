"""Small classic data sets, for examples and checks."""

from importlib.resources import files

import pandas as pd

__all__ = ["mtcars", "usarrests", "wine"]


def _read(name: str, index_col: int | None) -> pd.DataFrame:
    with files(__name__).joinpath(f"{name}.csv").open("rb") as file:
        return pd.read_csv(file, index_col=index_col)


def usarrests() -> pd.DataFrame:
    """Load arrests per 100,000 residents, and percent urban, in the 50 US states in 1973 (50 × 4).

    Source: McNeil (1977), by way of R's datasets package.
    """
    return _read("usarrests", index_col=0)


def mtcars() -> pd.DataFrame:
    """Load the fuel use, design and performance of 32 cars of 1973 and 1974 (32 × 11).

    Source: Motor Trend (1974) and Henderson and Velleman (1981), by way of R's datasets package.
    """
    return _read("mtcars", index_col=0)


def wine() -> pd.DataFrame:
    """Load 13 chemical measurements of 178 Italian wines, and their cultivar, `Class` (178 × 14).

    Source: Forina et al., UCI Machine Learning Repository, by way of R's gclus package.
    """
    return _read("wine", index_col=None)
