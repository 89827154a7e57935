"""Solutions and likely mistakes for the exercises of notebook 05, kept out of students' copies."""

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


def check_hidden_response_mse(answer: object) -> None:
    """Grade the biplot's MSE with the response withheld, given its MSE with leakage.

    Parameters
    ----------
    answer : float or None
        The student's answer, or None if it is not set yet.
    """
    mistakes = {
        "Each residual is divided by 1 − A, so the MSE is divided by (1 − A)².": 0.5,
        "Withholding the response increases the MSE, so divide instead of multiplying.": 0.005,
        "Divide by the square of 1 − A, not of A.": 0.05 / 0.81,
    }
    check_answer(answer, 5, "Start from what happens to one residual.", TWO_DECIMAL_TOLERANCE, mistakes)


def check_axis_prediction(submission: Callable) -> None:
    """Grade a function that predicts a variable from a point on the biplot.

    Parameters
    ----------
    submission : callable
        The student's function of `(point, vector, mean, scale)`.
    """
    mistakes = {
        "Add the variable's mean.": lambda point, vector, mean, scale: scale * (point @ vector),
        "Multiply by scale, to return to the variable's unit.": lambda point, vector, mean, scale: (
            mean + point @ vector
        ),
        "Divide by the adequacy for a marker, not for a prediction.": lambda point, vector, mean, scale: (
            mean + scale * (point @ vector) / (vector @ vector)
        ),
    }
    test_cases = [
        (np.array([1.5, -2]), np.array([0.6, 0.1]), 60, 7),
        (np.array([-3, 0.5]), np.array([-0.2, 0.7]), 4, 0.5),
    ]
    check_function(
        submission,
        lambda point, vector, mean, scale: mean + scale * (point @ vector),
        test_cases,
        mistakes,
    )


def check_sample_predictivity(submission: Callable) -> None:
    """Grade a function that returns each row's sample predictivity.

    Parameters
    ----------
    submission : callable
        The student's function of `(x)`.
    """

    def compute_predictivity(x: pd.DataFrame, axis: int = 1) -> np.ndarray:
        return (reconstruct_from_svd(x, slice(2)) ** 2).sum(axis) / (x.to_numpy() ** 2).sum(axis)

    mistakes = {
        "Centre the columns first.": compute_predictivity,
        "Those are the axis predictivities. Sum across each row instead.": lambda x: compute_predictivity(
            x - x.mean(), 0
        ),
        "Compare squared distances.": lambda x: compute_predictivity(x - x.mean()) ** 0.5,
        "That is the proportion left unexplained.": lambda x: 1 - compute_predictivity(x - x.mean()),
        "Do not standardise here.": lambda x: compute_predictivity(standardise_columns(x)),
    }
    check_function(
        submission, lambda x: compute_predictivity(x - x.mean()), [(x,) for x in make_test_tables()], mistakes
    )
