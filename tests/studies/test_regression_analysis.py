"""The summary statistics that the reports of studies 03 and 05 display."""

import numpy as np
import pandas as pd
import pytest

from analysis_lib.data import load_table
from analysis_lib.methods.biplot import fit_biplot
from analysis_lib.methods.biplot_errors import compute_biplot_errors
from analysis_lib.methods.regression import ErrorCurve
from analysis_lib.studies.biplot_vs_ols import analysis as biplot_vs_ols
from analysis_lib.studies.pc_regression import analysis as pc_regression


@pytest.fixture
def cars():
    return load_table("mtcars").values


def test_compute_tercile_means_orders_by_response():
    x = pd.DataFrame({"a": [1.0, 3, 10, 30, 100, 300]})
    assert pc_regression.compute_tercile_means(x, -x["a"])["a"].tolist() == [200, 20, 2]


def test_compute_rmsep_band_spans_one_standard_error_of_the_mse():
    lower, upper = pc_regression.compute_rmsep_band(ErrorCurve(pd.DataFrame([[9.0], [25.0]]), np.ones(2)))
    assert [lower[0], upper[0]] == pytest.approx([3, 5])


def test_compute_sign_change_rates_ignores_zero_coefficients():
    replicates = pd.DataFrame({"a": [1, 2, 3, -1], "b": [1, -1, 1, -1]})
    rates = pc_regression.compute_sign_change_rates(replicates, pd.Series({"a": 2, "b": 0}))
    assert rates.tolist() == [0.25, 0]


@pytest.mark.parametrize("row_count, expected", [(13, pytest.approx(0.03)), (3, None)])
def test_compute_null_r_squared(row_count, expected):
    assert pc_regression.compute_null_r_squared(pd.Series([0.5, 0.2]), row_count) == expected


def test_compute_interval_coverage_includes_the_limits():
    test_set = pd.DataFrame({"measured": [-1.5, 2.0], "lower": [-1, -2], "upper": [1, 2]})
    assert pc_regression.compute_interval_coverage(test_set, tolerance=0) == 0.5


def test_compute_accuracy_counts_bias_against_r_squared():
    results = pd.DataFrame({"measured": [0.0, 2.0], "predicted": [0.5, 2.5]})
    assert pc_regression.compute_accuracy(results) == (0.5, 0.5, 0.75)
    assert np.isnan(pc_regression.compute_accuracy(results[:1]).r_squared)


def test_compute_variance_proportions_matches_column_variances(cars):
    proportions = biplot_vs_ols.compute_variance_proportions(fit_biplot(cars))
    assert proportions.to_dict() == pytest.approx((cars.var() / cars.var().sum()).to_dict())


def test_compute_paper_errors_divides_by_row_count_minus_one(cars):
    errors = biplot_vs_ols.compute_paper_errors(compute_biplot_errors(cars, "mpg"))
    assert (errors["MSE"] / errors["SE"] ** 2).tolist() == pytest.approx([31, 31])


def test_project_new_rows_predicts_the_response_without_using_it(cars):
    biplot = fit_biplot(cars, scale=True)
    scores, predictions = biplot_vs_ols.project_new_rows(biplot, cars, "mpg")
    _, expected = biplot_vs_ols.project_new_rows(biplot, cars.drop(columns="mpg"), "mpg")
    pd.testing.assert_series_equal(predictions["mpg"], expected["mpg"])
    pd.testing.assert_frame_equal(scores, biplot.project_rows(cars))
