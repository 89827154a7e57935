"""Grading, and the studies' answer checks: each likely mistake must get its own hint."""

import inspect
import json
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from analysis_lib import studies
from analysis_lib.data import load_table
from analysis_lib.methods.pca import fit_pca
from analysis_lib.presentation.grading import check_answer, check_function, grade_function
from analysis_lib.resources import NOTEBOOK_DIRECTORY
from analysis_lib.runner.classroom import make_student_copy
from analysis_lib.studies.variable_selection.exercises import check_first_component_selection

EXERCISE_MODULES = [
    import_module(f"{studies.__name__}.{path.parent.name}.exercises")
    for path in sorted(Path(studies.__file__).parent.glob("*/exercises.py"))
]
CHECKS = [
    check
    for module in EXERCISE_MODULES
    for name, check in inspect.getmembers(module, inspect.isfunction)
    if name.startswith("check_") and check.__module__ == module.__name__
]


def test_every_notebook_has_an_exercise_module():
    assert len(EXERCISE_MODULES) == len(list(NOTEBOOK_DIRECTORY.glob("*.ipynb")))


@pytest.mark.parametrize(
    "answer, expected",
    [
        (None, "Set answer"),
        (np.float64(0.11), "Correct"),
        (Fraction(1, 9), "Correct"),
        (np.complex128(0.11), "Correct"),
        (np.array(0.11), "Correct"),
        (0.11 + 1j, "Not yet. Count again"),
        (0.12, "Not yet. Count again"),
        (11, "Not yet. Not in per cent"),
        ("0.11", "Not yet. The answer must be a single number"),
        ([0.11], "Not yet. The answer must be a single number"),
    ],
)
def test_check_answer_grades_a_number(answer, expected, shown):
    check_answer(answer, 0.112, "Count again.", 0.005, {"Not in per cent.": 11})
    assert shown[0].startswith(expected)


@pytest.mark.parametrize(
    "student_function, expected",
    [
        (lambda x: None, "Make the function return"),
        (lambda x: [value * 2 for value in x], "Correct."),
        (lambda x: x.__imul__(2), "Correct."),
        (lambda x: 2 * x + 0j, "Correct."),
        (lambda x: 2 * x + 1j, "Not yet. For one test input it should return [4, 4], but it returns [(4+1j)"),
        (lambda x: x**2, "Not yet. That is the square."),
        (lambda x: 4, "Not yet. For one test input it should return [4, 4], but it returns 4."),
        (lambda x: np.array([4, 4]), "Not yet. For one test input it should return [2, 6]"),
        (lambda x: x[9], "Not yet. It raised IndexError"),
        (lambda x: ["a", "b"], "Not yet. For one"),
    ],
)
def test_grade_function_compares_outputs(student_function, expected):
    test_inputs = [(np.array([2, 2]),), (np.array([1, 3]),)]
    assert grade_function(
        student_function, lambda x: 2 * x, test_inputs, {"That is the square.": np.square}
    ).startswith(expected)


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_each_mistake_gets_its_own_hint(check, shown, monkeypatch):
    calls = []
    extra_arguments = (
        (fit_pca(load_table("mtcars").values), 3) if check is check_first_component_selection else ()
    )
    with monkeypatch.context() as patch:
        for grader in (check_answer, check_function):
            patch.setattr(
                inspect.getmodule(check), grader.__name__, lambda *arguments: calls.append(arguments)
            )
        check(None, *extra_arguments)
    mistakes = calls[0][-1]
    for wrong_answer in mistakes.values():
        check(wrong_answer, *extra_arguments)
    assert len(mistakes) >= 3
    assert shown == [f"Not yet. {hint}" for hint in mistakes]


@pytest.mark.parametrize("path", sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb")), ids=lambda path: path.stem)
def test_student_copy_contains_no_answer(path):
    original_cells, student_cells = (
        json.loads(text)["cells"]
        for text in (path.read_text("utf-8"), make_student_copy(path.read_text("utf-8")))
    )
    check_indices = [
        index for index, cell in enumerate(original_cells) if "check" in cell["metadata"].get("tags", ())
    ]
    assert len(check_indices) >= 3
    assert any(student_cells[index - 1]["source"][0].startswith("def ") for index in check_indices)
    for index in check_indices:
        (call,) = student_cells[index]["source"]
        (starter,) = student_cells[index - 1]["source"]
        assert call.startswith("keys.check_")
        assert not any(map(str.isdigit, call))
        assert "return" not in starter
        assert starter.endswith(("# Your code here.", "answer = None"))
