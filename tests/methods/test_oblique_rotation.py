"""Promax and oblimin, against R's psych with GPArotation."""

import numpy as np
import pytest
from helpers import load_r_result, make_correlated_frame
from numpy.testing import assert_allclose
from statsmodels.multivariate.factor_rotation import rotate_factors

from analysis_lib import fit_pca, load_table
from analysis_lib.methods.component_intervals import compute_bootstrap_intervals
from analysis_lib.methods.interpretation import match_components, solve

METHODS = ["promax", "oblimin"]


@pytest.mark.parametrize("method", METHODS)
def test_oblique_solution_matches_psych(method):
    expected = load_r_result("oblique")[method]
    solution = solve(fit_pca(load_table("bfi").values), 5, method)
    indices, signs = match_components(np.array(expected["pattern"]), solution.loadings.to_numpy())
    # R's varimax, from which promax starts, stops at a relative change of 1e-5 in its criterion.
    tolerance = 3e-3 if method == "promax" else 1e-4
    assert_allclose(solution.loadings.iloc[:, indices] * signs, expected["pattern"], atol=tolerance)
    correlations = solution.component_correlations.iloc[indices, indices] * np.outer(signs, signs)
    assert_allclose(correlations, expected["correlations"], atol=tolerance)
    assert_allclose(solution.shares.iloc[indices], expected["proportions"], atol=tolerance)
    assert_allclose(solution.communalities, expected["communalities"])


def test_oblimin_matches_statsmodels():
    pca = fit_pca(make_correlated_frame(200, 9))
    expected = rotate_factors(solve(pca, 3, "varimax").loadings.to_numpy(), "quartimin")[0]
    actual = solve(pca, 3, "oblimin").loadings.to_numpy()
    indices, signs = match_components(expected, actual)
    assert_allclose(actual[:, indices] * signs, expected, atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(5))
def test_pattern_holds_the_regression_coefficients_of_variables_on_scores(method, seed):
    frame = make_correlated_frame(80, 8, seed)
    solution = solve(fit_pca(frame), 3, method)
    scores = solution.compute_scores(frame)
    standardised = (frame - frame.mean()) / frame.std()
    assert_allclose(np.linalg.lstsq(scores, standardised)[0].T, solution.loadings, atol=1e-9)
    assert_allclose(scores.cov(), solution.component_correlations, atol=1e-9)
    assert solution.shares.sum() == pytest.approx(solution.pca.share(3))
    reordered = solve(fit_pca(frame.iloc[::-1, ::-1]), 3, method)
    assert_allclose(reordered.loadings.iloc[::-1], solution.loadings, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_bootstrap_intervals_contain_the_pattern_loadings(method):
    items = load_table("bfi").values
    solution = solve(fit_pca(items), 5, method)
    intervals = compute_bootstrap_intervals(items, solution, n_resamples=60)
    assert (
        (intervals.lower_loadings < solution.loadings) & (solution.loadings < intervals.upper_loadings)
    ).all(axis=None)
    assert (intervals.upper_loadings - intervals.lower_loadings).max(axis=None) < 0.3
