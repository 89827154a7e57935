import numpy as np
import pandas as pd
import pytest
from helpers import load_r_table
from numpy.testing import assert_allclose
from scipy import stats

from analysis_lib.methods.power_transform import (
    CANDIDATES,
    _select_candidates,
    choose_power_transforms,
    is_spectrum,
)

Z = np.random.default_rng(0).normal(size=400)
COLUMN_BY_TRANSFORM = {
    "as it is": 10 + Z,
    "log": np.exp(Z),
    "cube root": (3.5 + Z).clip(0.1) ** 3,
    "log above a floor": np.exp(Z) - 5,
    "log below a ceiling": 100 - np.exp(Z),
}


def choose_transform_name(values):
    return choose_power_transforms(pd.DataFrame({"x": values})).transforms["scale"].get("x", "as it is")


@pytest.mark.parametrize("scale", COLUMN_BY_TRANSFORM)
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_generating_transform_is_recovered(scale, unit):
    assert choose_transform_name(COLUMN_BY_TRANSFORM[scale] * unit) == scale


def test_outliers_do_not_affect_chosen_transform():
    contaminated = np.r_[10 + Z, 30, 60, 100, 1000]
    assert stats.boxcox_normmax(contaminated, method="mle") < 0
    assert choose_transform_name(contaminated) == "as it is"
    assert choose_transform_name(np.r_[np.exp(Z), -999]) == "log"


def test_transforms_are_monotonic_and_null_table_matches_moments():
    frame = pd.DataFrame(COLUMN_BY_TRANSFORM)
    preprocessing = choose_power_transforms(frame)
    assert preprocessing.apply(frame).rank().equals(frame.rank())
    transformed = preprocessing.apply(frame)
    simulated = preprocessing.apply(preprocessing.simulate_null_table(frame))
    assert_allclose(simulated.std(), transformed.std(), rtol=0.15)
    assert ((simulated.mean() - transformed.mean()).abs() < 0.2 * transformed.std()).all()


def test_symmetric_columns_are_rarely_transformed_beside_a_skewed_one():
    counts = []
    for seed in range(30):
        z = np.random.default_rng(seed).normal(size=(85, 11))
        transforms = choose_power_transforms(pd.DataFrame(np.c_[np.exp(z[:, 0]), 5 + z[:, 1:]])).transforms
        assert 0 in transforms.index
        counts.append(len(transforms) - 1)
    assert sum(counts) < 0.05 * 300


@pytest.mark.parametrize("likelihood_ratio, expected", [(1 / 8, "log"), (1 / 10, "as it is")])
def test_column_takes_shared_transform_up_to_prior_odds(likelihood_ratio, expected):
    gains = np.full((len(CANDIDATES), 6), -np.inf)
    gains[0] = 0
    gains[1] = [np.log(likelihood_ratio), 5, 5, 5, 5, 5]
    selected = CANDIDATES["scale"].iloc[_select_candidates(gains, is_shared=False)]
    assert list(selected) == [expected, *["log"] * 5]


def test_spectrum_columns_share_one_transform():
    spectra = load_r_table("octane").drop(columns="y")
    assert is_spectrum(spectra)
    assert choose_power_transforms(spectra).transforms.empty
    walks = 0.1 * np.random.default_rng(0).normal(size=(100, 30)).cumsum(axis=1) + Z[:100, None]
    assert list(choose_power_transforms(pd.DataFrame(np.exp(walks))).transforms["scale"]) == ["log"] * 30
