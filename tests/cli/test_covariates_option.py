"""`loadstone pca --covariates` finds its columns in the file, a sample sheet or an `obs`."""

import numpy as np
import pandas as pd
import pytest

import loadstone as ls
from loadstone._cli.main import main

CARS = ls.datasets.mtcars()
MEASURES = CARS[["mpg", "disp", "hp", "qsec"]]
KNOWN = CARS[["wt", "cyl"]].assign(gearbox=CARS["am"].map({0: "automatic", 1: "manual"}))


def check(command, capsys):
    assert main(["pca", *command.split(), "-k", "2"]) == 0, capsys.readouterr().err
    design = pd.get_dummies(KNOWN.astype({"cyl": str})).to_numpy(float)
    residuals = MEASURES - design @ np.linalg.lstsq(design, MEASURES, rcond=None)[0]
    text = " ".join(capsys.readouterr().out.split())
    assert f"PC1 {np.linalg.eigvalsh(residuals.corr())[-1]:.3f}" in text
    assert "'cyl' (3 categories)" in text


def test_columns_of_the_file_or_of_a_sheet(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    MEASURES.join(KNOWN).to_csv("all.csv")
    MEASURES.to_csv("measures.csv")
    KNOWN[::-1].to_csv("sheet.csv")
    check("all.csv --covariates wt gearbox --batches cyl", capsys)
    check("measures.csv --samples sheet.csv --covariates wt gearbox --batches cyl", capsys)
    assert main(["pca", "all.csv", "--covariates", "wt", "--rotation", "varimax"]) != 0
    assert "give --components" in capsys.readouterr().err


def test_columns_of_an_anndata(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    obs = KNOWN.assign(cyl=KNOWN["cyl"].astype(str).astype("category"))
    pytest.importorskip("anndata").AnnData(MEASURES.astype(float), obs).write_h5ad("cars.h5ad")
    check("cars.h5ad --covariates wt gearbox cyl", capsys)
