"""Study 06: its statistics, and the sentences that depend on them."""

import numpy as np
import pandas as pd
import pytest
from helpers import run_casebook

from analysis_lib.methods.auc_simulation import SimulationDesign, decompose_covariance
from analysis_lib.studies.low_variance_auc import analysis
from analysis_lib.studies.low_variance_auc.report import (
    describe_confounded_components,
    describe_monte_carlo_error,
)


@pytest.mark.parametrize(
    "second_eigenvalue, expected", [(1.05, ["PC2"]), (1.19, ["PC2"]), (1.2, []), (2, [])]
)
def test_nearly_equal_eigenvalues_confound_the_signal(second_eigenvalue, expected):
    # With 500 subjects the limiting ratio is exp(4 / sqrt(500)) = 1.196.
    pca = decompose_covariance(np.diag([9, second_eigenvalue, 1]))
    design = SimulationDesign(pca, signal_component=3, kept_components=2, effect_sizes=[1], subjects=500)
    assert list(analysis.find_components_confounded_with_signal(design)) == expected
    assert ("PC2" in describe_confounded_components(design)) == bool(expected)


def test_roc_area_counts_a_tied_pair_as_half():
    is_case = pd.Series([False, False, True, True])
    *_, area = analysis.compute_roc_curve(is_case, pd.Series([0, 1, 1, 2]))
    assert area == 3.5 / 4


def test_max_power_discrepancy_is_absolute_and_covers_every_curve():
    power_curves = {
        "effect": pd.DataFrame({"formula": [0.5, 0.9], "simulated": [0.49, 0.9]}),
        "subjects": pd.DataFrame({"formula": [0.2], "simulated": [0.25]}),
    }
    assert analysis.compute_max_power_discrepancy(power_curves) == pytest.approx(0.05)


@pytest.mark.parametrize(
    "standard_errors, expected_bound", [([0, 0.0002], "0.001"), ([0.0124, 0.003], "0.013")]
)
def test_monte_carlo_error_is_rounded_up(standard_errors, expected_bound):
    assert describe_monte_carlo_error(pd.Series(standard_errors)).endswith(f"below {expected_bound}")


def test_undefined_monte_carlo_error_is_omitted():
    assert describe_monte_carlo_error(pd.Series([np.nan, 0.1])) == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "parameters",
    [
        {"effect_sizes": "1000,2000"},
        {"subjects": 6, "effect_sizes": "0"},
        {"covariance": "4e8,1e8;1e8,2e8", "kept_components": 2, "effect_sizes": "-1"},
    ],
    ids=["complete separation", "tiny sample", "large variances"],
)
def test_lesson_runs_on_degenerate_logistic_fits(parameters, tmp_path):
    parameters = parameters | {"lesson": True, "repetitions": 20}
    arguments = [argument for name, value in parameters.items() for argument in ("-p", name, value)]
    process = run_casebook("run", "06", *arguments, "--out", tmp_path)
    assert process.returncode == 0, process.stderr
    # statsmodels may warn on stderr, but the page must not show it.
    page = (tmp_path / "06_low_variance_auc.html").read_text("utf-8")
    assert "Several signal components" in page
    assert "Warning" not in page
