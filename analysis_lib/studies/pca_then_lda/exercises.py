"""Solutions and likely mistakes for the exercises of notebook 04, kept out of students' copies."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis_lib.presentation.grading import check_answer, check_function
from analysis_lib.studies.common.exercise_inputs import (
    TWO_DECIMAL_TOLERANCE,
    make_test_tables,
)


def check_decision_boundary(answer: object) -> None:
    """Grade the LDA decision boundary between two classes with unequal priors.

    Parameters
    ----------
    answer : float or None
        The student's answer, or None if it is not set yet.
    """
    mistakes = {
        "That is the midpoint, which ignores the prior probabilities.": 1,
        "The boundary moves away from the larger class, not towards it.": 1 - np.log(4) / 2,
        "Use natural logarithms.": 1 + np.log10(4) / 2,
        "Each squared distance is halved.": 1 + np.log(4) / 4,
    }
    check_answer(
        answer,
        1 + np.log(4) / 2,
        "Set the two discriminant functions equal. The x² terms cancel.",
        TWO_DECIMAL_TOLERANCE,
        mistakes,
    )


def check_balanced_accuracy(submission: Callable) -> None:
    """Grade a function that returns the balanced accuracy.

    Parameters
    ----------
    submission : callable
        The student's function of `(y_true, y_pred)`.
    """
    mistakes = {
        "That is the accuracy, in which a large class counts for more.": lambda y_true, y_pred: (
            y_true == y_pred
        ).mean(),
        "Group by the true class, not by the predicted class.": lambda y_true, y_pred: (
            (y_true == y_pred).groupby(y_pred).mean().mean()
        ),
        "Those are the classes' recalls. Now average them.": lambda y_true, y_pred: (
            (y_true == y_pred).groupby(y_true).mean()
        ),
    }
    test_cases = [
        (pd.Series([*true_labels]), pd.Series([*predicted_labels]))
        for true_labels, predicted_labels in (("aaaaaabb", "aaaaaaab"), ("aaaabbccc", "aabbbccca"))
    ]
    check_function(
        submission,
        lambda y_true, y_pred: (y_true == y_pred).groupby(y_true).mean().mean(),
        test_cases,
        mistakes,
    )


def check_covariance_shrinkage(submission: Callable) -> None:
    """Grade a function that shrinks a covariance matrix towards its diagonal.

    Parameters
    ----------
    submission : callable
        The student's function of `(covariance, factor)`.
    """

    def shrink_covariance(covariance: np.ndarray, factor: float) -> np.ndarray:
        return factor * covariance + (1 - factor) * np.diag(np.diag(covariance))

    mistakes = {
        "The variances on the diagonal must not change.": lambda covariance, factor: factor * covariance,
        "The factor is the proportion of each covariance that remains.": lambda covariance, factor: (
            shrink_covariance(covariance, 1 - factor)
        ),
        "The diagonal holds variances, which need not be 1.": lambda covariance, factor: (
            factor * covariance + (1 - factor) * np.eye(len(covariance))
        ),
    }
    test_cases = [
        (x.cov().to_numpy(copy=True), factor)
        for x, factor in zip(make_test_tables(), (0.8, 0.3, 0.6), strict=True)
    ]
    check_function(submission, shrink_covariance, test_cases, mistakes)
