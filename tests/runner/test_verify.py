"""`casebook verify`, and records and parameter files under `-f`."""

import json
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, make_correlated_frame, run_casebook, run_report

from analysis_lib.errors import InputError
from analysis_lib.runner.catalogue import find_edition
from analysis_lib.runner.parameter_files import read_parameter_file
from analysis_lib.runner.verify import find_differences

# Written by the code of version 0.1, from built-in data or the synthetic table beside them.
RELEASE_0_1_DIRECTORY = ROOT / "tests" / "fixtures" / "release_0.1"


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("run")
    make_correlated_frame(40, 4).to_csv(directory / "mine.csv", index=False)
    run_report("01", directory, data=directory / "mine.csv", resamples=20)
    return directory


def verify_edited_record(run_directory, tmp_path, edit=lambda record: None, *arguments):
    shutil.copy(run_directory / "mine.csv", tmp_path)
    record = json.loads((run_directory / "01_variable_selection.json").read_text())
    edit(record)
    (tmp_path / "record.json").write_text(json.dumps(record))
    return run_casebook("verify", tmp_path / "record.json", *arguments)


def test_record_reproduces_from_a_renamed_file(run_directory, tmp_path):
    completed = verify_edited_record(
        run_directory,
        tmp_path,
        lambda _: None,
        "--data",
        shutil.copy(run_directory / "mine.csv", tmp_path / "b.csv"),
    )
    assert completed.returncode == 0 and "reproduces" in completed.stdout
    assert sorted(file.name for file in tmp_path.iterdir()) == ["b.csv", "mine.csv", "record.json"]


def test_changed_data_are_named_as_the_cause(run_directory, tmp_path):
    make_correlated_frame(40, 4, seed=1).to_csv(tmp_path / "other.csv", index=False)
    completed = verify_edited_record(
        run_directory, tmp_path, lambda _: None, "--data", tmp_path / "other.csv"
    )
    assert (
        completed.returncode == 1
        and "cause, data: mine.csv" in completed.stdout
        and "results.sdev[0]" in completed.stdout
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "edit, cause",
    [
        (lambda record: record["parameters"].update(scale=False), "cause, parameters"),
        (
            lambda record: [record["results"].update(rows=41), record["versions"].update(numpy="1.0")],
            "numpy was 1.0",
        ),
    ],
)
def test_parameters_and_versions_are_named_as_the_cause(edit, cause, run_directory, tmp_path):
    completed = verify_edited_record(run_directory, tmp_path, edit)
    assert completed.returncode == 1 and cause in completed.stdout


def test_missing_input_newer_format_and_non_record_are_input_errors(run_directory, tmp_path):
    shutil.copy(run_directory / "01_variable_selection.json", tmp_path / "alone.json")
    for completed, message in [
        (run_casebook("verify", tmp_path / "alone.json"), "--data"),
        (run_casebook("verify", run_directory / "mine.csv"), "no result record"),
        (verify_edited_record(run_directory, tmp_path, lambda record: record.update(format=2)), "Upgrade"),
    ]:
        assert (
            completed.returncode == 2 and message in completed.stderr and "Traceback" not in completed.stderr
        )


def test_find_differences_applies_the_tolerance():
    recorded = {"a": [1e6, 0, None], "b": [1], "c": "x"}
    assert list(find_differences(recorded, recorded | {"a": [1e6 + 0.5, 1e-12, None], "new": 1})) == []
    differences = find_differences(recorded, {"a": [1e6 + 2, 1e-8, 0], "b": []})
    key_paths = [line.partition(":")[0].removeprefix("results.") for line in differences]
    assert key_paths == ["a[0]", "a[1]", "a[2]", "b", "c"]


@pytest.mark.parametrize(
    "name",
    [
        "02_outliers",
        "03_pc_regression",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in (
                "01_variable_selection",
                "04_pca_then_lda",
                "05_biplot_vs_ols",
                "06_low_variance_auc",
            )
        ),
    ],
)
def test_released_record_reproduces(name):
    completed = run_casebook("verify", RELEASE_0_1_DIRECTORY / f"{name}.json")
    assert completed.returncode == 0 and "reproduces" in completed.stdout, completed.stdout + completed.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", ["02_outliers.log", "07_ecg_classification"])
def test_released_record_that_may_differ_still_reruns(name):
    # 02's log scales have gained guards, and a last digit can send one of 07's trees down another branch.
    output = run_casebook("verify", RELEASE_0_1_DIRECTORY / f"{name}.json").stdout
    assert "reproduces" in output or "Results that differ" in output, output


def test_released_record_sets_parameters_of_a_run(tmp_path):
    assert (
        run_casebook(
            "run", "03", "-f", RELEASE_0_1_DIRECTORY / "03_pc_regression.json", "--out", tmp_path
        ).returncode
        == 0
    )
    recorded, current = (
        json.loads((directory / "03_pc_regression.json").read_text())
        for directory in (RELEASE_0_1_DIRECTORY, tmp_path)
    )
    assert (
        list(
            find_differences(
                recorded["parameters"] | recorded["results"], current["parameters"] | current["results"]
            )
        )
        == []
    )
    with pytest.raises(InputError, match="not of 01"):
        read_parameter_file(RELEASE_0_1_DIRECTORY / "03_pc_regression.json", find_edition("01").notebook)


def test_relative_path_is_tried_in_current_directory_then_beside_the_file(tmp_path, monkeypatch):
    (directory := tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path)
    for file in ("project/a.csv", "project/b.csv", "b.csv", "project/mtcars"):
        (tmp_path / file).touch()
    for name, expected in [("a.csv", str(directory / "a.csv")), ("b.csv", "b.csv"), ("mtcars", "mtcars")]:
        (directory / "p.yaml").write_text(f"data: {name}")
        assert read_parameter_file(directory / "p.yaml", find_edition("01").notebook) == {"data": expected}


@pytest.mark.slow
def test_plain_papermill_leaves_a_record_that_verifies(tmp_path):
    source = find_edition("01").notebook.path
    subprocess.run(
        [sys.executable, "-m", "papermill", source, "out.ipynb", "-p", "resamples", "20"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    outputs = [
        output
        for cell in json.loads((tmp_path / "out.ipynb").read_text("utf-8"))["cells"]
        for output in cell.get("outputs", [])
    ]
    (text,) = filter(
        None, (output.get("metadata", {}).get("casebook", {}).get("record") for output in outputs)
    )
    assert json.loads(text)["results"]["resamples"] == 20
    assert run_casebook("verify", "out.ipynb", cwd=tmp_path).returncode == 0
