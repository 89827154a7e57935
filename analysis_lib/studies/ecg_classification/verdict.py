"""The sentences of study 07's answer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis_lib.methods.classifiers import (
    RAW,
    SUPERVISED,
    ClassifierComparison,
    InputKey,
)
from analysis_lib.methods.sensitivity import Sensitivity
from analysis_lib.presentation.text import (
    append_if,
    choose_form,
    format_fixed,
    format_list,
    format_percent,
    join_sentences,
)
from analysis_lib.studies.common.classification import (
    AccuracySummary,
    format_interval,
    is_imbalanced,
)
from analysis_lib.studies.common.dependence import describe_alternative, describe_single_cluster_classes

CLASSIFIER_NOUNS = {
    "random_forest": "the random forest",
    "conditional_forest": "the conditional forest",
    "naive_bayes": "naive Bayes",
    "logistic": "logistic regression",
    "qda": "QDA",
}
"""Each classifier's name as it is written within a sentence."""
MAX_ANSWER_SENTENCES = 4
_COUNT_WORDS = {2: "two", 3: "three", 4: "four", 5: "five"}


def format_input(input_key: InputKey) -> str:
    """Return the label of a classifier's input."""
    labels = {RAW: "Raw", SUPERVISED: "Highest η²", 1: "All PCs"}
    return labels.get(input_key) or f"{100 * input_key:g}%"


def describe_lowest_recall(recall: pd.Series, label: str) -> str:
    """Name the class or classes with the lowest recall. `label` names the classifier."""
    if recall.min() == 1:
        return f"With {label}, every observation is classified correctly."
    lowest = recall.index[np.isclose(recall, recall.min())]
    if len(lowest) == len(recall):
        return f"With {label}, every class has a recall of {format_percent(recall.min())}."
    return (
        f"With {label}, the lowest recall is {format_percent(recall.min())}, for"
        f" {choose_form(len(lowest), 'class', 'classes')} {format_list(lowest, 4)}."
    )


def select_best_classifier(comparison: ClassifierComparison, cutoff: float) -> tuple[str, str]:
    """Return a classifier with the highest accuracy after PCA, and a label for it that names any tie."""
    mean = comparison.mean[cutoff]
    best, *tied = mean.index[np.isclose(mean, mean.max())]
    return best, f"{CLASSIFIER_NOUNS[best]} after PCA" + append_if(
        tied, f"(tied with {format_list(map(CLASSIFIER_NOUNS.get, tied))})"
    )


def describe_recalls(comparison: ClassifierComparison, cutoff: float) -> str:
    """Give the best classifier's recall by class, from the largest class."""
    classifier, label = select_best_classifier(comparison, cutoff)
    class_sizes = comparison.classes.value_counts().sort_index() * comparison.class_weights
    recall = comparison.compute_recall(cutoff).loc[
        classifier, class_sizes.round(6).sort_values(ascending=False, kind="stable").index
    ]
    if len(recall) > 5:
        return describe_lowest_recall(recall, label)
    recalls = format_list(f"{format_percent(value)} for {level}" for level, value in recall.items())
    return f"The recall of {label} is {recalls}."


def _summarise_accuracy(comparison: ClassifierComparison, cutoff: float) -> AccuracySummary:
    """Summarise the highest accuracy on the raw variables or at `cutoff`."""
    best = comparison.mean[[RAW, cutoff]].stack().idxmax()
    return AccuracySummary(
        comparison.mean.loc[best],
        comparison.se.loc[best],
        comparison.baseline_accuracy,
        comparison.compare_with_baseline(cutoff),
        is_imbalanced(comparison.classes.value_counts().sort_index() * comparison.class_weights),
    )


def describe_accuracy(comparison: ClassifierComparison, cutoff: float) -> str:
    """Return a clause on the highest accuracy, with or without PCA, beside the baseline."""
    return _summarise_accuracy(comparison, cutoff).describe()


def describe_alternative_dependence(
    comparison: ClassifierComparison, alternative: ClassifierComparison | None, cutoff: float
) -> str:
    """Describe the result under the alternative dependence structure, if it differs."""
    result = ""
    if alternative is not None:
        summary = _summarise_accuracy(comparison, cutoff)
        result = _summarise_accuracy(alternative, cutoff).describe_if_different(summary)
    return join_sentences(
        [
            describe_alternative(comparison.dependence, result) if result else "",
            describe_single_cluster_classes(comparison.dependence),
        ]
    )


def describe_change(
    comparison: ClassifierComparison, signs: pd.Series, input_key: InputKey, reference: InputKey = RAW
) -> str:
    """Return a verb phrase on the gain of `input_key` over `reference`. `signs` are the effects to claim."""
    gain = comparison.compute_gain(input_key, reference)
    clauses: list[str] = []
    interval_label = "95% CI "
    for verb, sign in (("lowers", -1), ("raises", 1)):
        estimates = []
        for classifier in signs.index[signs == sign]:
            size = abs(gain.mean[classifier])
            margin = gain.margin[classifier]
            estimates.append(
                f"{CLASSIFIER_NOUNS[classifier]} by {format_fixed(size, 3)}"
                f" ({interval_label}{format_fixed(size - margin, 3)} to {format_fixed(size + margin, 3)})"
            )
            interval_label = ""
        if estimates:
            clauses.append(f"{verb} {'that' if clauses else 'the accuracy'} of {format_list(estimates)}")
    is_sensitive = (comparison.compute_effect_signs(input_key, reference) != signs).any()
    if clauses:
        caveat = "; no other change stays significant in the sensitivity analysis" if is_sensitive else ""
        return f"significantly {', and '.join(clauses)}{caveat}"
    estimate = f"changes accuracy by {format_interval(gain.mean.min(), gain.mean.max())}"
    if is_sensitive:
        return f"{estimate}, but no change stays significant in the sensitivity analysis"
    if gain.sign.any():
        return f"{estimate}, which is significant only for a classifier that is no better than chance"
    interval_text = format_interval((gain.mean - gain.margin).min(), (gain.mean + gain.margin).max())
    intervals = "95% CI" if len(signs) == 1 else "the 95% CIs span"
    return f"{estimate}, which is not significant ({intervals} {interval_text})"


def describe_lower_cutoffs(
    comparison: ClassifierComparison, cutoffs: Sequence[float], *, cites_paper: bool = False
) -> str:
    """Say how many classifiers lose accuracy significantly at every one of `cutoffs`.

    A loss must be significant at each cut-off, so their number needs no multiplicity correction. Cut-offs
    that retain every component are ignored. The result is "" if no classifier loses.
    """
    cutoffs = sorted(set(cutoffs) - comparison.complete_inputs)
    if not cutoffs:
        return ""
    signs = pd.DataFrame({cutoff: comparison.compute_effect_signs(cutoff) for cutoff in cutoffs})
    losers = signs.index[(signs < 0).all(axis=1)]
    if losers.empty:
        return ""
    if len(losers) < 3:
        subject = format_list(losers.map(CLASSIFIER_NOUNS))
    elif len(losers) == len(signs):
        subject = f"all {_COUNT_WORDS[len(signs)]} classifiers"
    else:
        subject = f"{_COUNT_WORDS[len(losers)]} of the {_COUNT_WORDS[len(signs)]} classifiers"
    losses = -np.array([comparison.compute_gain(cutoff).mean[losers] for cutoff in cutoffs])
    loss_range = " to ".join(dict.fromkeys(format_fixed(loss, 3) for loss in (losses.min(), losses.max())))
    cutoff_range = " to ".join(dict.fromkeys(map(format_input, (cutoffs[0], cutoffs[-1]))))
    attribution = ", as the paper warns" if cites_paper else ""
    return (
        f"Retaining {cutoff_range} of the variance significantly lowers the accuracy of {subject}"
        f" (by {loss_range}){attribution}."
    )


def count_sentences(*texts: str) -> int:
    """Return the total number of sentences in `texts`."""
    return sum(1 + text.count(". ") for text in texts if text)


def describe_sensitivity(sensitivity: Sensitivity, input_key: float, reference: InputKey = RAW) -> str:
    """Say which classifiers' conclusions depend on which setting."""
    signs = sensitivity.get_effects(input_key, reference)
    sentences = []
    for other_level, setting in ((1, "whether baseline wander is removed"), (0, "the amount of shrinkage")):
        varies = (signs.T.groupby(level=other_level).nunique() > 1).any()
        if varies.any():
            labels = format_list(varies.index[varies].map(CLASSIFIER_NOUNS))
            sentences.append(f"For {labels}, the conclusion depends on {setting}.")
    return join_sentences(sentences)


def describe_effect(sensitivity: Sensitivity, cutoff: float, *, retains_all: bool = False) -> str:
    """Say what PCA at `cutoff` does to accuracy. `retains_all` says that it discards no component."""
    comparison = sensitivity.default_comparison
    if not comparison.beats_baseline(cutoff).any():
        return "No classifier is significantly better than chance, so the effect of PCA is not assessed."
    change = describe_change(comparison, sensitivity.get_robust_effects(cutoff), cutoff)
    if not retains_all:
        return f"Retaining {100 * cutoff:g}% of the variance {change}."
    return f"The {100 * cutoff:g}% cut-off retains every component, so PCA is only a rotation; it {change}."


def describe_verdict(
    sensitivity: Sensitivity,
    cutoff: float,
    fold_description: str,
    *,
    retains_all: bool = False,
    alternative_description: str = "",
) -> str:
    """Give the accuracy beside the baseline and, if some classifier beats that, what PCA does.

    `retains_all` says that the cut-off discards no component. `alternative_description` follows the accuracy.
    """
    return join_sentences(
        [
            f"{fold_description}, {describe_accuracy(sensitivity.default_comparison, cutoff)}.",
            alternative_description,
            describe_effect(sensitivity, cutoff, retains_all=retains_all),
        ]
    )


def describe_generalisation(
    comparison: ClassifierComparison, grouped: Sensitivity, cutoff: float, fold_description: str, noun: str
) -> list[str]:
    """Return a sentence on accuracy in `comparison`, and one on accuracy and PCA's effect in new groups.

    `fold_description` describes the folds of `comparison`, and `noun` names one group.
    """
    summary = _summarise_accuracy(comparison, cutoff)
    grouped_summary = _summarise_accuracy(grouped.default_comparison, cutoff)
    signs = grouped.get_robust_effects(cutoff)
    effects = [
        f"{verb} {format_list(signs.index[signs == sign].map(CLASSIFIER_NOUNS))}"
        for verb, sign in (("lowers the accuracy of", -1), ("raises the accuracy of", 1))
        if (signs == sign).any()
    ]
    if not grouped_summary.test.beats_baseline:
        outcome = "which is not significantly better than chance"
    elif effects:
        outcome = f"and retaining {100 * cutoff:g}% significantly {', and '.join(effects)}"
    elif grouped.default_comparison.compute_effect_signs(cutoff).any():
        outcome = f"and no change at {100 * cutoff:g}% stays significant in the sensitivity analysis"
    else:
        outcome = f"and the changes at {100 * cutoff:g}% are not significant"
    return [
        (
            f"{fold_description}, {summary.describe_estimate()}, against"
            f" {format_fixed(summary.baseline, 3)} for the majority-class baseline."
        ),
        f"On new {noun}s {grouped_summary.describe_estimate()}, {outcome}.",
    ]


def describe_advice(sensitivity: Sensitivity, cutoff: float) -> str:
    """Assess the advice to retain every component. Return "" if the run cannot compare it with `cutoff`."""
    comparison = sensitivity.default_comparison
    if (
        1 not in comparison.mean.columns
        or cutoff in comparison.complete_inputs
        or not comparison.beats_baseline(cutoff).any()
    ):
        return ""
    signs = sensitivity.get_robust_effects(1.0, cutoff)
    outcome = {
        frozenset(): "is neither confirmed nor refuted",
        frozenset({1}): "is supported",
        frozenset({-1}): "does not hold",
    }.get(frozenset(signs) - {0}, "holds for some classifiers only")
    change = describe_change(comparison, signs, 1.0, cutoff)
    return (
        f"Here the advice to retain every component {outcome}. Compared with a cut-off of"
        f" {format_input(cutoff)}, retaining every component {change}."
    )
