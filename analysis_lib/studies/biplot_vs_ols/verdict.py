"""The sentences of study 05's answer, as pure functions of its results."""

from analysis_lib.methods.baseline import Evaluation
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.prediction_errors import PredictionErrors
from analysis_lib.presentation.text import format_name, join_sentences
from analysis_lib.studies.common.evaluation import (
    describe_alternative_evaluation,
    describe_error,
    describe_paired_test,
    describe_significance,
    format_q_squared,
)

HIDDEN_METHODS = ["biplot_hidden", "biplot_conditional"]
"""The biplot's predictions that do not use a row's own response."""
_METHOD_NAMES = {
    "ols": "OLS",
    "biplot_hidden": "the biplot's least-squares prediction",
    "biplot_conditional": "the biplot's conditional-mean prediction",
}


def describe_biplot_against_ols(errors: PredictionErrors, *, seed: int = 0) -> str:
    """Give the Q² of the worse of OLS and the biplot's better method, and their paired test."""
    biplot_mse = errors.mse[HIDDEN_METHODS].dropna()
    if biplot_mse.empty:
        return "The biplot cannot predict the response, because the predictors do not determine the scores."
    biplot_method = biplot_mse.idxmin()
    worse_method = biplot_method if errors.best_method == "ols" else "ols"
    clause = describe_paired_test(
        errors.compare_methods(biplot_method, "ols", seed=seed), "the biplot", "OLS"
    )
    q_squared = format_q_squared(errors.q_squared[worse_method])
    return f"For {_METHOD_NAMES[worse_method]}, Q² is {q_squared}; {clause}."


def describe_headline(
    evaluation: Evaluation, dependence: Dependence, response: str, *, seed: int = 0
) -> list[str]:
    """Describe the best method, the result under any alternative dependence, and the biplot against OLS."""
    errors = evaluation.errors
    best = errors.best_method
    return [
        join_sentences(
            [
                f"With {format_name(response)} withheld, {_METHOD_NAMES[best]} has a cross-validated",
                f"{describe_error(errors, best)}.",
                describe_significance(evaluation),
                describe_alternative_evaluation(evaluation, dependence),
            ]
        ),
        describe_biplot_against_ols(errors, seed=seed),
    ]
