"""Parameter values from the command line and from plain papermill, and the notebooks' parameters cells."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import read_code_cells, run_casebook, run_report
from papermill import inspect_notebook

from analysis_lib.errors import InputError
from analysis_lib.resources import NOTEBOOK_DIRECTORY
from analysis_lib.runner.catalogue import find_edition, read_notebook
from analysis_lib.runner.parameters import parse_assignments
from analysis_lib.runtime.record import read_record

NOTEBOOK_PATH = NOTEBOOK_DIRECTORY / "01_variable_selection.ipynb"
STUDY_CALL = "study = Study(Parameters, globals())"


def write_edited_notebook(directory, *replacements):
    """Write notebook 01 as `mine.ipynb`, with each (old, new) pair replaced in its cells."""
    text = NOTEBOOK_PATH.read_text("utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, json.dumps(new)[1:-1])
    (directory / "mine.ipynb").write_text(text, "utf-8")
    return directory / "mine.ipynb"


def run_papermill(directory, *arguments):
    command = [sys.executable, "-m", "papermill", NOTEBOOK_PATH, "out.ipynb", *arguments]
    return subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    "notebook, name, value, expected",
    [
        ("1", "scale", "false", False),
        ("01", "scale", 1, True),
        ("01", "columns", "mpg,wt", ["mpg", "wt"]),
        ("01", "columns", '["a,b", "c"]', ["a,b", "c"]),
        ("01", "columns", "('a', 2020)", ["a", "2020"]),
        ("01", "columns", "None", None),
        ("01", "label", "007", "007"),
        ("01", "data", Path("a.csv"), "a.csv"),
        ("01", "resamples", "1e3", 1000),
        ("01", "seed", np.int64(3), 3),
        ("00", "rotate", "None", "none"),
        ("00", "pair", np.array([1, 3]), [1, 3]),
        ("03", "response", 2023, "2023"),
        ("03", "folds", "LOO", "loo"),
        ("03", "folds", "5", 5),
        ("03", "log", "yes", True),
        ("03", "log", "y", ["y"]),
        ("02.log", "log", "a,b", ["a", "b"]),
        ("06", "covariance", "2,1;1,2", [[2.0, 1.0], [1.0, 2.0]]),
        ("06", "covariance", "[[2,1],[1,2]]", [[2.0, 1.0], [1.0, 2.0]]),
        ("06", "covariance", "m.csv", "m.csv"),
    ],
)
def test_values_are_converted_to_their_declared_type(notebook, name, value, expected):
    converted = find_edition(notebook).notebook.validate_values({name: value})
    assert repr(converted) == repr({name: expected})


@pytest.mark.parametrize(
    "name, value, message",
    [
        ("treshold", "0.5", "Did you mean 'threshold'"),
        ("threshold", "-1", "a number, above 0"),
        ("threshold", "nan", "a number"),
        ("threshold", True, "a number"),
        ("scale", "maybe", "true or false"),
        ("resamples", "30.5", "an integer, at least 20 and at most 100000"),
        ("decimal", "dot", "point or comma"),
        ("header", "-1", r"a list such as a,b,c \(each an integer, at least 0"),
        ("columns", ",", "a list"),
        ("data", "", "a name or path"),
    ],
)
def test_invalid_values_are_rejected(name, value, message):
    with pytest.raises(InputError, match=message):
        find_edition("01").notebook.validate_values({name: value})


def test_rejection_imports_neither_jupyter_nor_numpy(tmp_path):
    process = run_casebook("run", "01", "-p", "treshold", "0.5", cwd=tmp_path, PYTHONPROFILEIMPORTTIME="1")
    assert process.returncode == 2
    assert "Did you mean 'threshold'" in process.stderr
    assert not re.search("numpy|jupyter", process.stderr)
    assert list(tmp_path.iterdir()) == []


def test_plain_papermill_converts_values_and_can_inject_paths(tmp_path):
    process = run_papermill(tmp_path, "-p", "scale", "true", "-p", "exclude", "mpg,wt", "--inject-paths")
    assert process.returncode == 0, process.stderr
    assert "Unable to" not in process.stderr
    record = read_record(tmp_path / "out.ipynb")
    assert record.parameters["scale"] is True
    assert len(record.results["variables"]) == 7
    assert record.claims == []
    assert find_edition(str(tmp_path / "out.ipynb")).parameters == {"scale": "true", "exclude": "mpg,wt"}


def test_plain_papermill_rejects_an_unknown_name(tmp_path):
    process = run_papermill(tmp_path, "-p", "treshold", "0.5")
    assert process.returncode != 0
    assert "Did you mean 'threshold'" in process.stderr


@pytest.mark.parametrize("path", sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb")), ids=lambda path: path.stem)
def test_parameters_cell_matches_its_model(path):
    model = read_notebook(path).model
    assert model.notebook_name == path.stem
    assignments = parse_assignments(read_code_cells(path.stem)[0])
    defaults = {name: field.default for name, field in model.model_fields.items()}
    assert {name: assignment.value for name, assignment in assignments.items()} == defaults
    # papermill cannot parse a line with a second "=", so the cell omits a sentence that has one.
    expected_help = {
        name: " ".join(
            sentence for sentence in re.split(r"(?<=\.) ", field.description) if "=" not in sentence
        )
        for name, field in model.model_fields.items()
    }
    assert {name: entry["help"] for name, entry in inspect_notebook(path).items()} == expected_help
    assert all(expected_help.values())


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("threshold = 0.7", "treshold = 0.7", "Did you mean 'threshold'"),
        (STUDY_CALL, "study = None", "never calls Study"),
        (STUDY_CALL, 'study = Study("01", threshold=threshold)', "casebook classroom"),
        (STUDY_CALL, 'study = Study("01", globals(), threshold="float (0, inf)")', "casebook classroom"),
    ],
)
def test_damaged_or_outdated_notebook_is_explained(old, new, message, tmp_path):
    path = write_edited_notebook(tmp_path, (old, new))
    with pytest.raises(InputError, match=message):
        read_notebook(path)


def test_notebook_without_parameters_tag_is_explained(tmp_path):
    path = tmp_path / "mine.ipynb"
    path.write_text(NOTEBOOK_PATH.read_text("utf-8").replace('"parameters"', '"other"'), "utf-8")
    with pytest.raises(InputError, match="no cell with the tag 'parameters'"):
        read_notebook(path)


def test_user_notebook_adds_a_parameter_by_subclassing(tmp_path):
    subclass = "class Mine(Parameters):\n    depth: int = 2\nstudy = Study(Mine, globals())"
    assignments = "path = 'notes.txt'\ndepth = 2  # How deep.\nthreshold = 0.7"
    path = write_edited_notebook(tmp_path, (STUDY_CALL, subclass), ("threshold = 0.7", assignments))
    assert "depth = 2\n    How deep." in run_casebook("list", path).stdout
    record, _ = run_report(path, tmp_path / "out", depth=5, resamples=20)
    assert record["parameters"]["depth"] == 5
    assert "path" not in record["parameters"]
    assert "-p depth 5" in record["command"]
