"""The answer keys of notebook 07, kept here so that a student's copy shows no answer."""

from collections.abc import Callable

import pandas as pd

from analysis_lib.presentation.grading import check_answer, check_function
from analysis_lib.studies.common.exercise_inputs import TWO_DECIMAL_TOLERANCE, make_test_tables


def check_clinic_accuracy(answer: object) -> None:
    """Grade the accuracy implied by two recalls and the class proportions.

    Parameters
    ----------
    answer : float or None
        The student's answer.
    """
    mistakes = {
        "That is the balanced accuracy. Accuracy weights each recall by its class proportion.": 0.595,
        "That is the majority-class baseline, which always predicts normal.": 0.9,
        "Add the abnormal beats that are classified correctly.": 0.891,
    }
    check_answer(
        answer, 0.911, "Count the correct predictions in 1,000 beats.", TWO_DECIMAL_TOLERANCE, mistakes
    )


def check_patient_overlap(submission: Callable) -> None:
    """Grade a function `(train, test)` that returns the proportion of test rows from training patients.

    Parameters
    ----------
    submission : callable
        The student's function.
    """
    mistakes = {
        "Count test observations, not patients.": lambda train, test: (
            test.drop_duplicates().isin(train).mean()
        ),
        "Take the proportion of the test set, not of the training set.": lambda train, test: train.isin(
            test
        ).mean(),
        "That is the proportion from new patients.": lambda train, test: 1 - test.isin(train).mean(),
        "Divide the count by the size of the test set.": lambda train, test: test.isin(train).sum(),
    }
    test_cases = [
        (pd.Series([*train]), pd.Series([*test]))
        for train, test in (("aabbbcc", "aaade"), ("abcddd", "ccccdef"))
    ]
    check_function(submission, lambda train, test: test.isin(train).mean(), test_cases, mistakes)


def check_component_selection(submission: Callable) -> None:
    """Grade a function `(scores, classes, k)` that returns the `k` columns with the highest η².

    Parameters
    ----------
    submission : callable
        The student's function.
    """

    def compute_between_class_variance(scores: pd.DataFrame, classes: pd.Series) -> pd.Series:
        return scores.groupby(classes).transform("mean").var()

    mistakes = {
        "Those have the largest variance. η² also uses the classes.": lambda scores, _, k: (
            scores.var().nlargest(k).index
        ),
        "Divide by each column's own variance.": lambda scores, classes, k: (
            compute_between_class_variance(scores, classes).nlargest(k).index
        ),
        "Those have the lowest η².": lambda scores, classes, k: (
            (compute_between_class_variance(scores, classes) / scores.var()).nsmallest(k).index
        ),
    }
    test_cases = [(x, (x["a"] > 10).map({True: "N", False: "V"}), 2) for x in make_test_tables()]
    check_function(
        submission,
        lambda scores, classes, k: (
            (compute_between_class_variance(scores, classes) / scores.var()).nlargest(k).index
        ),
        test_cases,
        mistakes,
    )
