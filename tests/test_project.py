"""The manual's examples, and installing outside the checkout."""

import doctest
import os
import re
import subprocess
import sys

import pytest
from helpers import ROOT

from analysis_lib.runner.catalogue import load_editions


def test_api_examples_run():
    results = doctest.testfile(
        str(ROOT / "docs" / "api.md"),
        module_relative=False,
        encoding="utf-8",
        optionflags=doctest.NORMALIZE_WHITESPACE,
    )
    assert results.attempted > 20 and results.failed == 0


def test_links_in_the_manual_resolve():
    for file in [*ROOT.glob("*.md"), *ROOT.glob("d*/*.md")]:
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", file.read_text("utf-8")):
            assert (file.parent / link).exists(), f"{file.name}: {link}"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_copy_runs_outside_the_checkout(source, tmp_path):
    pip = [sys.executable, "-m", "pip", "-q"]
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
        target = next(tmp_path.glob("*.whl"))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([scripts / "pip", "-q", "install", "-c", ROOT / "requirements.lock", target], check=True)
    subprocess.run([scripts / "casebook", "classroom", "class"], cwd=tmp_path, check=True)
    for notebook in ("00", "class/student/01_variable_selection.ipynb"):
        subprocess.run([scripts / "casebook", "run", notebook, "--out", "runs"], cwd=tmp_path, check=True)
    assert len(list((tmp_path / "runs").glob("*.html"))) == 2
    # pip makes the same wheel from git, so one build shows that every edition's files are packaged.
    if source == "git":
        subprocess.run([scripts / "casebook", "build"], cwd=tmp_path, check=True)
        assert len(list((tmp_path / "reports").glob("*.html"))) == 1 + sum(
            not edition.requires_dataset for edition in load_editions()
        )
