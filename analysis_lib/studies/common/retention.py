"""Sentences on parallel analysis."""

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.parallel import ParallelAnalysis
from analysis_lib.presentation.text import format_count, format_percent
from analysis_lib.studies.common.dependence import describe_alternative


def describe_first_component(parallel: ParallelAnalysis) -> str:
    """Compare PC1's proportion of variance explained with its permutation threshold."""
    total_variance = parallel.observed.sum() or 1
    observed = format_percent(parallel.observed[0] / total_variance, 1)
    threshold = format_percent(parallel.thresholds[0] / total_variance, 1)
    subject = "With serial correlation removed, PC1" if parallel.uses_innovations else "PC1"
    null_model = parallel.resampling_name + " that preserve the row sum" * parallel.has_fixed_sum
    return (
        f"{subject} explains {observed} of the variance;"
        f" the 95th percentile under {null_model} is {threshold}."
    )


def describe_alternative_count(parallel: ParallelAnalysis, dependence: Dependence) -> str:
    """Describe the retained count under `dependence.alternative`. Return "" if it does not matter.

    A few large classes nearly always cost a component when treated as replicates, so a lower count is
    reported only if it is zero.
    """
    alternative_count = parallel.alternative_count
    if (
        alternative_count is None
        or alternative_count == parallel.count
        or 0 < alternative_count < parallel.count
    ):
        return ""
    retained = format_count(alternative_count, "component") if alternative_count else "no component"
    return describe_alternative(dependence, f"parallel analysis retains {retained}")
