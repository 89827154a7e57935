import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import integrate, special, stats
from sklearn import metrics
from sklearn.decomposition import PCA

from analysis_lib.errors import InputError
from analysis_lib.methods.auc_simulation import (
    SimulationDesign,
    compute_population_summary,
    decompose_covariance,
    simulate_auc,
)
from analysis_lib.methods.logistic import compute_auc, fit_logistic
from analysis_lib.methods.power import (
    compute_logistic_power,
    compute_max_mean_difference,
    compute_two_sample_power,
    simulate_power,
)

POPULATION = decompose_covariance(
    [[237, 134, 90, 104], [134, 86, 68, 71], [90, 68, 118, 39], [104, 71, 39, 98]]
)


@pytest.mark.parametrize("intercept, slope", [(0.5, 0), (0.5, 1), (-3, 2), (0, 8)])
def test_logistic_fit_agrees_with_statsmodels(intercept, slope):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4, 3, 300))
    outcomes = rng.random((4, 2, 300)) < special.expit(intercept + slope * scores[:, :1])
    actual = fit_logistic(scores, outcomes)
    for i, j in np.ndindex(4, 2):
        assert_allclose(
            actual[i, j], sm.Logit(outcomes[i, j], sm.add_constant(scores[i].T)).fit(disp=0).params, atol=1e-6
        )


@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_auc_agrees_with_scikit_learn_with_and_without_ties(decimals):
    rng = np.random.default_rng(1)
    scores = rng.normal(size=(5, 80)).round(decimals)
    outcomes = rng.random((5, 80)) < 0.4
    areas, tied = compute_auc(scores, outcomes)
    assert_allclose(areas, [metrics.roc_auc_score(*pair) for pair in zip(outcomes, scores, strict=True)])
    assert tied.all() == (decimals < 12) == tied.any()


@pytest.mark.parametrize("seed", range(3))
def test_simulation_agrees_with_pca_and_statsmodels(seed):
    design = SimulationDesign(POPULATION, 3, 2, [0.1, -0.5])
    actual = simulate_auc(design, 1, seed=seed).mean
    scores, classes = design.draw_data_sets(np.random.default_rng((seed, 0)), 1)
    sample = PCA().fit_transform(scores[0].T @ POPULATION.coefficients.to_numpy().T)
    for effect, y in zip(design.effect_sizes, classes[0], strict=True):
        for model, columns in (("leading", [0, 1]), ("signal", [2])):
            fitted = sm.Logit(y, sm.add_constant(sample[:, columns])).fit(disp=0).predict()
            assert actual.loc[effect, model] == pytest.approx(metrics.roc_auc_score(y, fitted))


def test_results_do_not_depend_on_workers():
    serial, parallel = (
        simulate_auc(SimulationDesign(POPULATION, 3, 2, [0.2]), 300, workers=workers) for workers in (1, 3)
    )
    pd.testing.assert_frame_equal(serial.mean, parallel.mean, check_exact=True)


def test_memory_does_not_grow_with_repetitions():
    traced_bytes = []
    tracemalloc.start()
    simulate_auc(
        SimulationDesign(POPULATION, 3, 2, [0.2]),
        4000,
        workers=1,
        progress=lambda *_: traced_bytes.append(tracemalloc.get_traced_memory()[0]),
    )
    tracemalloc.stop()
    # A chunk's smallest result, its AUCs, takes 1,280 bytes.
    assert len(traced_bytes) == 100
    assert traced_bytes[-1] - traced_bytes[10] < 90 * 500


def test_excessive_repetitions_are_rejected():
    with pytest.raises(InputError, match="more would take hours"):
        simulate_auc(SimulationDesign(POPULATION, 3, 2, [0.2]), 10**9)


def test_separation_and_one_class_draws_are_counted():
    separated = simulate_auc(SimulationDesign(POPULATION, 1, 4, [1e5], subjects=40), 100, "population")
    assert separated.separated.loc[1e5, ["leading", "signal"]].tolist() == [100, 100]
    rare = simulate_auc(SimulationDesign(POPULATION, 3, 2, [0.0], subjects=10, intercept=-3), 2000)
    assert rare.one_class["signal"].iloc[0] / 2000 == pytest.approx(special.expit(3) ** 10, abs=0.04)
    assert rare.mean.notna().all().all()
    assert rare.histograms["signal"].sum() + rare.one_class["signal"].sum() == 2000


def test_integral_agrees_with_quadrature():
    def make_joint_density(sign):
        return lambda z: np.exp(-z * z / 2) / np.sqrt(2 * np.pi) * special.expit(sign * (0.5 + 1.2 * z))

    prevalence = integrate.quad(make_joint_density(1), -9, 9)[0]
    area = (
        integrate.dblquad(
            lambda t, s: make_joint_density(1)(s) * make_joint_density(-1)(t), -9, 9, -9, lambda s: s
        )[0]
        / prevalence
        / (1 - prevalence)
    )
    assert_allclose(compute_population_summary(0.2, 36, 0.5)[["auc", "share"]], [area, prevalence], atol=1e-6)


@pytest.mark.parametrize(
    "matrix, reason",
    [
        ([[1, 2], [0, 1]], "not symmetric: row 1, column 2"),
        ([[1, 2], [2, 1]], "not positive definite"),
        ([[1, 1], [1, 1]], "not positive definite"),
        ([[1, 0, 0], [0, 1, 0]], "2 by 3"),
        ([[1, 0], [1]], "same count"),
    ],
)
def test_invalid_covariance_is_rejected(matrix, reason):
    with pytest.raises(InputError, match=reason):
        decompose_covariance(matrix)


def test_power_agrees_with_simulation_and_with_the_noncentral_t():
    for effect in (0, 0.02, 0.05):
        assert compute_logistic_power(effect, 40, 300, 0.5) == pytest.approx(
            simulate_power(effect, 40, 300, 0.5, 4000), abs=0.03
        )
    total = (498 + 125 * 0.25**2) / 499
    assert compute_two_sample_power(0.25, total, 500, 250) == pytest.approx(
        stats.nct.sf(stats.t.ppf(0.975, 498), 498, 0.25 * 125**0.5), abs=0.003
    )


def test_max_mean_difference_is_that_of_two_point_distribution():
    assert compute_max_mean_difference(np.var([7.0] * 3 + [2.0] * 9, ddof=1), 12, 3) == pytest.approx(5)


@pytest.mark.parametrize("options", [{"components": "Population"}, {"holdout": "no"}, {"seed": -1}])
def test_simulate_auc_rejects_invalid_option(options):
    with pytest.raises(InputError, match=next(iter(options))):
        simulate_auc(SimulationDesign(POPULATION, 3, 2, [0.2]), 1, **options)


@pytest.mark.parametrize("effect_sizes", [[], 0.2, [np.nan]])
def test_design_rejects_invalid_effect_sizes(effect_sizes):
    with pytest.raises(InputError, match="effect_sizes"):
        SimulationDesign(POPULATION, 3, 2, effect_sizes)


def test_power_rejects_invalid_alpha():
    with pytest.raises(InputError, match="`alpha` is 5"):
        compute_logistic_power(0.1, 40, 300, 0.5, alpha=5)


def test_simulation_repr_shows_mean_auc():
    simulation = simulate_auc(SimulationDesign(POPULATION, 3, 2, [0.2]), 5)
    assert f"{simulation.mean.iloc[0, 0]:.3f}" in repr(simulation)
    assert len(repr(simulation).splitlines()) == 4
