"""The KMO measure and Bartlett's test, against R's psych."""

import pytest
from helpers import load_r_result, make_correlated_frame
from numpy.testing import assert_allclose

from analysis_lib import fit_pca, load_table
from analysis_lib.methods.adequacy import compute_sampling_adequacy


@pytest.mark.parametrize("scale", [True, False])
def test_adequacy_matches_psych(scale):
    items = load_table("bfi").values
    expected = load_r_result("adequacy")
    actual = compute_sampling_adequacy(fit_pca(items, scale=scale), len(items))
    assert actual.kmo == pytest.approx(expected["kmo"])
    assert_allclose(actual.kmo_by_variable, expected["by_variable"])
    assert actual.statistic == pytest.approx(expected["bartlett"]["chisq"])
    assert actual.df == expected["bartlett"]["df"]
    assert actual.p_value == pytest.approx(expected["bartlett"]["p.value"])


def test_adequacy_is_undefined_for_a_singular_correlation_matrix():
    frame = make_correlated_frame(30, 4)
    assert compute_sampling_adequacy(fit_pca(frame.assign(total=frame.sum(axis=1))), 30) is None
    assert compute_sampling_adequacy(fit_pca(make_correlated_frame(5, 8)), 5) is None
