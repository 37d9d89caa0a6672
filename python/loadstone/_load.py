"""`load`: it finds a saved model's class, and brings an earlier format up to date."""

import math
import os
from typing import Any, cast

import numpy as np

from loadstone._archive.container import MANIFEST, NotAModelError, Reader, reading
from loadstone._archive.fields import WHOLE
from loadstone._archive.saving import DOCUMENT, FORMAT, check_scoring
from loadstone._base import InputError, NotAvailableError
from loadstone._base.files import checked_path
from loadstone._pca.result import PCAResult
from loadstone._scoring.transformer import Transformer
from loadstone._solution.solution import Solution
from loadstone._solution.statistics import srmr_from_rmsr


def load(path: str | os.PathLike[str]) -> PCAResult | Solution:
    """Open a model that `save` wrote, in this release or an earlier one. No code in it is run.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    PCAResult or Solution

    Raises
    ------
    InputError
        If the file is truncated, corrupted, altered, not a model, or from a newer release.

    Examples
    --------
    >>> import tempfile
    >>> import loadstone as ls
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ls.pca(ls.datasets.usarrests(), 2).save(f"{folder}/arrests.model")
    ...     ls.load(f"{folder}/arrests.model").n_components
    2
    """
    with checked_path(path).open("rb") as file, reading(file, str(path)) as reader:
        manifest = reader.document(MANIFEST)
        if not isinstance(manifest, dict) or manifest.get("format") != "loadstone":
            raise NotAModelError
        version = WHOLE.read(manifest["version"], reader)
        if version > FORMAT:
            raise InputError(
                f"{path} is newer than this loadstone: it has format {version}, and this release "
                f"reads up to {FORMAT}; upgrade loadstone"
            )
        if version == 0:
            raise ValueError(f"there is no format {version}")
        reader.verify_checksums(are_promised="checksums" in manifest)
        reader.check_size("one", 1)
        classes = {cls._saved_kind.name: cls for cls in Transformer.__subclasses__()}
        cls = classes[manifest["kind"]]
        document = _migrate(reader.document(DOCUMENT), manifest["kind"], version)
        parts = cls._saved_kind.schema.read(document, reader)
        if not 1 <= reader.size("k") <= reader.size("p"):
            raise ValueError("it has no components, or more of them than variables")
        reader.check_unread()
        model = cast("PCAResult | Solution", cls(*parts))
        if not reader.is_as_saved:
            with np.errstate(all="ignore"):  # Altered numbers may overflow, and then fail a check.
                cls._saved_kind.check(*parts)
                _check_use(model, manifest["scoring"], reader)
        return model


def _check_use(model: PCAResult | Solution, manifest_scoring: Any, reader: Reader) -> None:
    """Refuse now a model that would fail when it is printed, or that C++ would score otherwise."""
    try:
        scoring = model._score_weights()
    except NotAvailableError:
        scoring = None
    check_scoring(manifest_scoring, reader, scoring)
    model.summary()


def _migrate(document: Any, kind: str, version: int) -> Any:
    """Bring a model of an earlier format up to the present one."""
    if version < 2 and kind == "pca":  # Its supplementary tests keep assuming equal weights.
        document["model"]["supplement"] |= {"worth": None, "tested": None}
    if version < 3 and kind == "pca":
        _migrate_pca_to_3(document)
    if version < 3 and kind == "solution":
        _migrate_solution_to_3(document["unrotated"], document["rotated"])
    return document


def _migrate_pca_to_3(document: Any) -> None:
    absent = "sparse_pairs genotypes removal regression leverages residual_inflations"
    document["model"] |= dict.fromkeys(absent.split())
    document["model"] |= {"descriptions": [], "data_warnings": [], "jackknifes_shrinkage": True}
    document["statistics"] = None


def _migrate_solution_to_3(unrotated: Any, rotated: Any) -> None:
    rotated["names"], unrotated["descriptions"] = [], []
    if unrotated["intake"] is not None:
        unrotated["intake"] |= {"alleles": None, "regression": None}
    if rotated["settings"] is not None:
        rotated["settings"]["unsorted_oblique"] = False
    if unrotated["basis"] is not None:  # Its score adequacy stays diag(SᵀR⁻¹S).
        unrotated["basis"] |= {"with_factors": None, "expected_covariance": None}
    if unrotated["kind"] == "factors":
        unrotated["recipe"]["options"]["max_iterations"] = 0
    statistics = unrotated["corrected_statistics"], unrotated["published_statistics"]
    for part in statistics:
        _add_statistics(part["values"], unrotated["loadings"]["shape"][0])
    for notes in unrotated["doubts"], unrotated["notes"], *(part["notes"] for part in statistics):
        notes[:] = [{"text": text, "code": _code_of(text)} for text in notes]


def _add_statistics(entries: list[Any], p: int) -> None:
    """Add SRMR and AIC, which follow from the stored statistics. The scaling factor does not."""
    stored = {entry["key"]: float(entry["value"]) for entry in entries}
    aic = stored["chi_square"] - 2 * stored["dof"] if stored["dof"] > 0 else math.nan
    added = {"srmr": srmr_from_rmsr(stored["rmsr"], p), "aic": aic, "scaling_factor": math.nan}
    entries += [{"key": key, "value": value} for key, value in added.items()]


def _code_of(note: str) -> str:
    """Give a code to a note that was saved without one. The note that names rows needs its own."""
    return "supplementary_rows" if note.startswith("Supplementary: row") else "saved"
