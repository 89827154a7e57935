"""The sentences of study 01's answer."""

import pandas as pd

from analysis_lib.methods.selection import SelectionComparison
from analysis_lib.presentation.text import format_names, format_percent


def describe_retained_variance(
    comparison: SelectionComparison,
    variable_count: int,
    *,
    is_correlated: bool = True,
    matches_chapter: bool = False,
) -> str:
    """Say how much variance the best subset and the two methods' subsets explain.

    With `matches_chapter`, relate the two methods' subsets to the chapter's claim about them.
    """
    best = comparison.best
    subset_size = f"{len(best.variables)} of {variable_count:,} variables"
    explained = f"explains {format_percent(best.retained, 1)} of the variance"
    if not is_correlated:
        return (
            f"A subset of {subset_size} {explained}. But the test for correlation is not significant at"
            " the 5% level, so this sample does not show that any variable can represent another."
        )
    if len(best.variables) == variable_count:
        return f"All {variable_count} variables are selected, because every component exceeds the threshold."
    subject = f"The best subset of {subset_size}{'' if best.exact else ' that the search found'}"
    finding = f"{subject} ({format_names(best.variables, 5)}) {explained}."

    rules = comparison.rules
    inclusion, elimination = (format_percent(comparison.retained[rule], 1) for rule in comparison.RULES)
    if set(rules.inclusion) == set(rules.elimination) == set(best.variables):
        return f"{finding} Inclusion and elimination both select it."
    if set(rules.inclusion) == set(rules.elimination):
        return (
            f"{finding} Inclusion and elimination both select {format_names(rules.inclusion, 5)}"
            f" ({inclusion})."
        )
    support = ": close enough to support the textbook's view that either will do" if matches_chapter else ""
    return (
        f"{finding} The inclusion method selects {format_names(rules.inclusion, 5)} ({inclusion}), and the"
        f" elimination method selects {format_names(rules.elimination, 5)} ({elimination}){support}."
    )


def describe_stability(recurrence: pd.Series) -> str:
    """Say how often each method repeats its selection on bootstrap samples."""
    if recurrence.max() == 0:
        return "The selection is unstable: neither method repeats its selection in any bootstrap sample."
    if recurrence.max() < 0.5:
        return (
            "The selection is unstable: neither method repeats its selection in more than"
            f" {format_percent(recurrence.max())} of bootstrap samples."
        )
    return (
        f"Inclusion repeats its selection in {format_percent(recurrence.iloc[0])} of bootstrap samples,"
        f" and elimination in {format_percent(recurrence.iloc[1])}."
    )


def describe_replacements(explained_by_candidate: pd.Series) -> str:
    """Say how the variance explained changes if another candidate replaces the first."""
    selected = format_names(explained_by_candidate.index[:1])
    alternatives = explained_by_candidate.iloc[1:]
    if alternatives.empty:
        return f"Every variable is selected, so none is left to replace {selected}."
    extremes = dict.fromkeys(format_percent(value, 1) for value in (alternatives.min(), alternatives.max()))
    return (
        f"The subset explains {format_percent(explained_by_candidate.iloc[0], 1)} of the variance with"
        f" {selected}, and {' to '.join(extremes)} with a replacement."
    )
