"""Sentences on dependent observations, for the data summary, the answer and the methods paragraph."""

from analysis_lib.methods.dependence import Dependence, Source
from analysis_lib.methods.dependence.replicates import MAX_SEARCHED_ROWS
from analysis_lib.presentation.text import choose_form, format_list, format_name, format_names, join_sentences

_EVIDENCE = {
    "group": "Observations with the same {} form a cluster.",
    "subject": "Observations with the same {} are treated as repeated measurements.",
    "label": "Observations with the same {} are correlated, which suggests repeated measurements.",
    "duplicates": "Some observations are exact duplicates.",
    "tight_clusters": "The observations form small, tight clusters, which suggests repeated measurements.",
    "order": "The observations are in time order by {}.",
    "time": "The observations are serially correlated along {}.",
}
_TIME_KINDS = ("order", "time")


def _describe_clusters(source: Source) -> str:
    if source.column:
        return f"observations with the same {format_name(source.column)}"
    return (
        "duplicate observations" if source.kind == "duplicates" else "the observations in each tight cluster"
    )


def describe_dependence(dependence: Dependence) -> list[str]:
    """Return sentences on the sources of dependence, and on how the analysis allows for them."""
    row_count = len(dependence.clusters)
    sentences = [_EVIDENCE[kind].format(format_name(column)) for kind, column in dependence.sources]
    if dependence.is_independent:
        sentences.append("The observations are treated as independent.")
    elif dependence.is_time_ordered:
        sentences.append("Cross-validation and the bootstrap therefore use consecutive blocks.")
    else:
        sentences.append(
            f"Resampling therefore treats the {row_count:,} observations as {dependence.n_clusters:,}"
            " independent clusters."
        )
    if dependence.is_autocorrelated:
        sentences.append("Tests allow for the serial correlation.")
    if dependence.is_independent and row_count > MAX_SEARCHED_ROWS:
        sentences.append(
            f"A table of over {MAX_SEARCHED_ROWS:,} rows is not searched for near-duplicates, so set"
            f" {format_name('group')} if it has repeated measurements."
        )
    return sentences


def describe_alternative(dependence: Dependence, result: str) -> str:
    """Return a sentence giving the clause `result` under `dependence.alternative`, and how to select it."""
    alternative = dependence.alternative
    if alternative is None:
        return ""
    added = [source for source in alternative.sources if source not in dependence.sources]
    if added:
        column = added[0].column
        setting = (
            f"set {format_name('group')} to {format_name(column)}"
            if column
            else f"label them, and set {format_name('group')}"
        )
        return f"If {_describe_clusters(added[0])} are repeated measurements ({setting}), {result}."
    assumptions = [
        f"the observations are a time series in {format_name(source.column)}"
        if source.kind in _TIME_KINDS
        else f"{_describe_clusters(source)} are repeated measurements"
        for source in dependence.sources
        if source not in alternative.sources
    ]
    setting = f"{format_name('dependence')} to {format_name('ignore')}"
    subjects = [source for source in alternative.sources if source.kind == "subject"]
    if subjects:
        setting = f"{format_name('group')} to {format_name(subjects[0].column)} and {setting}"
    return f"This assumes that {format_list(assumptions)}; if not (set {setting}), {result}."


def describe_single_cluster_classes(dependence: Dependence) -> str:
    """Return a warning about classes that each consist of one cluster, or "" if there are none."""
    classes = dependence.single_cluster_classes
    if not classes:
        return ""
    subject = choose_form(classes, "Class {} is one cluster", "Classes {} are each one cluster").format(
        format_names(classes, 4)
    )
    return (
        f"{subject} of similar observations. If these are repeated measurements of one specimen, the accuracy"
        f" does not generalise to new specimens: set {format_name('group')} to the specimen ID column."
    )


def describe_resampling(dependence: Dependence) -> str:
    """Describe, for a methods paragraph, how resampling allowed for dependence."""
    clustered = [
        _describe_clusters(source) for source in dependence.sources if source.kind not in _TIME_KINDS
    ]
    time_column = format_name(dependence.sources[-1].column) if dependence.sources else ""
    sentences = []
    if dependence.is_independent:
        sentences.append("Observations were treated as independent.")
    if clustered:
        sentences.append(f"Resampling and permutations kept {format_list(clustered)} together.")
    if dependence.is_time_ordered:
        sentences.append(f"Resampling used blocks of observations that were consecutive in {time_column}.")
    if dependence.is_autocorrelated:
        sentences.append(f"Tests allowed for serial correlation along {time_column}.")
    return join_sentences(sentences)
