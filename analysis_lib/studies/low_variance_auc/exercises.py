"""The answer keys of notebook 06, kept here so that a student's copy shows no answer."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from analysis_lib.presentation.grading import check_answer, check_function
from analysis_lib.studies.common.exercise_inputs import TWO_DECIMAL_TOLERANCE


def check_small_auc(answer: object) -> None:
    """Grade the AUC of three cases and four controls.

    Parameters
    ----------
    answer : float or None
        The student's answer.
    """
    mistakes = {
        "One pair is tied, and a tie counts as half.": 8 / 12,
        "The tied pair counts as half, not as one.": 9 / 12,
        "That is the proportion of pairs in which the control is higher.": 3.5 / 12,
        "That is the number of pairs in which the case is higher. Divide by the total number of pairs.": 8.5,
    }
    check_answer(
        answer,
        8.5 / 12,
        "Compare each case with each control: twelve pairs.",
        TWO_DECIMAL_TOLERANCE,
        mistakes,
    )


def check_auc(submission: Callable) -> None:
    """Grade a function `(case_logits, control_logits)` that returns the AUC.

    Parameters
    ----------
    submission : callable
        The student's function.
    """

    def compute_auc(cases: np.ndarray, controls: np.ndarray, tie_weight: float = 0.5) -> float:
        return float(np.heaviside(np.subtract.outer(cases, controls), tie_weight).mean())

    mistakes = {
        "Count each tied pair as half.": lambda cases, controls: compute_auc(cases, controls, 0),
        "A tied pair counts as half, not as one.": lambda cases, controls: compute_auc(cases, controls, 1),
        "That is the proportion of pairs in which the control is higher.": lambda cases, controls: (
            compute_auc(controls, cases)
        ),
    }
    rng = np.random.default_rng(1)
    test_cases = [(rng.integers(2, 9, size), rng.integers(0, 7, size + 5)) for size in (6, 20)]
    check_function(submission, compute_auc, test_cases, mistakes)


def check_sample_size(submission: Callable) -> None:
    """Grade a function `(d, target_power)` that returns the total sample size.

    Parameters
    ----------
    submission : callable
        The student's function.
    """

    def compute_sample_size(
        effect_size: float, power: float, tail_probability: float = 0.025, factor: int = 4
    ) -> float:
        return factor * ((ndtri(1 - tail_probability) + ndtri(power)) / effect_size) ** 2

    mistakes = {
        "That is the size of one class. Return the total of both.": lambda effect_size, power: (
            compute_sample_size(effect_size, power, factor=2)
        ),
        "With equal classes, n₀n₁ / n is n / 4.": lambda effect_size, power: compute_sample_size(
            effect_size, power, factor=1
        ),
        "The test is two-sided, so the critical value is 1.96.": lambda effect_size, power: (
            compute_sample_size(effect_size, power, 0.05)
        ),
        "That gives a power of 50%. Invert Φ with stats.norm.ppf(target_power).": lambda effect_size, _: (
            compute_sample_size(effect_size, 0.5)
        ),
    }
    check_function(submission, compute_sample_size, [(0.1, 0.8), (0.05, 0.95)], mistakes)
