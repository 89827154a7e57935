"""Grades a student's number or function, with a specific hint for each anticipated mistake."""

import cmath
import json
import math
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from numbers import Complex
from typing import Any

import numpy as np

from analysis_lib.presentation.text import HIDDEN_UNLESS_TRUSTED, display_html, render_html, strip_styles

# Number() rejects "2 or 3", which parseFloat would read as 2. A fraction has one slash.
_SUBMIT_SCRIPT = (
    "const terms=this.answer.value.trim().replace(/%$/,'').split('/')"
    ".map(term=>Number(term.trim().replace('−','-').replace(',','.')||NaN)),"
    "typed=terms.length>2?NaN:terms[0]/(terms[1]??1),"
    "key=JSON.parse(this.dataset.key),near=key.known.find(([value])=>Math.abs(typed-value)<=key.tolerance);"
    "this.verdict.value=!isFinite(typed)?'Type one number, such as 0.25 or 1/4.':near?near[1]:key.otherwise;"
    "return false"
)


def _show_feedback(feedback: str, form_markup: str = "") -> None:
    display_html(f'<p class="marked">{render_html(feedback)}</p>{form_markup}', feedback)


def _render_answer_form(known_answers: list[tuple[float, str]], tolerance: float, default: str) -> str:
    """Return a form that grades a number in the browser. `known_answers` holds (value, feedback) pairs."""
    # Rounding keeps the markup identical across platforms.
    answer_key = {
        "known": [(float(f"{value:.10g}"), text) for value, text in known_answers if math.isfinite(value)],
        "tolerance": float(f"{tolerance:.10g}"),
        "otherwise": default,
    }
    return (
        f'<div class="check" {HIDDEN_UNLESS_TRUSTED}><form data-key="{render_html(json.dumps(answer_key))}"'
        f' onsubmit="{render_html(_SUBMIT_SCRIPT)}" oninput="this.verdict.value=\'\'">'
        '<label>Your answer <input name="answer" size="8" autocomplete="off"></label> '
        '<button>Check</button> <output name="verdict"></output></form></div>'
    )


def check_answer(
    answer: object,
    expected: float,
    hint: str,
    tolerance: float = 0.0,
    mistakes: Mapping[str, float] | None = None,
) -> None:
    """Grade a number and display feedback. In a report, display a form that grades a typed number.

    Parameters
    ----------
    answer : object
        The student's answer, or None if there is none yet.
    expected : float
        The correct value.
    hint : str
        Feedback for a wrong answer that matches none of `mistakes`.
    tolerance : float
        The absolute tolerance.
    mistakes : mapping of str to float, optional
        For each anticipated mistake, its hint and the value that it produces.
    """
    known_answers = [(float(expected), "Correct.")]
    for mistake_hint, value in (mistakes or {}).items():
        known_answers.append((float(value), f"Not yet. {strip_styles(mistake_hint)}"))
    default_feedback = f"Not yet. {strip_styles(hint)}"
    tolerance += 1e-9 * abs(expected)
    if isinstance(answer, np.ndarray) and answer.ndim == 0:
        answer = answer.item()
    if answer is None:
        feedback = "Set answer in the cell above, then run this cell again."
    elif not isinstance(answer, Complex):  # np.linalg.eig returns complex values, even if they are real.
        feedback = "Not yet. The answer must be a single number."
    else:
        matches = (text for value, text in known_answers if cmath.isclose(answer, value, abs_tol=tolerance))
        feedback = next(matches, default_feedback)
    _show_feedback(feedback, _render_answer_form(known_answers, tolerance, default_feedback))


def _is_same_result(expected: Any, actual: Any) -> bool:
    """Whether shapes match, and values agree: numbers to a relative 1e-3, anything else exactly."""
    expected = np.asarray(expected)
    actual = np.asarray(actual)
    if expected.shape != actual.shape:
        return False
    try:
        return bool(np.allclose(expected.astype(complex), actual.astype(complex), rtol=1e-3, atol=1e-9))
    except TypeError, ValueError:
        return expected.tolist() == actual.tolist()


def _summarise_value(value: Any) -> str:
    array = np.real_if_close(value)
    if array.size > 4:
        return f"an array of shape {array.shape} that starts with {_summarise_value(array.flat[0])}"
    return str((array.round(4) if array.dtype.kind in "fc" else array).tolist())


def grade_function(
    submission: Callable, solution: Callable, test_cases: Sequence[tuple], mistakes: Mapping[str, Callable]
) -> str:
    """Return the feedback that `check_function` displays."""

    def find_mismatch(reference: Callable) -> tuple[Any, Any] | None:
        for arguments, actual in zip(test_cases, results, strict=True):
            expected = reference(*arguments)
            if not _is_same_result(expected, actual):
                return expected, actual
        return None

    try:
        results = [submission(*deepcopy(arguments)) for arguments in test_cases]
        if all(result is None for result in results):
            return "Make the function return its result, run its cell, then run this cell again."
        mismatch = find_mismatch(solution)
        if mismatch is None:
            return "Correct."
        for hint, mistaken_solution in mistakes.items():
            if find_mismatch(mistaken_solution) is None:
                return f"Not yet. {hint}"
        expected, actual = map(_summarise_value, mismatch)
        return f"Not yet. For one test input it should return {expected}, but it returns {actual}."
    except Exception as error:  # Any exception from a student's code is feedback, not a failed run.
        return f"Not yet. It raised {type(error).__name__}: {error}"


def check_function(
    submission: Callable, solution: Callable, test_cases: Sequence[tuple], mistakes: Mapping[str, Callable]
) -> None:
    """Grade a function and display feedback.

    Parameters
    ----------
    submission : callable
        The student's function. It receives copies of the arguments.
    solution : callable
        The correct function.
    test_cases : sequence of tuple
        The positional arguments of each call.
    mistakes : mapping of str to callable
        For each anticipated mistake, its hint and a function that makes it.
    """
    _show_feedback(grade_function(submission, solution, test_cases, mistakes))
