"""Solutions and likely mistakes for the exercises of notebook 03, kept out of students' copies."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis_lib.presentation.grading import check_answer, check_function
from analysis_lib.studies.common.exercise_inputs import (
    make_test_tables,
    standardise_columns,
)


def check_standard_error_inflation(answer: object) -> None:
    """Grade the factor by which a correlation of 0.98 inflates a standard error.

    Parameters
    ----------
    answer : float or None
        The student's answer, or None if it is not set yet.
    """
    vif = 1 / (1 - 0.98**2)
    mistakes = {
        "That is the VIF, which multiplies the variance. The standard error grows by its square root.": vif,
        "Square the correlation, to get R².": 50**0.5,
        "Square the correlation to get R², and take the square root of the VIF.": 50,
    }
    check_answer(
        answer, vif**0.5, "With one other predictor, R² is the squared correlation.", 0.0501, mistakes
    )


def check_pcr_fitted(submission: Callable) -> None:
    """Grade a function that returns the fitted values of PCR.

    Parameters
    ----------
    submission : callable
        The student's function of `(x, y, k)`.
    """

    def project_response(z: pd.DataFrame, y: pd.Series, components: slice) -> np.ndarray:
        u = np.linalg.svd(z, full_matrices=False)[0][:, components]
        return y.mean() + u @ (u.T @ (y - y.mean()))

    def fit_pcr_values(x: pd.DataFrame, y: pd.Series, k: int) -> np.ndarray:
        return project_response(standardise_columns(x), y, slice(k))

    mistakes = {
        "Standardise the predictors first.": lambda x, y, k: project_response(x - x.mean(), y, slice(k)),
        "Add the mean response: the scores have mean zero.": lambda x, y, k: (
            fit_pcr_values(x, y, k) - y.mean()
        ),
        "Those are the smallest components: eigh lists them first.": lambda x, y, k: project_response(
            standardise_columns(x), y, slice(-k, None)
        ),
        "That is OLS. Retain only the first k components.": lambda x, y, _: fit_pcr_values(x, y, x.shape[1]),
    }
    test_cases = [
        (x.drop(columns="a"), x["a"], k) for x, k in zip(make_test_tables(), (2, 1, 2), strict=True)
    ]
    check_function(submission, fit_pcr_values, test_cases, mistakes)


def check_one_se_rule(submission: Callable) -> None:
    """Grade a function that applies the one-standard-error rule.

    Parameters
    ----------
    submission : callable
        The student's function of `(errors)`.
    """

    def find_counts_within_one_se(errors: pd.DataFrame, exponent: float = 0.5) -> pd.Index:
        means = errors.mean()
        return means.index[means <= means.min() + errors[means.idxmin()].std() / len(errors) ** exponent]

    mistakes = {
        "That k has the minimum error. Find the smallest k within one standard error of it.": lambda errors: (
            errors.mean().idxmin()
        ),
        "Divide the standard deviation by the square root of the number of folds.": lambda errors: (
            find_counts_within_one_se(errors, 0)[0]
        ),
        "Take the smallest such k, not the largest.": lambda errors: find_counts_within_one_se(errors)[-1],
    }
    curves = ([9, 4.8, 4.2, 4, 4.1, 6], [7, 6, 2.7, 2.1, 2.05, 2, 2.2], [5, 1.2, 1, 3])
    test_cases = [(pd.DataFrame(np.add.outer([-1, 1] * 5, curve)),) for curve in curves]
    check_function(submission, lambda errors: find_counts_within_one_se(errors)[0], test_cases, mistakes)
