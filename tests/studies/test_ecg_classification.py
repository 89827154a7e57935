"""Study 07: its verdict sentences, and its notebook's conclusions on edge-case tables."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from class_tables import make_null_table, make_separated_table
from helpers import make_correlated_frame, run_as_script

from analysis_lib.data import labelled
from analysis_lib.methods.classifiers import QDA_SHRINKAGE, RAW, ClassifierComparison
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.sensitivity import MINIMAL_SHRINKAGE, Sensitivity
from analysis_lib.presentation.text import join_sentences, strip_styles
from analysis_lib.runtime.study import Study
from analysis_lib.studies.ecg_classification import analysis, verdict

CLASSES = pd.Series(list("ab") * 200)


def make_comparison(qda, bayes=(0.8, 0.8, 0.8)):
    """Return ten folds with these accuracies on the raw variables, at 99% and on every component."""
    columns = pd.MultiIndex.from_product([["naive_bayes", "qda"], [RAW, 0.99, 1.0]])
    rows = np.arange(len(CLASSES))
    is_correct = pd.DataFrame(rows[:, None] < np.round(len(rows) * np.r_[bayes, qda]), columns=columns)
    predictions = is_correct.apply(lambda column: CLASSES.where(column, CLASSES.map({"a": "b", "b": "a"})))
    return ClassifierComparison(
        is_correct.groupby(rows % 10).mean(),
        pd.Series([0.5] * 10),
        predictions,
        CLASSES,
        [rows[fold::10] for fold in range(10)],
        Dependence.make_independent(CLASSES.index),
        np.ones(2),
    )


def make_sensitivity(run, minimal_shrinkage=None, centred=None):
    comparisons = {
        (False, QDA_SHRINKAGE): run,
        (False, MINIMAL_SHRINKAGE): minimal_shrinkage,
        (True, QDA_SHRINKAGE): centred,
    }
    return Sensitivity({variant: comparison for variant, comparison in comparisons.items() if comparison})


PCA_HELPS, PCA_HURTS, NO_EFFECT = (make_comparison((0.8, pca, 0.8)) for pca in (0.9, 0.7, 0.8))
AT_CHANCE = make_comparison((0.3, 0.5, 0.3), (0.5, 0.5, 0.5))


@pytest.mark.parametrize(
    "comparisons, expected",
    [
        (
            [PCA_HELPS],
            "best accuracy is 0.900, against 0.500 for the majority-class baseline; this is significantly",
        ),
        (
            [PCA_HELPS, PCA_HELPS],
            "significantly raises the accuracy of QDA by 0.100 (95% CI 0.064 to 0.136).",
        ),
        ([PCA_HURTS], "significantly lowers the accuracy of QDA by 0.100"),
        ([PCA_HELPS, NO_EFFECT], "by 0.000 to +0.100, but no change stays significant"),
        ([PCA_HELPS, PCA_HELPS, PCA_HURTS], "no change stays significant"),
        (
            [make_comparison((0.8, 0.805, 0.8))],
            "by 0.000 to +0.005, which is not significant (the 95% CIs span",
        ),
        ([AT_CHANCE], "the effect of PCA is not assessed"),
        (
            [make_comparison((0.52, 0.5, 0.5), (0.5, 0.5, 0.5))],
            "not significantly better than chance (permutation test, p =",
        ),
        ([make_comparison((0.3, 0.5, 0.3))], "only for a classifier that is no better than chance"),
    ],
)
def test_describe_verdict(comparisons, expected):
    assert expected in verdict.describe_verdict(make_sensitivity(*comparisons), 0.99, "Here")


@pytest.mark.parametrize(
    "comparisons, expected",
    [
        ([PCA_HELPS, PCA_HELPS, PCA_HELPS], ""),
        ([PCA_HELPS, NO_EFFECT, PCA_HELPS], "For QDA, the conclusion depends on the amount of shrinkage."),
        (
            [PCA_HELPS, PCA_HELPS, PCA_HURTS],
            "For QDA, the conclusion depends on whether baseline wander is removed.",
        ),
    ],
)
def test_describe_sensitivity_names_the_setting(comparisons, expected):
    assert verdict.describe_sensitivity(make_sensitivity(*comparisons), 0.99) == expected


@pytest.mark.parametrize(
    "run, expected",
    [
        (PCA_HELPS, "does not hold"),
        (PCA_HURTS, "is supported"),
        (NO_EFFECT, "neither confirmed nor refuted"),
        (make_comparison((0.8, 0.9, 0.8), (0.8, 0.7, 0.8)), "some classifiers only"),
    ],
)
def test_describe_advice(run, expected):
    assert expected in verdict.describe_advice(make_sensitivity(run), 0.99)


@pytest.mark.parametrize("run", [replace(NO_EFFECT, complete_inputs=frozenset({0.99})), AT_CHANCE])
def test_describe_advice_is_empty_without_dropped_component_or_signal(run):
    assert verdict.describe_advice(make_sensitivity(run), 0.99) == ""


# Accuracies of the MIT-BIH edition, on 5,000 beats.
MITDB_ACCURACY = pd.DataFrame(
    {
        "random_forest": [0.9226, 0.8228, 0.8554, 0.8978, 0.941],
        "conditional_forest": [0.9066, 0.7808, 0.81, 0.8556, 0.9218],
        "naive_bayes": [0.4076, 0.543, 0.5776, 0.6182, 0.6244],
        "logistic": [0.7814, 0.4626, 0.5106, 0.5272, 0.6144],
        "qda": [0.804, 0.6178, 0.6808, 0.7406, 0.8622],
    },
    [RAW, 0.9, 0.92, 0.95, 0.99],
)


def make_five_class_comparison(accuracy):
    """Return a comparison of 5,000 rows with `accuracy`, given as inputs by classifiers.

    Errors on the raw variables and after PCA overlap as little as possible, which gives the widest intervals.
    """
    rows = np.arange(5000)
    classes = pd.Series(rows % 5)
    is_correct = pd.DataFrame(
        {
            (classifier, input_key): (rows if input_key == RAW else rows[::-1]) < round(len(rows) * value)
            for classifier in accuracy
            for input_key, value in accuracy[classifier].items()
        }
    )
    fold_indices = rows // 5 % 10
    return ClassifierComparison(
        is_correct.groupby(fold_indices).mean(),
        pd.Series([0.2] * 10),
        is_correct.apply(lambda column: classes.where(column, (classes + 1) % 5)),
        classes,
        [rows[fold_indices == fold] for fold in range(10)],
        Dependence.make_independent(classes.index),
        np.ones(5),
    )


def test_lower_cutoffs_on_mitdb_accuracies_support_the_paper():
    comparison = make_five_class_comparison(MITDB_ACCURACY)
    assert verdict.describe_lower_cutoffs(comparison, [0.9, 0.92, 0.95], cites_paper=True) == (
        "Retaining 90% to 95% of the variance significantly lowers the accuracy of four of the five"
        " classifiers (by 0.025 to 0.319), as the paper warns."
    )


@pytest.mark.parametrize(
    "classifiers, cutoffs, expected",
    [
        (["random_forest", "logistic", "qda"], [0.9], "of all three classifiers (by 0.100 to 0.319)."),
        (["logistic", "qda"], [0.95, 0.99], "of logistic regression (by 0.167 to 0.254)."),
        (["naive_bayes", "qda"], [0.9], "of QDA (by 0.186)."),
    ],
)
def test_lower_cutoffs_count_only_losses_at_every_cutoff(classifiers, cutoffs, expected):
    comparison = make_five_class_comparison(MITDB_ACCURACY[classifiers])
    assert verdict.describe_lower_cutoffs(comparison, cutoffs).endswith(expected)


@pytest.mark.parametrize(
    "comparison, cutoffs",
    [
        (PCA_HELPS, [0.99]),
        (PCA_HURTS, []),
        (replace(PCA_HURTS, complete_inputs=frozenset({0.99})), [0.99]),
    ],
)
def test_lower_cutoffs_are_omitted_without_a_loss_from_discarded_components(comparison, cutoffs):
    assert verdict.describe_lower_cutoffs(comparison, cutoffs) == ""


@pytest.mark.parametrize(
    "comparisons, expected",
    [
        ([NO_EFFECT], "0.800, and the changes at 99% are not significant."),
        ([PCA_HURTS], "and retaining 99% significantly lowers the accuracy of QDA."),
        ([PCA_HELPS, NO_EFFECT], "no change at 99% stays significant in the sensitivity analysis."),
        ([AT_CHANCE], "which is not significantly better than chance."),
    ],
)
def test_describe_generalisation(comparisons, expected):
    grouped = make_sensitivity(*comparisons)
    assert verdict.describe_generalisation(PCA_HELPS, grouped, 0.99, "Here", "patient")[1].endswith(expected)


def test_verdict_names_tied_classifiers_and_classes():
    assert verdict.select_best_classifier(NO_EFFECT, 0.99)[1] == "naive Bayes after PCA (tied with QDA)"
    assert (
        verdict.describe_recalls(PCA_HELPS, 0.99) == "The recall of QDA after PCA is 90% for a and 90% for b."
    )
    assert "every class" in verdict.describe_lowest_recall(pd.Series({"a": 0.3, "b": 0.1 + 0.2}), "QDA")
    assert verdict.describe_lowest_recall(pd.Series({"a": 0.0, "b": 0.0, "c": 1}), "QDA").endswith(
        "for classes a and b."
    )


def test_summarise_groups_by_class():
    summary = analysis.summarise_groups_by_class(pd.Series(list("aaaabb")), pd.Series(list("pppqqq")))
    assert summary.to_dict("list") == {"group_count": [2, 1], "max_proportion": [0.75, 1.0]}


def test_confusion_matrix_includes_a_class_that_is_never_predicted():
    predictions = pd.DataFrame({("qda", 0.99): ["a"] * len(CLASSES)})
    matrix = analysis.compute_confusion_matrix(replace(NO_EFFECT, predictions=predictions), "qda", 0.99)
    assert matrix.to_numpy().tolist() == [[1, 0], [1, 0]]


@pytest.fixture
def run_notebook(shown, monkeypatch):
    """Return a function that runs the notebook on a frame, and returns its answer and results."""

    def run(frame, **parameters):
        conclusions = []
        monkeypatch.setattr(
            Study,
            "conclude",
            lambda _, *sentences, results, **__: conclusions.append(
                (strip_styles(join_sentences(sentences)), results)
            ),
        )
        defaults = {"response": "kind", "classifiers": ["naive_bayes"], "cutoffs": [0.99], "folds": 5}
        run_as_script("07", data=frame, **defaults | parameters)
        return conclusions[0]

    return run


def convert_to_frame(table):
    return table.values.assign(kind=table.response)


def test_duplicated_noise_scores_at_chance_unless_dependence_is_ignored(run_notebook):
    frame = pd.concat([make_correlated_frame(60, 4).assign(kind=["a", "b"] * 30)] * 3, ignore_index=True)
    forest = {"classifiers": ["random_forest"], "trees": 10}
    answer, results = run_notebook(frame, **forest)
    assert answer.startswith("With replicates kept together")
    assert not results["beats_baseline"]
    assert run_notebook(frame, dependence="ignore", **forest)[1]["beats_baseline"]


def test_noisy_replicates_are_reported_under_both_dependence_structures(run_notebook):
    answer, results = run_notebook(
        convert_to_frame(make_null_table("noisy replicates", 0)), classifiers=["qda"]
    )
    assert not results["beats_baseline"]
    assert "if not (set dependence to ignore), the best accuracy is" in answer


def test_separated_tight_classes_are_classified_perfectly(run_notebook):
    answer, results = run_notebook(convert_to_frame(make_separated_table("tight clusters", 0)))
    assert results["beats_baseline"]
    assert "the best accuracy is 1.000" in answer
    assert "are each one cluster" in answer


def test_cutoff_that_retains_every_component_is_not_compared_with_itself(run_notebook, shown):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3))).add_prefix("v")
    answer, _ = run_notebook(frame.assign(kind=np.where(frame["v0"] > 0, "a", "b")), cutoffs=[0.99, 1.0])
    assert answer.count("retains every component") == 1
    assert "the advice to retain" not in "".join(shown)
    assert "Highest η²" not in "".join(shown)


def test_declared_group_sets_primary_split_and_class_priors_are_restored(run_notebook, shown):
    frame = make_correlated_frame(400, 4).assign(
        kind=["a"] * 380 + ["b"] * 20, site=[f"s{i % 8}" for i in range(400)]
    )
    answer, results = run_notebook(frame, group="site", per_class=80, classifiers=["logistic"])
    assert answer.startswith("With grouped cross-validation, the best accuracy is")
    assert "balanced accuracy" in answer
    assert not results["beats_baseline"]
    assert results["baseline"] == 0.95
    assert results["rows"] == 100
    assert all(row["mean"] > 0.9 for row in results["accuracy"])
    assert "ridge penalty" in "".join(shown)
    assert "reweighted by Bayes" in "".join(shown)


def test_answer_on_own_table_reports_losses_at_lower_cutoffs(run_notebook):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(120, 1)) + 0.05 * rng.normal(size=(120, 3))).add_prefix("v")
    frame["v0"] += [-0.25, 0.25] * 60
    answer, _ = run_notebook(
        frame.assign(kind=["a", "b"] * 60), classifiers=["qda"], cutoffs=[0.9, 0.99], dependence="ignore"
    )
    assert "Retaining 90% of the variance significantly lowers the accuracy of QDA" in answer
    assert verdict.count_sentences(answer) <= verdict.MAX_ANSWER_SENTENCES


def test_order_parameter_selects_time_ordered_folds(run_notebook):
    frame = make_correlated_frame(60, 4).assign(kind=["a", "b"] * 30, day=range(60))
    assert run_notebook(frame, order="day")[0].startswith("With folds in time order")


def test_subsampled_forest_is_invariant_to_row_order_and_units(run_notebook):
    frame = convert_to_frame(make_separated_table("normal", 0, shift=0.5))
    reordered = frame.sample(frac=1, random_state=0, ignore_index=True).assign(v0=lambda rows: 1024 * rows.v0)
    settings = {"classifiers": ["random_forest"], "trees": 5, "per_class": 20}
    answer, results = run_notebook(frame, **settings)
    other_answer, other_results = run_notebook(reordered, **settings)
    assert answer == other_answer
    assert results["accuracy"] == other_results["accuracy"]


def test_mitdb_path_reports_lower_cutoffs_first_and_runs_inter_patient_test(run_notebook, shown, monkeypatch):
    beats = replace(labelled.load_labelled_table("simulated"), name="mitdb")
    split = (beats.values, beats.response, beats.group.where(beats.group > "p20"))
    monkeypatch.setattr(labelled, "load_labelled_table", lambda *_, **__: beats)
    monkeypatch.setattr(labelled, "load_inter_patient_split", lambda: split)
    answer, results = run_notebook(
        "mitdb", response=None, per_class=30, classifiers=["logistic"], cutoffs=[0.9, 0.99]
    )
    sentences = re.split(r"(?<=\.) ", answer)
    assert len(sentences) == 4
    assert sentences[0].startswith("Retaining 90% of the variance significantly lowers")
    assert sentences[0].endswith("as the paper warns.")
    assert sentences[1].startswith("Retaining 99% of the variance")
    assert sentences[3].startswith("On new patients")
    assert "In the inter-patient test, the best accuracy is" in "".join(shown)
    assert results["standard_test"]["accuracy"][0]["mean"] > results["standard_test"]["baseline"]
