"""Tucker's congruence of the loadings with two refits."""

import numpy as np
from helpers import make_correlated_frame
from numpy.testing import assert_allclose

from analysis_lib import fit_pca, load_table
from analysis_lib.methods.interpretation import solve
from analysis_lib.methods.loading_stability import compute_loading_stability


def measure_stability(frame, n_components=2):
    return compute_loading_stability(frame, solve(fit_pca(frame), n_components))


def test_other_scaling_matches_numpy():
    frame = load_table("penguins").values
    loadings = []
    for values in (frame / frame.std(), frame):
        scores = values @ np.linalg.eigh(values.cov()).eigenvectors[:, -1]
        loadings.append(frame.corrwith(scores))
    expected = abs(loadings[0] @ loadings[1]) / np.prod(np.linalg.norm(loadings, axis=1))
    assert_allclose(measure_stability(frame, 1).other_scaling, [expected])


def test_scaling_does_not_matter_for_equal_variances():
    frame = make_correlated_frame(100, 6)
    assert_allclose(measure_stability(frame / frame.std()).other_scaling, 1)


def test_component_made_by_one_observation_is_unstable():
    rng = np.random.default_rng(0)
    frame = make_correlated_frame(40, 6)
    frame[:] = rng.normal(size=(40, 1)) + 0.5 * rng.normal(size=(40, 6))
    assert measure_stability(frame, 1).without_influential.iloc[0] > 0.99
    frame.iloc[7] = [30, -30, 30, -30, 0, 0]
    stability = measure_stability(frame, 1)
    assert stability.omitted_count == 1
    assert stability.without_influential.iloc[0] < 0.95
    assert_allclose(measure_stability(frame[::-1], 1).without_influential, stability.without_influential)
