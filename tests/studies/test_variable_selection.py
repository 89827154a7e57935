"""Study 01: the branches of its sentences, and its statistics."""

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame, run_as_script

from analysis_lib.errors import InputError
from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.selection import (
    BestSubset,
    Selection,
    SelectionComparison,
    bootstrap_selection,
    select,
)
from analysis_lib.presentation.text import strip_styles
from analysis_lib.studies.variable_selection import analysis, verdict


@pytest.mark.parametrize(
    "elimination, best_variables, variable_count, expected",
    [
        ("ab", "ab", 2, "All 2 variables are selected"),
        ("ba", "ab", 5, "explains 90.0% of the variance. Inclusion and elimination both select it."),
        ("ba", "bc", 5, "both select a and b (80.0%)."),
        (
            "ac",
            "bc",
            5,
            "selects a and b (80.0%), and the elimination method selects a and c (70.0%).",
        ),
    ],
)
def test_describe_retained_variance_compares_the_rules(elimination, best_variables, variable_count, expected):
    selection = Selection(["a", "b"], list(elimination), [], [])
    best = BestSubset(list(best_variables), 0.9, np.ones(1))
    comparison = SelectionComparison(selection, best, {}, pd.Series({"inclusion": 0.8, "elimination": 0.7}))
    assert expected in strip_styles(verdict.describe_retained_variance(comparison, variable_count))


@pytest.mark.parametrize(
    "explained, expected",
    [
        ({"a": 0.8}, "none is left to replace a."),
        ({"a": 0.8, "b": 0.7}, "80.0% of the variance with a, and 70.0% with a replacement."),
        ({"a": 0.8, "b": 0.9, "c": 0.7}, "and 70.0% to 90.0% with a replacement."),
    ],
)
def test_describe_replacements_gives_the_range(explained, expected):
    assert strip_styles(verdict.describe_replacements(pd.Series(explained))).endswith(expected)


def test_disp_and_mpg_explain_as_much_variance_as_cyl(shown):
    namespace = run_as_script("01", resamples=20)
    explained = namespace["explained_by_candidate"]
    assert list(explained)[:3] == ["cyl", "disp", "mpg"]
    assert min(explained["disp"], explained["mpg"]) >= explained["cyl"]
    assert explained["cyl"] == pytest.approx(namespace["comparison"].retained["inclusion"])


@pytest.mark.parametrize(
    "recurrence, is_unstable", [([0, 0], True), ([0.1, 0.49], True), ([0.1, 0.5], False)]
)
def test_describe_stability_warns_below_half(recurrence, is_unstable):
    assert ("unstable" in verdict.describe_stability(pd.Series(recurrence))) == is_unstable


def test_recurrence_with_a_cutoff_requires_the_same_component_count():
    frame = make_correlated_frame(60, 2)
    selection = select(fit_pca(frame), 2)
    stability = bootstrap_selection(frame, 2, n_resamples=40)
    sdev_cutoff = float(np.median(np.asarray(stability.sdev)[:, 1]))
    assert analysis.compute_count_agreement(stability, 2, sdev_cutoff) == 0.5
    assert analysis.compute_recurrence(stability, selection).tolist() == [1, 1]
    assert analysis.compute_recurrence(stability, selection, sdev_cutoff=sdev_cutoff).tolist() == [0.5, 0.5]


def test_threshold_that_retains_no_component_is_rejected(shown):
    with pytest.raises(InputError, match=r"no component exceeds it\. It must be below 2\.378"):
        run_as_script("01", threshold=3)
