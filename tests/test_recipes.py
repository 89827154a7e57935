"""The manual's recipes, run as printed, on synthetic tables."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, extract_prose, run_casebook


def run_recipe(title, directory):
    """Run the commands under a heading. Return the first one's results, and its page's text."""
    section = (
        (ROOT / "docs" / "own-data.md").read_text("utf-8").partition(f"### {title}\n")[2].partition("\n##")[0]
    )
    processes = [
        run_casebook(*shlex.split(command), cwd=directory)
        for command in re.findall(r"^casebook (.*)", section, flags=re.M)
    ]
    assert processes and not any(process.returncode for process in processes), [
        process.stderr for process in processes
    ]
    page_path = directory / processes[0].stdout.strip()
    record = json.loads(page_path.with_suffix(".json").read_text("utf-8"))
    return record["results"], extract_prose(page_path.read_text("utf-8"))


def test_spectra_recipe_predicts_from_raw_spectra(tmp_path):
    rng = np.random.default_rng(0)
    wavelengths = np.arange(1000, 1200, 2)
    bands = np.exp(-(((wavelengths - np.array([[1040], [1100], [1160]])) / 25) ** 2))
    concentrations = np.c_[rng.uniform(0.8, 1.2, (70, 2)), np.ones(70)]
    spectra = rng.uniform(0.5, 2, (70, 1)) * (concentrations @ bands) + rng.normal(size=(70, 1))
    frame = pd.DataFrame(spectra + rng.normal(0, 1e-3, spectra.shape), columns=wavelengths).assign(
        octane=80 + 10 * concentrations[:, 0]
    )
    frame[:50].to_csv(tmp_path / "calibration.csv", index=False)
    frame[50:60].to_csv(tmp_path / "validation.csv", index=False)
    frame[60:].drop(columns="octane").iloc[:, ::-1].to_csv(tmp_path / "next-month.csv", index=False)
    _, prose = run_recipe("Spectra", tmp_path)
    assert (
        "before and after preprocessing" in prose
        and "We preprocessed each observation by the standard" in prose
    )
    predictions = pd.read_csv(tmp_path / "next-month-octane.csv")
    assert predictions["predicted octane"].to_numpy() == pytest.approx(frame["octane"][60:], abs=0.5)


def test_gene_recipe_separates_the_conditions_despite_library_sizes(tmp_path):
    rng = np.random.default_rng(0)
    is_treated = np.arange(12) % 2
    means = (
        rng.lognormal(4, 1, (900, 1))
        * 4.0 ** np.outer(np.arange(900) < 90, is_treated)
        * rng.uniform(0.3, 3, 12)
    )
    samples = [f"S{index}" for index in range(12)]
    counts = pd.DataFrame(
        rng.poisson(means), pd.Index([f"G{index}" for index in range(900)], name="gene"), samples
    )
    counts.to_csv(tmp_path / "counts.csv")
    sheet = pd.DataFrame({"sample": samples, "condition": np.array(["control", "treated"])[is_treated]})
    sheet.sample(frac=1, random_state=0).to_csv(tmp_path / "samples.csv", index=False)
    results, prose = run_recipe("A gene table", tmp_path)
    log_cpm = np.log2(1e6 * counts / counts.sum() + 1)
    expected = log_cpm.loc[log_cpm.var(axis=1).nlargest(500).index].T
    assert results["sdev"][0] == pytest.approx(np.linalg.norm(expected - expected.mean(), 2) / 11**0.5)
    assert results["group_test"]["best_component"] == "PC1" and results["group_test"]["p_value"] < 0.01
    assert "the strongest" in prose or "largest loadings" in prose
    assert run_casebook("verify", "genes/00_pca.json", cwd=tmp_path).returncode == 0


def test_survey_recipe_finds_the_two_traits(tmp_path):
    rng = np.random.default_rng(0)
    codes = np.digitize(
        rng.normal(size=(150, 2)).repeat(4, axis=1) + 0.6 * rng.normal(size=(150, 8)), [-1, 0, 1]
    )
    answers = pd.DataFrame(np.array(["Never", "sometimes", "OFTEN", "Always"])[codes]).add_prefix("q")
    long = answers.reset_index(names="respondent").melt("respondent", var_name="item", value_name="answer")
    long.to_csv(tmp_path / "answers.csv", index=False)
    results, prose = run_recipe("A survey", tmp_path)
    assert np.square(results["sdev"]) == pytest.approx(np.linalg.eigvalsh(np.corrcoef(codes.T))[::-1])
    main_components = np.abs(list(results["loadings"].values())).argmax(axis=1)
    assert main_components.tolist() in ([0] * 4 + [1] * 4, [1] * 4 + [0] * 4)
    assert "We scored the answers never, sometimes, often and always from 1 to 4" in prose
