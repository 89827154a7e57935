"""The answer checks of study 00, with a hint for each likely mistake.

They are outside the notebook so that a student's copy contains no answer.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis_lib.presentation.grading import check_answer, check_function
from analysis_lib.studies.common.exercise_inputs import (
    TWO_DECIMAL_TOLERANCE,
    make_test_tables,
    reconstruct_from_svd,
    standardise_columns,
)


def check_eigenvalue(answer: object) -> None:
    """Grade the second eigenvalue of the five-point example.

    Parameters
    ----------
    answer : object
        The student's number, or None if the exercise is unanswered.
    """
    mistakes = {
        "That is the eigenvalue of the direction (1, 1). Here the covariance is subtracted.": 4.5,
        "That is an entry of the product. Divide it by the same entry of the direction.": 0.5 / 2**0.5,
        "That is the scores' sum of squares. Divide it by n − 1.": 2,
        "Check the sign: divide each entry of the product by the same entry of the direction.": -0.5,
    }
    check_answer(
        answer, 0.5, "The two eigenvalues add up to the total variance.", TWO_DECIMAL_TOLERANCE, mistakes
    )


def check_first_variance_ratio(student_function: Callable) -> None:
    """Grade a function that returns the proportion of standardised variance explained by PC1.

    Parameters
    ----------
    student_function : Callable
        The student's implementation.
    """

    def compute_proportions(x: pd.DataFrame, power: int = 2) -> np.ndarray:
        powers = np.linalg.svd(x - x.mean(), compute_uv=False) ** power
        return powers / powers.sum()

    mistakes = {
        "Standardise the variables first.": lambda x: compute_proportions(x)[0],
        "That is the last component's proportion: eigh lists the smallest first.": lambda x: (
            compute_proportions(standardise_columns(x))[-1]
        ),
        "Square the singular values, to get variances.": lambda x: compute_proportions(
            standardise_columns(x), 1
        )[0],
        "That is the eigenvalue. Divide it by the total variance.": lambda x: (
            compute_proportions(standardise_columns(x))[0] * x.shape[1]
        ),
        "Return a proportion between 0 and 1, not a percentage.": lambda x: (
            100 * compute_proportions(standardise_columns(x))[0]
        ),
    }
    check_function(
        student_function,
        lambda x: compute_proportions(standardise_columns(x))[0],
        [(x,) for x in make_test_tables()],
        mistakes,
    )


def check_reconstruction(student_function: Callable) -> None:
    """Grade a function that reconstructs a table from k components.

    Parameters
    ----------
    student_function : Callable
        The student's implementation.
    """

    def compute_expected(x: pd.DataFrame, k: int) -> np.ndarray:
        return reconstruct_from_svd(x - x.mean(), slice(k)) + x.mean().to_numpy()

    mistakes = {
        "Add the means back at the end.": lambda x, k: reconstruct_from_svd(x - x.mean(), slice(k)),
        "Centre the variables before the SVD.": lambda x, k: reconstruct_from_svd(x, slice(k)),
        "You retained one component too few.": lambda x, k: compute_expected(x, k - 1),
        "This time, do not divide by the standard deviations.": lambda x, k: (
            compute_expected(standardise_columns(x), k) * x.std().to_numpy() + x.mean().to_numpy()
        ),
    }
    check_function(
        student_function, compute_expected, list(zip(make_test_tables(), (2, 1, 3), strict=True)), mistakes
    )
