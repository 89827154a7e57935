"""Sentences on how well a numeric response is predicted, shared by the regression studies."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import pandas as pd

from analysis_lib.methods.baseline import Evaluation
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.prediction_errors import ALPHA, PairedTest, PredictionErrors
from analysis_lib.presentation.text import (
    format_count,
    format_fixed,
    format_name,
    format_number,
    join_sentences,
    strip_styles,
)
from analysis_lib.studies.common.dependence import describe_alternative


@dataclass(frozen=True)
class Headline:
    """A study's main result, and the `sentences` that open its answer."""

    evaluation: Evaluation
    sentences: list[str]

    @property
    def q_squared(self) -> float:
        """The best method's cross-validated Q²."""
        return self.evaluation.q_squared

    @property
    def p_value(self) -> float:
        """The p-value of the permutation test against the mean."""
        return self.evaluation.test.p_value

    @property
    def beats_baseline(self) -> bool:
        """Whether `q_squared` is positive and `p_value` is significant."""
        return self.evaluation.beats_baseline

    @property
    def text(self) -> str:
        """The sentences as plain text."""
        return strip_styles(join_sentences(self.sentences))


def format_q_squared(value: float) -> str:
    """Format Q² to two decimals, or to as many as five where two would round it to 0 or to 1."""
    if value <= -10:
        return format_number(value, 2)
    decimals = next((digits for digits in range(2, 6) if round(value, digits) not in (0, 1)), 2)
    return format_fixed(value, decimals)


def format_p_value(p_value: float) -> str:
    """Return "p = 0.012", rounded up so that a value above the significance level never equals it."""
    decimals = 3 if p_value < 0.1 else 2
    return f"p = {format_fixed(ceil(round(p_value * 10**decimals, 6)) / 10**decimals, decimals)}"


def format_paired_p_value(test: PairedTest) -> str:
    """As `format_p_value`, down to the resolution of the sign-flip test."""
    return "p < 0.01" if test.p_value < 0.01 else format_p_value(test.p_value)


def describe_error(errors: PredictionErrors, method: str) -> str:
    """Return a clause with the Q² and RMSE of `method`, and the RMSE of predicting the mean."""
    return (
        f"Q² of {format_q_squared(errors.q_squared[method])} (RMSE {format_number(errors.rmsep[method])},"
        f" against {format_number(errors.rmsep.iloc[0])} for predicting the mean)"
    )


def _describe_interval(errors: PredictionErrors) -> str:
    lower, upper = errors.compute_q_squared_interval(errors.best_method)
    if lower < -1:
        return f"the 95% confidence interval for Q² runs from below −1 to {format_q_squared(upper)}"
    return f"the 95% confidence interval for Q² is {format_q_squared(lower)} to {format_q_squared(upper)}"


def describe_significance(evaluation: Evaluation) -> str:
    """Return a sentence on the permutation test and confidence interval of the best method's Q²."""
    test = evaluation.test
    basis = "permutation test after removing autocorrelation" if test.uses_innovations else "permutation test"
    result = f"({basis}, {format_p_value(test.p_value)})"
    interval = _describe_interval(evaluation.errors)
    if evaluation.beats_baseline:
        lower, _ = evaluation.errors.compute_q_squared_interval(evaluation.errors.best_method)
        if lower < 0:
            return (
                f"The association with the predictors is significant {result}, but the gain in accuracy is"
                f" uncertain: {interval}."
            )
        return f"That is significantly better than chance {result}; {interval}."
    if evaluation.q_squared > 0 and test.uses_innovations:
        return (
            f"That is not significant at 5% {result}: unrelated time series can give such a Q² through"
            " their trends alone."
        )
    if evaluation.q_squared > 0:
        return f"That is not significant at 5% {result}, so the data are inconclusive; {interval}."
    if test.p_value <= ALPHA:
        return (
            f"The response is associated with the predictors {result}, but no method predicted held-out"
            f" observations better than the mean did; {interval}."
        )
    return f"No method improved on predicting the mean {result}; {interval}."


def describe_alternative_evaluation(evaluation: Evaluation, dependence: Dependence) -> str:
    """Describe the result under `dependence.alternative`. Return "" if it is materially the same."""
    alternative = evaluation.alternative
    if alternative is None or not evaluation.has_different_alternative:
        return ""
    return describe_alternative(
        dependence,
        f"Q² is {format_q_squared(alternative.q_squared)} ({format_p_value(alternative.test.p_value)})",
    )


def describe_paired_test(test: PairedTest, method: str, reference: str) -> str:
    """Return a clause on whether `method` predicts better than `reference`."""
    p_value = format_paired_p_value(test)
    if test.difference == 0:
        return f"{method} and {reference} have the same error"
    if test.sign == 0:
        return f"the difference between {method} and {reference} is not significant ({p_value})"
    direction = "better" if test.sign < 0 else "worse"
    return f"{method} predicts significantly {direction} than {reference} ({p_value})"


def describe_outside_rows(is_outside: pd.Series) -> str:
    """Return a warning about the new rows for which `is_outside` is true, or "" if there are none."""
    if not is_outside.any():
        return ""
    return (
        f"The model extrapolates beyond the training data for {is_outside.sum():,} of"
        f" {format_count(len(is_outside), 'new observation')}. Such predictions are unreliable, and are"
        f" marked in the column {format_name('outside')}."
    )


def describe_tests(evaluation: Evaluation, cite: Callable[[str], str]) -> str:
    """Describe, for a methods paragraph, how the tests and the interval were computed."""
    test = evaluation.test
    sentences = [
        "Q² was defined as one minus the ratio of a method's cross-validated mean squared error to that of"
        " the training mean. Its confidence interval was obtained by jackknifing the logarithm of that"
        " ratio.",
        f"Predictive ability was tested with {test.n_permutations} permutations of the response, each"
        f" cross-validated on one fixed set of {test.n_folds} folds {cite('ojala')}. The test statistic was"
        " the highest Q² among ordinary least squares, the best single predictor, and principal component and"
        " ridge regressions over a grid of hyperparameters.",
    ]
    if test.uses_innovations:
        sentences.append("For that test, each variable was prewhitened with an autoregressive model.")
    sentences.append(
        "Pairs of methods were compared by a randomisation test of their squared errors"
        f" {cite('vandervoet')}, with no adjustment for multiple comparisons. In that test and in the"
        " confidence interval, the sampling variance was doubled to allow for overlapping training sets"
        f" {cite('nadeau')}."
    )
    if evaluation.has_different_alternative:
        sentences.append(
            "We repeated the evaluation under a second assumption about which observations are dependent."
        )
    return join_sentences(sentences)
