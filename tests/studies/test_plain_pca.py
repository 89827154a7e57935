"""Study 00: its sentences, and whole runs on synthetic tables."""

import re

import numpy as np
import pandas as pd
import pytest
from component_tables import simulate_table
from helpers import make_correlated_frame, run_as_script
from matplotlib.path import Path

from analysis_lib.data import load_table
from analysis_lib.methods.dependence import find_dependence
from analysis_lib.plotting.groups import compute_prediction_ellipse
from analysis_lib.studies.common.components import describe_component, describe_score_plot
from analysis_lib.studies.plain_pca import analysis, survey


@pytest.mark.parametrize(
    "loadings, expected",
    [
        ([0.9, 0.8, 0.1], "positively correlated with a and b."),
        ([0.9, 0.2, -0.7], "contrasts a with c."),
        ([0.1, 0.2, -0.2], "not strongly correlated"),
    ],
)
def test_describe_component_names_the_main_variables(loadings, expected):
    sentence = describe_component(pd.Series(loadings, list("abc"), name="PC1"), 0.5)
    assert expected in "".join(filter(str.isascii, sentence))


@pytest.mark.parametrize(
    "main_components, expected", [([0, 0, 0, 1, 1, 0], "5 of the 6"), ([0, 0, 1, 0, 0, 0], "same component")]
)
def test_describe_traits_requires_one_component_per_trait(main_components, expected):
    items = ["A1", "A2", "A3", "C1", "C2", "C3"]
    assert expected in survey.describe_traits(
        pd.DataFrame(0.1 - np.eye(2)[main_components], items, ["RC1", "RC2"])
    )


def test_survey_lists_its_items_and_reversed_items_load_with_opposite_sign(shown):
    namespace = run_as_script("00", data="bfi", rotate="varimax", resamples=40)
    assert set(survey.tabulate_items().index) == set(namespace["values"])
    text = " ".join(shown)
    assert "A1, C4, C5, E1, E2, O2 and O5 are reverse-keyed" in text
    assert "Of the 7 reverse-keyed items, 7 load with the opposite sign" in text


def test_describe_keying_follows_the_sign_of_the_direct_items():
    loadings = pd.DataFrame({"RC1": [0.6, -0.7, 0, 0], "RC2": [0, 0, 0.7, 0.6]}, ["A1", "A2", "C1", "C4"])
    sentences = survey.describe_keying(loadings)
    assert "low agreeableness on RC1 and high conscientiousness on RC2" in sentences
    assert "items, 1 load" in sentences
    assert survey.describe_keying(loadings[["RC1"]]) == ""


@pytest.mark.parametrize("data", ["penguins", "mtcars"])
def test_lesson_uses_one_sign_for_pc1(data, shown):
    namespace = run_as_script("00", data=data, resamples=40)
    expected = namespace["pca"].coefficients["PC1"].to_numpy()
    assert namespace["pc1"].to_numpy() == pytest.approx(expected)
    assert namespace["plane_scores"]["PC1"].to_numpy() == pytest.approx(namespace["scores"]["PC1"].to_numpy())


def test_answer_has_at_most_four_sentences_and_an_interval(shown):
    frame = make_correlated_frame(100, 6).assign(kind=lambda table: np.where(table.v0 > 0, "high", "low"))
    run_as_script("00", data=frame, resamples=40)
    run_as_script("00", data="penguins", resamples=40)
    answers = [text for text in shown if text.startswith("Parallel analysis retains")]
    assert len(answers) == 2
    for answer in answers:
        assert len(re.findall(r"\.(?: |$)", answer)) <= 4
        assert "95% CI" in answer


def test_prediction_ellipse_covers_95_percent_of_a_large_sample():
    points = make_correlated_frame(20_000, 2).to_numpy()
    assert Path(compute_prediction_ellipse(points)).contains_points(points).mean() == pytest.approx(
        0.95, abs=0.005
    )
    assert "Too few observations for an ellipse: a and b." in describe_score_plot(
        pd.Series(list("abbbcccccc"), name="kind"), 10
    )


def test_load_table_accepts_categorical_or_numeric_colour_without_dropping_rows():
    frame = make_correlated_frame(30, 4).assign(who=[f"r{i}" for i in range(30)], kind=["a", "b", None] * 10)
    assert load_table(frame, colour=True).colour.value_counts().to_dict() == {
        "a": 10,
        "b": 10,
        "(missing)": 10,
    }
    by_number = load_table(frame, colour="v0")
    assert by_number.colour.tolist() == frame.v0.tolist()
    assert "v0" not in by_number.values
    assert load_table(frame, colour="none").colour is None


@pytest.mark.parametrize("colour", [None, "v0"])
def test_noise_retains_no_component_but_plots_scores(colour, shown):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 6))).add_prefix("v")
    frame["kind"] = ["one", "two", "two", *["three"] * 3, *["many"] * 54]
    run_as_script("00", data=frame, colour=colour, new_rows=frame[:2], rotate="varimax", resamples=40)
    assert any(text.startswith("Parallel analysis retains no component") for text in shown)
    assert any(text.startswith("The biplot of PC1 and PC2") for text in shown)


@pytest.mark.parametrize("group_size", [4, 10])
def test_prediction_ellipse_of_a_small_group_covers_95_percent_of_new_rows(group_size):
    samples = np.random.default_rng(0).normal(size=(1000, group_size + 20, 2))
    coverage = [
        Path(compute_prediction_ellipse(rows[:group_size])).contains_points(rows[group_size:]).mean()
        for rows in samples
    ]
    assert np.mean(coverage) == pytest.approx(0.95, abs=0.015)


def test_conclusion_names_a_dominant_observation(shown):
    frame = pd.DataFrame(np.random.default_rng(2).normal(size=(100, 10))).add_prefix("v")
    frame.iloc[5] *= 1e4
    frame.iloc[5, 0] *= 1e3
    run_as_script("00", data=frame, scale=False, components=1, resamples=40)
    (answer,) = (text for text in shown if text.startswith("As requested"))
    assert "contributes 99% of the variance of PC1" in answer
    assert "nearly equal" not in answer


def test_conclusion_reports_sequential_count_and_alternative_dependence(shown):
    run_as_script("00", data=simulate_table("normal", 0, factor_count=2, dominant=True), resamples=40)
    run_as_script("00", data=simulate_table("random walks", 0), resamples=40)
    dominant, walks = (text for text in shown if text.startswith("Parallel analysis retains"))
    assert "retains 1 component" in dominant
    assert "much smaller components, finds" in dominant
    assert "retains no component. With serial correlation removed" in walks
    assert "if not (set dependence to ignore), parallel analysis retains" in walks


def test_methods_paragraph_reports_mean_imputation(shown):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 8))).add_prefix("v").mask(rng.random((80, 8)) < 0.12)
    run_as_script("00", data=frame, resamples=40)
    (paragraph,) = (text for text in shown if text.startswith("We analysed"))
    assert "by the variable's mean" in paragraph
    assert "iterative PCA" not in paragraph


def test_null_eta_squared_is_degrees_of_freedom_over_n_minus_one():
    assert analysis.compute_null_eta_squared(pd.Series(list("abc") * 7)) == pytest.approx(2 / 20)
    assert analysis.compute_null_eta_squared(pd.Series(np.arange(21.0))) == pytest.approx(1 / 20)


def test_find_skewed_columns_ignores_symmetric_and_binary_columns():
    frame = make_correlated_frame(100, 2).assign(indicator=[1.0] + [0.0] * 99)
    frame.loc[5, "v1"] = 1000
    assert list(analysis.find_skewed_columns(frame, find_dependence(frame))) == ["v1"]
