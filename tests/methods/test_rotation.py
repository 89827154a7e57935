import numpy as np
import pytest
from numpy.testing import assert_allclose

from analysis_lib.errors import ConvergenceError
from analysis_lib.methods import rotation


def compute_criterion(loadings):
    return np.var(loadings**2 / (loadings**2).sum(axis=-1, keepdims=True), axis=-2).sum(axis=-1)


def make_rotations(angles):
    return np.moveaxis([[np.cos(angles), -np.sin(angles)], [np.sin(angles), np.cos(angles)]], -1, 0)


@pytest.mark.parametrize("degrees", [0, 10, 35, 45, 80])
def test_two_clean_factors_reach_the_maximum_of_a_grid_search(degrees):
    loadings = 0.9 * np.eye(2).repeat(3, axis=0) @ make_rotations(np.radians([degrees]))[0]
    maximum = compute_criterion(loadings @ make_rotations(np.radians(np.arange(0, 90, 0.5)))).max()
    rotated = loadings @ rotation.compute_varimax_rotation(loadings)
    assert compute_criterion(rotated) == pytest.approx(maximum)
    assert_allclose(np.sort(np.abs(rotated)), [[0, 0.9]] * 6, atol=1e-9)


def test_a_stack_agrees_with_statsmodels():
    from statsmodels.multivariate.factor_rotation import rotate_factors

    rng = np.random.default_rng(0)
    stack = np.eye(4).repeat(4, axis=0) + 0.2 * rng.normal(size=(5, 16, 4))
    stack = stack @ np.linalg.qr(rng.normal(size=(5, 4, 4))).Q
    for loadings, actual in zip(stack, rotation.compute_varimax_rotation(stack), strict=True):
        expected = rotate_factors(loadings / np.linalg.norm(loadings, axis=1, keepdims=True), "varimax")[1]
        assert_allclose(np.abs(actual.T @ expected).max(axis=1), 1, atol=1e-6)


def test_varimax_raises_if_it_does_not_converge(monkeypatch):
    monkeypatch.setattr(rotation, "MAX_SWEEPS", 1)
    with pytest.raises(ConvergenceError, match="did not converge"):
        rotation.compute_varimax_rotation(np.random.default_rng(0).normal(size=(10, 4)))
