"""The answers of studies 03 and 05."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame, run_as_script

from analysis_lib.data import load_table
from analysis_lib.methods.baseline import Evaluation, PermutationTest
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.prediction_errors import PredictionErrors
from analysis_lib.runtime.study import Study
from analysis_lib.studies.biplot_vs_ols import analysis as biplot_vs_ols
from analysis_lib.studies.biplot_vs_ols.verdict import describe_biplot_against_ols
from analysis_lib.studies.common.evaluation import describe_significance, format_p_value, format_q_squared
from analysis_lib.studies.pc_regression import analysis as pc_regression
from analysis_lib.studies.pc_regression.verdict import describe_interval_widths, describe_method_against_ols

STUDIES = {"03": pc_regression, "05": biplot_vs_ols}
ALTERNATING = np.array([-1, 1] * 10) / 100


def make_errors(**residuals):
    frame = pd.DataFrame({"mean": np.ones(20), **residuals})
    return PredictionErrors(frame, Dependence.make_independent(frame.index))


def make_skewed_table(seed, row_count=50, noise=0.2):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.lognormal(size=(row_count, 3))).add_prefix("v")
    return frame.assign(y=frame["v0"] + 0.3 * frame["v1"] + noise * rng.normal(size=row_count))


def compute_headline(study, frame, **options):
    return STUDIES[study].compute_headline(load_table(frame, response="y"), **options)


@pytest.mark.parametrize(
    "pcr, ols, expected",
    [
        (0.1 + ALTERNATING, 0.2, "PCR predicts significantly better than OLS (p < 0.01)"),
        (0.3 + ALTERNATING, 0.2, "significantly worse"),
        (0.199 + ALTERNATING, 0.2, "is not significant"),
        (0.2, 0.2, "the same RMSE"),
        (1e-30, 2e-30, "predict exactly"),
    ],
)
def test_describe_method_against_ols(pcr, ols, expected):
    assert expected in describe_method_against_ols(make_errors(PCR=pcr, OLS=ols))


@pytest.mark.parametrize(
    "hidden, expected",
    [
        (
            0.8,
            "conditional-mean prediction, Q² is 0.36; the biplot predicts significantly worse",
        ),
        (0.2, "For OLS, Q² is 0.75; the biplot predicts significantly better"),
        (0.5, "not significant"),
        (np.nan, "cannot predict"),
    ],
)
def test_describe_biplot_against_ols(hidden, expected):
    errors = make_errors(ols=0.5, biplot_hidden=2 * hidden, biplot_conditional=hidden + ALTERNATING)
    assert expected in describe_biplot_against_ols(errors)


@pytest.mark.parametrize(
    "residual, statistic, beats_baseline, expected",
    [
        (0.5, 1.0, True, "significantly better than chance (permutation test, p = 0.010)"),
        (0.5, 0.5, False, "the data are inconclusive"),
        (1.1, 1.0, False, "associated with the predictors"),
        (1.1, 0.5, False, "No method improved on predicting the mean"),
    ],
)
def test_describe_significance(residual, statistic, beats_baseline, expected):
    test = PermutationTest(statistic, np.linspace(0, 0.9, 99), 10)
    evaluation = Evaluation(make_errors(OLS=residual + ALTERNATING), test, [])
    assert evaluation.beats_baseline is beats_baseline
    assert expected in describe_significance(evaluation)


def test_describe_significance_qualifies_an_interval_that_includes_zero():
    test = PermutationTest(1.0, np.linspace(0, 0.9, 99), 10)
    evaluation = Evaluation(make_errors(OLS=np.array([0.1] * 19 + [4.0])), test, [])
    assert evaluation.beats_baseline
    assert "the gain in accuracy is uncertain" in describe_significance(evaluation)


def test_rounding_never_crosses_a_boundary():
    assert [format_q_squared(value) for value in (0.9991, 0.003, 1, -0.25)] == [
        "0.999",
        "0.003",
        "1.00",
        "−0.25",
    ]
    assert [format_p_value(value) for value in (0.05, 0.0502, 1)] == ["p = 0.050", "p = 0.051", "p = 1.00"]


@pytest.mark.parametrize("pcr_width, mentions_bias", [(0.001, True), (0.00881, False), (0.02, False)])
def test_bias_is_mentioned_only_for_narrower_intervals(pcr_width, mentions_bias):
    assert (
        "bias" in describe_interval_widths(pd.Series({"OLS": 0.00884, "PCR": pcr_width}))
    ) == mentions_bias


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("seed", range(3))
def test_headline_is_invariant_to_row_order_and_units(study, seed):
    frame = make_skewed_table(seed, noise=6)
    expected = compute_headline(study, frame, scale=True)
    permuted = compute_headline(study, frame.sample(frac=1, random_state=seed, ignore_index=True), scale=True)
    converted = compute_headline(study, frame * [1000, 0.01, 3, 50] + [5, 0, -2, 100], scale=True)
    assert permuted.text == expected.text
    for headline in (permuted, converted):
        assert headline.q_squared == pytest.approx(expected.q_squared)
        assert headline.p_value == expected.p_value


@pytest.mark.parametrize("study", STUDIES)
def test_random_walks_report_the_alternative_dependence(study):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 8)).cumsum(axis=0)).add_prefix("v")
    frame = frame.rename(columns={"v0": "y"}).assign(date=pd.date_range("2020-01-01", periods=150))
    headline = compute_headline(study, frame)
    assert not headline.beats_baseline
    assert headline.evaluation.alternative.beats_baseline
    assert "This assumes that the observations are a time series in date" in headline.text


@pytest.mark.parametrize("study", STUDIES)
def test_notebook_gives_the_headline_of_compute_headline(study, shown):
    make_skewed_table(0).to_csv("table.csv", index=False)
    variables = run_as_script(study, data="table.csv", response="y")
    headline = compute_headline(study, "table.csv")
    assert headline.beats_baseline
    assert variables["evaluation"].get_results() == headline.evaluation.get_results()
    assert headline.text in "".join(shown)


def test_03_prints_no_rounding_error_for_an_exact_fit(shown):
    make_correlated_frame(30, 3).eval("y = v0 + 2 * v1").to_csv("table.csv", index=False)
    run_as_script("03", data="table.csv", response="y", resamples=40)
    assert "predict exactly" in "".join(shown)
    assert not [text for text in shown if re.search("e−1", text) and text[0] != "{"]


def test_03_gives_pls_the_requested_components(shown):
    variables = run_as_script("03", method="pls", components=3, resamples=40)
    assert variables["predictor"].n_components == 3
    assert "partial least squares with 3 components, a number set by the analyst" in "".join(shown)


def test_05_flags_new_rows_outside_the_training_data(shown, tmp_path):
    frame = make_correlated_frame(62, 4)
    frame[:60].to_csv("table.csv", index=False)
    new_rows = pd.DataFrame([frame.mean(), 10 * frame.max()])
    new_rows.drop(columns="v0").to_csv("new.csv", index=False)
    run_as_script("05", data="table.csv", response="v0", new_rows="new.csv")
    assert pd.read_csv(next(tmp_path.rglob("*.new_rows.csv")))["outside"].tolist() == [False, True]
    assert "beyond the training data for 1 of 2 new observations" in "".join(shown)


def test_05_records_the_headline_as_the_finding_outside_a_lesson(shown, monkeypatch):
    findings = []
    conclude = Study.conclude

    def record_finding(study, finding, *paragraphs, **options):
        findings.append(finding)
        conclude(study, finding, *paragraphs, **options)

    monkeypatch.setattr(Study, "conclude", record_finding)
    make_skewed_table(0).to_csv("table.csv", index=False)
    run_as_script("05", data="table.csv", response="y")
    assert "has a cross-validated Q²" in findings[0]
