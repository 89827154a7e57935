"""The samples, folds and summary statistics of study 07."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis_lib.data import Table
from analysis_lib.data.labelled import sample_per_class
from analysis_lib.methods.classifiers import (
    RAW,
    SUPERVISED,
    ClassifierComparison,
    InputKey,
    compare_classifiers,
)
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.resampling import DEFAULT_FOLD_COUNT, make_group_folds
from analysis_lib.methods.sensitivity import Sensitivity


def draw_sample(source: Table, per_class: int | None, seed: int) -> Table:
    """Draw a sample of each class that does not depend on the order of the file's rows.

    Parameters
    ----------
    source : Table
        All the available rows.
    per_class : int or None
        The maximum row count of a class. None selects the default of `sample_per_class`.
    seed : int

    Returns
    -------
    Table
    """
    dependence = find_dependence(source.values, source.response, source.design.drop_group())
    return sample_per_class(source, per_class, seed, row_order=dependence.row_order)


def compare_by_group(
    table: Table,
    inputs: Sequence[InputKey],
    classifiers: Sequence[str],
    *,
    folds: int | None,
    **settings: Any,
) -> ClassifierComparison:
    """Compare classifiers by grouped cross-validation on `table.group`.

    Parameters
    ----------
    table : Table
        The sample, which must have a group column.
    inputs, classifiers : sequence
        As for `compare_classifiers`.
    folds : int or None
        The number of folds, which is capped at the number of clusters. None selects the default.
    **settings
        Passed to `compare_classifiers`. They must include `seed`.

    Returns
    -------
    ClassifierComparison
    """
    assert table.group is not None
    assert table.response is not None
    design = replace(table.design, group=table.group, order=None, times=())
    dependence = find_dependence(table.values, table.response, design)
    n_folds = min(folds or DEFAULT_FOLD_COUNT, dependence.n_clusters)
    splits = make_group_folds(table.response, table.group, n_folds, settings["seed"])
    comparison = compare_classifiers(
        table.values, table.response, splits, inputs, classifiers, dependence=dependence, **settings
    )
    # For heartbeats the patients are the sample, so folds are not weighted by their beat counts.
    return comparison if table.times is None else replace(comparison, fold_weights=None)


def compare_under_alternative(
    table: Table, comparison: ClassifierComparison, inputs: Sequence[InputKey], **settings: Any
) -> ClassifierComparison | None:
    """Repeat `comparison` under the alternative dependence structure of the rows.

    Parameters
    ----------
    table : Table
        The sample.
    comparison : ClassifierComparison
        The comparison to repeat.
    inputs : sequence
        As for `compare_classifiers`.
    **settings
        Passed to `compare_classifiers`.

    Returns
    -------
    ClassifierComparison or None
        None if there is no alternative structure, or if `table.group` declares the structure.
    """
    dependence = comparison.dependence.alternative
    if dependence is None or table.group is not None:
        return None
    n_folds = min(len(comparison.folds), dependence.n_clusters, comparison.classes.value_counts().min())
    splits = dependence.make_folds(n_folds, comparison.seed, comparison.classes)
    return compare_classifiers(
        table.values,
        comparison.classes,
        splits,
        inputs,
        list(comparison.mean.index),
        dependence=dependence,
        **settings,
    )


def summarise_groups_by_class(classes: pd.Series, groups: pd.Series) -> pd.DataFrame:
    """Return each class's `group_count`, and the `max_proportion` of its rows that one group supplies."""
    counts = pd.crosstab(classes, groups)
    return pd.DataFrame(
        {"group_count": (counts > 0).sum(axis=1), "max_proportion": counts.max(axis=1) / counts.sum(axis=1)}
    )


def tabulate_gains(
    comparison: ClassifierComparison, input_key: InputKey, reference: InputKey = RAW
) -> pd.DataFrame:
    """Return, by classifier, the `gain` in accuracy over `reference` and its 95% `margin` of error."""
    gain = comparison.compute_gain(input_key, reference)
    return pd.DataFrame({"gain": gain.mean, "margin": gain.margin})


def compute_confusion_matrix(
    comparison: ClassifierComparison, classifier: str, cutoff: float
) -> pd.DataFrame:
    """Return true classes by predicted classes, with each row normalised to sum to 1."""
    matrix = pd.crosstab(
        comparison.classes.array, comparison.predictions[classifier, cutoff].array, normalize="index"
    )
    return matrix.reindex(columns=matrix.index, fill_value=0)


def _list_accuracies(comparison: ClassifierComparison) -> list[dict[str, Any]]:
    """Return a record of the mean accuracy and its standard error for each classifier and cut-off."""
    means = comparison.mean
    standard_errors = comparison.se
    return [
        {
            "classifier": classifier,
            "cutoff": None if input_key == RAW else input_key,
            "mean": means.at[classifier, input_key],
            "se": standard_errors.at[classifier, input_key],
        }
        for classifier, input_key in comparison.accuracy
        if input_key != SUPERVISED
    ]


def summarise_standard_test(comparison: ClassifierComparison) -> dict[str, Any]:
    """Return the inter-patient test's baseline, accuracies and recalls, as the record stores them."""
    accuracies = [
        row | {"recall": comparison.compute_recall(row["cutoff"] or RAW).loc[row["classifier"]]}
        for row in _list_accuracies(comparison)
    ]
    return {"baseline": comparison.baseline_accuracy, "accuracy": accuracies}


def summarise_splits(
    splits: dict[str, Sensitivity], *, primary_split: str, classifier: str, cutoff: float
) -> dict[str, Any]:
    """Return the record's results: accuracies and effects for all `splits`, the rest for `primary_split`."""
    primary = splits[primary_split].default_comparison
    baseline_test = primary.compare_with_baseline(cutoff)
    return {
        "accuracy": [
            row | {"split": split}
            for split, sensitivity in splits.items()
            for row in _list_accuracies(sensitivity.default_comparison)
        ],
        "recall": primary.compute_recall(cutoff).loc[classifier].rename(str),
        "balanced_accuracy": baseline_test.balanced_accuracy[classifier, cutoff],
        "p_value": baseline_test.p_value,
        "beats_baseline": baseline_test.beats_baseline,
        "recall_of": {"classifier": classifier, "cutoff": cutoff, "split": primary_split},
        "effect": {split: sensitivity.get_robust_effects(cutoff) for split, sensitivity in splits.items()},
    }
