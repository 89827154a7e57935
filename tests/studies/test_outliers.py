"""Study 02: its sentences, and whole runs on synthetic tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame, run_as_script
from numpy.testing import assert_allclose
from outlier_tables import make_clean_table, plant_errors

from analysis_lib.methods import budget
from analysis_lib.models import load_model
from analysis_lib.presentation.text import strip_styles
from analysis_lib.runtime.study import Study
from analysis_lib.studies.outliers import analysis, verdict
from analysis_lib.studies.outliers.report import Report, format_record_labels

SKEWED = np.exp(make_correlated_frame(150, 5) / 2)


@pytest.fixture
def run_study(shown, monkeypatch):
    """A function that runs the notebook without its slider, and returns its text, results and namespace."""
    results = {}
    conclude = Study.conclude

    def record_results(study, *sentences, **options):
        results.update(options["results"])
        conclude(study, *sentences, **options)

    monkeypatch.setattr(Study, "conclude", record_results)
    monkeypatch.setattr(Report, "show_slider", lambda *_: None)

    def run(frame=None, **parameters):
        shown.clear()
        if frame is not None:
            frame.to_csv(parameters.setdefault("data", "t.csv"), index=False)
        namespace = run_as_script("02", **parameters)
        return " ".join(shown), dict(results), namespace

    return run


@pytest.mark.parametrize(
    "groups, expected",
    [
        ([1] * 6, "They form a group"),
        ([0] + [1] * 6, "Of those, 6 form a group"),
        ([1] * 6 + [2] * 5, "groups of 6 and 5"),
    ],
)
def test_describe_groups_reports_group_sizes(groups, expected):
    assert expected in verdict.describe_groups(pd.Series(groups))


def test_has_excess_flags_counts_only_isolated_outliers():
    assert analysis.has_excess_flags(pd.Series([0] * 20), 100)
    assert not analysis.has_excess_flags(pd.Series([1] * 20), 100)


def test_group_and_tail_sentences_are_empty_unless_they_apply():
    assert verdict.describe_groups(pd.Series([0] * 20)) == verdict.describe_heavy_tails({}) == ""
    assert "up to 3.0 times" in verdict.describe_heavy_tails({"a": 1.5, "b": 3})


def test_describe_detection_limits_names_heavy_tailed_and_binary_variables():
    assert verdict.describe_detection_limits({}, []) == ""
    sentence = strip_styles(verdict.describe_detection_limits({"a": 1.5, "b": 3}, ["sex"]))
    assert "b and a, whose heavy tails" in sentence
    assert "sex, which is binary" in sentence
    assert sentence.count(".") == 1


@pytest.mark.parametrize(
    "component_count, sample_size, expected",
    [(1, 100, "only one component"), (2, 100, "but not independent"), (2, 20, "does not prove independence")],
)
def test_describe_score_dependence_allows_for_sample_size(component_count, sample_size, expected):
    names = ["PC1", "PC2"]
    correlations = pd.DataFrame([[1, -0.5], [-0.5, 1]], names, names).iloc[:component_count, :component_count]
    assert expected in verdict.describe_score_dependence(correlations, sample_size)


def test_raw_and_log_editions_attribute_raw_flags_to_skew(run_study):
    raw, results, _ = run_study()
    logged, logged_results, _ = run_study(log=True)
    assert (len(results["flagged"]), len(results["flagged_classical"]), results["transformed"]) == (32, 5, [])
    assert "Skewness can explain" in raw
    assert "Skewness can explain" not in logged
    assert len(logged_results["transformed"]) == 11
    assert "uncorrelated but not independent" in raw
    assert "does not prove independence" in logged
    for text in (raw, logged):
        assert "the unadjusted robust fit flags 32 countries" in text
        assert "it flags 1 in the real data: Brunei" in text
        assert "The classical fit flags 0 observations, and the robust fit 15" in text


def test_skew_and_indicators_cause_flags_only_with_log_false(run_study):
    frame = SKEWED.assign(rare=1.0 * (np.arange(150) % 10 == 0))
    text, results, _ = run_study(frame)
    assert results["flagged"] == []
    assert results["transformed"] == list(SKEWED)
    assert "after transforming 5 variables" in text
    assert "rare, which is binary and not tested" in text
    assert "is the most extreme, but skewness alone causes false positives" in text
    _, results, _ = run_study(frame, log=False)
    assert len(results["flagged"]) > 15
    assert results["transformed"] == results["set_aside"] == []


def test_isolated_outlier_is_listed_before_a_group_with_its_variable(run_study):
    frame = make_correlated_frame(200, 8).assign(total=lambda x: x.v0 + x.v1)
    frame.loc[99, "total"] += 0.8 * frame["total"].std()
    frame.iloc[:30] += 10 * frame.std()
    text, results, _ = run_study(frame)
    assert "Of those, 30 form a group" in text
    assert "the most extreme of the others is row 100" in text
    assert [sorted(map(int, group)) for group in results["groups"]] == [list(range(1, 31))]
    first = pd.read_csv(next(Path().rglob("*.flagged.csv"))).iloc[0]
    assert first["Reason"] == "cellwise test"
    assert "total ↑" in first["Main variables"]


def test_new_rows_use_the_fitted_transformations(run_study):
    SKEWED[:3].assign(v1=[SKEWED.v1[0], -1, SKEWED.v1[2]]).to_csv("new.csv", index=False)
    assert run_study(SKEWED, new_rows="new.csv")[2]["new_result"].distances["flagged"].tolist() == [
        False,
        True,
        False,
    ]


def test_slider_subsample_includes_flagged_rows(run_study, monkeypatch):
    monkeypatch.setattr(budget, "MAX_WIDGET_ROWS", 60)
    frame = make_correlated_frame(1000, 4)
    frame.loc[[3, 500, 900], "v0"] = [90, -90, 150]
    namespace = run_study(frame)[2]
    assert len(namespace["robust"].flagged) == 3
    assert set(namespace["fits"][namespace["k"]].flagged) == set(namespace["robust"].flagged)


def test_one_numeric_column_with_an_indicator_is_accepted(run_study):
    frame = make_correlated_frame(50, 1).assign(sex=[0, 1] * 25)
    frame.loc[4, "v0"] = 43.7
    assert run_study(frame)[1]["flagged"] == ["5"]


@pytest.mark.parametrize(
    "kind, parameter, expected",
    [
        ("clustered", "group", "clustering by unit"),
        ("autocorrelated", "order", "serial correlation along unit"),
    ],
)
@pytest.mark.parametrize("log", [None, False])
def test_group_and_order_thin_the_fit(run_study, kind, parameter, expected, log):
    frame = max((make_clean_table(kind, seed) for seed in range(8)), key=len)
    frame = plant_errors(frame, kind, [4], 30).assign(unit=frame.index // (5 if parameter == "group" else 1))
    text, results, namespace = run_study(frame, log=log, **{parameter: "unit"})
    assert namespace["robust"].model.fitted_row_count < len(frame) / 2
    assert results["flagged"][0] == "5"
    assert expected in text


def test_column_checks_are_reported_and_saved(run_study):
    frame = max((make_clean_table("parts and total", seed) for seed in range(8)), key=len)
    frame["rain"] = np.where(frame.index % 4 == 0, 1 + frame.index % 11, 0.0)
    frame.loc[8, "rain"] = 5000
    text, results, namespace = run_study(frame)
    assert results["flagged"][0] == "9"
    assert "rain was tested outside the PCA" in text
    assert "against the linear combination of other variables" in text
    assert pd.read_csv(next(Path().rglob("*.flagged.csv"))).iloc[0]["Main variables"] == "rain ↑"
    scored = load_model(next(Path().rglob("*.model.json"))).apply(frame)
    assert_allclose(scored["excess"], namespace["robust"].distances["excess"])


def test_conclusion_without_flags_names_no_row(run_study):
    text, _, _ = run_study(make_correlated_frame(40, 3))
    assert "This does not rule out errors too small to detect." in text
    assert "The most extreme" not in text


def test_record_labels_only_the_rows_that_the_report_names():
    rows = pd.Index(["Ann", "Bo", "Cy"])
    assert format_record_labels(rows[::-1], rows, rows[2:]) == ["Cy", "#2", "#1"]
    assert format_record_labels(pd.Index([3]), pd.RangeIndex(1, 4), rows[:0]) == ["3"]
