"""The fits behind tests/saved, and what a user can see of a fit.

Run this file, with a format's number, to add the files of a new format. Never rewrite old ones.
"""

import sys
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd

import loadstone as ls

FOLDER = Path(__file__).with_name("saved")
CARS = ls.datasets.mtcars()
GAPPED = CARS.mask(np.arange(CARS.size).reshape(CARS.shape) % 37 == 5)
GRADED = GAPPED.astype({"cyl": "category"}).assign(
    gear=pd.Categorical(
        CARS["gear"].map({3: "few", 4: "some", 5: "many"}), ["few", "some", "many"], True
    )
)


def interpreted():
    return ls.pca(
        GRADED,
        3,
        missing="listwise",
        row_weights=np.arange(32) % 3 + 1,
        column_weights=np.arange(11) % 2 + 1,
        supplementary_rows=["Valiant"],
        supplementary_columns=["cyl", "mpg"],
    )


# Each with its data, and the options of `save`.
KEPT = {
    "pca": (interpreted, GRADED, {}),
    "deployed": (lambda: ls.pca(GAPPED, 2, missing="iterative"), GAPPED, {"rows": False}),
    "factors": (lambda: ls.fa(GAPPED, 2, score_method="tenberge"), GAPPED, {}),
    "components": (lambda: ls.pca(CARS, 2).rotate("promax", convention="r").flip("RC2"), CARS, {}),
}

_TABLES = """
    eigenvalues singular_values mean scale variance eigenvectors loadings structure weights
    factor_correlations rotation_matrix communalities uniquenesses complexity score_adequacy
    statistics
    variables.correlations variables.contributions supplementary.variables.coordinates
    supplementary.categories.v_test supplementary.categories.cos2 supplementary.categories.eta2
"""
_ROW_TABLES = """
    scores rows.cos2 rows.contributions supplementary.rows.cos2 supplementary.categories.membership
"""


def visible(fit, data, rows=True):
    """Every table that the fit has, and the answers of its methods."""
    names = _TABLES.split() + _ROW_TABLES.split() * rows
    calls = {name: attrgetter(name) for name in names} | {
        "transform": lambda fit: fit.transform(data),
        "available": lambda fit: fit.transform(data, missing="available"),
        "corrected": lambda fit: fit.transform(data, correct_shrinkage=True),
        "outliers": lambda fit: fit.outliers(data),
        "described": lambda fit: fit.describe_dimension(alpha=1).categories,
        "rotated": lambda fit: fit.rotate("quartimax").weights,
        "residuals": lambda fit: fit.residuals(data),
    }
    found = {}
    for name, call in calls.items():
        with suppress(AttributeError, ls.InputError):
            found[name] = pd.DataFrame(call(fit))
    return found


if __name__ == "__main__":
    for name, (fit, _, options) in KEPT.items():
        path = FOLDER / f"{name}.{sys.argv[1]}.model"
        assert not path.exists()
        fit().save(path, **options)
