"""The answer checks of study 01, with a hint for each likely mistake.

They are outside the notebook so that a student's copy contains no answer.
"""

from collections.abc import Callable

from analysis_lib.methods.pca import PCAResult, fit_pca
from analysis_lib.methods.selection import retained_variance
from analysis_lib.presentation.grading import check_answer, check_function
from analysis_lib.studies.common.exercise_inputs import (
    make_test_tables,
)


def check_first_component_selection(answer: object, pca: PCAResult, n_components: int) -> None:
    """Grade the percentage of variance explained by the variables that load most on PC1.

    Parameters
    ----------
    answer : object
        The student's number, or None if the exercise is unanswered.
    pca : PCAResult
        The PCA of the analysed table.
    n_components : int
        The number of retained components.
    """
    loadings = pca.loadings["PC1"].round(9).sort_index()
    expected = 100 * retained_variance(pca, loadings.abs().nlargest(n_components).index)
    signed = 100 * retained_variance(pca, loadings.nlargest(n_components).index)
    mistakes = {
        "Rank the loadings by absolute value.": signed,
        "Give it as a percentage.": expected / 100,
        "That is what the components explain, not the variables.": 100 * pca.share(n_components),
    }
    check_answer(
        answer, expected, f"Pass the {n_components} names to selection.retained_variance.", 0.0501, mistakes
    )


def check_coefficient_conversion(student_function: Callable) -> None:
    """Grade a function that converts loadings to coefficients.

    Parameters
    ----------
    student_function : Callable
        The student's implementation.
    """
    mistakes = {
        "A column's sum of squares is the eigenvalue. Take its square root.": lambda loadings: (
            loadings / (loadings**2).sum()
        ),
        "Divide by the standard deviation; you multiplied.": lambda loadings: (
            loadings * (loadings**2).sum() ** 0.5
        ),
        "Sum the squares down each column, not along each row.": lambda loadings: loadings,
    }
    test_inputs = [(fit_pca(x).loadings,) for x in make_test_tables()]
    check_function(
        student_function, lambda loadings: loadings / (loadings**2).sum() ** 0.5, test_inputs, mistakes
    )


def check_retained_variance(student_function: Callable) -> None:
    """Grade a function that returns the proportion of variance explained by one column.

    Parameters
    ----------
    student_function : Callable
        The student's implementation.
    """
    mistakes = {
        "Square each correlation, to make it an R².": lambda x, column: x.corr()[column].mean(),
        "R² is the squared correlation, not its absolute value.": lambda x, column: (
            x.corr()[column].abs().mean()
        ),
        "Count the variable itself too, with an R² of 1.": lambda x, column: (
            x.corr()[column].drop(column) ** 2
        ).mean(),
        "Divide the sum by the number of variables.": lambda x, column: (x.corr()[column] ** 2).sum(),
    }
    test_inputs = list(zip(make_test_tables(), "acb", strict=True))
    check_function(student_function, lambda x, column: (x.corr()[column] ** 2).mean(), test_inputs, mistakes)
