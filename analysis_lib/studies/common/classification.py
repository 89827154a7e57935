"""Sentences on a classifier's accuracy, for every study that predicts a class."""

from dataclasses import dataclass

import pandas as pd

from analysis_lib.methods.classifier_inference import BaselineComparison
from analysis_lib.presentation.text import format_fixed

IMBALANCE_RATIO = 1.5
"""Classes count as unequal if the largest is over this multiple of the smallest."""


def is_imbalanced(class_sizes: pd.Series) -> bool:
    """Whether accuracy alone would mislead, given the classes' sizes or proportions."""
    return bool(class_sizes.max() > IMBALANCE_RATIO * class_sizes.min())


def format_interval(low: float, high: float) -> str:
    """Format a range of differences in accuracy, or one value if both ends round alike."""
    return " to ".join(dict.fromkeys(format_difference(end) for end in (low, high)))


def format_difference(difference: float) -> str:
    """Format a difference in accuracy, with its sign unless it rounds to zero."""
    return format_fixed(difference, 3, "+" if round(difference, 3) else "")


@dataclass(frozen=True)
class AccuracySummary:
    """The best method's accuracy and standard error, the baseline's accuracy, and the test between them."""

    accuracy: float
    standard_error: float
    baseline: float
    test: BaselineComparison
    is_imbalanced: bool

    def describe_estimate(self) -> str:
        """Return a clause that gives the accuracy and its standard error."""
        clause = f"the best accuracy is {format_fixed(self.accuracy, 3)}"
        if round(self.standard_error, 3) > 0:
            clause += f" (standard error {format_fixed(self.standard_error, 3)})"
        return clause

    def describe(self) -> str:
        """Return a clause that gives the estimate beside the baseline, and then the test."""
        exceeds_baseline = self.accuracy > self.baseline + 1e-9
        clause = self.describe_estimate()
        clause += f", against {format_fixed(self.baseline, 3)} for the majority-class baseline"
        if self.is_imbalanced or (self.test.beats_baseline and not exceeds_baseline):
            clause += (
                f" (balanced accuracy {format_fixed(self.test.balanced_accuracy.max(), 3)} against"
                f" {format_fixed(1 / self.test.class_count, 3)})"
            )
        if not self.test.beats_baseline:
            if not exceeds_baseline and self.test.p_value == 1:
                return f"{clause}; there is no evidence of an improvement on the baseline"
            return f"{clause}; this is not significantly better than chance ({self._format_p_value()})"
        measure = "" if exceeds_baseline else " in balanced accuracy only"
        return f"{clause}; this is significantly better than chance{measure} ({self._format_p_value()})"

    def describe_if_different(self, other: AccuracySummary) -> str:
        """Return a short clause, or nothing if `other` has the same verdict and an accuracy within error."""
        tolerance = max(self.standard_error, other.standard_error, 0.005)
        is_same_verdict = self.test.beats_baseline == other.test.beats_baseline
        if is_same_verdict and abs(self.accuracy - other.accuracy) <= tolerance:
            return ""
        verdict = "significantly" if self.test.beats_baseline else "not significantly"
        return f"the best accuracy is {format_fixed(self.accuracy, 3)}, which is {verdict} better than chance"

    def _format_p_value(self) -> str:
        is_minimum = self.test.p_value * (self.test.permutation_count + 1) < 1.5
        decimals = 3 if self.test.p_value < 0.1 else 2
        return f"permutation test, p {'≤' if is_minimum else '='} {format_fixed(self.test.p_value, decimals)}"
