"""The answer of study 04."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from class_tables import make_null_table, make_separated_table
from helpers import run_as_script
from sklearn.model_selection import cross_val_score

from analysis_lib.data import Table, load_table
from analysis_lib.methods import lda_evaluation
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.methods.discriminant import fit_lda
from analysis_lib.methods.lda_evaluation import LearningCurve, compute_learning_curve
from analysis_lib.methods.sampling_design import SamplingDesign
from analysis_lib.presentation.text import strip_styles
from analysis_lib.studies.pca_then_lda import analysis, verdict
from analysis_lib.studies.pca_then_lda.analysis import compute_headline

NOISE = np.array([-1, 1] * 5) / 1000


def test_separated_tight_classes_are_classified_perfectly():
    headline = compute_headline(make_separated_table("tight clusters", 0))
    assert verdict.describe_accuracy(headline, "48 rows") == (
        "With all 48 rows, the best accuracy is 1.000, against 0.250 for the majority-class baseline;"
        " this is significantly better than chance (permutation test, p ≤ 0.001)."
    )
    assert "are each one cluster" in verdict.describe_alternative_dependence(headline)


def test_noisy_replicates_report_the_alternative_dependence():
    headline = compute_headline(make_null_table("noisy replicates", 0))
    assert not headline.test.beats_baseline
    assert headline.alternative.test.beats_baseline
    assert "set dependence to ignore), the best accuracy is" in strip_styles(
        verdict.describe_alternative_dependence(headline)
    )


def test_folds_of_unequal_clusters_are_weighted_by_size():
    table = make_separated_table("normal", 0, shift=0.5)
    group = pd.Series(np.minimum(np.arange(len(table.values)) // 3, 9), name="site")
    headline = compute_headline(replace(table, design=SamplingDesign(group=group)))
    confusion = headline.trials.confusion["lda"].to_numpy()
    assert headline.accuracy["lda"] == pytest.approx(np.trace(confusion) / confusion.sum())
    assert headline.gain.mean[3] == pytest.approx(headline.accuracy[3] - headline.accuracy["lda"])


def test_unequal_classes_get_balanced_accuracy():
    headline = compute_headline(make_separated_table("unequal classes", 0))
    assert "balanced accuracy" in verdict.describe_accuracy(headline, "rows")


def test_describe_pca_effect_at_full_rank_reports_the_same_classifier():
    table = make_separated_table("normal", 0)
    rank = table.values.shape[1]
    assert "same classifier" in verdict.describe_pca_effect(compute_headline(table, components=rank), rank)


@pytest.mark.parametrize(
    "gains, baseline, expected",
    [
        (
            [0.1, 0],
            0.5,
            "(by up to 0.100); with 20, it no longer raises the mean accuracy.",
        ),
        ([0.1, 0.05], 0.9, "10 and 20 training observations (by up to 0.100), though not above"),
        ([0.1, -0.2], 0.5, "and lowers it significantly with 20 training observations (by up to 0.200)."),
        ([0.0005, -0.0002], 0.5, "not significant at any size tested"),
    ],
)
def test_describe_learning_curve_matches_the_gains(gains, baseline, expected):
    trials = {
        size: pd.DataFrame({"baseline": baseline, "lda": 0.7, 3: 0.7 + gain + NOISE * bool(gain)})
        for size, gain in zip([10, 20], gains, strict=True)
    }
    assert expected in verdict.describe_learning_curve(LearningCurve(trials, 100), 3)


@pytest.mark.parametrize("kind", ["normal", "discrete", "replicated", "unequal classes"])
def test_results_ignore_row_order_and_units(kind, monkeypatch):
    monkeypatch.setattr(lda_evaluation, "MAX_POOL_ROWS", 40)
    table = make_separated_table(kind, 1, shift=0.5)
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(table.values))
    units = 2.0 ** rng.integers(-10, 10, table.values.shape[1])
    results = []
    for x, classes in [
        (table.values, table.response),
        (table.values.iloc[rows] * units, table.response.iloc[rows]),
    ]:
        x = x.reset_index(drop=True)
        classes = classes.reset_index(drop=True)
        headline = compute_headline(Table(kind, x, classes))
        curve = compute_learning_curve(x, classes, [3], 5, dependence=find_dependence(x, classes))
        results.append([*headline.accuracy, *headline.test.p_values, *headline.gain.margin, *curve.means[3]])
    assert results[0] == pytest.approx(results[1])


def test_compute_headline_matches_the_notebook(shown):
    table = make_null_table("replicated", 2)
    frame = table.values.assign(kind=table.response)
    in_notebook = run_as_script("04", data=frame, response="kind", repeats=5)["comparison"]
    headline = compute_headline(load_table(frame, response="kind", needs="class"))
    assert headline.accuracy.to_dict() == pytest.approx(
        in_notebook.accuracy.loc[headline.accuracy.index].to_dict()
    )
    pd.testing.assert_series_equal(headline.test.p_values, in_notebook.test.p_values)


def test_pipeline_in_the_lesson_matches_the_library(shown):
    namespace = run_as_script("04", repeats=5)
    accuracy = cross_val_score(
        namespace["pipeline"], namespace["x"], namespace["y"], cv=namespace["cv_splits"]
    )
    assert accuracy == pytest.approx(namespace["comparison"].trials.accuracy[3].to_numpy())


def test_restrict_folds_indexes_the_subsample_and_omits_empty_folds():
    folds = [np.array([0, 3]), np.array([1]), np.array([2, 4])]
    splits = analysis.restrict_folds(folds, pd.Index(list("abcde")), pd.Index(list("acd")))
    assert [(train.tolist(), test.tolist()) for train, test in splits] == [([1], [0, 2]), ([0, 2], [1])]


@pytest.mark.parametrize(
    "make_table, kind, expected",
    [
        (make_separated_table, "normal", ["With all rows, reducing", "significantly better than chance"]),
        (make_separated_table, "tight clusters", ["95% confidence interval", "are each one cluster"]),
        (make_null_table, "noisy replicates", ["majority-class baseline", "set dependence to ignore"]),
    ],
)
def test_describe_answer_is_short_and_keeps_its_warnings(make_table, kind, expected):
    table = make_table(kind, 0)
    curve = compute_learning_curve(table.values, table.response, [3], 5)
    answer = strip_styles(
        verdict.describe_answer(compute_headline(table), curve, table.values.shape[1], "rows")
    )
    assert all(phrase in answer for phrase in expected), answer
    assert len(answer.split(". ")) <= verdict.MAX_ANSWER_SENTENCES


def test_predict_class_grid_puts_the_first_coordinate_in_the_columns():
    points = pd.DataFrame({"a": [-3, -2, -3, -2, 2, 3, 2, 3], "b": [10, 10, 20, 20] * 2}, dtype=float)
    model = fit_lda(points, pd.Series(["left"] * 4 + ["right"] * 4))
    grid = analysis.predict_class_grid(model, points, resolution=4)
    assert grid.to_numpy().tolist() == [[0, 0, 1, 1]] * 4
    assert grid.columns[0] < -3
    assert grid.index[-1] > 20


@pytest.mark.parametrize("eta_squared, expected", [([0.3, 0.1, 0.4], 0.5), ([0, 0, 0], 0)])
def test_compute_retained_separation(eta_squared, expected):
    assert analysis.compute_retained_separation(pd.Series(eta_squared), 2) == pytest.approx(expected)
