"""The fits behind tests/saved, and the tables that each must have.

Beside each model is a JSON file of its tables, as the release that saved it computed them. To add
the files of a new format, run this file with the format's number. Never rewrite released ones.
"""

import json
import sys
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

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


_CALLS = {
    "transform": lambda fit, data: fit.transform(data),
    "available": lambda fit, data: fit.transform(data, missing="available"),
    "corrected": lambda fit, data: fit.transform(data, correct_shrinkage=True),
    "outliers": lambda fit, data: fit.outliers(data),
    "described": lambda fit, data: fit.describe_dimension(alpha=1).variables,
    "described categories": lambda fit, data: fit.describe_dimension(alpha=1).categories,
    "rotated": lambda fit, data: fit.rotate("quartimax").loadings,
    "rotated weights": lambda fit, data: fit.rotate("quartimax").weights,
    "residuals": lambda fit, data: fit.residuals(data),
}

PCA_OF_A_MATRIX = (
    "eigenvalues", "scale", "variance", "eigenvectors", "loadings", "variables.coordinates",
    "variables.correlations", "variables.contributions", "rotated", "rotated weights",
)  # fmt: skip
PCA_WITHOUT_SCORES = (*PCA_OF_A_MATRIX, "singular_values", "mean", "transform", "available")
PCA = (*PCA_WITHOUT_SCORES, "corrected", "outliers", "described")
PCA_ROWS = "scores", "rows.cos2", "rows.contributions", "rows.distance"
CATEGORIES = (
    "supplementary.categories.v_test", "supplementary.categories.cos2",
    "supplementary.categories.eta2", "described categories",
)  # fmt: skip
MEMBERSHIP = "supplementary.categories.membership"
SOLUTION_WITHOUT_WEIGHTS = (
    "variance", "loadings", "structure", "factor_correlations", "rotation_matrix", "communalities",
    "uniquenesses", "complexity", "score_adequacy", "statistics", "rotated", "residuals",
)  # fmt: skip
SOLUTION_OF_A_MATRIX = (*SOLUTION_WITHOUT_WEIGHTS, "weights", "rotated weights")
SOLUTION = (*SOLUTION_OF_A_MATRIX, "transform", "available")


class Case(NamedTuple):
    """A fit and its data, with the tables that it keeps always, and only with its rows."""

    fit: object
    data: object
    tables: tuple
    row_tables: tuple = ()

    def tables_of(self, fit, rows=True):
        """Build every named table. One that is absent or broken raises."""
        return {
            name: pd.DataFrame(
                _CALLS[name](fit, self.data) if name in _CALLS else attrgetter(name)(fit)
            )
            for name in self.tables + self.row_tables * rows
        }


KEPT = {
    "pca": Case(
        interpreted,
        GRADED,
        (*PCA, *CATEGORIES, "supplementary.variables.coordinates"),
        (*PCA_ROWS, MEMBERSHIP, "supplementary.rows.cos2"),
    ),
    "deployed": Case(lambda: ls.pca(GAPPED, 2, missing="iterative"), GAPPED, PCA, PCA_ROWS),
    "factors": Case(
        lambda: ls.fa(GAPPED, 2, score_method="tenberge"), GAPPED, SOLUTION, ("scores",)
    ),
    "components": Case(
        lambda: ls.pca(CARS, 2).rotate("promax", convention="r").flip("RC2"),
        CARS,
        SOLUTION,
        ("scores",),
    ),
}


def as_stored(path):
    """Load a model of tests/saved, and lay out its tables as its JSON file has them."""
    name = path.name.split(".")[0]
    return {
        table: {
            "index": list(map(str, frame.index)),
            "columns": list(map(str, frame.columns)),
            "values": frame.to_numpy(float, na_value=np.nan).tolist(),
        }
        for table, frame in KEPT[name].tables_of(ls.load(path), name != "deployed").items()
    }


if __name__ == "__main__":
    for name, case in KEPT.items():
        path = FOLDER / f"{name}.{sys.argv[1]}.model"
        if not path.exists():
            case.fit().save(path, rows=name != "deployed")
        with path.with_suffix(".json").open("x") as file:
            json.dump(as_stored(path), file)
