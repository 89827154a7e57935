"""Sentences on a component's loadings and on the score plot."""

import pandas as pd

from analysis_lib.formatting import format_percent
from analysis_lib.plotting.groups import MAX_SCATTER_POINTS, MIN_ELLIPSE_ROWS
from analysis_lib.presentation.text import append_if, format_list, format_names


def describe_component(
    loadings: pd.Series, variance_ratio: float, max_names: int = 5, *, is_oblique: bool = False
) -> str:
    """Describe a component by the loadings whose magnitude reaches both 0.3 and 60% of the largest.

    If `is_oblique`, they are pattern loadings, and are not described as correlations.
    """
    salient = loadings[loadings.abs() >= max(0.3, 0.6 * loadings.abs().max())]
    salient = salient.sort_values(key=abs, ascending=False, kind="stable")
    positive = salient.index[salient > 0]
    negative = salient.index[salient < 0]
    subject = f"{loadings.name} explains {format_percent(variance_ratio)} of the variance, and"
    if salient.empty:
        predicate = "has no large loading" if is_oblique else "is not strongly correlated with any variable"
        return f"{subject} {predicate}."
    if negative.empty or positive.empty:
        sign = "positively" if negative.empty else "negatively"
        predicate = f"loads {sign} on" if is_oblique else f"is {sign} correlated with"
        return f"{subject} {predicate} {format_names(salient.index, max_names)}."
    return (
        f"{subject} contrasts {format_names(positive, max_names)} with {format_names(negative, max_names)}."
    )


def describe_score_plot(colour: pd.Series | None, row_count: int) -> str:
    """Return sentences to append to the caption of `plot_scores`, with a leading space."""
    sample_note = append_if(
        row_count > MAX_SCATTER_POINTS, "A random sample is plotted, with every extreme observation."
    )
    if colour is None:
        return sample_note
    caption = f" Colour shows {colour.name}."
    if colour.dtype.kind == "f":
        caption += append_if(colour.isna().any(), "Grey points have a missing value.")
    else:
        class_sizes = colour.value_counts()
        small_classes = class_sizes.index[class_sizes < MIN_ELLIPSE_ROWS].sort_values()
        if len(small_classes) < len(class_sizes):
            caption += (
                " Each ellipse is a 95% prediction region for a new observation from its group, assuming"
                " normality. It is not a confidence region for the group's mean."
            )
        if len(small_classes):
            caption += f" Too few observations for an ellipse: {format_list(small_classes, 4)}."
    return caption + sample_note
