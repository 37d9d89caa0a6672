"""Writes a PCA of genotypes as plink2's .eigenvec and .eigenval files."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from loadstone._base import Floats
from loadstone._base.tables import numbered, ratio
from loadstone._pca.geometry import row_results
from loadstone._pca.model import Model

_DIGITS = "%.10g"


def eigenvec_files(model: Model, path: Path) -> dict[Path, Callable[[Path], None]]:
    """Name the two files, with their writers. A sample without scores is left out."""
    genotypes, scores = model.genotypes, model.on_all_rows(row_results(model)[0])
    assert genotypes and model.row_labels is not None  # noqa: PT018
    samples = pd.DataFrame({"family": genotypes.families, "id": genotypes.ids}, genotypes.samples)
    if not samples.index.equals(model.row_labels):
        samples = samples.loc[model.row_labels]
    # plink2 divides ZZᵀ by the number of variants, among which it counts those that do not vary.
    n_variants = len(model.fit.eigenvectors) + genotypes.monomorphic + genotypes.uncalled
    eigenvalues = model.fit.eigenvalues * (model.n_obs - model.ddof) / n_variants
    return {
        path: partial(write_eigenvec, model, samples, scores),
        path.with_suffix(".eigenval"): lambda file: np.savetxt(file, eigenvalues, _DIGITS),
    }


def write_eigenvec(model: Model, samples: pd.DataFrame, scores: Floats, path: Path) -> None:
    """Write scores in the units in which the fitted samples' columns have unit length."""
    lengths = model.sd * np.sqrt(model.n_obs - model.ddof)
    ids = pd.MultiIndex.from_frame(samples[["family", "id"]], names=["#FID", "IID"])
    vectors = scores * ratio(np.ones_like(lengths), lengths, undefined=0)
    pd.DataFrame(vectors, ids, numbered("PC", len(lengths))).dropna().to_csv(
        path, sep="\t", float_format=_DIGITS, quoting=csv.QUOTE_NONE, lineterminator="\n"
    )
