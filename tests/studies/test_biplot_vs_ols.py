"""Study 05's statsmodels cells and scatter plot matrix."""

import numpy as np
import pytest
from helpers import make_correlated_frame, run_as_script

from analysis_lib.studies.biplot_vs_ols import report
from analysis_lib.studies.biplot_vs_ols.analysis import select_predictors


def test_select_predictors_keeps_the_most_correlated_in_their_original_order():
    frame = make_correlated_frame(50, 12)
    strongest = frame.drop(columns="v0").corrwith(frame["v0"]).abs().nlargest(6).index
    assert list(select_predictors(frame, "v0")) == [name for name in frame if name in strongest]


@pytest.mark.parametrize(
    "frame, expected_count",
    [(make_correlated_frame(30, 4).eval("total = v1 + v2"), 3), (make_correlated_frame(6, 40), 3)],
    ids=["collinear", "wide"],
)
def test_select_predictors_gives_a_full_rank_design(frame, expected_count):
    predictors = select_predictors(frame, "v0")
    assert predictors.shape[1] == np.linalg.matrix_rank(predictors - predictors.mean()) == expected_count


def test_statsmodels_cells_agree_with_the_library(shown):
    variables = run_as_script("05")
    assert np.mean(variables["ols"].resid ** 2) == pytest.approx(variables["in_sample"].compute_mse()["ols"])
    np.testing.assert_allclose(variables["influence"].resid_press, variables["evaluation"].biplot_errors.ols)
    correlation_matrix = variables["table"].values.corr()
    np.testing.assert_allclose(variables["vif"], np.diag(np.linalg.inv(correlation_matrix)))


def test_scatter_matrix_has_histograms_and_correlations():
    frame = make_correlated_frame(40, 3)
    axes = np.reshape(report._draw_scatter_matrix(frame, frame.corr(), list(frame)).axes, (3, 3))
    assert all(sum(bar.get_height() for bar in ax.patches) == 40 for ax in axes.diagonal())
    np.testing.assert_allclose(axes[2, 0].collections[0].get_offsets(), frame[["v0", "v2"]])
    printed_correlation = float(axes[0, 2].texts[0].get_text().removeprefix("r = ").replace("−", "-"))
    assert printed_correlation == pytest.approx(frame["v0"].corr(frame["v2"]), abs=0.005)
