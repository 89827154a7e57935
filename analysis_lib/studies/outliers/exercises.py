"""The answer checks of study 02, with a hint for each likely mistake.

They are outside the notebook so that a student's copy contains no answer.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis_lib.methods.pca import fit_pca
from analysis_lib.presentation.grading import check_answer, check_function
from analysis_lib.studies.common.exercise_inputs import (
    TWO_DECIMAL_TOLERANCE,
    make_test_tables,
    standardise_columns,
)


def check_family_wise_error_rate(answer: object) -> None:
    """Grade the probability of any false positive among 200 observations, each tested at 1%.

    Parameters
    ----------
    answer : object
        The student's number, or None if the exercise is unanswered.
    """
    mistakes = {
        "That is the expected number of flags. A probability cannot exceed 1.": 2,
        "That is the probability that no observation is flagged.": 0.99**200,
        "That is the probability for one observation.": 0.01,
    }
    check_answer(
        answer,
        1 - 0.99**200,
        "First find the probability that no observation is flagged.",
        TWO_DECIMAL_TOLERANCE,
        mistakes,
    )


def check_robust_z(student_function: Callable) -> None:
    """Grade a function that returns z-scores from the median and the MAD.

    Parameters
    ----------
    student_function : Callable
        The student's implementation.
    """

    def compute_robust_z(x: pd.Series, factor: float = 1.4826) -> pd.Series:
        return (x - x.median()) / (factor * (x - x.median()).abs().median())

    mistakes = {
        "The mean and standard deviation are not robust. Use the median and the MAD.": standardise_columns,
        "The standard deviation is not robust either. Use the MAD.": lambda x: (x - x.median()) / x.std(),
        "Multiply the MAD by 1.4826.": lambda x: compute_robust_z(x, 1),
        "Keep the sign: a value below the median has a negative z-score.": lambda x: compute_robust_z(
            x
        ).abs(),
    }
    check_function(student_function, compute_robust_z, [(x["a"] ** 3,) for x in make_test_tables()], mistakes)


def check_mahalanobis_distance(student_function: Callable) -> None:
    """Grade a function that returns the score distance on all components.

    Parameters
    ----------
    student_function : Callable
        The student's implementation.
    """

    def compute_expected(x: pd.DataFrame) -> np.ndarray:
        return np.linalg.norm(standardise_columns(fit_pca(x).scores(x)), axis=1)

    mistakes = {
        "Take the square root at the end.": lambda x: compute_expected(x) ** 2,
        "Divide each squared score by its component's variance.": lambda x: np.linalg.norm(
            standardise_columns(x), axis=1
        ),
        "Divide the squared scores by variances, not standard deviations.": lambda x: np.linalg.norm(
            fit_pca(x).scores(x) / fit_pca(x).sdev ** 0.5, axis=1
        ),
    }
    check_function(student_function, compute_expected, [(x,) for x in make_test_tables()], mistakes)
