"""Study 00's sentences on whether the groups differ."""

from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.group_differences import GroupTest
from analysis_lib.methods.interpretation import RotatedPCA
from analysis_lib.presentation.text import (
    choose_form,
    format_name,
    format_names,
    format_number,
    format_percent,
)
from analysis_lib.studies.common.dependence import describe_alternative
from analysis_lib.studies.common.evaluation import format_p_value

_UNTESTABLE = "there are too few independent units in the groups to test this"


def is_best_component_dropped(solution: RotatedPCA, test: GroupTest) -> bool:
    """Return whether a component that is not retained separates the groups best, and significantly."""
    is_dropped = test.eta_squared.argmax() >= solution.n_components
    return bool(is_dropped and test.is_testable and test.is_best_component_significant)


def _finds_difference(test: GroupTest) -> bool:
    return test.is_testable and (test.is_significant or test.is_best_component_significant)


def describe_permanova(column: object, test: GroupTest) -> str:
    """Give the overall test, as a paper would report it."""
    estimate = (
        f"The {format_name(column)} groups account for {format_percent(test.r_squared, 1)} of the total"
        " variance"
    )
    if not test.is_testable:
        return f"{estimate}, but {_UNTESTABLE}."
    return (
        f"{estimate}, which is {'not ' * (not test.is_significant)}significant at 5% (PERMANOVA, pseudo-F ="
        f" {format_number(test.statistic)}, {format_p_value(test.p_value)}, {test.n_permutations:,}"
        " permutations)."
    )


def describe_search(test: GroupTest) -> str:
    """Give the test of the component with the largest η²."""
    if not test.is_testable:
        return ""
    return (
        f"{test.best_component} has the largest η², {format_percent(test.eta_squared.max(), 1)}, which is"
        f" {'not ' * (not test.is_best_component_significant)}significant at 1%"
        f" ({format_p_value(test.search_p_value)}, adjusted for multiple comparisons over"
        f" {len(test.eta_squared):,} components). The level is stricter because this is a second test of the"
        " same groups."
    )


def describe_other_reading(test: GroupTest, dependence: Dependence) -> str:
    """Say how the verdict changes if the observations' dependence is read the other way."""
    classes = dependence.single_cluster_classes
    if classes and _finds_difference(test):
        return (
            f"{format_names(classes, 4)} {choose_form(classes, 'is one', 'are each one')} tight"
            " cluster; if such"
            f" a cluster holds replicates of one specimen (set {format_name('group')}), the test does not"
            " generalise to other specimens."
        )
    if test.alternative is None or _finds_difference(test.alternative) == _finds_difference(test):
        return ""
    negation = "" if _finds_difference(test.alternative) else "not "
    return describe_alternative(dependence, f"the difference between the groups is {negation}significant")


def describe_group_difference(column: object, solution: RotatedPCA, test: GroupTest) -> str:
    """Return the answer's one sentence on the groups."""
    subject = f"The {format_name(column)} groups"
    best = test.best_component
    eta_squared = f"η² = {format_percent(test.eta_squared[best])}"
    search = f"{eta_squared}, adjusted {format_p_value(test.search_p_value)}"
    estimate = f"{subject} account for {format_percent(test.r_squared)} of the variance"
    p_value = f"PERMANOVA {format_p_value(test.p_value)}"
    if not test.is_testable:
        return f"{estimate}, but {_UNTESTABLE}."
    if is_best_component_dropped(solution, test):
        overall = "" if test.is_significant else f"; the overall difference is not significant ({p_value})"
        return (
            f"{subject} are separated best by {best} ({search}), which explains"
            f" {format_percent(solution.pca.shares[best], 1)} of the variance and is not retained{overall}."
        )
    component = f"the unrotated {best}" if solution.is_rotated else best
    if test.is_significant:
        strongest = f", and are separated best by {component} ({eta_squared})"
        return f"{estimate} ({p_value}){strongest * test.is_best_component_significant}."
    if test.is_best_component_significant:
        return f"{subject} differ on {component} ({search}), though not significantly overall ({p_value})."
    return f"{estimate}, which is not significant ({p_value})."
