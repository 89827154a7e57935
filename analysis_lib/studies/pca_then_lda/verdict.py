"""The sentences of study 04's answer."""

from analysis_lib.methods.lda_evaluation import LearningCurve
from analysis_lib.presentation.text import format_count, format_fixed, format_list, join_sentences
from analysis_lib.studies.common.classification import (
    AccuracySummary,
    format_difference,
    format_interval,
    is_imbalanced,
)
from analysis_lib.studies.common.dependence import describe_alternative, describe_single_cluster_classes
from analysis_lib.studies.pca_then_lda.analysis import LDAComparison

MAX_ANSWER_SENTENCES = 4


def get_best_method_name(comparison: LDAComparison) -> str:
    """Return the name of the most accurate method, for use within a sentence."""
    names = {"lda": "plain LDA", "shrinkage_lda": "shrinkage LDA"}
    return names.get(str(comparison.best_method), "PCA then LDA")


def _summarise_best_method(comparison: LDAComparison) -> AccuracySummary:
    """Collect the best method's accuracy, its standard error, the baseline and the test."""
    return AccuracySummary(
        comparison.accuracy[comparison.best_method],
        comparison.standard_error[comparison.best_method],
        comparison.accuracy["baseline"],
        comparison.test,
        is_imbalanced(comparison.class_sizes),
    )


def describe_accuracy(comparison: LDAComparison, rows: str) -> str:
    """Give the best method's accuracy beside the baseline. `rows` is a phrase such as "569 tumours"."""
    return f"With all {rows}, {_summarise_best_method(comparison).describe()}."


def _list_dependence_warnings(comparison: LDAComparison) -> list[str]:
    """Return a sentence on any different result under `alternative`, and one on single-cluster classes."""
    sentences = []
    if comparison.alternative is not None:
        result = _summarise_best_method(comparison.alternative).describe_if_different(
            _summarise_best_method(comparison)
        )
        if result:
            sentences.append(describe_alternative(comparison.dependence, result))
    sentences.append(describe_single_cluster_classes(comparison.dependence))
    return [sentence for sentence in sentences if sentence]


def describe_alternative_dependence(comparison: LDAComparison) -> str:
    """Say what holds under the alternative assumption about dependence, where that differs."""
    return join_sentences(_list_dependence_warnings(comparison))


def describe_pca_effect(comparison: LDAComparison, rank: int, rows: str = "the data") -> str:
    """Give PCA's change in accuracy, and its confidence interval. `rows` is as in `describe_accuracy`."""
    n_components = comparison.n_components
    if n_components == rank:
        return "Every component is retained, so PCA then LDA is the same classifier as plain LDA."
    gain = comparison.gain.mean[n_components]
    margin = comparison.gain.margin[n_components]
    outcome = {1: "a significant increase", 0: "not significant", -1: "a significant decrease"}
    return (
        f"With all {rows}, reducing the variables to {format_count(n_components, 'component')} changes"
        f" LDA's cross-validated accuracy by {format_difference(gain)} (95% confidence interval"
        f" {format_interval(gain - margin, gain + margin)}), which is"
        f" {outcome[comparison.gain.sign[n_components]]}."
    )


def describe_learning_curve(curve: LearningCurve, n_components: int) -> str:
    """Name the training sizes at which PCA changes LDA's accuracy significantly."""
    gain = curve.compute_gain(n_components, "lda")
    gains = gain.mean[gain.sign > 0]
    losses = gain.mean[gain.sign < 0]
    if gains.empty and losses.empty:
        return (
            "With smaller training sets, PCA changes LDA's accuracy by"
            f" {format_interval(gain.mean.min(), gain.mean.max())}, which is not significant at any size"
            " tested."
        )
    clauses = []
    if len(gains):
        clause = (
            f"raises LDA's accuracy significantly with {format_list(gains.index)} training observations"
            f" (by up to {format_fixed(gains.max(), 3)})"
        )
        means = curve.means.loc[gains.index]
        below_baseline = means.index[means[n_components] <= means["baseline"]]
        if len(below_baseline):
            sizes = "" if len(below_baseline) == len(gains) else f" with {format_list(below_baseline)}"
            clause += f", though not above the majority-class baseline{sizes}"
        clauses.append(clause)
    if len(losses):
        subject = "it" if clauses else "LDA's accuracy"
        clauses.append(
            f"lowers {subject} significantly with {format_list(losses.index)} training observations (by up to"
            f" {format_fixed(-losses.min(), 3)})"
        )
        return f"PCA {', and '.join(clauses)}."
    later_non_gains = gain.mean[(gain.mean.index > gains.index.max()) & (gain.mean <= 0)]
    if later_non_gains.empty:
        return f"PCA {clauses[0]}."
    return f"PCA {clauses[0]}; with {later_non_gains.index[0]:,}, it no longer raises the mean accuracy."


def describe_shrinkage(curve: LearningCurve, n_components: int) -> str:
    """Say from which training size shrinkage LDA has the highest mean accuracy, if over several sizes."""
    means = curve.means[["baseline", "lda", n_components, "shrinkage_lda"]]
    is_best_from_size = (means["shrinkage_lda"] > means.iloc[:, :-1].max(axis=1)).iloc[::-1].cummin()
    if is_best_from_size.sum() < 2:
        return ""
    size = is_best_from_size.index[is_best_from_size].min()
    return f"Shrinkage LDA has the highest mean accuracy with {size} or more training observations."


def _describe_best_method(comparison: LDAComparison) -> str:
    """Give the accuracy of a best method that is better than chance, and any class with a low recall."""
    accuracy = comparison.accuracy[comparison.best_method]
    baseline = comparison.accuracy["baseline"]
    name = get_best_method_name(comparison)
    if accuracy > baseline + 1e-9:
        clause = (
            f"The best method, {name}, is significantly better than chance, with an accuracy of"
            f" {format_fixed(accuracy, 3)} against a majority-class baseline of {format_fixed(baseline, 3)}"
        )
    else:
        clause = (
            f"The most accurate method, {name}, reaches only {format_fixed(accuracy, 3)} against a"
            f" majority-class baseline of {format_fixed(baseline, 3)}; only balanced accuracy is"
            " significantly better than chance"
        )
    recall = comparison.trials.compute_recall(comparison.best_method)
    if recall.min() < 0.5:
        clause += f"; its recall is under 50% for {format_list(recall.index[recall < 0.5], 4)}"
    return f"{clause}."


def describe_answer(comparison: LDAComparison, curve: LearningCurve, rank: int, rows: str) -> str:
    """Return the answer: PCA's effect on accuracy, unless no method is better than chance.

    The learning curve's sentence is omitted if warnings would take the answer over `MAX_ANSWER_SENTENCES`.
    """
    warnings = _list_dependence_warnings(comparison)
    if not comparison.test.beats_baseline:
        return join_sentences([describe_accuracy(comparison, rows), *warnings])
    sentences = [describe_pca_effect(comparison, rank, rows), _describe_best_method(comparison), *warnings]
    sentence_count = sum(1 + text.count(". ") for text in sentences)
    if comparison.n_components < rank and sentence_count < MAX_ANSWER_SENTENCES:
        sentences.insert(1, describe_learning_curve(curve, comparison.n_components))
    return join_sentences(sentences)
