"""The sentences of study 03's answer, as pure functions of its results."""

import pandas as pd

from analysis_lib.data import Table
from analysis_lib.methods.baseline import Evaluation
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.prediction import Predictor
from analysis_lib.methods.prediction_errors import PredictionErrors
from analysis_lib.methods.regression import BASELINE, PCR_ONE_SE, SINGLE_PREDICTOR
from analysis_lib.presentation.text import (
    append_if,
    format_count,
    format_name,
    format_number,
    join_sentences,
    zero_rounding_noise,
)
from analysis_lib.studies.common.evaluation import (
    describe_alternative_evaluation,
    describe_paired_test,
    describe_significance,
    format_p_value,
    format_paired_p_value,
    format_q_squared,
)

METHOD_NAMES = {
    SINGLE_PREDICTOR: "the best single predictor",
    PCR_ONE_SE: "PCR with the one-standard-error rule",
    "Ridge": "ridge regression",
    "PLS": "partial least squares",
}


def get_short_name(method: str) -> str:
    """Get the name of `method` within a sentence: its abbreviation, if it has one."""
    return method if method.isupper() else METHOD_NAMES[method]


def describe_model(predictor: Predictor) -> str:
    """Name the method of `predictor`, with the number of components of PCR or PLS."""
    name = METHOD_NAMES.get(predictor.method, predictor.method)
    if predictor.method in ("PCR", "PLS"):
        return f"{name} with {format_count(predictor.n_components or 0, 'component')}"
    return name


def describe_method_against_ols(errors: PredictionErrors, method: str = "PCR", *, seed: int = 0) -> str:
    """Give the errors of `method` and OLS, and say whether they differ significantly."""
    rmse, ols = errors.rmsep[[method, "OLS"]]
    if rmse == ols == 0:
        return (
            f"{method} and OLS both predict exactly: the response is a linear combination of the predictors."
        )
    test = errors.compare_methods(method, "OLS", seed=seed)
    if test.difference == 0:
        return f"{method} and OLS have the same RMSE, {format_number(rmse)}."
    name = get_short_name(method)
    errors_clause = (
        f"The cross-validated RMSE is {format_number(rmse)} for {name} and {format_number(ols)} for OLS"
    )
    if test.sign == 0:
        return f"{errors_clause}, a difference that is not significant ({format_paired_p_value(test)})."
    return f"{errors_clause}: {describe_paired_test(test, name, 'OLS')}."


def describe_single_predictor(errors: PredictionErrors, *, seed: int = 0) -> str:
    """Say whether the best method improves on the best single predictor. Empty if they are the same."""
    best = errors.best_method
    if best == SINGLE_PREDICTOR:
        return ""
    test = errors.compare_methods(best, SINGLE_PREDICTOR, seed=seed)
    name = METHOD_NAMES.get(best, best)
    return (
        f"The lowest RMSE is {format_number(errors.rmsep[best])}, for {name}."
        f" The best single predictor has an RMSE of {format_number(errors.rmsep[SINGLE_PREDICTOR])}:"
        f" {describe_paired_test(test, name, 'that predictor')}."
    )


def describe_headline(
    evaluation: Evaluation, dependence: Dependence, table: Table, *, seed: int = 0
) -> list[str]:
    """Describe the best method, the result under any alternative dependence, and PCR against OLS."""
    errors = evaluation.errors
    best = errors.best_method
    y: pd.Series = table.response
    response = y.name
    is_similar_to_ols = (
        best not in ("OLS", "PCR", BASELINE) and errors.compare_methods(best, "OLS", seed=seed).sign == 0
    )
    qualifier = (
        "(not significantly lower than that of OLS)" if is_similar_to_ols else "of the methods compared"
    )
    estimate = (
        f"For {format_name(response)}{append_if(response in table.logged, 'on a log scale')},"
        f" {METHOD_NAMES.get(best, best)} has the lowest prediction error {qualifier}, with a"
        f" cross-validated Q² of {format_q_squared(errors.q_squared[best])}."
    )
    is_exact = errors.mse[best] == 0
    return [
        join_sentences(
            [
                estimate,
                "" if is_exact and evaluation.beats_baseline else describe_significance(evaluation),
                describe_alternative_evaluation(evaluation, dependence),
            ]
        ),
        describe_method_against_ols(errors, seed=seed),
    ]


def describe_method_headline(
    evaluation: Evaluation, dependence: Dependence, table: Table, predictor: Predictor, *, seed: int = 0
) -> list[str]:
    """Describe the method of `predictor`: its error with an interval, then its rank among the others."""
    errors = evaluation.errors
    method = predictor.method
    best = errors.best_method
    y: pd.Series = table.response
    lower, upper = errors.compute_q_squared_interval(method)
    # Each outer fold is tuned separately, so the RMSE belongs to the method and not to the final model.
    final_model = (
        f" (PLS; {format_count(predictor.n_components or 0, 'component')} in the final model)"
        if method == "PLS"
        else ""
    )
    estimate = (
        f"For {format_name(y.name)}{append_if(y.name in table.logged, 'on a log scale')},"
        f" {METHOD_NAMES.get(method, method)}{final_model} has an RMSE of"
        f" {format_number(errors.rmsep[method])} in nested"
        f" cross-validation, and a Q² of {format_q_squared(errors.q_squared[method])} (95% confidence"
        " interval"
        f" {'below −1' if lower < -1 else format_q_squared(lower)} to {format_q_squared(upper)})."
    )
    significance = f"(permutation test, {format_p_value(evaluation.test.p_value)})"
    if not evaluation.beats_baseline:
        comparison = f"No method predicts significantly better than the mean {significance}."
    elif errors.mse[method] <= errors.mse[best] * (1 + 1e-9):
        comparison = (
            f"No method compared has a lower error, and the association is significant {significance}."
        )
    else:
        test = errors.compare_methods(best, method, seed=seed)
        outcome = (
            f"but the difference is not significant ({format_paired_p_value(test)})"
            if test.sign == 0
            else f"and {describe_paired_test(test, 'it', get_short_name(method))}"
        )
        comparison = (
            f"The lowest RMSE is {format_number(errors.rmsep[best])}, for {METHOD_NAMES.get(best, best)},"
            f" {outcome}."
        )
    return [join_sentences([estimate, comparison, describe_alternative_evaluation(evaluation, dependence)])]


def describe_interval_widths(widths: pd.Series, method: str = "PCR") -> str:
    """Compare the median `widths` of the standardised coefficients' bootstrap intervals: OLS and `method`."""
    ols_width, width = (format_number(zero_rounding_noise(widths[key], 1), 2) for key in ("OLS", method))
    name = get_short_name(method)
    opening = "The median width of a standardised coefficient's 95% bootstrap interval is"
    if ols_width == width:
        return f"{opening} {width} with both OLS and {name}."
    caveat = append_if(widths[method] < widths["OLS"], f"{method}'s intervals do not account for its bias.")
    return f"{opening} {ols_width} with OLS and {width} with {name}.{caveat}"
