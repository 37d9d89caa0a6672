"""The code in the manual and the docstrings runs, and prints what they show."""

import doctest
import re
from pathlib import Path

import pytest

import loadstone as ls
from plink_sets import write_examples

ROOT = Path(__file__).parent.parent
PAGES = [
    page
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    if ">>>" in page.read_text("utf-8")
]


def assert_doctest_passes(text, name):
    test = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test).failed == 0


def needs_anndata(page):
    return ">>> import anndata" in page.read_text("utf-8")


@pytest.mark.parametrize(
    "page", sorted(PAGES), ids=lambda page: page.name + "-anndata" * needs_anndata(page)
)
def test_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page.name == "genotypes.md":
        write_examples()
    if needs_anndata(page):
        pytest.importorskip("anndata")
    assert_doctest_passes(re.sub(r"(?m)^```.*", "", page.read_text("utf-8")), page.name)


@pytest.mark.parametrize(
    "name", [name for name in ls.__all__ if ">>>" in getattr(ls, name).__doc__]
)
def test_docstrings(name):
    assert_doctest_passes(getattr(ls, name).__doc__, name)
