import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis_lib.methods.differences import compare_paired_results

RESULTS = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 2)), columns=["a", "b"])


def test_margin_is_corrected_paired_t_interval():
    low, high = stats.ttest_rel(RESULTS["a"], RESULTS["b"]).confidence_interval()
    assert compare_paired_results(RESULTS, RESULTS["b"], overlap=0).margin["a"] == pytest.approx(
        (high - low) / 2
    )
    assert compare_paired_results(RESULTS, RESULTS["b"]).margin["a"] == pytest.approx(
        (high - low) / 2 * (1 + 10 / 9) ** 0.5
    )


@pytest.mark.parametrize("shift, sign", [(0.99, 0), (1.01, 1), (-0.99, 0), (-1.01, -1)])
def test_difference_is_significant_beyond_margin(shift, sign):
    noise = RESULTS[["a"]] - RESULTS["a"].mean()
    zero = 0 * noise["a"]
    assert (
        compare_paired_results(noise + shift * compare_paired_results(noise, zero).margin, zero).sign["a"]
        == sign
    )


def test_ties_rounding_error_and_nan_are_not_significant():
    results = pd.DataFrame({"tie": 0.0, "rounding": 1e-13, "undefined": [np.nan, 5, 5], "steady": 1e-3})
    assert compare_paired_results(results, results["tie"]).sign.tolist() == [0, 0, 0, 1]
